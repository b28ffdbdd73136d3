//! Cholesky factors and triangular systems.

use crate::field::add_multiple;
use crate::{Field, Info, Matrix, Triangle};

/// Replaces one triangle with the factor. The error names the first leading minor that is not positive definite.
/// NaN is no error, and spreads, as in OpenBLAS.
pub fn potrf<T: Field>(a: &mut Matrix<T>, triangle: Triangle) -> Result<(), Info> {
    if triangle == Triangle::Upper {
        let mut lower = a.transposed();
        let status = potrf(&mut lower, Triangle::Lower);
        *a = lower.transposed();
        return status;
    }
    for step in 0..a.rows() {
        for done in 0..step {
            let [source, target] = a.two_columns(done, step);
            add_multiple(&mut target[step..], -source[step].conj(), &source[step..]);
        }
        let square = a[(step, step)].re();
        if square <= 0.0 {
            return Err(Info::at(step));
        }
        let root = square.sqrt();
        a[(step, step)] = T::real(root);
        a.column_mut(step)[step + 1..].iter_mut().for_each(|x| *x = *x / root);
    }
    Ok(())
}

/// Replaces `b` with the solution of `a x = b`.
pub fn trsm<T: Field>(a: &Matrix<T>, triangle: Triangle, has_unit_diagonal: bool, b: &mut Matrix<T>) {
    let size = a.rows();
    for column in 0..b.columns() {
        let x = b.column_mut(column);
        for step in 0..size {
            let (row, unsolved) = match triangle {
                Triangle::Lower => (step, step + 1..size),
                Triangle::Upper => (size - 1 - step, 0..size - 1 - step),
            };
            let solved = if has_unit_diagonal { x[row] } else { x[row].over(a[(row, row)]) };
            x[row] = solved;
            add_multiple(&mut x[unsolved.clone()], -solved, &a.column(row)[unsolved]);
        }
    }
}
