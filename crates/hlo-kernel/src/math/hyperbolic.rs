//! The hyperbolic sine and cosine, and the inverse hyperbolic functions.

use std::f64::consts::LN_2;

use hlo_coefficients::special::SINH;

use super::exponential::half_exp;
use super::float::{ByPrecision, flip_sign, fraction_bits, two_to};
use super::logarithm::log1p;
use crate::Val;

pub fn sinh(x: Val<'_>) -> Val<'_> {
    let (size, square) = (x.abs(), x * x);
    let half = half_exp(size);
    let near_zero = size.fma(square * SINH.around(square), size);
    flip_sign(size.lt(1.0).select(near_zero, half - x.like(0.25) / half), x)
}

pub fn cosh(x: Val<'_>) -> Val<'_> {
    let half = half_exp(x.abs());
    half + x.like(0.25) / half
}

pub fn asinh(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    flip_sign(log_of_nearly_twice(size, size.fma(size / (x.fma(x, 1.0).sqrt() + 1.0), size)), x)
}

pub fn acosh(x: Val<'_>) -> Val<'_> {
    let excess = x - 1.0;
    x.lt(1.0).select(x.like(f64::NAN), log_of_nearly_twice(x, excess + excess.fma(excess, excess + excess).sqrt()))
}

pub fn atanh(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    flip_sign(log1p((size + size) / (x.like(1.0) - size)) * 0.5, x)
}

/// `log1p(moderate)`, where `moderate` tends to `2x` but overflows first.
fn log_of_nearly_twice<'k>(x: Val<'k>, moderate: Val<'k>) -> Val<'k> {
    let is_large = x.gt(two_to(fraction_bits(x)));
    log1p(is_large.select(x, moderate)) + is_large.select(x.like(LN_2), 0.0)
}
