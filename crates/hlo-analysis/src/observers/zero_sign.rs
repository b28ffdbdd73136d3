//! What each op does with the sign of a zero. An op that is not listed here sees it.

use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Scalar, Trait, Value};

use super::sources::has_known_regions;
use crate::uniform_constant;

/// No processor flushes a number of this size to zero.
const SURELY_NORMAL: f64 = f32::MIN_POSITIVE as f64;
/// How many ops [`is_never_negative_zero`] looks back through.
const MAX_DEPTH: usize = 6;

/// The operands whose zeros `op` itself can tell apart.
pub(super) fn observed_operands(function: &Function, op: Op) -> &[Value] {
    let operands = function.operands(op);
    let sees = match function.kind(op) {
        OpKind::Elementwise(Elementwise::Divide) if !element(function, operands[0]).is_complex() => {
            return &operands[1..];
        }
        OpKind::Elementwise(elementwise) => sees_sign(*elementwise, function, op),
        OpKind::Compare(compare) => compare.is_total_order(),
        OpKind::Return(_) | OpKind::FuncReturn(_) => false,
        OpKind::Convolution(_) | OpKind::DotGeneral(_) | OpKind::Fft(_) | OpKind::ReducePrecision(_) => false,
        OpKind::OptimizationBarrier(_) | OpKind::ShardingConstraint(_) | OpKind::Call(_) | OpKind::Composite(_) => {
            false
        }
        kind => !kind.has(Trait::MovesData) && !has_known_regions(kind),
    };
    if sees { operands } else { &[] }
}

fn sees_sign(elementwise: Elementwise, function: &Function, op: Op) -> bool {
    use Elementwise::*;
    match elementwise {
        // This type has no zero and no sign, and implementations differ on what becomes of each zero.
        Convert => element(function, function.result(op)) == ElementType::F8E8M0FNU,
        Abs | Add | Complex | Conj | Fma | Imag | IsInf | IsNegInf | IsPosInf | MulHi | Multiply | Negate | Real
        | Select | Square | Subtract => false,
        Atan2 | Digamma | Divide | NextAfter | Polygamma | Power | Rsqrt | Zeta => true,
        And | CountLeadingZeros | Not | Or | Popcnt | ShiftLeft | ShiftRightArithmetic | ShiftRightLogical | Xor => {
            false
        }
        // On a branch cut, the sign of a zero part picks the side.
        Acos | Acosh | Asin | Asinh | Atan | Atanh | BesselI1e | ChloTan | Cosh | Erf | ErfInv | Erfc | Lgamma
        | Sinh | Cbrt | Ceil | Clamp | Cosine | Exp2 | Log2 | Exponential | ExponentialMinusOne | Floor | IsFinite
        | Log | LogPlusOne | Logistic | Maximum | Minimum | Remainder | RoundNearestAfz | RoundNearestEven | Sign
        | Sine | Sqrt | Tan | Tanh => element(function, function.operands(op)[0]).is_complex(),
    }
}

/// Whether the result of `op` is the same for both zeros in `source`.
pub(super) fn hides(function: &Function, op: Op, source: Value) -> bool {
    use Elementwise::*;
    let operands = function.operands(op);
    let is_real = || {
        operands.iter().all(|operand| function.ty(*operand).as_tensor().is_some_and(|ty| !ty.element().is_complex()))
    };
    let is_not_zero =
        |value: &Value| uniform_constant(function, *value).is_some_and(|it| it.to_f64().abs() >= SURELY_NORMAL);
    // Either zero added to +0 gives +0.
    let joins_zero = |value: &Value| *value != source && is_positive_zero(function, *value);
    match function.kind(op) {
        OpKind::Compare(_) | OpKind::Elementwise(Abs | IsFinite) => true,
        OpKind::Elementwise(Cosine | Exp2 | Exponential | Log | Log2 | Logistic | Square) => is_real(),
        OpKind::Elementwise(Multiply) => operands[0] == operands[1] && is_real(),
        OpKind::Elementwise(Add) => is_real() && operands.iter().any(|it| is_not_zero(it) || joins_zero(it)),
        OpKind::Elementwise(Subtract) => is_real() && (operands.iter().any(is_not_zero) || joins_zero(&operands[0])),
        OpKind::Elementwise(Convert) => element(function, function.result(op)).integer_bounds().is_some(),
        OpKind::Reduce(_) => source == operands[0] && source != operands[1] && sums_from_zero(function, op),
        // The path through the callee is followed in the callee.
        OpKind::Call(_) | OpKind::Composite(_) => true,
        _ => sums_from_zero(function, op),
    }
}

/// Whether the ops that make `value` rule out -0. Unlike a range, this cannot be outdated by a rewrite.
pub fn is_never_negative_zero(function: &Function, value: Value) -> bool {
    rules_out_negative_zero(function, value, MAX_DEPTH)
}

fn rules_out_negative_zero(function: &Function, value: Value, depth: usize) -> bool {
    use Elementwise::*;
    let is_float = function.ty(value).as_tensor().is_some_and(|ty| ty.element().is_float());
    let Some(op) = function.defining_op(value).filter(|_| is_float && depth > 0) else { return false };
    let (operands, holds) = (function.operands(op), |it: &Value| rules_out_negative_zero(function, *it, depth - 1));
    match function.kind(op) {
        OpKind::Constant(it) => it.value.as_splat().is_some_and(|it| it.to_f64().to_bits() != (-0f64).to_bits()),
        OpKind::Iota(_) | OpKind::Elementwise(Abs | Exp2 | Exponential | Logistic | Square) => true,
        OpKind::Elementwise(Multiply) => operands[0] == operands[1],
        OpKind::Elementwise(Add) => operands.iter().any(holds),
        OpKind::Elementwise(Subtract) => holds(&operands[0]),
        OpKind::Elementwise(Select) => operands[1..].iter().all(holds),
        OpKind::Elementwise(Convert) => element(function, operands[0]).integer_bounds().is_some(),
        OpKind::BroadcastInDim(_) | OpKind::Reshape(_) | OpKind::Reverse(_) | OpKind::Slice(_) => holds(&operands[0]),
        OpKind::Transpose(_) | OpKind::DynamicSlice(_) | OpKind::Gather(_) => holds(&operands[0]),
        _ => sums_from_zero(function, op),
    }
}

/// Whether `op` adds terms to +0, as every dot and convolution does.
fn sums_from_zero(function: &Function, op: Op) -> bool {
    match (function.kind(op), function.operands(op)) {
        (OpKind::DotGeneral(_) | OpKind::Convolution(_), _) => true,
        (OpKind::Reduce(_), [_, initial]) => {
            function.combiner(function.regions(op)[0]) == Some(Elementwise::Add) && is_positive_zero(function, *initial)
        }
        _ => false,
    }
}

fn is_positive_zero(function: &Function, value: Value) -> bool {
    uniform_constant(function, value).is_some_and(|it| it == Scalar::zero(it.ty()) && it.to_f64() == 0.0)
}

fn element(function: &Function, value: Value) -> ElementType {
    function.tensor_type(value).element()
}
