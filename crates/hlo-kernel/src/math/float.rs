//! The parts of a float, for either precision.

use std::f64::consts::FRAC_1_SQRT_2;

use hlo_coefficients::Numbers;

use crate::Val;
use crate::ir::{Prim, Unary};

/// Takes those of some [`Numbers`] that suit the precision of `x`.
pub trait ByPrecision {
    fn of(&self, x: Val<'_>) -> &'static [f64];

    /// The value at `x` of the polynomial with these coefficients.
    fn at<'k>(&self, x: Val<'k>) -> Val<'k> {
        polynomial(x, self.of(x))
    }

    /// The same for a list that starts with a centre, and goes on with a polynomial in the distance from it.
    fn around<'k>(&self, x: Val<'k>) -> Val<'k> {
        polynomial(x - self.of(x)[0], &self.of(x)[1..])
    }
}

impl ByPrecision for Numbers {
    fn of(&self, x: Val<'_>) -> &'static [f64] {
        by_precision(x, self.single, self.double)
    }
}

/// The lowest power comes first.
pub fn polynomial<'k>(x: Val<'k>, coefficients: &[f64]) -> Val<'k> {
    let (highest, rest) = coefficients.split_last().expect("a polynomial has a term");
    rest.iter().rfold(x.like(*highest), |sum, coefficient| sum.fma(x, *coefficient))
}

/// Gives `function` operands of `F64` that have equally many lanes, and rounds its result to their own precision.
pub fn in_double<'k, const N: usize>(operands: [Val<'k>; N], function: impl Fn([Val<'k>; N]) -> Val<'k>) -> Val<'k> {
    let lanes = operands.iter().map(|x| x.lanes()).fold(1, u32::max);
    function(operands.map(|x| x.convert(Prim::F64).splat(lanes))).convert(operands[0].prim())
}

/// The infinities count as whole.
pub fn is_whole(x: Val<'_>) -> Val<'_> {
    x.unary(Unary::Trunc).eq(x)
}

pub fn by_precision<T>(x: Val<'_>, single: T, double: T) -> T {
    debug_assert!(matches!(x.prim(), Prim::F32 | Prim::F64));
    if x.prim() == Prim::F32 { single } else { double }
}

pub fn fraction_bits(x: Val<'_>) -> i64 {
    by_precision(x, 23, 52)
}

pub fn bias(x: Val<'_>) -> i64 {
    by_precision(x, 127, 1023)
}

pub fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

pub fn bits(x: Val<'_>) -> Val<'_> {
    x.bitcast(x.prim().unsigned())
}

pub fn has_sign_bit(x: Val<'_>) -> Val<'_> {
    x.bitcast(x.prim().signed()).lt(0)
}

/// `x`, negated where the top bit of `sign` is set.
pub fn flip_sign<'k>(x: Val<'k>, sign: Val<'k>) -> Val<'k> {
    (bits(x) ^ (bits(sign) & 1 << (x.prim().bits() - 1))).bitcast(x.prim())
}

/// NaN stays NaN.
pub fn at_least(x: Val<'_>, low: f64) -> Val<'_> {
    x.lt(low).select(x.like(low), x)
}

/// NaN stays NaN.
pub fn at_most(x: Val<'_>, high: f64) -> Val<'_> {
    x.gt(high).select(x.like(high), x)
}

/// `x + x³ P(x²)`.
pub fn odd_series<'k>(x: Val<'k>, polynomial: &Numbers) -> Val<'k> {
    let square = x * x;
    // Adding zero turns a product of -0 into +0, so that a zero `x` keeps its sign.
    x.fma(square.fma(polynomial.at(square), 0.0), x)
}

/// A whole number of less than 22 bits, or 51 for `F64`.
#[derive(Clone, Copy)]
pub struct Rounded<'k> {
    pub value: Val<'k>,
    /// An integer whose low bits are those of `value` plus the offset that it was made with.
    pub low_bits: Val<'k>,
}

impl<'k> Rounded<'k> {
    /// Rounds `x * factor`, by adding a number whose last place is 1.
    pub fn nearest(x: Val<'k>, factor: f64, offset: i64) -> Self {
        let shifter = 1.5 * two_to(fraction_bits(x)) + offset as f64;
        let shifted = x.fma(factor, shifter);
        Self { value: shifted - shifter, low_bits: bits(shifted) }
    }

    /// The float whose exponent field is `low_bits`: 2 to the power `value`, if the offset was the bias.
    pub fn as_exponent(self) -> Val<'k> {
        (self.low_bits << fraction_bits(self.value)).bitcast(self.value.prim())
    }
}

/// A positive finite number as `mantissa * 2^exponent`, with the mantissa from √½ to √2.
pub struct Split<'k> {
    pub mantissa: Val<'k>,
    pub exponent: Val<'k>,
}

impl<'k> Split<'k> {
    pub fn of(x: Val<'k>) -> Self {
        let (is_subnormal, places) = (x.lt(two_to(1 - bias(x))), fraction_bits(x));
        let Self { mantissa, exponent } = Self::of_normal(is_subnormal.select(x * two_to(places), x));
        Self { mantissa, exponent: exponent - is_subnormal.select(x.like(places), 0.0) }
    }

    pub fn of_normal(x: Val<'k>) -> Self {
        let (places, lowest) = (fraction_bits(x), bits(x.like(FRAC_1_SQRT_2)));
        let moved = bits(x) + (bits(x.like(1.0)) - lowest);
        let field = ((moved >> places) | bits(x.like(two_to(places)))).bitcast(x.prim());
        Self {
            mantissa: ((moved & ((1 << places) - 1)) + lowest).bitcast(x.prim()),
            exponent: field - (two_to(places) + bias(x) as f64),
        }
    }
}

/// A number of about twice the precision: the sum of `high` and a much smaller `low`.
#[derive(Clone, Copy)]
pub struct Wide<'k> {
    pub high: Val<'k>,
    pub low: Val<'k>,
}

impl<'k> Wide<'k> {
    /// Exact, if `large` is a multiple of the last place of `small`.
    pub fn sum(large: Val<'k>, small: Val<'k>) -> Self {
        let high = large + small;
        Self { high, low: (large - high) + small }
    }

    pub fn product(a: Val<'k>, b: Val<'k>) -> Self {
        let high = a * b;
        Self { high, low: a.fma(b, -high) }
    }

    /// Under the condition of [`Self::sum`].
    pub fn plus(self, small: Val<'k>) -> Self {
        let Self { high, low } = Self::sum(self.high, small);
        Self { high, low: low + self.low }
    }

    pub fn times(self, factor: Val<'k>) -> Self {
        let Self { high, low } = Self::product(self.high, factor);
        Self { high, low: self.low.fma(factor, low) }
    }
}
