//! The logarithm of the gamma function, its derivatives, and Hurwitz's zeta function. All work in `F64`.

use std::f64::consts::{PI, TAU};

use hlo_coefficients::BERNOULLI;
use hlo_coefficients::special::{DIGAMMA, LGAMMA};

use super::float::{ByPrecision, at_most, flip_sign, in_double, is_whole, polynomial};
use super::logarithm::log;
use super::power::pow;
use super::trigonometric::sin_of_half_turns;
use crate::Val;
use crate::ir::{Prim, Unary};

/// From here on, the asymptotic series in Bernoulli's numbers are as accurate as an `F64`.
const FAR: i64 = 10;

pub fn lgamma(x: Val<'_>) -> Val<'_> {
    in_double([x], |[x]| {
        let is_reflected = x.lt(-0.5);
        let y = is_reflected.select(-x, x);
        let (steps, is_far) = (Steps::from_two(y), y.ge(FAR));
        let logarithm = log(is_far.select(y, steps.product.abs()));
        let near = steps.offset.fma(LGAMMA.around(steps.offset), steps.signed(logarithm));
        let series = bernoulli_series(y, |k| k * (k - 1.0)) / y + (TAU.ln() - 1.0) / 2.0;
        let direct = is_far.select((y - 0.5).fma(logarithm - 1.0, series), near);
        let reflected = || -log(y * sin_of_half_turns(offset_from_whole(x).abs()) / PI) - direct;
        let is_pole = x.le(0.0) & is_whole(x);
        is_pole.select(x.like(f64::INFINITY), rarely(is_reflected, reflected, direct))
    })
}

pub fn digamma(x: Val<'_>) -> Val<'_> {
    in_double([x], |[x]| {
        let is_reflected = x.lt(-0.5);
        let y = is_reflected.select(x.like(1.0) - x, x);
        let steps = Steps::from_two(y);
        let near = DIGAMMA.around(steps.offset) + steps.signed(steps.derivative / steps.product);
        let far = log(y) - (bernoulli_series(y, |k| k) / y + 0.5) / y;
        let direct = y.ge(FAR).select(far, near);
        let reflected = || {
            let offset = offset_from_whole(x);
            let cotangent = sin_of_half_turns(x.like(0.5) - offset.abs()) / sin_of_half_turns(offset.abs());
            flip_sign(cotangent, offset).fma(-PI, direct)
        };
        (x.le(0.0) & is_whole(x)).select(x.like(f64::NAN), rarely(is_reflected, reflected, direct))
    })
}

pub fn polygamma<'k>(n: Val<'k>, x: Val<'k>) -> Val<'k> {
    in_double([n, x], |[n, x]| {
        // The factorial of 171 is already infinite.
        let factorial = n.builder().repeat(&[n.like(1.0), at_most(n, 171.0)], |state| {
            let (product, factor) = (state[0], state[1]);
            (vec![factor.gt(1.0).select(product * factor, product), factor - 1.0], factor.gt(2.0).any())
        })[0];
        let higher = is_even(n).select(-factorial, factorial) * zeta(n + 1.0, x);
        rarely(n.eq(0.0), || digamma(x), (n.gt(0.0) & is_whole(n)).select(higher, f64::NAN))
    })
}

/// The sum of `(q + k)^-x` over all `k` from zero.
pub fn zeta<'k>(x: Val<'k>, q: Val<'k>) -> Val<'k> {
    in_double([x, q], |[x, q]| {
        let positive = euler_maclaurin(x, q.lt(0.0).select(q - q.unary(Unary::Floor), q));
        // The terms at negative points mirror those from the first of them on.
        let with_negative = || {
            let mirrored = euler_maclaurin(x, q.unary(Unary::Ceil) - q) - euler_maclaurin(x, x.like(1.0) - q);
            is_even(x).select(mirrored, -mirrored) + positive
        };
        let at_pole = is_even(x).select(x.like(f64::INFINITY), f64::NAN);
        let sum = (q.le(0.0) & is_whole(q)).select(at_pole, rarely(q.lt(0.0), with_negative, positive));
        let is_defined = x.gt(1.0) & (q.gt(0.0) | q.le(0.0) & is_whole(x));
        x.eq(1.0).select(x.like(f64::INFINITY), is_defined.select(sum, f64::NAN))
    })
}

/// Adds the first terms one by one, and estimates the rest by their integral.
fn euler_maclaurin<'k>(x: Val<'k>, q: Val<'k>) -> Val<'k> {
    const TERMS: i64 = FAR + 2;
    let k = x.builder();
    let near = k.count((k.int(Prim::I32, 1 - TERMS), k.int(Prim::I32, 1), 1), &[x.like(0.0)], |back, sum| {
        vec![sum[0] + pow(q - back.convert(Prim::F64), -x)]
    })[0];
    let far = q + TERMS;
    let (inverse, power) = (x.like(1.0) / far, pow(far, x.like(1.0) - x));
    let (mut series, mut factor) = (x.like(0.5), x * inverse * 0.5);
    for (b, order) in BERNOULLI.into_iter().zip(even_numbers()) {
        series = factor.fma(b, series);
        factor = factor * ((x + (order - 1.0)) * inverse) * ((x + order) * inverse) / ((order + 1.0) * (order + 2.0));
    }
    power.eq(0.0).select(near, power.fma(series.fma(inverse, x.like(1.0) / (x - 1.0)), near))
}

/// The way from Γ(2 + `offset`) to Γ(x) by Γ(x + 1) = x Γ(x), for an x from -½ to [`FAR`].
struct Steps<'k> {
    offset: Val<'k>,
    product: Val<'k>,
    /// Of the product, by x.
    derivative: Val<'k>,
    /// Whether the product divides.
    is_down: Val<'k>,
}

impl<'k> Steps<'k> {
    fn from_two(x: Val<'k>) -> Self {
        let (whole, offset) = (x.unary(Unary::RoundEven), offset_from_whole(x));
        let (mut product, mut derivative) = (x.like(1.0), x.like(0.0));
        for step in 0..FAR {
            let (is_taken, factor) = (if step < 2 { whole.le(step) } else { whole.gt(step) }, offset + step);
            derivative = is_taken.select(derivative.fma(factor, product), derivative);
            product = is_taken.select(product * factor, product);
        }
        Self { offset, product, derivative, is_down: whole.lt(2.0) }
    }

    /// Subtracting from zero keeps the logarithm of Γ(1) positive.
    fn signed(&self, change: Val<'k>) -> Val<'k> {
        self.is_down.select(change.like(0.0) - change, change)
    }
}

/// The sum of `B(k) / divisor(k) / x^(k - 2)`.
fn bernoulli_series(x: Val<'_>, divisor: fn(f64) -> f64) -> Val<'_> {
    let coefficients: Vec<f64> = BERNOULLI.into_iter().zip(even_numbers()).map(|(b, k)| b / divisor(k)).collect();
    polynomial(x.like(1.0) / (x * x), &coefficients)
}

fn even_numbers() -> impl Iterator<Item = f64> {
    (2..).step_by(2).map(f64::from)
}

fn offset_from_whole(x: Val<'_>) -> Val<'_> {
    x - x.unary(Unary::RoundEven)
}

fn is_even(x: Val<'_>) -> Val<'_> {
    offset_from_whole(x * 0.5).eq(0.0)
}

/// A select that computes `then` only if some lane wants it.
fn rarely<'k>(condition: Val<'k>, then: impl Fn() -> Val<'k>, otherwise: Val<'k>) -> Val<'k> {
    let choose = |is_wanted| vec![if is_wanted { condition.select(then(), otherwise) } else { otherwise }];
    condition.builder().either(condition.any(), choose)[0]
}
