//! Givens rotations, and the sweeps of them that chase a bulge along a band.

use std::ops::Range;

use crate::field::{norm, two_to};
use crate::{Field, Matrix};

#[derive(Clone, Copy)]
pub struct Rotation {
    pub cos: f64,
    pub sin: f64,
}

impl Rotation {
    pub const IDENTITY: Self = Self { cos: 1.0, sin: 0.0 };

    /// The one that takes `(f, g)` to `(r, 0)`, and `r`. Its cosine is never negative.
    pub fn annihilating(f: f64, g: f64) -> (Self, f64) {
        if g == 0.0 {
            return (Self::IDENTITY, f);
        }
        let r = if f < 0.0 { -norm(&[f, g]) } else { norm(&[f, g]) };
        if r.is_subnormal() {
            // It has too few digits to give a rotation.
            return (Self::annihilating(f * two_to(100), g * two_to(100)).0, r);
        }
        (Self { cos: f / r, sin: g / r }, r)
    }

    pub fn inverse(self) -> Self {
        Self { cos: self.cos, sin: -self.sin }
    }

    pub fn then(self, next: Self) -> Self {
        Self { cos: self.cos * next.cos - self.sin * next.sin, sin: self.cos * next.sin + self.sin * next.cos }
    }

    #[inline]
    pub fn apply<T: Field>(self, x: T, y: T) -> (T, T) {
        (x * self.cos + y * self.sin, y * self.cos - x * self.sin)
    }

    pub fn apply_to_columns<T: Field>(self, a: &mut Matrix<T>, first: usize, second: usize) {
        let [first, second] = a.two_columns(first, second);
        first.iter_mut().zip(second).for_each(|(x, y)| (*x, *y) = self.apply(*x, *y));
    }

    pub fn apply_to_rows<T: Field>(self, a: &mut Matrix<T>, first: usize, second: usize) {
        for column in 0..a.columns() {
            (a[(first, column)], a[(second, column)]) = self.apply(a[(first, column)], a[(second, column)]);
        }
    }
}

/// A walk along a block of a band matrix, so that one piece of code sweeps either way.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    from: usize,
    pub is_downward: bool,
    /// One fewer than the rows of the block.
    pub steps: usize,
}

impl Sweep {
    pub fn over(block: Range<usize>, is_downward: bool) -> Self {
        Self { from: if is_downward { block.start } else { block.end - 1 }, is_downward, steps: block.len() - 1 }
    }

    pub fn downward(block: Range<usize>) -> Self {
        let is_downward = true;
        Self::over(block, is_downward)
    }

    /// Only the steps from `first` to `last`.
    pub fn part(self, first: usize, last: usize) -> Self {
        Self { from: self.diagonal(first), steps: last - first, ..self }
    }

    /// The index on the diagonal that this many steps reach.
    pub fn diagonal(self, step: usize) -> usize {
        if self.is_downward { self.from + step } else { self.from - step }
    }

    /// The index of the off-diagonal entry between that one and the next.
    pub fn link(self, step: usize) -> usize {
        if self.is_downward { self.from + step } else { self.from - step - 1 }
    }
}
