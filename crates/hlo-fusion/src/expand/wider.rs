//! Ops that must compute in a wider type than that of their result, as the op in that type and a `convert`.

use hlo_ir::{ElementType, Value};

use super::Writer;

/// A dot or a convolution. It converts its operands itself.
pub(super) fn product(writer: Writer) {
    let Some(element) = writer.function.wider_product_element(writer.op) else { return };
    let operands = writer.function.operands(writer.op).to_vec();
    replace(writer, &operands, element);
}

/// A function with a `result_accuracy`. Rounding from `f64` leaves it about half a last place off.
pub(super) fn function(mut writer: Writer) {
    let operands = writer.function.operands(writer.op).to_vec();
    let own = writer.ty(writer.function.result(writer.op)).element();
    if own.is_float() && own != ElementType::F64 && operands.iter().all(|it| writer.ty(*it).element() == own) {
        let operands = Vec::from_iter(operands.iter().map(|operand| writer.convert(*operand, ElementType::F64)));
        replace(writer, &operands, ElementType::F64);
    }
}

fn replace(mut writer: Writer, operands: &[Value], element: ElementType) {
    let (kind, ty) = (writer.function.kind(writer.op).clone(), writer.ty(writer.function.result(writer.op)));
    let wide = writer.write(kind, operands, ty.with_element(element));
    let result = writer.convert(wide, ty.element());
    let function = writer.function;
    function.replace_op(writer.op, [result]);
    super::expand(function, function.defining_op(wide).expect("it is the result of an op"));
}
