//! Quick looks that say where reading a network may be worth its time.

use hlo_analysis::uniform_constant;
use hlo_ir::Elementwise::{Add, Convert, Multiply, Negate, Select, Subtract};
use hlo_ir::{Function, Op, OpKind, Value};

use crate::rewrite::is_sum;
use crate::rules::Movement;

/// The most ops that one look visits.
const MAX_VISITS: usize = 24;

pub fn is_dot(function: &Function, op: Op) -> bool {
    matches!(function.kind(op), OpKind::DotGeneral(_))
}

/// Whether `op` is a dot that reads a tensor through a broadcast.
pub fn reads_repeats(function: &Function, op: Op) -> bool {
    let movements = |value: &Value| {
        std::iter::successors(Movement::making(function, *value), |(_, it)| Movement::making(function, *it))
    };
    is_dot(function, op)
        && function.operands(op).iter().flat_map(|it| movements(it).take(MAX_VISITS)).any(|(it, _)| it.repeats())
}

/// Whether `op` adds up dots of which two have an operand in common.
pub fn adds_related_dots(function: &Function, op: Op) -> bool {
    if !matches!(function.kind(op), OpKind::Elementwise(Add | Subtract)) {
        return false;
    }
    let mut seen = Vec::new();
    addends(function, function.result(op)).into_iter().filter(|op| is_dot(function, *op)).any(|dot| {
        let operands = Vec::from_iter(function.operands(dot).iter().map(|operand| unwrapped(function, *operand)));
        let is_related = operands.iter().any(|operand| seen.contains(operand));
        seen.extend(operands);
        is_related
    })
}

/// Whether `value` has a term with structure that a reader could use: a dot, an outer product, padding or a mask.
pub fn promises_gain(function: &Function, value: Value) -> bool {
    let is_repeated = |value: &Value| Movement::making(function, *value).is_some_and(|(it, _)| it.repeats());
    let is_padded =
        |value: &Value| function.defining_op(*value).is_some_and(|op| matches!(function.kind(op), OpKind::Pad(_)));
    let compares_positions = |mask: Value| {
        let compare = function
            .defining_op(unwrapped(function, mask))
            .filter(|op| matches!(function.kind(*op), OpKind::Compare(_)));
        compare.is_some_and(|op| {
            function.ty(function.operands(op)[0]).as_tensor().is_some_and(|ty| ty.element().is_integer())
        })
    };
    addends(function, value).into_iter().any(|op| match function.kind(op) {
        OpKind::DotGeneral(_) | OpKind::Pad(_) => true,
        OpKind::Elementwise(Multiply) => {
            function.operands(op).iter().all(is_repeated) || function.operands(op).iter().any(is_padded)
        }
        OpKind::Elementwise(Convert | Select) => compares_positions(function.operands(op)[0]),
        _ => false,
    })
}

/// The dots and sums that `value` goes into, if it goes nowhere else.
pub fn product_readers(function: &Function, value: Value) -> Option<Vec<Op>> {
    let (mut pending, mut readers, mut visits) = (vec![value], Vec::new(), 0);
    while let Some(value) = pending.pop() {
        visits += function.uses(value).len();
        (visits <= MAX_VISITS).then_some(())?;
        for op in function.uses(value).iter().map(|by| by.op) {
            let is_linear = matches!(function.kind(op), OpKind::Elementwise(Multiply | Negate | Select));
            match is_dot(function, op) || is_sum(function, op) {
                true => readers.push(op),
                false => {
                    pending.push((is_linear || Movement::of(function, op).is_some()).then(|| function.result(op))?)
                }
            }
        }
    }
    Some(readers)
}

/// The ops whose scaled results add up to `value`.
fn addends(function: &Function, value: Value) -> Vec<Op> {
    let (mut pending, mut addends) = (vec![value], Vec::new());
    for _ in 0..MAX_VISITS {
        let Some(value) = pending.pop() else { break };
        match function.defining_op(unwrapped(function, value)) {
            Some(op) if matches!(function.kind(op), OpKind::Elementwise(Add | Subtract)) => {
                pending.extend(function.operands(op))
            }
            op => addends.extend(op),
        }
    }
    addends
}

/// `value` without its movements and constant scales.
fn unwrapped(function: &Function, value: Value) -> Value {
    let inner = |value: &Value| {
        let op = function.defining_op(*value)?;
        match (function.kind(op), function.operands(op)) {
            (
                OpKind::BroadcastInDim(_) | OpKind::Transpose(_) | OpKind::Reshape(_) | OpKind::Elementwise(Negate),
                &[a],
            ) => Some(a),
            (OpKind::Elementwise(Multiply), &[a, b]) if uniform_constant(function, a).is_some() => Some(b),
            (OpKind::Elementwise(Multiply), &[a, b]) => uniform_constant(function, b).map(|_| a),
            _ => None,
        }
    };
    std::iter::successors(Some(value), inner).take(MAX_VISITS).last().unwrap_or(value)
}
