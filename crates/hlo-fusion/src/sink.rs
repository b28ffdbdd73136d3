//! Copies the ops that cost nothing to where they are read, so that they need no buffer of their own.

use hlo_ir::{Builder, Function, Op, OpKind, Position, Region, Use, Value, ValueMap};
use rustc_hash::FxHashMap;

use crate::overwrite::FEWEST_BYTES;
use crate::role;

/// `regions` are those of the body, its loops and its branches, with outer ones first.
pub(crate) fn sink_views(function: &mut Function, regions: &[Region]) {
    for &region in regions {
        let mut copies = FxHashMap::default();
        for op in Vec::from_iter(function.ops(region)) {
            let is_loop = matches!(function.kind(op), OpKind::While(_));
            if !is_loop && (region == function.body() || role(function, op).is_err()) {
                continue;
            }
            for (index, value) in (0..).zip(function.operands(op).to_vec()) {
                let own = if is_loop {
                    initial_state(function, op, index as usize)
                } else {
                    copy_before(function, op, value, &mut copies)
                };
                if let Some(own) = own {
                    function.set_operand(Use { op, index }, own);
                    erase_if_unused(function, value);
                }
            }
        }
    }
}

/// The op that makes `value`, if it is a splat, an iota or a broadcast.
fn source(function: &Function, value: Value) -> Option<Op> {
    let is_view =
        |op: &Op| matches!(function.kind(*op), OpKind::Constant(_) | OpKind::Iota(_) | OpKind::BroadcastInDim(_));
    function.defining_op(value).filter(is_view).filter(|op| role(function, *op).is_ok())
}

/// A copy of `value` in the region of `reader`, if it is a view from outside that.
fn copy_before(
    function: &mut Function,
    reader: Op,
    value: Value,
    copies: &mut FxHashMap<Value, Value>,
) -> Option<Value> {
    let op = source(function, value).filter(|op| function.parent(*op) != function.parent(reader))?;
    let copy = copies.entry(value).or_insert_with(|| {
        let mut values = ValueMap::default();
        for operand in function.operands(op).to_vec() {
            let is_constant = source(function, operand).filter(|op| function.operands(*op).is_empty());
            is_constant.into_iter().for_each(|op| _ = function.duplicate_op(Position::Before(reader), op, &mut values));
        }
        let copy = function.duplicate_op(Position::Before(reader), op, &mut values);
        function.result(copy)
    });
    Some(*copy)
}

/// A view that a loop overwrites is written for that loop alone, which costs less than a copy of a stored one.
fn initial_state(function: &mut Function, repeat: Op, place: usize) -> Option<Value> {
    let (value, body) = (function.operands(repeat)[place], function.regions(repeat)[1]);
    let (op, changes) = (source(function, value)?, function.arguments(body)[place] != function.returned(body)[place]);
    let ty = Some(function.tensor_type(value).clone()).filter(|ty| changes && ty.byte_size() > Some(FEWEST_BYTES))?;
    if let OpKind::Constant(constant) = function.kind(op) {
        let (element, mut builder) = (constant.value.as_splat()?, Builder::before(function, repeat));
        return builder.constant(element).and_then(|scalar| builder.broadcast(scalar, &[], ty.shape())).ok();
    }
    let copy = function.duplicate_op(Position::Before(repeat), op, &mut ValueMap::default());
    Some(function.result(copy))
}

fn erase_if_unused(function: &mut Function, mut value: Value) {
    while let Some(op) = source(function, value).filter(|_| function.uses(value).is_empty()) {
        let operand = function.operands(op).first().copied();
        function.erase(op);
        let Some(operand) = operand else { return };
        value = operand;
    }
}
