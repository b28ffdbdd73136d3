//! Floats. The functions come from `libm`, so that a folded constant is the same on every host.

use hlo_ir::Elementwise::{self, *};
use hlo_ir::Scalar;

use super::{Formula, rounding, special};

pub(super) fn formula(op: Elementwise) -> Option<Formula> {
    let (rounded, direct) = (Formula::Real, Formula::Direct);
    Some(match op {
        Abs => direct(|x, _| if x[0].to_f64().is_sign_negative() { negate(x[0]) } else { x[0] }),
        Negate => direct(|x, _| negate(x[0])),
        Sign => direct(|x, _| sign(x[0])),
        IsFinite => direct(|x, _| x[0].to_f64().is_finite().into()),
        Real | Conj => direct(|x, _| x[0]),
        Imag => direct(|_, ty| Scalar::zero(ty)),
        Complex => direct(|x, ty| Scalar::from_bits(ty, x[0].bits() | x[1].bits() << x[0].ty().bits())),

        Add => rounded(|x, y| x + y),
        Subtract => rounded(|x, y| x - y),
        Multiply | Square => rounded(|x, y| x * y),
        Divide => rounded(|x, y| x / y),
        Remainder => rounded(libm::fmod),
        Maximum => rounded(|x, y| if x.is_nan() || !y.is_nan() && x.total_cmp(&y).is_gt() { x } else { y }),
        Minimum => rounded(|x, y| if x.is_nan() || !y.is_nan() && x.total_cmp(&y).is_lt() { x } else { y }),

        Ceil => rounded(|x, _| x.ceil()),
        Floor => rounded(|x, _| x.floor()),
        RoundNearestAfz => rounded(|x, _| x.round()),
        RoundNearestEven => rounded(|x, _| x.round_ties_even()),

        Sqrt => rounded(|x, _| x.sqrt()),
        Rsqrt => rounded(|x, _| x.sqrt().recip()),
        Cbrt => rounded(|x, _| libm::cbrt(x)),
        Power => rounded(libm::pow),
        Exponential => rounded(|x, _| libm::exp(x)),
        Exp2 => rounded(|x, _| libm::exp2(x)),
        ExponentialMinusOne => rounded(|x, _| libm::expm1(x)),
        Log => rounded(|x, _| libm::log(x)),
        Log2 => rounded(|x, _| libm::log2(x)),
        LogPlusOne => rounded(|x, _| libm::log1p(x)),
        Logistic => rounded(|x, _| logistic(x)),
        Sine => rounded(|x, _| libm::sin(x)),
        Cosine => rounded(|x, _| libm::cos(x)),
        Tan | ChloTan => rounded(|x, _| libm::tan(x)),
        Tanh => rounded(|x, _| libm::tanh(x)),
        Atan2 => rounded(libm::atan2),

        Fma => direct(rounding::fused_multiply_add),
        NextAfter => direct(rounding::next_after),
        IsInf => direct(|x, _| x[0].to_f64().is_infinite().into()),
        IsNegInf => direct(|x, _| (x[0].to_f64() == f64::NEG_INFINITY).into()),
        IsPosInf => direct(|x, _| (x[0].to_f64() == f64::INFINITY).into()),
        Acos => rounded(|x, _| libm::acos(x)),
        Acosh => rounded(|x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        Asin => rounded(|x, _| libm::asin(x)),
        Asinh => rounded(|x, _| libm::asinh(x)),
        Atan => rounded(|x, _| libm::atan(x)),
        Atanh => rounded(|x, _| libm::atanh(x)),
        Cosh => rounded(|x, _| libm::cosh(x)),
        Sinh => rounded(|x, _| libm::sinh(x)),
        Erf => rounded(|x, _| libm::erf(x)),
        Erfc => rounded(|x, _| libm::erfc(x)),
        Lgamma => rounded(|x, _| libm::lgamma(x)),
        BesselI1e => rounded(|x, _| special::bessel_i1e(x)),
        Digamma => rounded(|x, _| special::digamma(x)),
        ErfInv => rounded(|x, _| special::erf_inv(x)),
        Polygamma => rounded(special::polygamma),
        Zeta => rounded(special::zeta),

        MulHi | And | CountLeadingZeros | Not | Or | Popcnt | ShiftLeft | ShiftRightArithmetic | ShiftRightLogical
        | Xor => {
            return None;
        }
        Clamp | Convert | Select => return None,
    })
}

/// Flips the sign bit of a NaN too, in the formats where that leaves a NaN.
pub(super) fn negate(x: Scalar) -> Scalar {
    let (ty, value) = (x.ty(), x.to_f64());
    if !value.is_nan() {
        return Scalar::from_f64(ty, -value);
    }
    let flipped = Scalar::from_bits(ty, x.bits() ^ 1 << (ty.bits() - 1));
    if flipped.to_f64().is_nan() { flipped } else { x }
}

fn sign(x: Scalar) -> Scalar {
    let value = x.to_f64();
    if value == 0.0 || value.is_nan() { x } else { Scalar::from_f64(x.ty(), value.signum()) }
}

/// The exponential is taken on the side where it cannot overflow.
fn logistic(x: f64) -> f64 {
    let small = libm::exp(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}
