//! The arithmetic of one step of a factorization, which the unrolled and the blocked forms share.

use hlo_ir::Elementwise::{Abs, Maximum, Sqrt};

use crate::expand::array::{Array, Operand};

/// The axes of a batch of matrices, after that of the batch.
pub(super) const ROWS: usize = 1;
pub(super) const COLUMNS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Triangle {
    Lower,
    Upper,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Diagonal {
    Stored,
    /// It is taken to hold ones, and is not read.
    Unit,
}

pub(super) fn transposed(matrices: Array) -> Array {
    matrices.transpose(&[0, COLUMNS, ROWS])
}

/// In both parts, if `like` is complex.
pub(super) fn nan(like: Array) -> Array {
    like.map_parts(|part| f64::NAN.beside(part))
}

/// What LAPACK chooses a pivot by.
pub(super) fn l1_norm(x: Array) -> Array {
    x.parts().into_iter().map(|part| part.apply(Abs)).reduce(|a, b| a + b).unwrap_or(x)
}

pub(super) fn largest_part(x: Array) -> Array {
    x.parts().into_iter().map(|part| part.apply(Abs)).reduce(|a, b| a.with(Maximum, b)).unwrap_or(x)
}

pub(super) fn squared_norm(x: Array) -> Array {
    x.parts().into_iter().skip(1).fold(x.real() * x.real(), |sum, part| sum.plus_product(part, part))
}

pub(super) fn over_real<'a>(x: Array<'a>, divisor: Array<'a>) -> Array<'a> {
    x.map_parts(|part| part / divisor)
}

/// Below a zero pivot all is zero, and stays so.
pub(super) fn multiplier<'a>(x: Array<'a>, pivot: Array<'a>) -> Array<'a> {
    x / pivot.unless(pivot.eq(0), 1)
}

/// `I - tau v vᴴ`, whose adjoint leaves of a column only its first element, which becomes `beta`.
pub(super) struct Reflector<'a> {
    pub tau: Array<'a>,
    pub beta: Array<'a>,
    scale: Array<'a>,
    inverse: Array<'a>,
}

impl<'a> Reflector<'a> {
    /// `largest` is the largest part of the elements after `first`, and `squares` sums their squared norms once
    /// they are divided by a scale, which keeps the sum from overflowing or underflowing.
    pub fn new(first: Array<'a>, largest: Array<'a>, squares: impl FnOnce(Array<'a>) -> Array<'a>) -> Self {
        let is_identity = first.parts().into_iter().skip(1).fold(largest.eq(0), |is_so, imag| is_so & imag.eq(0));
        let scale = largest.with(Maximum, largest_part(first)).unless(is_identity, 1);
        let alpha = over_real(first, scale);
        let norm = (squared_norm(alpha) + squares(scale)).apply(Sqrt);
        // The opposite sign keeps `alpha - beta` from cancelling.
        let beta = (-norm).unless(first.real().has_sign_bit(), norm);
        let gap = alpha - beta.convert(first.element());
        Self {
            tau: over_real(-gap, beta).unless(is_identity, 0),
            beta: (beta * scale).convert(first.element()).unless(is_identity, first),
            scale,
            inverse: over_real(gap.conj(), squared_norm(gap)).unless(is_identity, 0),
        }
    }

    /// The element of `v` for a later element of the column.
    pub fn vector(&self, x: Array<'a>) -> Array<'a> {
        over_real(x, self.scale) * self.inverse
    }
}
