//! Roots and remainders.

use hlo_coefficients::elementary::CBRT;

use super::float::{ByPrecision, Rounded, Split, bias, bits, by_precision, flip_sign, fraction_bits, two_to};
use crate::Val;
use crate::ir::Unary;

pub fn rsqrt(x: Val<'_>) -> Val<'_> {
    x.like(1.0) / x.sqrt()
}

/// The length of a vector of `F64`, scaled so that no square overflows or is lost.
pub(super) fn hypot<'k>(x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let (x, y) = (x.abs(), y.abs());
    let scale = (x + y).gt(two_to(500)).select(x.like(two_to(-600)), 1.0);
    let scale = (x + y).lt(two_to(-450)).select(x.like(two_to(600)), scale);
    let length = (x * scale).fma(x * scale, (y * scale) * (y * scale)).sqrt() / scale;
    (x.eq(f64::INFINITY) | y.eq(f64::INFINITY)).select(x.like(f64::INFINITY), length)
}

pub fn cbrt(x: Val<'_>) -> Val<'_> {
    let Split { mantissa, exponent } = Split::of(x.abs());
    let third = Rounded::nearest(exponent, 1.0 / 3.0, bias(x));
    let cube = mantissa * Rounded::nearest(third.value.fma(-3.0, exponent), 1.0, bias(x)).as_exponent();
    // Each of Halley's steps triples the number of correct digits.
    let root = (0..by_precision(x, 1, 2)).fold(CBRT.at(cube), |root, _| {
        let excess = (root * root).fma(root, -cube);
        (-root).fma(excess / cube.fma(3.0, excess + excess), root)
    });
    (x.ne(0.0) & x.abs().lt(f64::INFINITY)).select(flip_sign(root * third.as_exponent(), x), x)
}

/// C's `fmod`, which is exact. It is long division, with digits as wide as a mantissa, so one round is usually enough.
pub fn fmod<'k>(x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let divisor = y.abs();
    let dividend = (x.abs().lt(f64::INFINITY) & divisor.gt(0.0)).select(x.abs(), f64::NAN);
    let unit = Split::of(divisor).mantissa * two_to(1 - fraction_bits(x));
    let rest = x.builder().repeat(&[dividend], |state| {
        let rest = state[0];
        // The divisor times a power of two, large enough for the quotient to be off by one at most.
        let scaled = unit * (bits(rest) & bits(x.like(f64::INFINITY))).bitcast(x.prim());
        let step = scaled.gt(divisor).select(scaled, divisor);
        let next = (-(rest / step).unary(Unary::Trunc)).fma(step, rest);
        let next = rest.lt(divisor).select(rest, next.lt(0.0).select(next + step, next));
        (vec![next], next.ge(divisor).any())
    });
    flip_sign(rest[0], x)
}
