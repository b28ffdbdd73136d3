//! Finding the vector behind a tensor whose rows are all alike.

use hlo_ir::{Function, Op, OpKind, Value};

use super::activation::constant;
use super::keeps_numbers;
use crate::scaling::Scaling;

/// How many ops may stand between a vector and the sum.
const MAX_OPS: usize = 16;

/// `vector * scale`, repeated for each row.
pub struct Bias {
    pub vector: Value,
    pub scale: f64,
    /// From the vector to the tensor.
    pub ops: Vec<Op>,
}

impl Bias {
    /// Reads `value` as rows of `columns` elements. A constant with one value is its own vector.
    pub fn of(function: &Function, value: Value, columns: i64) -> Option<Self> {
        let (mut source, mut scale, mut ops, mut found) = (value, 1.0, Vec::new(), None);
        loop {
            if function.ty(source).as_tensor().is_some_and(|ty| ty.element_count() == Some(columns)) {
                found = Some(Self { vector: source, scale, ops: ops.iter().rev().copied().collect() });
            }
            let op = function.defining_op(source).filter(|_| ops.len() < MAX_OPS);
            let Some((op, earlier)) = op.and_then(|op| Some((op, look_past(function, op, scale)?))) else { break };
            (source, scale) = earlier;
            ops.push(op);
        }
        found.or_else(|| constant(function, value).map(|_| Self { vector: value, scale: 1.0, ops: Vec::new() }))
    }
}

/// The operand that `op` repeats or scales, and the scale that is then due.
fn look_past(function: &Function, op: Op, scale: f64) -> Option<(Value, f64)> {
    function.op_attributes(op).is_empty().then_some(())?;
    if keeps_numbers(function, op) || repeats_whole(function, op) {
        return Some((function.operands(op)[0], scale));
    }
    (0..).zip(function.operands(op)).find_map(|(index, operand)| {
        let scaling = Scaling::of_use(function, hlo_ir::Use { op, index })?;
        Some((*operand, scaling.merged_into(scale).ok()?))
    })
}

/// Whether the result is the operand again and again, in row-major order.
fn repeats_whole(function: &Function, op: Op) -> bool {
    let OpKind::BroadcastInDim(broadcast) = function.kind(op) else { return false };
    let long_axes = |value: Value| {
        let ty = function.tensor_type(value);
        (0..ty.rank()).filter(|axis| ty.dim(*axis) != 1)
    };
    let moved = long_axes(function.operands(op)[0]).map(|axis| broadcast.broadcast_dimensions[axis]);
    Vec::from_iter(long_axes(function.result(op))).ends_with(&Vec::from_iter(moved))
}
