//! The limits on what one fold may cost. Each check gives the reason for a refusal.

use hlo_analysis::Cost;
use hlo_ir::{Function, Literal, Op, OpKind, Trait};

use crate::FoldLimits;

/// How many elements one fold may read, write or combine.
const MAX_WORK: usize = 1 << 21;
/// The interpreter takes about as long over a function, or a comparison in a sort, as over any other step.
const FLOPS_PER_STEP: f64 = 8.0;

pub(super) fn check_work(function: &Function, op: Op, operands: &[Literal], limits: FoldLimits) -> Result<(), String> {
    use OpKind::*;
    let kind = function.kind(op);
    let keeps_splats = kind.has(Trait::Elementwise) && function.regions(op).is_empty()
        || matches!(kind, BroadcastInDim(_) | Transpose(_) | Reverse(_) | Slice(_));
    if matches!(kind, Reshape(_) | GetDimensionSize(_))
        || keeps_splats && operands.iter().all(|operand| operand.as_splat().is_some())
    {
        return Ok(());
    }
    let count = |result| function.tensor_type(result).element_count().map_or(f64::MAX, |count| count as f64);
    let elements = function.operands(op).iter().copied().chain(function.results(op)).map(count).sum::<f64>();
    if elements.max(Cost::of_op_alone(function, op).flops / FLOPS_PER_STEP) > MAX_WORK as f64 {
        return Err(format!("it takes more than {MAX_WORK} steps"));
    }
    // The result of these is no splat, so its size is known before any work is done.
    let copies_all = matches!(kind, BroadcastInDim(_) | Transpose(_) | Reverse(_));
    let size = |result| function.tensor_type(result).byte_size().unwrap_or(usize::MAX);
    if copies_all { check_size(function, op, operands, size(function.result(op)), limits.growth) } else { Ok(()) }
}

pub(super) fn check_growth(
    function: &Function,
    op: Op,
    operands: &[Literal],
    results: &[Literal],
    limits: FoldLimits,
) -> Result<(), String> {
    let is_too_long = |result: &Literal| result.len() > limits.elements && result.as_splat().is_none();
    if results.iter().any(is_too_long) && !matches!(function.kind(op), OpKind::Reshape(_)) {
        return Err(format!("it gives more than {} elements", limits.elements));
    }
    check_size(function, op, operands, results.iter().map(|result| result.stored_bytes().len()).sum(), limits.growth)
}

fn check_size(function: &Function, op: Op, operands: &[Literal], bytes: usize, limit: usize) -> Result<(), String> {
    let values = function.operands(op);
    // A resource stays in the file when its last user goes.
    let is_freed = |index: &usize| {
        operands[*index].spelling().is_none()
            && function.uses(values[*index]).iter().all(|by| by.op == op && by.index as usize >= *index)
    };
    let freed: usize = (0..values.len()).filter(is_freed).map(|index| operands[index].stored_bytes().len()).sum();
    match bytes.saturating_sub(freed) {
        growth if growth <= limit => Ok(()),
        growth => Err(format!("it would add {growth} bytes of constants, and the limit is {limit}")),
    }
}
