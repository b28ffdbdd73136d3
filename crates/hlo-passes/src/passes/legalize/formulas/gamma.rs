//! The logarithm of the gamma function, its derivatives, and Hurwitz's zeta function.

use std::f64::consts::{PI, TAU};

use hlo_coefficients::BERNOULLI;
use hlo_coefficients::special::{DIGAMMA, LGAMMA};
use hlo_ir::Elementwise::Power;

use super::Val;

/// From here on, the asymptotic series in Bernoulli's numbers are as accurate as an `f64`.
const FAR: u32 = 10;

pub(super) fn lgamma(x: Val<'_>) -> Val<'_> {
    let is_reflected = x.lt(-0.5);
    let y = is_reflected.select(-x, x);
    let Steps { offset, product, is_down, .. } = Steps::from_two(y);
    let logarithm = product.abs().log();
    let near = offset * offset.around(&LGAMMA) + is_down.select(-logarithm, logarithm);
    let far = (y - 0.5) * (y.log() - 1.0) + (series(y, |k| k * (k - 1.0)) / y + (TAU.ln() - 1.0) / 2.0);
    let direct = y.ge(f64::from(FAR)).select(far, near);
    let reflected = -(y * ((x - x.round()).abs() * PI).sin() / PI).log() - direct;
    is_pole(x).select(f64::INFINITY, is_reflected.select(reflected, direct))
}

pub(super) fn digamma(x: Val<'_>) -> Val<'_> {
    let is_reflected = x.lt(-0.5);
    let y = is_reflected.select(1.0 - x, x);
    let Steps { offset, product, derivative, is_down } = Steps::from_two(y);
    let change = derivative / product;
    let near = offset.around(&DIGAMMA) + is_down.select(-change, change);
    let direct = y.ge(f64::from(FAR)).select(y.log() - (series(y, |k| k) / y + 0.5) / y, near);
    let offset = x - x.round();
    let cotangent = ((0.5 - offset.abs()) * PI).sin() / (offset * PI).sin();
    is_pole(x).select(f64::NAN, is_reflected.select(direct - cotangent * PI, direct))
}

pub(super) fn polygamma<'s>(n: Val<'s>, x: Val<'s>) -> Val<'s> {
    // Rounding makes a small factorial exact.
    let factorial = lgamma(n + 1.0).exp().round();
    let higher = is_even(n).select(-factorial, factorial) * zeta(n + 1.0, x);
    n.eq(0.0).select(digamma(x), (!(n.gt(0.0) & n.is_whole())).select(f64::NAN, higher))
}

/// The sum of `(q + k)^-x` over all `k` from zero.
pub(super) fn zeta<'s>(x: Val<'s>, q: Val<'s>) -> Val<'s> {
    let positive = euler_maclaurin(x, q.lt(0.0).select(q - q.floor(), q));
    // The terms at negative points mirror those from the first of them on.
    let mirrored = euler_maclaurin(x, q.ceil() - q) - euler_maclaurin(x, 1.0 - q);
    let sum = q.lt(0.0).select(is_even(x).select(mirrored, -mirrored) + positive, positive);
    let sum = is_pole(q).select(is_even(x).select(f64::INFINITY, x.like(f64::NAN)), sum);
    let is_defined = x.gt(1.0) & (q.gt(0.0) | q.le(0.0) & x.is_whole());
    x.eq(1.0).select(f64::INFINITY, (!is_defined).select(f64::NAN, sum))
}

/// Adds the first terms one by one, and estimates the rest by their integral.
fn euler_maclaurin<'s>(x: Val<'s>, q: Val<'s>) -> Val<'s> {
    let (terms, minus_x) = (FAR + 2, -x);
    let near = (0..terms).rev().map(|k| (q + f64::from(k)).with(Power, minus_x)).reduce(|sum, term| sum + term);
    let (near, far) = (near.expect("there are terms"), q + f64::from(terms));
    let (inverse, power) = (1.0 / far, far.with(Power, 1.0 - x));
    let (mut sum, mut factor) = (x.like(0.5), x * inverse * 0.5);
    for (b, k) in BERNOULLI.into_iter().zip(even_numbers()) {
        sum = sum + factor * b;
        factor = factor * ((x + (k - 1.0)) * inverse) * ((x + k) * inverse) / ((k + 1.0) * (k + 2.0));
    }
    power.eq(0.0).select(near, near + power * (sum * inverse + 1.0 / (x - 1.0)))
}

/// The way from Γ(2 + `offset`) to Γ(x) by Γ(x + 1) = x Γ(x), for an x from -½ to [`FAR`].
struct Steps<'s> {
    offset: Val<'s>,
    product: Val<'s>,
    /// Of the product, by x.
    derivative: Val<'s>,
    /// Whether the product divides.
    is_down: Val<'s>,
}

impl<'s> Steps<'s> {
    fn from_two(x: Val<'s>) -> Self {
        let whole = x.round();
        let (offset, mut product, mut derivative) = (x - whole, x.like(1.0), x.like(0.0));
        for step in (0..FAR).map(f64::from) {
            let (is_taken, factor) = (if step < 2.0 { whole.le(step) } else { whole.gt(step) }, offset + step);
            derivative = is_taken.select(derivative * factor + product, derivative);
            product = is_taken.select(product * factor, product);
        }
        Self { offset, product, derivative, is_down: whole.lt(2.0) }
    }
}

/// The sum of `B(k) / divisor(k) / x^(k - 2)`.
fn series(x: Val<'_>, divisor: fn(f64) -> f64) -> Val<'_> {
    (1.0 / (x * x)).polynomial(&Vec::from_iter(BERNOULLI.into_iter().zip(even_numbers()).map(|(b, k)| b / divisor(k))))
}

fn even_numbers() -> impl Iterator<Item = f64> {
    (2..).step_by(2).map(f64::from)
}

fn is_pole(x: Val<'_>) -> Val<'_> {
    x.le(0.0) & x.is_whole()
}

fn is_even(x: Val<'_>) -> Val<'_> {
    (x * 0.5).is_whole()
}
