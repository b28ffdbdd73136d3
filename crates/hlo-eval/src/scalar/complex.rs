//! Complex numbers, with the principal branch of each function.

use hlo_ir::Elementwise::{self, *};
use hlo_ir::{ElementType, Scalar};
use num_complex::Complex64;

use super::{Formula, base_two, real};

const ONE: Complex64 = Complex64::ONE;
const I: Complex64 = Complex64::I;

pub(super) fn formula(op: Elementwise) -> Option<Formula> {
    let (rounded, direct) = (Formula::Complex, Formula::Direct);
    Some(match op {
        Abs => direct(|z, ty| Scalar::from_f64(ty, widen(z[0]).norm())),
        Negate => direct(negate),
        Real => direct(|z, _| z[0].parts().0),
        Imag => direct(|z, _| z[0].parts().1),
        Sign => rounded(|z, _| if z == Complex64::ZERO { Complex64::ZERO } else { z / z.norm() }),

        Add => rounded(|z, w| z + w),
        Subtract => rounded(|z, w| z - w),
        Multiply | Square => rounded(|z, w| z * w),
        Divide => rounded(divide),
        Maximum => rounded(|z, w| if z.is_nan() || !w.is_nan() && (z.re, z.im) > (w.re, w.im) { z } else { w }),
        Minimum => rounded(|z, w| if z.is_nan() || !w.is_nan() && (z.re, z.im) < (w.re, w.im) { z } else { w }),

        Sqrt => rounded(|z, _| sqrt(z)),
        Rsqrt => rounded(|z, _| divide(ONE, sqrt(z))),
        Cbrt => rounded(|z, _| z.cbrt()),
        Power => rounded(power),
        Exponential => rounded(|z, _| exp(z)),
        ExponentialMinusOne => rounded(|z, _| exp_minus_one(z)),
        Log => rounded(|z, _| z.ln()),
        LogPlusOne => rounded(|z, _| log_plus_one(z)),
        Logistic => rounded(|z, _| if z.re < 0.0 { divide(exp(z), exp(z) + 1.0) } else { divide(ONE, exp(-z) + 1.0) }),
        Sine => rounded(|z, _| z.sin()),
        Cosine => rounded(|z, _| z.cos()),
        Tan | ChloTan => rounded(|z, _| swap_parts(tanh(swap_parts(z)))),
        Tanh => rounded(|z, _| tanh(z)),
        Atan2 => rounded(|y, x| -I * divide(x + I * y, sqrt(x * x + y * y)).ln()),

        Exp2 => rounded(|z, _| base_two::exp2(z)),
        Log2 => rounded(|z, _| base_two::log2(z, z.ln())),

        Conj => rounded(|z, _| z.conj()),
        Acos => rounded(|z, _| acos(z)),
        Acosh => rounded(|z, _| Complex64::new(acos(z).im.abs(), acos(z).re.copysign(z.im))),
        Asin => rounded(|z, _| asin(z)),
        Asinh => rounded(|z, _| swap_parts(asin(swap_parts(z)))),
        Atan => rounded(|z, _| swap_parts(atanh(swap_parts(z)))),
        Atanh => rounded(|z, _| atanh(z)),
        Cosh => rounded(|z, _| z.cosh()),
        Sinh => rounded(|z, _| z.sinh()),

        // The specification admits a complex remainder too, but does not define it.
        Remainder => return None,
        And | BesselI1e | Ceil | Complex | CountLeadingZeros | Digamma | Erf | ErfInv | Erfc | Floor | IsFinite
        | IsInf | IsNegInf | IsPosInf | Lgamma | MulHi | Not | Or | Polygamma | Popcnt | RoundNearestAfz
        | RoundNearestEven | ShiftLeft | ShiftRightArithmetic | ShiftRightLogical | Xor | Zeta | Clamp | Convert
        | Fma | NextAfter | Select => return None,
    })
}

pub(crate) fn widen(z: Scalar) -> Complex64 {
    let (re, im) = z.parts();
    Complex64::new(re.to_f64(), im.to_f64())
}

fn negate(operands: &[Scalar], ty: ElementType) -> Scalar {
    let (re, im) = operands[0].parts();
    Scalar::from_bits(ty, real::negate(re).bits() | real::negate(im).bits() << re.ty().bits())
}

fn swap_parts(z: Complex64) -> Complex64 {
    Complex64::new(z.im, z.re)
}

/// Smith's method, which never squares the divisor and so does not overflow early.
fn divide(z: Complex64, w: Complex64) -> Complex64 {
    if w == Complex64::ZERO {
        z / w.re
    } else if w.is_infinite() && z.is_finite() {
        Complex64::ZERO
    } else if w.re.abs() >= w.im.abs() {
        let ratio = w.im / w.re;
        Complex64::new(z.re + z.im * ratio, z.im - z.re * ratio) / (w.re + w.im * ratio)
    } else {
        let ratio = w.re / w.im;
        Complex64::new(z.re * ratio + z.im, z.im * ratio - z.re) / (w.re * ratio + w.im)
    }
}

/// Finds the larger part first, so that the smaller suffers no cancellation.
fn sqrt(z: Complex64) -> Complex64 {
    if z == Complex64::ZERO || z.im.is_infinite() {
        return Complex64::new(z.im.abs(), z.im);
    }
    let larger = (z.re.abs() / 2.0 + z.norm() / 2.0).sqrt();
    let smaller = z.im.abs() / (2.0 * larger);
    let (re, im) = if z.re >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Complex64::new(re, im.copysign(z.im))
}

fn power(base: Complex64, exponent: Complex64) -> Complex64 {
    if exponent == Complex64::ZERO || base == ONE {
        ONE
    } else if base == Complex64::ZERO && exponent.re > 0.0 {
        Complex64::ZERO
    } else {
        exp(exponent * base.ln())
    }
}

/// A real argument gives a real result, even one that overflows.
fn exp(z: Complex64) -> Complex64 {
    if z.im == 0.0 { Complex64::new(libm::exp(z.re), z.im) } else { z.exp() }
}

fn exp_minus_one(z: Complex64) -> Complex64 {
    let cos_minus_one = -2.0 * libm::sin(z.im / 2.0).powi(2);
    Complex64::new(libm::expm1(z.re) * libm::cos(z.im) + cos_minus_one, exp(z).im)
}

fn log_plus_one(z: Complex64) -> Complex64 {
    let log = (z + 1.0).ln();
    if z.norm() < 0.5 { Complex64::new(libm::log1p(z.re * (2.0 + z.re) + z.im * z.im) / 2.0, log.im) } else { log }
}

/// By the addition formula, whose terms stay finite where sinh and cosh do not.
fn tanh(z: Complex64) -> Complex64 {
    let (tanh, tan) = (libm::tanh(z.re), libm::tan(z.im));
    let sech_squared = libm::cosh(z.re).powi(-2);
    Complex64::new(tanh * (1.0 + tan * tan), tan * sech_squared) / (1.0 + (tanh * tan).powi(2))
}

/// The square roots of `1 - z` and `1 + z`, from which Kahan's formulas get the inverse functions without cancellation.
fn roots_beside_one(z: Complex64) -> (Complex64, Complex64) {
    (sqrt(Complex64::new(1.0 - z.re, -z.im)), sqrt(Complex64::new(1.0 + z.re, z.im)))
}

fn asin(z: Complex64) -> Complex64 {
    let (below, above) = roots_beside_one(z);
    Complex64::new(libm::atan2(z.re, (below * above).re), libm::asinh((below.conj() * above).im))
}

fn acos(z: Complex64) -> Complex64 {
    let (below, above) = roots_beside_one(z);
    Complex64::new(2.0 * libm::atan2(below.re, above.re), libm::asinh((above.conj() * below).im))
}

fn atanh(z: Complex64) -> Complex64 {
    (log_plus_one(z) - log_plus_one(-z)) / 2.0
}
