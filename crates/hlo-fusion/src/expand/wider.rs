//! Ops that must compute in a wider type than that of their result, as the op in that type and a `convert`.

use hlo_ir::ops::asks_for_accuracy;
use hlo_ir::{Builder, ElementType, Function, Op, OpKind};

use super::Result;

/// The type that `op` computes in, if that is wider.
pub(super) fn element(function: &Function, op: Op) -> Option<ElementType> {
    let from_float_to = |wide: ElementType| {
        let own = function.ty(function.result(op)).as_tensor()?.element();
        let is_uniform = function.operands(op).iter().all(|it| function.tensor_type(*it).element() == own);
        (own.is_float() && own.bits() < wide.bits() && is_uniform).then_some(wide)
    };
    match function.kind(op) {
        // Rounding from `f64` leaves it about half a last place off.
        OpKind::Elementwise(_) if asks_for_accuracy(function.op_attributes(op)) => from_float_to(ElementType::F64),
        OpKind::Cholesky(_) | OpKind::TriangularSolve(_) => from_float_to(ElementType::F32),
        _ => function.wider_product_element(op),
    }
}

/// Gives the wide op.
pub(super) fn replace(builder: &mut Builder, op: Op, element: ElementType) -> Result<Op> {
    let (kind, ty) = (builder.function.kind(op).clone(), builder.ty(builder.function.result(op))?);
    let mut operands = builder.function.operands(op).to_vec();
    // A dot or a convolution converts its operands itself.
    if builder.function.wider_product_element(op).is_none() {
        operands = operands.iter().map(|operand| builder.convert(*operand, element)).collect::<Result<_>>()?;
    }
    let wide = builder.write(kind, &operands, Some(ty.with_element(element)))?;
    let result = builder.convert(wide, ty.element())?;
    builder.function.replace_op(op, [result]);
    Ok(builder.function.defining_op(wide).expect("it is the result of an op"))
}
