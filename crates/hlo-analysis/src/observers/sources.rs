//! The values that each value is made from, through loops, branches and the bodies of reductions.

use hlo_ir::{Definition, Function, Op, OpKind, Value};

/// Whether [`for_each_source`] follows what the op's regions return.
pub(super) fn has_known_regions(kind: &OpKind) -> bool {
    matches!(
        kind,
        OpKind::While(_)
            | OpKind::If(_)
            | OpKind::Case(_)
            | OpKind::Reduce(_)
            | OpKind::ReduceWindow(_)
            | OpKind::Scatter(_)
    )
}

/// Whether `op` ends a region whose results go where [`for_each_source`] does not follow.
pub(super) fn returns_to_unknown_owner(function: &Function, op: Op) -> bool {
    let owner = function.parent(op).and_then(|region| function.owner(region));
    matches!(function.kind(op), OpKind::Return(_) | OpKind::FuncReturn(_))
        && owner.is_some_and(|owner| !has_known_regions(function.kind(owner)))
}

/// The op that gives `value` as a result or as an argument of a region, and its place among those.
pub(super) fn origin(function: &Function, value: Value) -> Option<(Op, usize)> {
    match function.definition(value) {
        Definition::Result { op, index } => Some((op, index as usize)),
        Definition::Argument { region, index } => Some((function.owner(region)?, index as usize)),
    }
}

/// Calls `visit` with each value of the same function that the value of this [`origin`] is made from.
pub(super) fn for_each_source(function: &Function, (op, index): (Op, usize), mut visit: impl FnMut(Value)) {
    let (operands, regions) = (function.operands(op), function.regions(op));
    let returned = |region, index| function.returned(region).get(index).copied();
    match function.kind(op) {
        OpKind::While(_) => [operands[index]].into_iter().chain(returned(regions[1], index)).for_each(visit),
        OpKind::If(_) | OpKind::Case(_) => regions.iter().filter_map(|region| returned(*region, index)).for_each(visit),
        // The order is open, so either argument of the body may be an element, the initial value or a partial result.
        OpKind::Reduce(_) | OpKind::ReduceWindow(_) | OpKind::Scatter(_) => {
            let inputs = operands.len() / 2;
            let input = index % inputs;
            // A scatter has its indices between the inputs and the updates.
            [operands[input], operands[operands.len() - inputs + input]]
                .into_iter()
                .chain(returned(regions[0], input))
                .for_each(visit);
        }
        OpKind::OptimizationBarrier(_) => visit(operands[index]),
        _ => operands.iter().copied().for_each(visit),
    }
}
