//! QR factorization, and products with its Q.

use crate::field::{first_largest, norm};
use crate::reflector::{Reflector, product, taus};
use crate::{Field, Matrix};

/// Leaves R on and above the diagonal, and the reflectors below. Gives their `tau`s.
pub fn geqrf<T: Field>(a: &mut Matrix<T>) -> Vec<T> {
    taus(&triangularize(a))
}

pub(crate) fn triangularize<T: Field>(a: &mut Matrix<T>) -> Vec<Reflector<T>> {
    (0..a.rows().min(a.columns())).map(|step| eliminate(a, step)).collect()
}

/// Like [`geqrf`], but takes the columns that `is_leading` first, and then always the longest one left.
/// Also gives the column of `a` that each one was.
pub fn geqp3<T: Field>(a: &mut Matrix<T>, is_leading: &[bool]) -> (Vec<T>, Vec<usize>) {
    let mut order = Vec::from_iter(0..a.columns());
    let mut leading = 0;
    for column in (0..a.columns()).filter(|column| is_leading[*column]) {
        a.swap_columns(leading, column);
        order.swap(leading, column);
        leading += 1;
    }
    let mut taus = Vec::new();
    for step in 0..a.rows().min(a.columns()) {
        if step >= leading {
            let longest = step + first_largest((step..a.columns()).map(|column| norm(&a.column(column)[step..])));
            a.swap_columns(step, longest);
            order.swap(step, longest);
        }
        taus.push(eliminate(a, step).tau);
    }
    (taus, order)
}

fn eliminate<T: Field>(a: &mut Matrix<T>, step: usize) -> Reflector<T> {
    let reflector = Reflector::in_column(a, step..a.rows(), step);
    reflector.apply_adjoint(a, step + 1..a.columns());
    reflector
}

/// As many columns of Q as `a` has, from what [`geqrf`] gave.
pub fn ungqr<T: Field>(a: &Matrix<T>, taus: &[T]) -> Matrix<T> {
    let mut q = Matrix::identity(a.rows(), a.columns());
    stored(a, taus).iter().rev().for_each(|reflector| reflector.apply(&mut q, reflector.start..a.columns()));
    q
}

/// `Q c`, or `Qᴴ c`.
pub fn unmqr<T: Field>(a: &Matrix<T>, taus: &[T], is_adjoint: bool, c: Matrix<T>) -> Matrix<T> {
    let mut reflectors = stored(a, taus);
    if is_adjoint {
        reflectors.reverse();
        reflectors.iter_mut().for_each(|reflector| reflector.tau = reflector.tau.conj());
    }
    product(&reflectors, c)
}

fn stored<T: Field>(a: &Matrix<T>, taus: &[T]) -> Vec<Reflector<T>> {
    taus.iter().enumerate().map(|(column, tau)| Reflector::stored(a, column, *tau)).collect()
}
