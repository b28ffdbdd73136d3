//! Functions of complex numbers, on their principal branches. The formulas are the interpreter's.
//!
//! Sums, products and [`Complex::exp`] take parts of either precision; the rest take `F64`.

use std::f64::consts::{FRAC_PI_2, LN_2};
use std::ops;

use super::algebraic::hypot;
use super::float::{Wide, by_precision, flip_sign, two_to};
use super::{asinh, atan2, cbrt, cos, cosh, exp, expm1, log, log1p, pow, sin, sinh, tan, tanh};
use crate::Val;

/// Beyond this, 1 is nothing beside a number, and its square is near overflow.
const FAR: f64 = 1e150;

#[derive(Clone, Copy)]
pub struct Complex<'k> {
    pub re: Val<'k>,
    pub im: Val<'k>,
}

impl<'k> Complex<'k> {
    pub fn new(re: Val<'k>, im: Val<'k>) -> Self {
        Self { re, im }
    }

    pub fn of(z: Val<'k>) -> Self {
        let [re, im] = z.parts();
        Self { re, im }
    }

    pub fn joined(self) -> Val<'k> {
        self.re.with_imaginary(self.im)
    }

    pub fn map(self, f: impl Fn(Val<'k>) -> Val<'k>) -> Self {
        Self::new(f(self.re), f(self.im))
    }

    pub fn conj(self) -> Self {
        Self::new(self.re, -self.im)
    }

    pub fn abs(self) -> Val<'k> {
        hypot(self.re, self.im)
    }

    pub fn sign(self) -> Self {
        let z = self.scaled(self.range_scale(1));
        choose(self.equals(0.0), self.real(0.0), z.map(|part| part / z.abs()))
    }

    pub fn square(self) -> Self {
        let (x, y) = (self.re.abs(), self.im.abs());
        Self::new((x.eq(y) & is_finite(x)).select(x.like(0.0), (x - y) * (x + y)), self.re * self.im * 2.0)
    }

    pub fn max(self, other: Self) -> Self {
        choose(self.is_nan() | !other.is_nan() & other.precedes(self), self, other)
    }

    pub fn min(self, other: Self) -> Self {
        choose(self.is_nan() | !other.is_nan() & self.precedes(other), self, other)
    }

    pub fn recip(self) -> Self {
        self.real(1.0) / self
    }

    /// Division of any `F64` parts, with the scaling and the care for a tiny ratio of Baudin and Smith.
    pub fn over(self, divisor: Self) -> Self {
        let (z, w) = (self.scaled(self.range_scale(1)), divisor.scaled(divisor.range_scale(1)));
        let quotient = z.divide(w, |larger, smaller| {
            let is_lost = (smaller / larger).abs().lt(f64::MIN_POSITIVE) & larger.abs().gt(1.0);
            choose(is_lost, z.map(|part| part / larger * smaller), z.scaled(smaller / larger))
        });
        let quotient = quotient.scaled(divisor.range_scale(1) * self.range_scale(-1));
        choose(divisor.equals(0.0), self.map(|part| part / divisor.re), quotient)
    }

    /// Smith's method, which never squares the divisor. `times_ratio` takes its larger and its smaller part.
    fn divide(self, w: Self, times_ratio: impl Fn(Val<'k>, Val<'k>) -> Self) -> Self {
        let (z, is_flat) = (self, w.re.abs().ge(w.im.abs()));
        let Self { re: larger, im: smaller } = choose(is_flat, w, w.swapped());
        let small = times_ratio(larger, smaller);
        let flat = Self::new(z.re + small.im, z.im - small.re);
        let steep = Self::new(small.re + z.im, small.im - z.re);
        let divisor = w.equals(0.0).select(w.re, larger + smaller * (smaller / larger));
        let quotient = choose(w.equals(0.0), z, choose(is_flat, flat, steep)).map(|part| part / divisor);

        let direction = z.map(|part| is_infinite(part).select(flip_sign(part.like(1.0), part), 0.0));
        let explodes = quotient.re.is_nan() & quotient.im.is_nan() & z.is_infinite();
        let quotient = choose(explodes, (direction * w.conj()).map(|part| part * f64::INFINITY), quotient);
        choose(w.is_infinite() & is_finite(z.re) & is_finite(z.im), z.real(0.0), quotient)
    }

    /// Finds the larger part first, so that the smaller suffers no cancellation.
    pub fn sqrt(self) -> Self {
        let scaled = self.scaled(self.range_scale(1));
        let larger = ((scaled.re.abs() + scaled.abs()) * 0.5).sqrt() * self.range_scale(-2);
        let smaller = self.im.abs() / (larger + larger);
        let root = choose(self.re.ge(0.0), Self::new(larger, smaller), Self::new(smaller, larger));
        let is_special = self.equals(0.0) | is_infinite(self.im);
        choose(is_special, Self::new(self.im.abs(), self.im), Self::new(root.re, flip_sign(root.im.abs(), self.im)))
    }

    pub fn cbrt(self) -> Self {
        Self::polar(cbrt(self.scaled(self.range_scale(1)).abs()) * self.range_scale(-3), self.arg() / 3.0)
    }

    pub fn pow(self, w: Self) -> Self {
        let log = self.log();
        let product = Self::new(times(w.re, log.re) - times(w.im, log.im), times(w.re, log.im) + times(w.im, log.re));
        // The exponential magnifies the rounding of a large logarithm, which a real power does without.
        let modulus = pow(self.abs(), w.re);
        let is_direct = w.im.eq(0.0) & log.re.abs().gt(1.0) & is_normal(self.abs()) & is_normal(modulus);
        let power = choose(is_direct, Self::polar(modulus, product.im), product.exp());
        let power = choose(self.equals(0.0) & w.re.gt(0.0), self.real(0.0), power);
        choose(w.equals(0.0) | self.equals(1.0), self.real(1.0), choose(w.equals(1.0), self, power))
    }

    pub fn exp(self) -> Self {
        let power = Self::unit(self.im).map(|part| exp_times(self.re, self.re.like(1.0), part));
        let without_angle = choose(self.re.lt(0.0), self.real(0.0), Self::new(self.re, self.re.like(f64::NAN)));
        choose(is_infinite(self.re) & !is_finite(self.im), without_angle, power)
    }

    pub fn expm1(self) -> Self {
        let (half_sine, power) = (sin(self.im * 0.5), self.exp());
        let near = expm1(self.re) * cos(self.im) - half_sine * half_sine * 2.0;
        Self::new(self.re.abs().gt(exp_limit(self.re)).select(power.re - 1.0, near), power.im)
    }

    pub fn log(self) -> Self {
        self.log_with_excess(self.re.like(-1.0), self)
    }

    pub fn log1p(self) -> Self {
        self.plus_one().log_with_excess(self.re * 2.0, self)
    }

    /// The logarithm, where `|self|² - 1` is exactly `offset + |w|²`. Near the unit circle those terms cancel, so their
    /// rounding errors are summed too.
    fn log_with_excess(self, offset: Val<'k>, w: Self) -> Self {
        let modulus = self.scaled(self.range_scale(1)).abs();
        let far = log(modulus) - self.by_range(|exponent| exponent as f64 * LN_2);
        let (x, y) = (Wide::product(w.re, w.re), Wide::product(w.im, w.im));
        let (sum, error) =
            [x.high, y.high, x.low, y.low].into_iter().fold((offset, offset.like(0.0)), |so_far, term| {
                let (sum, next) = (so_far.0, so_far.0 + term);
                (next, so_far.1 + ((sum - (next - (next - sum))) + (term - (next - sum))))
            });
        Self::new((modulus.ge(0.5) & modulus.lt(2.0)).select(log1p(sum + error) * 0.5, far), self.arg())
    }

    pub fn logistic(self) -> Self {
        let w = choose(self.re.lt(0.0), self, -self);
        let (small, half_cosine) = (w.exp(), cos(w.im * 0.5));
        // Near a pole the exponential is near -1.
        let near = expm1(w.re) * cos(w.im) + half_cosine * half_cosine * 2.0;
        let divisor = Self::new(w.re.gt(-1.0).select(near, small.re + 1.0), small.im);
        choose(self.re.lt(0.0), small, self.real(1.0)) / divisor
    }

    pub fn sinh(self) -> Self {
        let (re, im) = hyperbolic_times(self.re, cos(self.im), sin(self.im));
        Self::new((is_infinite(self.re) & re.is_nan()).select(self.re, re), im)
    }

    pub fn cosh(self) -> Self {
        let (im, re) = hyperbolic_times(self.re, sin(self.im), cos(self.im));
        Self::new((is_infinite(self.re) & re.is_nan()).select(self.re.abs(), re), im)
    }

    /// By the addition formula, whose terms stay finite where sinh and cosh do not.
    pub fn tanh(self) -> Self {
        let (tanh, tan, cosh) = (tanh(self.re), tan(self.im), cosh(self.re));
        let (divisor, is_flat) = ((tanh * tan).fma(tanh * tan, 1.0), is_infinite(self.re));
        Self::new(
            (self.re.eq(0.0) | is_flat).select(tanh, tanh * tan.fma(tan, 1.0) / divisor),
            (self.im.eq(0.0) | is_flat).select(flip_sign(tan.like(0.0), tan), tan / divisor / cosh / cosh),
        )
    }

    /// Swapping the parts before and after turns a hyperbolic function that is odd into its circular twin, and back.
    pub fn twin(self, odd_function: fn(Self) -> Self) -> Self {
        odd_function(self.swapped()).swapped()
    }

    pub fn cos(self) -> Self {
        self.swapped().cosh().conj()
    }

    pub fn asin(self) -> Self {
        let (below, above) = self.roots_beside_one();
        let adjacent = self.exceeds(FAR).select(self.im.abs(), (below * above).re);
        Self::new(atan2(self.re, adjacent), self.height((below.conj() * above).im))
    }

    pub fn acos(self) -> Self {
        let ((below, above), is_far) = (self.roots_beside_one(), self.exceeds(FAR));
        let angle = atan2(is_far.select(self.im.abs(), below.re), is_far.select(self.re, above.re));
        Self::new(is_far.select(angle, angle * 2.0), self.conj().height((above.conj() * below).im))
    }

    /// The imaginary part of the arcsine: `asinh(near)`, or `log |2z|` far out, where `near` overflows.
    fn height(self, near: Val<'k>) -> Val<'k> {
        let is_far = self.exceeds(FAR);
        let height = asinh(is_far.select(self.map(|part| part * 0.25).abs(), near));
        is_far.select(flip_sign(height + 2.0 * LN_2, self.im), height)
    }

    pub fn acosh(self) -> Self {
        let Self { re, im } = self.acos();
        Self::new(im.abs(), flip_sign(re.abs(), self.im))
    }

    /// The real part is `log1p(4x / |1 - z|²) / 4`, in which nothing cancels for a positive `x`.
    pub fn atanh(self) -> Self {
        let (x, y, one) = (self.re.abs(), self.im, self.re.like(1.0));
        // Half of it cannot overflow.
        let half_distance = hypot((one - x) * 0.5, y * 0.5);
        let beside_one = (x.like(LN_2) - log(y.abs())) * 0.5;
        let re = half_distance.lt(1.0 / FAR).select(beside_one, log1p(x / half_distance / half_distance) * 0.25);
        let is_far = self.exceeds(FAR) & !y.is_nan() & (is_infinite(y) | !x.is_nan());
        Self::new(
            flip_sign(is_infinite(half_distance).select(x.like(0.0), re), self.re),
            is_far.select(flip_sign(y.like(FRAC_PI_2), y), atan2(y * 2.0, (one - x) * (one + x) - y * y) * 0.5),
        )
    }

    /// Scaling both operands changes nothing, and keeps their squares in range.
    pub fn atan2(self, x: Self) -> Self {
        let exceeds = |size: f64| self.exceeds(size) | x.exceeds(size);
        let scale =
            exceeds(FAR).select(x.re.like(two_to(-600)), exceeds(1.0 / FAR).select(x.re.like(1.0), two_to(600)));
        let (i, x, y) = (self.real(1.0).swapped(), x.scaled(scale), self.scaled(scale));
        -i * (x + i * y).over((x * x + y * y).sqrt()).log()
    }

    /// A root of the power of 64 that makes the modulus finite and normal; a negative `degree` also inverts it.
    fn range_scale(self, degree: i64) -> Val<'k> {
        self.by_range(|exponent| two_to(exponent / degree))
    }

    /// A function of the binary exponent of that scale.
    fn by_range(self, function: impl Fn(i64) -> f64) -> Val<'k> {
        let is_tiny = self.re.abs().lt(two_to(-960)) & self.im.abs().lt(two_to(-960));
        let otherwise = is_tiny.select(self.re.like(function(108)), function(0));
        self.exceeds(two_to(1020)).select(self.re.like(function(-6)), otherwise)
    }

    fn exceeds(self, size: f64) -> Val<'k> {
        self.re.abs().gt(size) | self.im.abs().gt(size)
    }

    fn is_infinite(self) -> Val<'k> {
        self.exceeds(f64::MAX) & !self.is_nan()
    }

    fn polar(modulus: Val<'k>, angle: Val<'k>) -> Self {
        Self::unit(angle).map(|part| times(modulus, part))
    }

    /// The square roots of `1 - z` and `1 + z`, from which Kahan's formulas work without cancellation.
    fn roots_beside_one(self) -> (Self, Self) {
        ((-self).plus_one().sqrt(), self.plus_one().sqrt())
    }

    fn unit(angle: Val<'k>) -> Self {
        Self::new(cos(angle), sin(angle))
    }

    fn real(self, number: f64) -> Self {
        Self::new(self.re.like(number), self.im.like(0.0))
    }

    fn arg(self) -> Val<'k> {
        atan2(self.im, self.re)
    }

    fn swapped(self) -> Self {
        Self::new(self.im, self.re)
    }

    fn plus_one(self) -> Self {
        Self::new(self.re + 1.0, self.im)
    }

    fn scaled(self, factor: Val<'k>) -> Self {
        self.map(|part| part * factor)
    }

    fn equals(self, number: f64) -> Val<'k> {
        self.re.eq(number) & self.im.eq(0.0)
    }

    fn is_nan(self) -> Val<'k> {
        self.re.is_nan() | self.im.is_nan()
    }

    fn precedes(self, other: Self) -> Val<'k> {
        self.re.lt(other.re) | self.re.eq(other.re) & self.im.lt(other.im)
    }
}

impl ops::Add for Complex<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl ops::Sub for Complex<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl ops::Neg for Complex<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|part| -part)
    }
}

/// No product is fused, so that a number times its conjugate is real.
impl ops::Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }
}

/// For parts that are far from the ends of the range, as those that were `F32` are.
impl ops::Div for Complex<'_> {
    type Output = Self;

    fn div(self, w: Self) -> Self {
        self.divide(w, |larger, smaller| self.scaled(smaller / larger))
    }
}

/// A product in which zero wins over infinity and NaN, so that a real or an imaginary argument stays so.
fn times<'k>(x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let product = x * y;
    (x.eq(0.0) | y.eq(0.0)).select(flip_sign(flip_sign(product.like(0.0), x), y), product)
}

/// The largest whole number whose exponential is finite.
fn exp_limit(x: Val<'_>) -> f64 {
    by_precision(x, 88.0, 709.0)
}

/// `exp(x) * factor * part`, in steps, because a tiny `part` can bring an exponential that overflows back into range.
fn exp_times<'k>(x: Val<'k>, factor: Val<'k>, part: Val<'k>) -> Val<'k> {
    let limit = exp_limit(x);
    let [first, second] = [limit, 2.0 * limit].map(|bound| x.gt(bound).select(x.like(limit.exp()), 1.0));
    let rest = x.gt(2.0 * limit).select(x - 2.0 * limit, x.gt(limit).select(x - limit, x));
    part.eq(0.0).select(part * factor, part * (first * factor) * second * exp(rest))
}

/// `sinh(x) * odd` and `cosh(x) * even`.
fn hyperbolic_times<'k>(x: Val<'k>, odd: Val<'k>, even: Val<'k>) -> (Val<'k>, Val<'k>) {
    let (is_large, half) = (x.abs().gt(exp_limit(x)), x.like(0.5));
    (
        is_large.select(exp_times(x.abs(), flip_sign(half, x), odd), times(sinh(x), odd)),
        is_large.select(exp_times(x.abs(), half, even), times(cosh(x), even)),
    )
}

fn is_normal(x: Val<'_>) -> Val<'_> {
    x.abs().ge(f64::MIN_POSITIVE) & is_finite(x)
}

fn choose<'k>(condition: Val<'k>, then: Complex<'k>, otherwise: Complex<'k>) -> Complex<'k> {
    Complex::new(condition.select(then.re, otherwise.re), condition.select(then.im, otherwise.im))
}

fn is_finite(x: Val<'_>) -> Val<'_> {
    x.abs().lt(f64::INFINITY)
}

fn is_infinite(x: Val<'_>) -> Val<'_> {
    x.abs().eq(f64::INFINITY)
}
