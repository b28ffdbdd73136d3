//! Functions of complex numbers, on their principal branches. The formulas are the interpreter's.
//!
//! Sums, products and [`Complex::exp`] take parts of either precision; the rest take `F64`.

use std::ops;

use super::algebraic::hypot;
use super::float::{by_precision, flip_sign};
use super::{asinh, atan2, cbrt, cos, cosh, exp, expm1, log, log1p, sin, sinh, tan, tanh};
use crate::Val;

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
        choose(self.equals(0.0), self.real(0.0), self.map(|part| part / self.abs()))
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

    /// Finds the larger part first, so that the smaller suffers no cancellation.
    pub fn sqrt(self) -> Self {
        let larger = (self.re.abs() * 0.5 + self.abs() * 0.5).sqrt();
        let smaller = self.im.abs() / (larger + larger);
        let root = choose(self.re.ge(0.0), Self::new(larger, smaller), Self::new(smaller, larger));
        let is_special = self.equals(0.0) | is_infinite(self.im);
        choose(is_special, Self::new(self.im.abs(), self.im), Self::new(root.re, flip_sign(root.im.abs(), self.im)))
    }

    pub fn cbrt(self) -> Self {
        Self::unit(self.arg() / 3.0).scaled(cbrt(self.abs()))
    }

    pub fn pow(self, exponent: Self) -> Self {
        let vanishes = self.equals(0.0) & exponent.re.gt(0.0);
        let power = choose(vanishes, self.real(0.0), (exponent * self.log()).exp());
        choose(exponent.equals(0.0) | self.equals(1.0), self.real(1.0), power)
    }

    pub fn exp(self) -> Self {
        // A part can be finite although the modulus is not, so a large modulus is applied in two halves.
        let is_large = self.re.gt(by_precision(self.re, 88.0, 709.0));
        let factor = exp(is_large.select(self.re * 0.5, self.re));
        let Self { re, im } = Self::unit(self.im).scaled(factor).scaled(is_large.select(factor, 1.0));
        let power = Self::new(re, self.im.eq(0.0).select(self.im, im));
        let without_angle = Self::new(factor, self.re.lt(0.0).select(factor, f64::NAN));
        choose(is_infinite(self.re) & !is_finite(self.im), without_angle, power)
    }

    pub fn expm1(self) -> Self {
        let half_sine = sin(self.im * 0.5);
        Self::new(expm1(self.re) * cos(self.im) - half_sine * half_sine * 2.0, self.exp().im)
    }

    pub fn log(self) -> Self {
        Self::new(log(self.abs()), self.arg())
    }

    pub fn log1p(self) -> Self {
        let (far, near) = (self.plus_one().log(), log1p(self.re * (self.re + 2.0) + self.im * self.im) * 0.5);
        Self::new(self.abs().lt(0.5).select(near, far.re), far.im)
    }

    pub fn logistic(self) -> Self {
        let small = choose(self.re.lt(0.0), self, -self).exp();
        choose(self.re.lt(0.0), small, self.real(1.0)) / small.plus_one()
    }

    pub fn sinh(self) -> Self {
        Self::new(sinh(self.re) * cos(self.im), cosh(self.re) * sin(self.im))
    }

    pub fn cosh(self) -> Self {
        Self::new(cosh(self.re) * cos(self.im), sinh(self.re) * sin(self.im))
    }

    /// By the addition formula, whose terms stay finite where sinh and cosh do not.
    pub fn tanh(self) -> Self {
        let (tanh, tan, cosh) = (tanh(self.re), tan(self.im), cosh(self.re));
        let divisor = (tanh * tan).fma(tanh * tan, 1.0);
        Self::new(tanh * tan.fma(tan, 1.0), tan / (cosh * cosh)).map(|part| part / divisor)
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
        Self::new(atan2(self.re, (below * above).re), asinh((below.conj() * above).im))
    }

    pub fn acos(self) -> Self {
        let (below, above) = self.roots_beside_one();
        Self::new(atan2(below.re, above.re) * 2.0, asinh((above.conj() * below).im))
    }

    pub fn acosh(self) -> Self {
        let Self { re, im } = self.acos();
        Self::new(im.abs(), flip_sign(re.abs(), self.im))
    }

    pub fn atanh(self) -> Self {
        (self.log1p() - (-self).log1p()).map(|part| part * 0.5)
    }

    pub fn atan2(self, x: Self) -> Self {
        let i = self.real(1.0).swapped();
        -i * ((x + i * self) / (x * x + self * self).sqrt()).log()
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

/// Smith's method, which never squares the divisor and so does not overflow early.
impl ops::Div for Complex<'_> {
    type Output = Self;

    fn div(self, w: Self) -> Self {
        let (z, is_flat) = (self, w.re.abs().ge(w.im.abs()));
        let Self { re: larger, im: smaller } = choose(is_flat, w, w.swapped());
        let ratio = smaller / larger;
        let flat = Self::new(z.re + z.im * ratio, z.im - z.re * ratio);
        let steep = Self::new(z.re * ratio + z.im, z.im * ratio - z.re);
        let divisor = w.equals(0.0).select(w.re, larger + smaller * ratio);
        let quotient = choose(w.equals(0.0), z, choose(is_flat, flat, steep)).map(|part| part / divisor);
        let vanishes = (is_infinite(w.re) | is_infinite(w.im)) & !w.is_nan() & is_finite(z.re) & is_finite(z.im);
        choose(vanishes, z.real(0.0), quotient)
    }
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
