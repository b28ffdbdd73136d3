//! What each elementwise op does to complex elements.

use hlo_ir::Elementwise::{self, *};

use crate::Val;
use crate::ir::Prim;
use crate::math::complex::Complex as Number;

/// A unary op has the same `x` and `y`.
pub(crate) fn apply<'k>(op: Elementwise, x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let (z, w) = (Number::of(x), Number::of(y));
    let result = match op {
        Real => return z.re,
        Imag => return z.im,
        Abs => return doubled(x).abs().convert(z.re.prim()),
        Negate => -z,
        Conj => z.conj(),
        Add => z + w,
        Subtract => z - w,
        Multiply => z * w,
        Square => z.square(),
        Maximum => z.max(w),
        Minimum => z.min(w),
        Exponential => z.exp(),
        _ => return rounded_once(op, x, y),
    };
    result.joined()
}

/// Computes in `F64`, where the squares of `F32` parts are exact and cannot overflow.
pub(crate) fn rounded_once<'k>(op: Elementwise, x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let (z, w) = (doubled(x), doubled(y));
    let result = match op {
        Multiply => z * w,
        Square => z.square(),
        Divide if x.prim().part() == Prim::F32 => z / w,
        Divide => z.over(w),
        Sign => z.sign(),
        Sqrt => z.sqrt(),
        Rsqrt => z.sqrt().recip(),
        Cbrt => z.cbrt(),
        Power => z.pow(w),
        Exp2 => z.exp2(),
        ExponentialMinusOne => z.expm1(),
        Log => z.log(),
        Log2 => z.log2(),
        LogPlusOne => z.log1p(),
        Logistic => z.logistic(),
        Sinh => z.sinh(),
        Cosh => z.cosh(),
        Tanh => z.tanh(),
        Sine => z.twin(Number::sinh),
        Cosine => z.cos(),
        Tan | ChloTan => z.twin(Number::tanh),
        Asin => z.asin(),
        Acos => z.acos(),
        Atan => z.twin(Number::atanh),
        Asinh => z.twin(Number::asin),
        Acosh => z.acosh(),
        Atanh => z.atanh(),
        Atan2 => z.atan2(w),
        Abs | Add | Clamp | Conj | Convert | Exponential | Imag | Maximum | Minimum | Negate | Real | Select
        | Subtract => {
            unreachable!("{op:?} needs no wider type")
        }
        And | BesselI1e | Ceil | Complex | CountLeadingZeros | Digamma | Erf | ErfInv | Erfc | Floor | IsFinite
        | IsInf | IsNegInf | IsPosInf | Lgamma | MulHi | Not | Or | Polygamma | Popcnt | Remainder
        | RoundNearestAfz | RoundNearestEven | ShiftLeft | ShiftRightArithmetic | ShiftRightLogical | Xor | Zeta
        | Fma | NextAfter => unreachable!("fusion does not admit a complex {op:?}"),
    };
    result.map(|part| part.convert(x.prim().part())).joined()
}

fn doubled(z: Val<'_>) -> Number<'_> {
    Number::of(z).map(|part| part.convert(Prim::F64))
}
