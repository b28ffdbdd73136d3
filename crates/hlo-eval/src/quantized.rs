//! Ops on quantized tensors. A quantized value is held as its integers; most ops dequantize, compute and quantize.

use hlo_ir::ops::Site;
use hlo_ir::{Elementwise, Function, Levels, Literal, Op, OpKind, Quantization, Scalar, TensorType, Trait, Type};

use crate::datum::Datum;
use crate::error::{EvalError, Result};
use crate::tensor::tabulate;

/// Whether `op` computes on the numbers that quantized tensors stand for, and not on their integers.
pub fn computes_on_numbers(function: &Function, op: Op) -> Result<bool> {
    let annotated = match function.kind(op) {
        OpKind::UniformQuantize(_) | OpKind::UniformDequantize(_) => return Ok(true),
        OpKind::Annotated(annotated) if !annotated.reads_storage() => annotated,
        _ => return Ok(false),
    };
    let (kind, site) = (&annotated.plain, Site::of(function, op));
    let in_regions = site.regions.iter().flat_map(|region| region.inputs.iter().chain(&region.results));
    let types = site.operands.iter().chain(&site.results).chain(in_regions);
    let real = types.filter(|ty| ty.expressed_tensor().is_some_and(|tensor| tensor.element().is_float()));
    let quantizations: Vec<Option<&Quantization>> = real.map(Type::quantization).collect();
    let are_alike = quantizations.iter().all(|quantization| *quantization == quantizations[0]);
    if !site.regions.is_empty() {
        // The ops of the region do the quantizing.
        let mixed = || EvalError::new("mixes quantized types with its region's, which the interpreter cannot do");
        return if are_alike { Ok(false) } else { Err(mixed()) };
    }
    // Moving integers is exact, where a trip through floats need not be. The verifier sees that levels move with them.
    let moves = kind.has(Trait::MovesData)
        || kind.first_size_operand().is_some() && !matches!(kind, OpKind::DynamicIota(_))
        || matches!(kind, OpKind::Elementwise(Elementwise::Select) | OpKind::SetDimensionSize(_));
    Ok(!(moves && (are_alike || quantizations.iter().flatten().any(|quantization| quantization.axis.is_some()))))
}

/// The numbers that a value of type `ty` stands for.
pub(crate) fn dequantize(value: Datum, ty: &Type) -> Result<Datum> {
    let Some((quantization, expressed)) = ty.quantization().zip(ty.expressed_tensor()) else { return Ok(value) };
    let (stored, real) = (value.into_tensor()?, expressed.element());
    let round = |number: f64| Scalar::from_f64(real, number).to_f64();
    map_with_levels(&stored, &stored.ty().with_element(real), quantization, |integer, levels| {
        let steps = Scalar::from_int(real, integer.to_int() - i128::from(levels.zero_point)).to_f64();
        Scalar::from_f64(real, steps * round(levels.scale.to_f64()))
    })
}

/// The value of type `ty` that is nearest to `numbers`.
pub(crate) fn quantize(numbers: Datum, ty: &Type) -> Result<Datum> {
    let Some(quantization) = ty.quantization() else { return Ok(numbers) };
    let (numbers, (min, max)) = (numbers.into_tensor()?, quantization.limits);
    let round = |number: f64| Scalar::from_f64(numbers.ty().element(), number).to_f64();
    map_with_levels(&numbers, &numbers.ty().with_element(quantization.storage), quantization, |number, levels| {
        let steps = round(number.to_f64() / round(levels.scale.to_f64()));
        let nearest = round(steps + round(levels.zero_point as f64)).round_ties_even() as i64;
        Scalar::from_int(quantization.storage, nearest.clamp(min, max).into())
    })
}

fn map_with_levels(
    operand: &Literal,
    ty: &TensorType,
    Quantization { axis, levels, .. }: &Quantization,
    f: impl Fn(Scalar, Levels) -> Scalar + Sync,
) -> Result<Datum> {
    if let Some(axis) = axis.filter(|axis| ty.dim(*axis) != levels.len() as i64) {
        return Err(EvalError::new(format!("has {} scales for axis {axis} of {ty}", levels.len())));
    }
    let stride = axis.map_or(1, |axis| ty.shape()[axis + 1..].iter().product::<i64>() as usize);
    tabulate(ty, |position| f(operand.get(position), levels[position / stride % levels.len()])).map(Datum::Tensor)
}
