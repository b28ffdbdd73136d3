//! Sine, cosine, tangent, their inverses, and the angle of a point.

use std::f64::consts::{FRAC_PI_2, PI};

use hlo_coefficients::elementary::{ATAN, COS, SIN};

use super::float::{ByPrecision, flip_sign, has_sign_bit, odd_series};
use super::quadrant::Angle;
use crate::Val;

pub fn sin(x: Val<'_>) -> Val<'_> {
    let angle = Angle::of(x);
    flip_sign(is_odd(angle).select(cos_of_small(angle.rest), sin_of_small(angle.rest)), half_turns(angle.quadrant))
}

pub fn cos(x: Val<'_>) -> Val<'_> {
    let angle = Angle::of(x);
    flip_sign(is_odd(angle).select(sin_of_small(angle.rest), cos_of_small(angle.rest)), half_turns(angle.quadrant + 1))
}

pub fn tan(x: Val<'_>) -> Val<'_> {
    let angle = Angle::of(x);
    let (sine, cosine) = (sin_of_small(angle.rest), cos_of_small(angle.rest));
    is_odd(angle).select(-cosine, sine) / is_odd(angle).select(sine, cosine)
}

/// The angle of the point (`x`, `y`), as C's `atan2` gives it.
pub fn atan2<'k>(y: Val<'k>, x: Val<'k>) -> Val<'k> {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = run.lt(rise);
    let slope = is_steep.select(run, rise) / is_steep.select(rise, run);
    // Two zeros and two infinities have no quotient.
    let slope = rise.eq(run).select(rise.eq(0.0).select(rise, 1.0), slope);
    let in_octant = odd_series(slope, &ATAN);
    let in_quadrant = is_steep.select(x.like(FRAC_PI_2) - in_octant, in_octant);
    flip_sign(has_sign_bit(x).select(x.like(PI) - in_quadrant, in_quadrant), y)
}

pub fn asin(x: Val<'_>) -> Val<'_> {
    atan2(x, x.fma(-x, 1.0).sqrt())
}

pub fn acos(x: Val<'_>) -> Val<'_> {
    atan2(x.fma(-x, 1.0).sqrt(), x)
}

pub fn atan(x: Val<'_>) -> Val<'_> {
    atan2(x, x.like(1.0))
}

/// sin(πx), for `x` from 0 to ½.
pub(super) fn sin_of_half_turns(x: Val<'_>) -> Val<'_> {
    x.lt(0.25).select(sin_of_small(x * PI), cos_of_small((x - 0.5) * PI))
}

fn sin_of_small(x: Val<'_>) -> Val<'_> {
    odd_series(x, &SIN)
}

fn cos_of_small(x: Val<'_>) -> Val<'_> {
    (x * x).fma(COS.at(x * x), 1.0)
}

fn is_odd(angle: Angle<'_>) -> Val<'_> {
    has_sign_bit(angle.quadrant << i64::from(angle.quadrant.prim().bits() - 1))
}

/// The top bit says whether their number is odd.
fn half_turns(quadrant: Val<'_>) -> Val<'_> {
    quadrant << i64::from(quadrant.prim().bits() - 2)
}
