//! The types that an op on quantized tensors works in: floats, or the levels of a region such as a wide accumulator.

use hlo_ir::ops::Site;
use hlo_ir::{AnnotatedTensor, Elementwise, Function, Op, OpKind, Quantization, Trait, Type};

use crate::error::{EvalError, Result};

/// Where one differs from the written type, the numbers are carried over. Both lists are empty if none can differ.
#[derive(Default)]
pub struct WorkingTypes {
    pub operands: Vec<Type>,
    pub results: Vec<Type>,
}

impl WorkingTypes {
    pub fn of(function: &Function, op: Op) -> Result<Self> {
        if computes_on_numbers(function, op) {
            let unquantized = |ty: &Type| if ty.quantization().is_some() { ty.expressed() } else { ty.clone() };
            let site = Site::of(function, op).map_types(unquantized);
            return Ok(Self { operands: site.operands.to_vec(), results: site.results.to_vec() });
        }
        let OpKind::Annotated(annotated) = function.kind(op) else { return Ok(Self::default()) };
        let types = types_of_regions(&annotated.plain, &Site::of(function, op));
        let storage = |index: usize| types.operands[index].quantization().map(|quantization| quantization.storage);
        if matches!(annotated.plain, OpKind::SelectAndScatter(_)) && storage(0) != storage(1) {
            return Err(EvalError::new("cannot select and scatter in two storage types"));
        }
        Ok(types)
    }
}

/// Whether `op` computes on the numbers that quantized tensors stand for, and not on their integers.
pub(crate) fn computes_on_numbers(function: &Function, op: Op) -> bool {
    let kind = match function.kind(op) {
        OpKind::UniformQuantize(_) | OpKind::UniformDequantize(_) => return true,
        // The ops of a region do their own quantizing.
        OpKind::Annotated(annotated) if !annotated.reads_storage() && function.regions(op).is_empty() => {
            &annotated.plain
        }
        _ => return false,
    };
    let site = Site::of(function, op);
    let types = site.operands.iter().chain(&site.results);
    let real = types.filter(|ty| ty.expressed_tensor().is_some_and(|tensor| tensor.element().is_float()));
    let quantizations: Vec<Option<&Quantization>> = real.map(Type::quantization).collect();
    let are_alike = quantizations.iter().all(|quantization| *quantization == quantizations[0]);
    // Moving integers is exact, where a trip through floats need not be. The verifier sees that levels move with them.
    let moves = kind.has(Trait::MovesData)
        || kind.first_size_operand().is_some() && !matches!(kind, OpKind::DynamicIota(_))
        || matches!(kind, OpKind::Elementwise(Elementwise::Select))
        || matches!(kind, OpKind::GetDimensionSize(_) | OpKind::SetDimensionSize(_));
    !(moves && (are_alike || quantizations.iter().flatten().any(|quantization| quantization.axis.is_some())))
}

/// The types of the operands and the results, each quantized as the element that stands for it in a region.
fn types_of_regions(kind: &OpKind, site: &Site) -> WorkingTypes {
    let Some(body) = site.regions.last() else { return WorkingTypes::default() };
    let count = site.results.len();
    let (of_operands, of_results): (Vec<&Type>, Vec<&Type>) = match kind {
        OpKind::Reduce(_) | OpKind::ReduceWindow(_) | OpKind::Map(_) => {
            (body.inputs.iter().collect(), body.results.iter().collect())
        }
        OpKind::Scatter(_) => {
            let (inputs, updates) = body.inputs.split_at(count);
            (inputs.iter().chain([&site.operands[count]]).chain(updates).collect(), body.results.iter().collect())
        }
        OpKind::Sort(_) => (body.inputs.iter().step_by(2).collect(), body.inputs.iter().step_by(2).collect()),
        OpKind::SelectAndScatter(_) => {
            (site.regions[0].inputs[..1].iter().chain(&body.inputs).collect(), body.results.iter().collect())
        }
        OpKind::AllReduce(_) | OpKind::ReduceScatter(_) => {
            (vec![&body.inputs[0]; count], vec![&body.results[0]; count])
        }
        _ => return WorkingTypes::default(),
    };
    let requantized = |(ty, element): (&Type, &Type)| match (ty.expressed_tensor(), element.quantization()) {
        _ if ty.quantization() == element.quantization() => ty.clone(),
        (Some(expressed), Some(quantization)) => {
            let (expressed, quantization) = (expressed.clone(), Some(quantization.clone()));
            Type::Annotated(AnnotatedTensor { expressed, quantization, encoding: None }.into())
        }
        _ => ty.expressed(),
    };
    WorkingTypes {
        operands: site.operands.iter().zip(of_operands).map(requantized).collect(),
        results: site.results.iter().zip(of_results).map(requantized).collect(),
    }
}
