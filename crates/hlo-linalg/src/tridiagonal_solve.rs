//! Tridiagonal systems, by Gaussian elimination with partial pivoting.

use crate::element::Element;

/// Replaces the bands with those of U, the second superdiagonal first, and the row-major `b` with the solution. `below`
/// and `above` are one shorter than `diagonal`. Gives the first row whose pivot is zero, and then solves nothing.
pub(crate) fn solve<T: Element>([below, diagonal, above]: [&mut [T]; 3], b: &mut [T]) -> Option<usize> {
    let width = b.len() / diagonal.len();
    for row in 0..below.len() {
        let mut upper = [diagonal[row], above[row], T::zero()];
        let mut lower = [below[row], diagonal[row + 1], above.get(row + 1).copied().unwrap_or(T::zero())];
        let (this, next) = b[row * width..][..2 * width].split_at_mut(width);
        if lower[0].size_key() > upper[0].size_key() {
            (upper, lower) = (lower, upper);
            this.swap_with_slice(next);
        }
        let factor = if lower[0].is_zero() { T::zero() } else { lower[0].over(upper[0]) };
        (diagonal[row], above[row], diagonal[row + 1]) = (upper[0], upper[1], lower[1] - factor * upper[1]);
        if row + 1 < above.len() {
            (below[row], above[row + 1]) = (upper[2], lower[2] - factor * upper[2]);
        }
        next.iter_mut().zip(this).for_each(|(next, this)| *next -= factor * *this);
    }
    if let Some(row) = diagonal.iter().position(T::is_zero) {
        return Some(row);
    }
    for (row, pivot) in diagonal.iter().enumerate().rev() {
        let (x, solved) = b[row * width..].split_at_mut(width);
        for (distance, band) in [&*above, &*below].into_iter().enumerate().take(below.len() - row) {
            x.iter_mut().zip(&solved[distance * width..]).for_each(|(x, solved)| *x -= band[row] * *solved);
        }
        x.iter_mut().for_each(|x| *x = x.over(*pivot));
    }
    None
}
