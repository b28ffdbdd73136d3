//! Ops whose regions work on elements that are quantized otherwise than their tensors, as in a wide accumulator.

use hlo_ir::ops::Site;
use hlo_ir::{AnnotatedTensor, OpKind, Type};

/// The types of the operands and the results, each quantized as the element that stands for it in a region.
pub fn types_of_regions(kind: &OpKind, site: &Site) -> (Vec<Type>, Vec<Type>) {
    let Some(body) = site.regions.last() else { return Default::default() };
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
        _ => return Default::default(),
    };
    let requantized = |(ty, element): (&Type, &Type)| match (ty.expressed_tensor(), element.quantization()) {
        _ if ty.quantization() == element.quantization() => ty.clone(),
        (Some(expressed), Some(quantization)) => {
            let (expressed, quantization) = (expressed.clone(), Some(quantization.clone()));
            Type::Annotated(AnnotatedTensor { expressed, quantization, encoding: None }.into())
        }
        _ => ty.expressed(),
    };
    (
        site.operands.iter().zip(of_operands).map(requantized).collect(),
        site.results.iter().zip(of_results).map(requantized).collect(),
    )
}
