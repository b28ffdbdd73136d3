//! The points of a tile, as vectors.
//!
//! A tile is a row of points. A point is a cache line of real parts and then one of imaginary parts, so a butterfly needs
//! no shuffle, and every radix runs at the full width of a vector.

use num_complex::Complex;
use pulp::Simd;

use crate::real::Real;

/// A vector of complex numbers.
#[derive(Clone, Copy)]
pub(crate) struct Split<S: Simd, T: Real> {
    pub simd: S,
    pub re: T::Vector<S>,
    pub im: T::Vector<S>,
}

impl<S: Simd, T: Real> Split<S, T> {
    /// The vectors of a cache line.
    pub const PARTS: usize = hlo_simd::LINE_BYTES / size_of::<T::Vector<S>>();

    #[inline(always)]
    pub fn splat(simd: S, value: Complex<T>) -> Self {
        Self { simd, re: T::splat(simd, value.re), im: T::splat(simd, value.im) }
    }

    #[inline(always)]
    pub fn load(simd: S, tile: &[T::Vector<S>], point: usize, part: usize) -> Self {
        let point = &tile[2 * Self::PARTS * point..][..2 * Self::PARTS];
        Self { simd, re: point[part], im: point[Self::PARTS + part] }
    }

    #[inline(always)]
    pub fn store(self, tile: &mut [T::Vector<S>], point: usize, part: usize) {
        let point = &mut tile[2 * Self::PARTS * point..][..2 * Self::PARTS];
        (point[part], point[Self::PARTS + part]) = (self.re, self.im);
    }

    #[inline(always)]
    pub fn scaled(self, factor: T) -> Self {
        let (Self { simd, re, im }, factor) = (self, T::splat(self.simd, factor));
        Self { simd, re: T::times(simd, factor, re), im: T::times(simd, factor, im) }
    }

    /// The sum and the difference.
    #[inline(always)]
    pub fn both(self, other: Self) -> [Self; 2] {
        let Self { simd, re, im } = self;
        [
            Self { simd, re: T::plus(simd, re, other.re), im: T::plus(simd, im, other.im) },
            Self { simd, re: T::minus(simd, re, other.re), im: T::minus(simd, im, other.im) },
        ]
    }

    /// `self + factor other`
    #[inline(always)]
    pub fn add_multiple(self, factor: T, other: Self) -> Self {
        let (Self { simd, re, im }, factor) = (self, T::splat(self.simd, factor));
        Self { simd, re: T::mul_add(simd, factor, other.re, re), im: T::mul_add(simd, factor, other.im, im) }
    }

    /// `self ± i factor other`
    #[inline(always)]
    pub fn both_turned(self, factor: T, other: Self) -> [Self; 2] {
        let (Self { simd, re, im }, factor) = (self, T::splat(self.simd, factor));
        [
            Self { simd, re: T::mul_sub(simd, factor, other.im, re), im: T::mul_add(simd, factor, other.re, im) },
            Self { simd, re: T::mul_add(simd, factor, other.im, re), im: T::mul_sub(simd, factor, other.re, im) },
        ]
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let Self { simd, re, im } = self;
        Self {
            simd,
            re: T::mul_sub(simd, im, other.im, T::times(simd, re, other.re)),
            im: T::mul_add(simd, im, other.re, T::times(simd, re, other.im)),
        }
    }
}
