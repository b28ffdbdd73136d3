//! Real and complex numbers, and vectors of them.

use std::ops::{AddAssign, Div, Mul, MulAssign, SubAssign};

use num_complex::{Complex64, ComplexFloat};

/// `f64` or [`Complex64`].
pub trait Field:
    ComplexFloat<Real = f64>
    + From<f64>
    + Into<Complex64>
    + Default
    + Send
    + Sync
    + AddAssign
    + SubAssign
    + MulAssign
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    const IS_COMPLEX: bool;

    fn real(number: f64) -> Self {
        number.into()
    }

    /// Division that overflows or underflows only where the quotient does, unlike the `/` of complex numbers.
    fn over(self, divisor: Self) -> Self;

    fn largest_part(self) -> f64 {
        self.re().abs().max(self.im().abs())
    }
}

impl Field for f64 {
    const IS_COMPLEX: bool = false;

    fn over(self, divisor: Self) -> Self {
        self / divisor
    }
}

impl Field for Complex64 {
    const IS_COMPLEX: bool = true;

    /// Smith's method, with the scaling and the care for a tiny ratio of Baudin and Smith.
    fn over(self, divisor: Self) -> Self {
        let scale = |z: Self| match z.largest_part() {
            size if size > two_to(1020) => two_to(-6),
            size if size < two_to(-960) => two_to(108),
            _ => 1.0,
        };
        let (z, w) = (self * scale(self), divisor * scale(divisor));
        let is_flat = w.re.abs() >= w.im.abs();
        let (larger, smaller) = if is_flat { (w.re, w.im) } else { (w.im, w.re) };
        let ratio = smaller / larger;
        let is_lost = ratio.abs() < f64::MIN_POSITIVE && larger.abs() > 1.0;
        let small = if is_lost { z / larger * smaller } else { z * ratio };
        let (re, im) = if is_flat { (z.re + small.im, z.im - small.re) } else { (small.re + z.im, small.im - z.re) };
        Self::new(re, im) / (larger + smaller * ratio) * (scale(divisor) / scale(self))
    }
}

/// That of the caller's element type. An iteration stops where LAPACK's would, since one more step can flip a sign.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    /// The distance from 1 to the next number.
    pub(crate) fn ulp(self) -> f64 {
        match self {
            Self::Single => f32::EPSILON.into(),
            Self::Double => f64::EPSILON,
        }
    }

    pub fn roundoff(self) -> f64 {
        self.ulp() / 2.0
    }

    pub(crate) fn smallest_normal(self) -> f64 {
        match self {
            Self::Single => f32::MIN_POSITIVE.into(),
            Self::Double => f64::MIN_POSITIVE,
        }
    }
}

pub(crate) const fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// A power of two that brings `size` near 1.
pub(crate) fn scale_to_one(size: f64) -> f64 {
    two_to((1023 - (size.abs().to_bits() >> 52) as i64).clamp(-1000, 1000))
}

pub(crate) fn largest_part<T: Field>(x: &[T]) -> f64 {
    x.iter().fold(0.0, |largest, x| x.largest_part().max(largest))
}

/// The place of the first of the largest `sizes`.
pub(crate) fn first_largest(sizes: impl IntoIterator<Item = f64>) -> usize {
    let best = sizes.into_iter().enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(place, _)| place)
}

/// The Euclidean norm, scaled where a square would overflow or be lost.
pub(crate) fn norm<T: Field>(x: &[T]) -> f64 {
    let squares = dot(x, x).re();
    if (two_to(-900)..f64::INFINITY).contains(&squares) {
        return squares.sqrt();
    }
    let scale = scale_to_one(largest_part(x));
    x.iter().map(|x| (x.re() * scale).powi(2) + (x.im() * scale).powi(2)).fold(0.0, |sum, x| sum + x).sqrt() / scale
}

/// `xᴴ y`, in several sums that a processor can overlap.
pub(crate) fn dot<T: Field>(x: &[T], y: &[T]) -> T {
    let ((x_chunks, x_rest), (y_chunks, y_rest)) = (x.as_chunks::<4>(), y[..x.len()].as_chunks::<4>());
    let mut sums = [T::zero(); 4];
    for (x, y) in x_chunks.iter().zip(y_chunks) {
        (0..4).for_each(|lane| sums[lane] += x[lane].conj() * y[lane]);
    }
    x_rest.iter().zip(y_rest).fold((sums[0] + sums[1]) + (sums[2] + sums[3]), |sum, (x, y)| sum + x.conj() * *y)
}

/// `y += factor * x`
pub(crate) fn add_multiple<T: Field>(y: &mut [T], factor: T, x: &[T]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * *x);
}

pub(crate) fn scale<T: Field>(x: &mut [T], factor: f64) {
    x.iter_mut().for_each(|x| *x = *x * factor);
}
