//! Seeing a constant through the ops that frameworks wrap around it.

use hlo_ir::{Elementwise, Function, OpKind, Scalar, Value};

/// Bounds the cost of one question, so that asking at each op of a long chain stays linear.
const MAX_WRAPPERS: usize = 16;

/// The value of every element, where that is one constant, perhaps broadcast, reshaped and converted.
pub fn uniform_constant(function: &Function, value: Value) -> Option<Scalar> {
    look_through(function, value, MAX_WRAPPERS)
}

fn look_through(function: &Function, value: Value, wrappers: usize) -> Option<Scalar> {
    let op = function.defining_op(value)?;
    let operand = || look_through(function, function.operands(op)[0], wrappers.checked_sub(1)?);
    match function.kind(op) {
        OpKind::Constant(constant) => constant.value.as_splat(),
        OpKind::ArithConstant(constant) => constant.literal()?.as_splat(),
        OpKind::BroadcastInDim(_) | OpKind::Reshape(_) => operand(),
        OpKind::Elementwise(Elementwise::Convert) => Some(operand()?.convert(function.tensor_type(value).element())),
        _ => None,
    }
}
