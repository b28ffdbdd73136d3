//! Ops that must compute in a wider type than that of their result, as the op in that type and a `convert`.

use hlo_ir::{Builder, ElementType, Op, Value};

use super::Result;

/// A dot or a convolution. It converts its operands itself.
pub(super) fn product(builder: &mut Builder, op: Op) -> Result {
    let Some(element) = builder.function.wider_product_element(op) else { return Ok(()) };
    let operands = builder.function.operands(op).to_vec();
    replace(builder, op, &operands, element)
}

/// A function with a `result_accuracy`. Rounding from `f64` leaves it about half a last place off.
pub(super) fn function(builder: &mut Builder, op: Op) -> Result {
    let operands = builder.function.operands(op).to_vec();
    let own = builder.ty(builder.function.result(op))?.element();
    if !own.is_float()
        || own == ElementType::F64
        || operands.iter().any(|it| builder.function.tensor_type(*it).element() != own)
    {
        return Ok(());
    }
    let operands =
        operands.iter().map(|operand| builder.convert(*operand, ElementType::F64)).collect::<Result<Vec<_>>>()?;
    replace(builder, op, &operands, ElementType::F64)
}

fn replace(builder: &mut Builder, op: Op, operands: &[Value], element: ElementType) -> Result {
    let (kind, ty) = (builder.function.kind(op).clone(), builder.ty(builder.function.result(op))?);
    let wide = builder.write(kind, operands, Some(ty.with_element(element)))?;
    let result = builder.convert(wide, ty.element())?;
    let function = &mut *builder.function;
    function.replace_op(op, [result]);
    super::expand(function, function.defining_op(wide).expect("it is the result of an op"));
    Ok(())
}
