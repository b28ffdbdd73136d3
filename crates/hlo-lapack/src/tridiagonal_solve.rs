//! Tridiagonal systems, by Gaussian elimination with partial pivoting.
//!
//! A matrix is its subdiagonal, its diagonal and its superdiagonal. Elimination leaves U in them, with its second
//! superdiagonal in place of the subdiagonal.

use crate::field::largest_part;
use crate::{Field, Info, Matrix, Precision};

/// Replaces `b` with the solution. The error names the first zero pivot.
pub fn gtsv<T: Field>([below, diagonal, above]: [&mut [T]; 3], b: &mut Matrix<T>) -> Result<(), Info> {
    eliminate([below, diagonal, above], b);
    if let Some(row) = diagonal.iter().position(|pivot| pivot.is_zero()) {
        return Err(Info::at(row));
    }
    substitute([below, diagonal, above], b, |pivot, _| pivot);
    Ok(())
}

/// Like [`gtsv`], but nudges a pivot until dividing by it does not overflow, as `lagts` does for inverse iteration.
pub fn solve_perturbed<T: Field>([below, diagonal, above]: [&mut [T]; 3], b: &mut Matrix<T>, precision: Precision) {
    eliminate([below, diagonal, above], b);
    let (tiny, size) = (precision.smallest_normal(), largest_part(below).max(largest_part(above)));
    let first_nudge = (precision.ulp() * size.max(largest_part(diagonal))).max(tiny);
    substitute([below, diagonal, above], b, |mut pivot, dividends| {
        let (mut nudge, least) = (first_nudge.copysign(pivot.re()), (largest_part(dividends) * tiny).min(1.0));
        while pivot.is_zero() || pivot.abs() < least {
            pivot += T::real(nudge);
            nudge *= 2.0;
        }
        pivot
    });
}

fn eliminate<T: Field>([below, diagonal, above]: [&mut [T]; 3], b: &mut Matrix<T>) {
    for row in 0..below.len() {
        let mut upper = [diagonal[row], above[row], T::zero()];
        let mut lower = [below[row], diagonal[row + 1], above.get(row + 1).copied().unwrap_or_default()];
        if lower[0].l1_norm() > upper[0].l1_norm() {
            (upper, lower) = (lower, upper);
            b.swap_rows(row, row + 1);
        }
        let factor = if lower[0].is_zero() { T::zero() } else { lower[0].over(upper[0]) };
        (diagonal[row], above[row], diagonal[row + 1]) = (upper[0], upper[1], lower[1] - factor * upper[1]);
        if row + 1 < above.len() {
            (below[row], above[row + 1]) = (upper[2], lower[2] - factor * upper[2]);
        }
        for column in 0..b.columns() {
            b[(row + 1, column)] = b[(row + 1, column)] - factor * b[(row, column)];
        }
    }
}

/// `divisor` takes a pivot and what is to be divided by it.
fn substitute<T: Field>([second, diagonal, first]: [&[T]; 3], b: &mut Matrix<T>, divisor: impl Fn(T, &[T]) -> T) {
    for row in (0..diagonal.len()).rev() {
        let mut rest = b.row(row);
        for (band, solved) in [first, second].into_iter().zip(row + 1..diagonal.len()) {
            rest.iter_mut().enumerate().for_each(|(column, rest)| *rest -= band[row] * b[(solved, column)]);
        }
        let divisor = divisor(diagonal[row], &rest);
        rest.iter().enumerate().for_each(|(column, rest)| b[(row, column)] = rest.over(divisor));
    }
}
