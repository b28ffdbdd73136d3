//! `exp2` and `log2` of complex numbers. On the real axis they are the real functions, and so exact at powers of two.

use std::f64::consts::{LN_2, LOG2_E};

use num_complex::Complex64;

/// What ln 2 has beyond [`LN_2`].
const LN_2_REST: f64 = 2.3190468138462996e-17;

pub(super) fn exp2(z: Complex64) -> Complex64 {
    if z.im == 0.0 {
        return Complex64::new(libm::exp2(z.re), z.im);
    } else if z.re.is_infinite() && !z.im.is_finite() {
        return if z.re < 0.0 { Complex64::ZERO } else { Complex64::new(z.re, f64::NAN) };
    }
    // Rounding a large angle would turn the result, so what it loses is a second rotation.
    let angle = z.im * LN_2;
    let rest = libm::fma(z.im, LN_2_REST, libm::fma(z.im, LN_2, -angle));
    let [first, second] = [angle, rest].map(|angle| Complex64::new(libm::cos(angle), libm::sin(angle)));
    // A part can be finite although the modulus is not.
    let half = libm::exp2(z.re / 2.0);
    if z.re > 1023.0 { first * second * half * half } else { first * second * libm::exp2(z.re) }
}

/// `log` is the natural logarithm of `z`.
pub(super) fn log2(z: Complex64, log: Complex64) -> Complex64 {
    Complex64::new(if z.im == 0.0 { libm::log2(z.re.abs()) } else { log.re * LOG2_E }, log.im * LOG2_E)
}
