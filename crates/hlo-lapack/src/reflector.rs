//! Householder reflectors.

use std::ops::Range;

use crate::field::{add_multiple, dot, largest_part, norm, scale, scale_to_one};
use crate::{Field, Matrix};

/// `I - tau v vᴴ`, where `v` is zero before `start`, and 1 there.
#[derive(Clone)]
pub(crate) struct Reflector<T> {
    pub start: usize,
    /// `v`, from `start` on.
    pub vector: Vec<T>,
    pub tau: T,
}

impl<T: Field> Reflector<T> {
    /// The one whose adjoint leaves of `x` only a real first element, which it also gives.
    pub fn annihilating(start: usize, mut x: Vec<T>) -> (Self, f64) {
        let first = x[0];
        if first.im() == 0.0 && x[1..].iter().all(|x| x.is_zero()) {
            x[0] = T::one();
            return (Self { start, vector: x, tau: T::zero() }, first.re());
        }
        let factor = scale_to_one(largest_part(&x));
        scale(&mut x, factor);
        // The opposite sign keeps `alpha - beta` from cancelling.
        let (alpha, beta) = (x[0], -norm(&x).copysign(first.re()));
        let inverse = T::one().over(alpha - T::real(beta));
        x.iter_mut().for_each(|x| *x *= inverse);
        x[0] = T::one();
        (Self { start, vector: x, tau: (T::real(beta) - alpha) / beta }, beta / factor)
    }

    /// Annihilates these rows of a column but the first, and stores itself in their place.
    pub fn in_column(a: &mut Matrix<T>, rows: Range<usize>, column: usize) -> Self {
        let (start, x) = (rows.start, &mut a.column_mut(column)[rows]);
        let (reflector, beta) = Self::annihilating(start, x.to_vec());
        x.copy_from_slice(&reflector.vector);
        x[0] = T::real(beta);
        reflector
    }

    /// The one that is stored below the diagonal in a column.
    pub fn stored(a: &Matrix<T>, column: usize, tau: T) -> Self {
        let mut vector = a.column(column)[column..].to_vec();
        vector[0] = T::one();
        Self { start: column, vector, tau }
    }

    /// `a = H a`, in these columns.
    pub fn apply(&self, a: &mut Matrix<T>, columns: Range<usize>) {
        self.apply_with(self.tau, a, columns);
    }

    /// `a = Hᴴ a`, in these columns.
    pub fn apply_adjoint(&self, a: &mut Matrix<T>, columns: Range<usize>) {
        self.apply_with(self.tau.conj(), a, columns);
    }

    fn apply_with(&self, tau: T, a: &mut Matrix<T>, columns: Range<usize>) {
        for column in columns.filter(|_| !tau.is_zero()) {
            let x = &mut a.column_mut(column)[self.start..];
            add_multiple(x, -tau * dot(&self.vector, x), &self.vector);
        }
    }

    /// `a = a H`, in these rows.
    pub fn apply_on_right(&self, a: &mut Matrix<T>, rows: Range<usize>) {
        if self.tau.is_zero() {
            return;
        }
        let mut image = vec![T::zero(); rows.len()];
        for (v, column) in self.vector.iter().zip(self.start..) {
            add_multiple(&mut image, *v, &a.column(column)[rows.clone()]);
        }
        for (v, column) in self.vector.iter().zip(self.start..) {
            add_multiple(&mut a.column_mut(column)[rows.clone()], -self.tau * v.conj(), &image);
        }
    }
}

/// `H₀ H₁ … a`
pub(crate) fn product<T: Field>(reflectors: &[Reflector<T>], mut a: Matrix<T>) -> Matrix<T> {
    // A panel stays in the cache while all the reflectors pass over it.
    const PANEL: usize = 16;
    for first in (0..a.columns()).step_by(PANEL) {
        let panel = first..a.columns().min(first + PANEL);
        reflectors.iter().rev().for_each(|reflector| reflector.apply(&mut a, panel.clone()));
    }
    a
}

pub(crate) fn taus<T: Field>(reflectors: &[Reflector<T>]) -> Vec<T> {
    reflectors.iter().map(|reflector| reflector.tau).collect()
}
