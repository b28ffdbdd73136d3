//! Functions that write their argument as `n ln 2 + r`, with a whole `n` and a small `r`.

use std::f64::consts::{self, LOG2_E};

use hlo_coefficients::elementary::{EXPM1, LN_2, TANH};

use super::float::{
    ByPrecision, Rounded, Wide, at_least, at_most, bias, bits, by_precision, fraction_bits, has_sign_bit, odd_series,
    two_to,
};
use crate::Val;

pub fn exp(x: Val<'_>) -> Val<'_> {
    let (n, r) = reduce(at_most(at_least(x, -limit(x)), limit(x)), 2 * bias(x));
    scale(exp_of_small(r), n, x)
}

/// Exact for a whole `x`.
pub fn exp2(x: Val<'_>) -> Val<'_> {
    let x = at_most(at_least(x, -limit(x) * LOG2_E), limit(x) * LOG2_E);
    let n = Rounded::nearest(x, 1.0, 2 * bias(x));
    let (fraction, ln_2) = (x - n.value, LN_2.of(x));
    scale(exp_of_small(fraction.fma(ln_2[0], fraction * ln_2[1])), n, x)
}

/// For an `x` that is not negative. It is finite for a little longer than the exponential.
pub(super) fn half_exp(x: Val<'_>) -> Val<'_> {
    let (n, r) = reduce(at_most(x, limit(x)), 2 * bias(x) - 1);
    scale(exp_of_small(r), n, x)
}

/// The error before the last rounding is well under half a place, so a power that the type can hold comes out exact.
pub(super) fn exp_of_wide(x: Wide<'_>) -> Val<'_> {
    let (limit, ln_2) = (limit(x.high), LN_2.of(x.high));
    let (high, low) = (at_most(at_least(x.high, -limit), limit), x.high.abs().lt(limit).select(x.low, 0.0));
    let n = Rounded::nearest(high, LOG2_E, 2 * bias(high));
    let r = Wide::sum(n.value.fma(-ln_2[0], high), n.value.fma(-ln_2[1], low));
    let linear = Wide::sum(high.like(1.0), r.high);
    let rest = (r.high * r.high).fma(EXPM1.at(r.high), r.low.fma(linear.high, linear.low));
    scale(linear.high + rest, n, high)
}

pub fn expm1(x: Val<'_>) -> Val<'_> {
    // Half of 2ⁿ is finite wherever the result is.
    let (n, r) = reduce(at_most(at_least(x, -40.0), by_precision(x, 89.0, 710.0)), bias(x) - 1);
    let half_scale = n.as_exponent();
    let half = half_scale.fma((r * r).fma(EXPM1.at(r), r), half_scale - 0.5);
    x.abs().lt(two_to(-fraction_bits(x) - 2)).select(x, half + half)
}

pub fn logistic(x: Val<'_>) -> Val<'_> {
    // The exponential of -|x| cannot overflow, and keeps the subnormal results.
    let (n, r) = reduce(at_least(-x.abs(), -limit(x)), bias(x) + headroom(x));
    let small = exp_of_small(r) * n.as_exponent() * two_to(-headroom(x));
    has_sign_bit(x).select(small, 1.0) / (small + 1.0)
}

/// With x = n ln(2)/2 + r, the tanh of the first term is (2ⁿ - 1) / (2ⁿ + 1), and the addition formula does the rest.
/// Unlike one rational function, this never passes ±1 and reaches it exactly.
pub fn tanh(x: Val<'_>) -> Val<'_> {
    let x = at_most(at_least(x, -20.0), 20.0);
    let n = Rounded::nearest(x, 2.0 * LOG2_E, bias(x));
    let small = odd_series(n.value.fma(-consts::LN_2 / 2.0, x), &TANH);
    // `below` is -0 when n is 0, which keeps the sign of a zero.
    let (below, above) = (-(x.like(1.0) - n.as_exponent()), n.as_exponent() + 1.0);
    above.fma(small, below) / below.fma(small, above)
}

/// Past this, an exponential is zero or infinite.
fn limit(x: Val<'_>) -> f64 {
    by_precision(x, 120.0, 800.0)
}

/// An exponent that brings the `n` of every argument within [`limit`] into the normal range.
fn headroom(x: Val<'_>) -> i64 {
    bias(x) / 2
}

fn reduce(x: Val<'_>, offset: i64) -> (Rounded<'_>, Val<'_>) {
    let n = Rounded::nearest(x, LOG2_E, offset);
    (n, LN_2.of(x).iter().fold(x, |rest, part| n.value.fma(-part, rest)))
}

fn exp_of_small(r: Val<'_>) -> Val<'_> {
    EXPM1.at(r).fma(r, 1.0).fma(r, 1.0)
}

/// `value * 2ⁿ`, in two steps of which only the last can round. `n` has the sign of `x`, and twice the bias as
/// its offset.
fn scale<'k>(value: Val<'k>, n: Rounded<'k>, x: Val<'k>) -> Val<'k> {
    let last = has_sign_bit(x).select(x.like(two_to(-headroom(x))), two_to(headroom(x)));
    value * (bits(n.as_exponent()) - bits(last)).bitcast(x.prim()) * last
}
