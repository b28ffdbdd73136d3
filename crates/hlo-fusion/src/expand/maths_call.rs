//! A custom call of one of JAX's maths routines is the op of `chlo` that computes the same.

use hlo_ir::ops::{Compare, Direction};
use hlo_ir::{ElementType, Elementwise, OpKind, Scalar, Value};

use super::Writer;

pub(super) fn expand(mut writer: Writer) {
    let (function, op) = (&*writer.function, writer.op);
    if let OpKind::CustomCall(call) = function.kind(op)
        && let (Some(maths), &[operand]) = (call.maths_function(), function.operands(op))
        && function.results(op).map(|result| function.ty(result)).eq([function.ty(operand)])
        && writer.ty(operand).element().is_float()
    {
        let mut result = writer.apply(maths, &[operand]);
        if maths == Elementwise::Digamma {
            result = with_pole_at_zero(&mut writer, operand, result);
        }
        writer.function.replace_op(op, [result]);
    }
}

/// JAX's digamma is `-1 / x` at either zero, where `chlo.digamma` is NaN.
fn with_pole_at_zero(writer: &mut Writer, x: Value, digamma: Value) -> Value {
    let ty = writer.ty(x);
    let [zero, minus_one] = [0.0, -1.0].map(|number| writer.splat(ty.shape(), Scalar::from_f64(ty.element(), number)));
    let equal = Compare { comparison_direction: Direction::Eq, compare_type: None };
    let is_zero = writer.write(equal, &[x, zero], ty.with_element(ElementType::Bool));
    let pole = writer.apply(Elementwise::Divide, &[minus_one, x]);
    writer.apply(Elementwise::Select, &[is_zero, pole, digamma])
}
