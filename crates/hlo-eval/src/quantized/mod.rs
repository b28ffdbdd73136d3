//! Ops on quantized tensors. A quantized value is held as its integers; most ops dequantize, compute and quantize.

mod working_types;

use hlo_ir::{Levels, Literal, Quantization, Scalar, TensorType, Type};

pub use self::working_types::WorkingTypes;
pub(crate) use self::working_types::computes_on_numbers;
use crate::datum::Datum;
use crate::error::{EvalError, Result};
use crate::tensor::tabulate;

/// The value of type `to` that is nearest to what `value`, of type `from`, stands for.
pub(crate) fn carry(value: Datum, from: &Type, to: &Type) -> Result<Datum> {
    if from == to { Ok(value) } else { quantize(dequantize(value, from)?, to) }
}

/// The numbers that a value of type `ty` stands for.
fn dequantize(value: Datum, ty: &Type) -> Result<Datum> {
    let Some((quantization, expressed)) = ty.quantization().zip(ty.expressed_tensor()) else { return Ok(value) };
    let (stored, real) = (value.into_tensor()?, expressed.element());
    let round = |number: f64| Scalar::from_f64(real, number).to_f64();
    map_with_levels(&stored, &stored.ty().with_element(real), quantization, |integer, levels| {
        let steps = Scalar::from_int(real, integer.to_int() - i128::from(levels.zero_point)).to_f64();
        Scalar::from_f64(real, steps * round(levels.scale.to_f64()))
    })
}

/// The value of type `ty` that is nearest to `numbers`.
fn quantize(numbers: Datum, ty: &Type) -> Result<Datum> {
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
