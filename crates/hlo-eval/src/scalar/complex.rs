//! Complex numbers, with the principal branch of each function.
//!
//! No step overflows or underflows unless the result does, and infinities follow Annex G of the C standard.

use std::f64::consts::{FRAC_PI_2, LN_2};

use hlo_ir::Elementwise::{self, *};
use hlo_ir::{ElementType, Scalar};
use hlo_lapack::Field;
use num_complex::Complex64;

use super::{Formula, base_two, real};

const ONE: Complex64 = Complex64::ONE;
const I: Complex64 = Complex64::I;
/// The largest whole number whose exponential is finite.
const EXP_LIMIT: f64 = 709.0;
/// Beyond this, 1 is nothing beside a number, and its square is near overflow.
const FAR: f64 = 1e150;

pub(super) fn formula(op: Elementwise) -> Option<Formula> {
    let (rounded, direct) = (Formula::Complex, Formula::Direct);
    Some(match op {
        Abs => direct(|z, ty| Scalar::from_f64(ty, widen(z[0]).norm())),
        Negate => direct(negate),
        Real => direct(|z, _| z[0].parts().0),
        Imag => direct(|z, _| z[0].parts().1),
        Sign => rounded(|z, _| sign(z)),

        Add => rounded(|z, w| z + w),
        Subtract => rounded(|z, w| z - w),
        Multiply => rounded(|z, w| z * w),
        Square => rounded(|z, _| square(z)),
        Divide => rounded(divide),
        Maximum => rounded(|z, w| if z.is_nan() || !w.is_nan() && (z.re, z.im) > (w.re, w.im) { z } else { w }),
        Minimum => rounded(|z, w| if z.is_nan() || !w.is_nan() && (z.re, z.im) < (w.re, w.im) { z } else { w }),

        Sqrt => rounded(|z, _| sqrt(z)),
        Rsqrt => rounded(|z, _| divide(ONE, sqrt(z))),
        Cbrt => rounded(|z, _| cbrt(z)),
        Power => rounded(power),
        Exponential => rounded(|z, _| exp(z)),
        ExponentialMinusOne => rounded(|z, _| exp_minus_one(z)),
        Log => rounded(|z, _| log(z)),
        LogPlusOne => rounded(|z, _| log_plus_one(z)),
        Logistic => rounded(|z, _| logistic(z)),
        Sine => rounded(|z, _| swap_parts(sinh(swap_parts(z)))),
        Cosine => rounded(|z, _| cosh(swap_parts(z)).conj()),
        Tan | ChloTan => rounded(|z, _| swap_parts(tanh(swap_parts(z)))),
        Tanh => rounded(|z, _| tanh(z)),
        Atan2 => rounded(atan2),

        Exp2 => rounded(|z, _| base_two::exp2(z)),
        Log2 => rounded(|z, _| base_two::log2(z, log(z))),

        Conj => rounded(|z, _| z.conj()),
        Acos => rounded(|z, _| acos(z)),
        Acosh => rounded(|z, _| Complex64::new(acos(z).im.abs(), acos(z).re.copysign(z.im))),
        Asin => rounded(|z, _| asin(z)),
        Asinh => rounded(|z, _| swap_parts(asin(swap_parts(z)))),
        Atan => rounded(|z, _| swap_parts(atanh(swap_parts(z)))),
        Atanh => rounded(|z, _| atanh(z)),
        Cosh => rounded(|z, _| cosh(z)),
        Sinh => rounded(|z, _| sinh(z)),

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

/// A power of 64 that makes the modulus of `z` finite and normal.
fn range_scale(z: Complex64) -> f64 {
    match z.largest_part() {
        size if size > libm::ldexp(1.0, 1020) => libm::ldexp(1.0, -6),
        size if size < libm::ldexp(1.0, -960) => libm::ldexp(1.0, 108),
        _ => 1.0,
    }
}

/// A product in which zero wins over infinity and NaN, so that a real or an imaginary argument stays so.
fn times(x: f64, y: f64) -> f64 {
    if x == 0.0 || y == 0.0 { 0.0f64.copysign(x) * 0.0f64.copysign(y) } else { x * y }
}

fn sign(z: Complex64) -> Complex64 {
    let z = z * range_scale(z);
    if z == Complex64::ZERO { Complex64::ZERO } else { z / z.norm() }
}

fn square(z: Complex64) -> Complex64 {
    let (x, y) = (z.re.abs(), z.im.abs());
    Complex64::new(if x == y && x.is_finite() { 0.0 } else { (x - y) * (x + y) }, z.re * z.im * 2.0)
}

fn divide(z: Complex64, w: Complex64) -> Complex64 {
    let quotient = z.over(w);
    if w == Complex64::ZERO {
        z / w.re
    } else if w.is_infinite() && z.is_finite() {
        Complex64::ZERO
    } else if quotient.re.is_nan() && quotient.im.is_nan() && z.is_infinite() {
        let direction = |part: f64| if part.is_infinite() { part.signum() } else { 0.0 };
        Complex64::new(direction(z.re), direction(z.im)) * w.conj() * f64::INFINITY
    } else {
        quotient
    }
}

/// Finds the larger part first, so that the smaller suffers no cancellation.
fn sqrt(z: Complex64) -> Complex64 {
    if z == Complex64::ZERO || z.im.is_infinite() {
        return Complex64::new(z.im.abs(), z.im);
    }
    let scale = range_scale(z);
    let larger = (((z.re * scale).abs() + (z * scale).norm()) / 2.0).sqrt() / scale.sqrt();
    let smaller = z.im.abs() / (2.0 * larger);
    let (re, im) = if z.re >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Complex64::new(re, im.copysign(z.im))
}

fn cbrt(z: Complex64) -> Complex64 {
    let scale = range_scale(z);
    polar(libm::cbrt((z * scale).norm()) / libm::cbrt(scale), z.arg() / 3.0)
}

fn polar(modulus: f64, angle: f64) -> Complex64 {
    Complex64::new(times(modulus, libm::cos(angle)), times(modulus, libm::sin(angle)))
}

fn power(base: Complex64, exponent: Complex64) -> Complex64 {
    if exponent == Complex64::ZERO || base == ONE {
        return ONE;
    }
    if exponent == ONE {
        return base;
    }
    if base == Complex64::ZERO && exponent.re > 0.0 {
        return Complex64::ZERO;
    }
    let (log, w) = (log(base), exponent);
    let product = Complex64::new(times(w.re, log.re) - times(w.im, log.im), times(w.re, log.im) + times(w.im, log.re));
    // The exponential magnifies the rounding of a large logarithm, which a real power does without.
    let modulus = libm::pow(base.norm(), w.re);
    if w.im == 0.0 && log.re.abs() > 1.0 && base.norm().is_normal() && modulus.is_normal() {
        return polar(modulus, product.im);
    }
    exp(product)
}

/// `exp(x) * factor * part`, in steps, because a tiny `part` can bring an exponential that overflows back into range.
fn exp_times(x: f64, factor: f64, part: f64) -> f64 {
    let step = libm::exp(EXP_LIMIT);
    let (first, second, rest) = match x {
        _ if x > 2.0 * EXP_LIMIT => (step, step, x - 2.0 * EXP_LIMIT),
        _ if x > EXP_LIMIT => (step, 1.0, x - EXP_LIMIT),
        _ => (1.0, 1.0, x),
    };
    if part == 0.0 { part * factor } else { part * (first * factor) * second * libm::exp(rest) }
}

fn exp(z: Complex64) -> Complex64 {
    if z.re.is_infinite() && !z.im.is_finite() {
        return if z.re < 0.0 { Complex64::ZERO } else { Complex64::new(z.re, f64::NAN) };
    }
    Complex64::new(exp_times(z.re, 1.0, libm::cos(z.im)), exp_times(z.re, 1.0, libm::sin(z.im)))
}

fn exp_minus_one(z: Complex64) -> Complex64 {
    if z.re.abs() > EXP_LIMIT {
        return exp(z) - 1.0;
    }
    let cos_minus_one = -2.0 * libm::sin(z.im / 2.0).powi(2);
    Complex64::new(libm::expm1(z.re) * libm::cos(z.im) + cos_minus_one, exp(z).im)
}

fn logistic(z: Complex64) -> Complex64 {
    let w = if z.re < 0.0 { z } else { -z };
    // Near a pole the exponential is near -1.
    let near = libm::expm1(w.re) * libm::cos(w.im) + 2.0 * libm::cos(w.im / 2.0).powi(2);
    let divisor = Complex64::new(if w.re > -1.0 { near } else { exp(w).re + 1.0 }, exp(w).im);
    divide(if z.re < 0.0 { exp(w) } else { ONE }, divisor)
}

fn log(z: Complex64) -> Complex64 {
    log_with_excess(z, -1.0, z)
}

fn log_plus_one(z: Complex64) -> Complex64 {
    log_with_excess(Complex64::new(z.re + 1.0, z.im), 2.0 * z.re, z)
}

/// The logarithm of `z`, where `|z|² - 1` is exactly `offset + |w|²`. Near the unit circle those terms cancel, so
/// their rounding errors are summed too.
fn log_with_excess(z: Complex64, offset: f64, w: Complex64) -> Complex64 {
    let scale = range_scale(z);
    let modulus = (z * scale).norm();
    if !(0.5..2.0).contains(&modulus) {
        return Complex64::new(libm::log(modulus) - libm::log(scale), z.arg());
    }
    let squares = [w.re * w.re, w.im * w.im];
    let terms = [squares[0], squares[1], libm::fma(w.re, w.re, -squares[0]), libm::fma(w.im, w.im, -squares[1])];
    let (sum, error) = terms.into_iter().fold((offset, 0.0), |(sum, error), term| {
        let next = sum + term;
        (next, error + ((sum - (next - (next - sum))) + (term - (next - sum))))
    });
    Complex64::new(libm::log1p(sum + error) / 2.0, z.arg())
}

/// `sinh(x) * odd` and `cosh(x) * even`.
fn hyperbolic_times(x: f64, odd: f64, even: f64) -> (f64, f64) {
    if x.abs() > EXP_LIMIT {
        (exp_times(x.abs(), 0.5f64.copysign(x), odd), exp_times(x.abs(), 0.5, even))
    } else {
        (times(libm::sinh(x), odd), times(libm::cosh(x), even))
    }
}

fn sinh(z: Complex64) -> Complex64 {
    let (re, im) = hyperbolic_times(z.re, libm::cos(z.im), libm::sin(z.im));
    Complex64::new(if z.re.is_infinite() && re.is_nan() { z.re } else { re }, im)
}

fn cosh(z: Complex64) -> Complex64 {
    let (im, re) = hyperbolic_times(z.re, libm::sin(z.im), libm::cos(z.im));
    Complex64::new(if z.re.is_infinite() && re.is_nan() { f64::INFINITY } else { re }, im)
}

/// By the addition formula, whose terms stay finite where sinh and cosh do not.
fn tanh(z: Complex64) -> Complex64 {
    let (tanh, tan, cosh) = (libm::tanh(z.re), libm::tan(z.im), libm::cosh(z.re));
    let divisor = 1.0 + (tanh * tan).powi(2);
    let re = if z.re == 0.0 || z.re.is_infinite() { tanh } else { tanh * (1.0 + tan * tan) / divisor };
    let im = if z.im == 0.0 || z.re.is_infinite() { times(tan, 0.0) } else { tan / divisor / cosh / cosh };
    Complex64::new(re, im)
}

/// Scaling both operands changes nothing, and keeps their squares in range.
fn atan2(y: Complex64, x: Complex64) -> Complex64 {
    let scale = match x.largest_part().max(y.largest_part()) {
        size if size > FAR => libm::ldexp(1.0, -600),
        size if size < 1.0 / FAR => libm::ldexp(1.0, 600),
        _ => 1.0,
    };
    let (x, y) = (x * scale, y * scale);
    -I * log(divide(x + I * y, sqrt(x * x + y * y)))
}

/// The square roots of `1 - z` and `1 + z`, from which Kahan's formulas get the inverse functions without cancellation.
fn roots_beside_one(z: Complex64) -> (Complex64, Complex64) {
    (sqrt(Complex64::new(1.0 - z.re, -z.im)), sqrt(Complex64::new(1.0 + z.re, z.im)))
}

/// `log |2z|`, with the sign of the imaginary part: that part of the arcsine of a far point.
fn far_height(z: Complex64) -> f64 {
    (libm::asinh((z / 4.0).norm()) + 2.0 * LN_2).copysign(z.im)
}

fn asin(z: Complex64) -> Complex64 {
    if z.largest_part() > FAR {
        return Complex64::new(libm::atan2(z.re, z.im.abs()), far_height(z));
    }
    let (below, above) = roots_beside_one(z);
    Complex64::new(libm::atan2(z.re, (below * above).re), libm::asinh((below.conj() * above).im))
}

fn acos(z: Complex64) -> Complex64 {
    if z.largest_part() > FAR {
        return Complex64::new(libm::atan2(z.im.abs(), z.re), -far_height(z));
    }
    let (below, above) = roots_beside_one(z);
    Complex64::new(2.0 * libm::atan2(below.re, above.re), libm::asinh((above.conj() * below).im))
}

/// The real part is `log1p(4x / |1 - z|²) / 4`, in which nothing cancels for a positive `x`.
fn atanh(z: Complex64) -> Complex64 {
    let (x, y) = (z.re.abs(), z.im);
    // Half of it cannot overflow.
    let half_distance = libm::hypot((1.0 - x) / 2.0, y / 2.0);
    let re = match half_distance {
        f64::INFINITY => 0.0,
        _ if half_distance < 1.0 / FAR => (LN_2 - libm::log(y.abs())) / 2.0,
        _ => libm::log1p(x / half_distance / half_distance) / 4.0,
    };
    let is_far = z.largest_part() > FAR && !y.is_nan() && (y.is_infinite() || !x.is_nan());
    let im = if is_far { FRAC_PI_2.copysign(y) } else { libm::atan2(2.0 * y, (1.0 - x) * (1.0 + x) - y * y) / 2.0 };
    Complex64::new(re.copysign(z.re), im)
}
