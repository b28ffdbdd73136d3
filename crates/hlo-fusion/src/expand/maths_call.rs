//! A custom call of one of JAX's maths routines is the op of `chlo` that computes the same.

use hlo_ir::OpKind;

use super::Writer;

pub(super) fn expand(mut writer: Writer) {
    let (function, op) = (&*writer.function, writer.op);
    if let OpKind::CustomCall(call) = function.kind(op)
        && let (Some(maths), &[operand]) = (call.maths_function(), function.operands(op))
        && function.results(op).map(|result| function.ty(result)).eq([function.ty(operand)])
        && writer.ty(operand).element().is_float()
    {
        let result = writer.apply(maths, &[operand]);
        writer.function.replace_op(op, [result]);
    }
}
