//! The ops that turn a change in a float's last bit into a whole step.

use hlo_ir::{Elementwise, Function, Op, OpKind, Value};

pub(super) fn sees(function: &Function, op: Op) -> bool {
    use Elementwise::*;
    let is_float = |value: &Value| {
        function.ty(*value).as_tensor().is_some_and(|ty| ty.element().is_float() || ty.element().is_complex())
    };
    let is_step = match function.kind(op).plain() {
        OpKind::Elementwise(Ceil | Floor | Remainder | RoundNearestAfz | RoundNearestEven) => true,
        // A float of 8 bits or fewer is a quantization.
        OpKind::Elementwise(Convert) => (function.ty(function.result(op)).as_tensor())
            .is_none_or(|ty| ty.element().integer_bounds().is_some() || ty.element().bits() <= 8),
        OpKind::BitcastConvert(_) | OpKind::ReducePrecision(_) | OpKind::CustomCall(_) => true,
        OpKind::Core(_) | OpKind::Unknown(_) => true,
        _ => function.results(op).any(|result| function.ty(result).quantization().is_some()),
    };
    is_step && function.operands(op).iter().any(is_float)
}
