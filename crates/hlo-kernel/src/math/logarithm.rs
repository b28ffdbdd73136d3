//! Logarithms, as the exponent times ln 2 plus the logarithm of the mantissa.

use std::f64::consts;

use hlo_coefficients::elementary::{ATANH, LN_2, LOG1P, TWO_THIRDS};

use super::float::{ByPrecision, Rounded, Split, Wide, at_most, bias};
use crate::Val;
use crate::ir::Prim;

pub fn log(x: Val<'_>) -> Val<'_> {
    let Split { mantissa, exponent } = Split::of(x);
    with_special_values(x, exponent.fma(consts::LN_2, log1p_of_small(mantissa - 1.0)))
}

/// Exact for a power of two.
pub fn log2(x: Val<'_>) -> Val<'_> {
    let Split { mantissa, exponent } = Split::of(x);
    with_special_values(x, log1p_of_small(mantissa - 1.0).fma(consts::LOG2_E, exponent))
}

pub fn log1p(x: Val<'_>) -> Val<'_> {
    let sum = x + 1.0;
    let Split { mantissa, exponent } = Split::of_normal(sum);
    // What the sum lost goes back into the mantissa. It is zero long before the exponent reaches the cap.
    let (lost, scale) = (x - (sum - 1.0), Rounded::nearest(at_most(exponent, 100.0), -1.0, bias(x)).as_exponent());
    let result = exponent.fma(consts::LN_2, log1p_of_small(lost.fma(scale, mantissa - 1.0)));
    x.eq(0.0).select(x, with_special_values(sum, result))
}

/// Has enough extra bits for the largest finite power.
pub(super) fn wide_log(x: Val<'_>) -> Wide<'_> {
    let Split { mantissa, exponent } = Split::of(x);
    let (f, ln_2, two_thirds) = (mantissa - 1.0, LN_2.of(x), TWO_THIRDS.of(x));
    // log(1 + f) = 2 atanh(s), where s = f / (2 + f).
    let inverse = x.like(1.0) / (f + 2.0);
    let s = f * inverse;
    let s_low = (-s).fma(f, s.fma(-2.0, f)) * inverse;
    let square = Wide::product(s, s);
    let (z, cube) = (square.high, square.times(s));
    let factor = Wide::sum(x.like(two_thirds[0]), z.fma(ATANH.at(z), two_thirds[1]));
    let series = cube.times(factor.high);
    let low = (s_low + s_low).fma(z.fma(z, z) + 1.0, cube.high.fma(factor.low, series.low));
    let sum = Wide { high: exponent * ln_2[0], low: exponent.fma(ln_2[1], low) }.plus(s + s).plus(series.high);
    Wide { high: with_special_values(x, sum.high), low: sum.low }
}

fn log1p_of_small(f: Val<'_>) -> Val<'_> {
    if f.prim() == Prim::F32 {
        return (f * f).fma(LOG1P.at(f), f);
    }
    // A division halves the terms that `F64` needs. 2s is f - sf, which keeps the rounding of s out of the first term.
    let s = f / (f + 2.0);
    let z = s * s;
    s.fma(z.fma(z.fma(ATANH.at(z), 2.0 / 3.0), -f), f)
}

/// `result` holds for a positive finite `x`.
fn with_special_values<'k>(x: Val<'k>, result: Val<'k>) -> Val<'k> {
    let not_positive = x.eq(0.0).select(x.like(f64::NEG_INFINITY), f64::NAN);
    x.gt(0.0).select(x.lt(f64::INFINITY).select(result, x), not_positive)
}
