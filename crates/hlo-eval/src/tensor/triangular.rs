//! Cholesky factors and triangular systems, computed in `f64`.

use hlo_ir::Literal;
use hlo_ir::ops::{Transposition, TriangularSolve};
use hlo_lapack::{Field, Matrix, Triangle, potrf, trsm};
use num_complex::Complex64;
use rayon::prelude::*;

use super::number::{Number, narrowed, widened};
use crate::error::Result;

fn row_len(matrices: &Literal) -> usize {
    matrices.ty().dim(matrices.ty().rank() - 1) as usize
}

fn triangle(is_lower: bool) -> Triangle {
    if is_lower { Triangle::Lower } else { Triangle::Upper }
}

fn from_rows<T: Field>(elements: &[T], row_len: usize) -> Matrix<T> {
    Matrix::from_columns(row_len, elements.len() / row_len, elements).transposed()
}

/// As in XLA, the other triangle is zero, and a matrix that is not positive definite gives NaNs.
pub(super) fn cholesky(operand: &Literal, lower: bool) -> Result<Literal> {
    if operand.is_empty() {
        return Ok(operand.clone());
    }
    if operand.ty().element().is_complex() {
        factors::<Complex64>(operand, lower)
    } else {
        factors::<f64>(operand, lower)
    }
}

fn factors<T: Field + Number>(operand: &Literal, lower: bool) -> Result<Literal> {
    let (mut matrices, size) = (widened::<T>(operand)?, row_len(operand));
    matrices.par_chunks_mut(size * size).for_each(|elements| {
        let mut matrix = from_rows(elements, size);
        let has_failed = potrf(&mut matrix, triangle(lower)).is_err() || matrix[(size - 1, size - 1)].is_nan();
        // Squaring makes both parts of a complex number NaN.
        let failure = has_failed.then(|| T::real(f64::NAN) * T::real(f64::NAN));
        for (position, element) in elements.iter_mut().enumerate() {
            let (row, column) = (position / size, position % size);
            let is_kept = row == column || (row > column) == lower;
            *element = failure.unwrap_or(if is_kept { matrix[(row, column)] } else { T::default() });
        }
    });
    narrowed(&matrices, operand.ty())
}

pub(super) fn triangular_solve(op: &TriangularSolve, a: &Literal, b: &Literal) -> Result<Literal> {
    if b.is_empty() {
        return Ok(b.clone());
    }
    if b.ty().element().is_complex() { solutions::<Complex64>(op, a, b) } else { solutions::<f64>(op, a, b) }
}

fn solutions<T: Field + Number>(op: &TriangularSolve, a: &Literal, b: &Literal) -> Result<Literal> {
    let (size, height, width) = (row_len(a), b.ty().dim(b.ty().rank() - 2) as usize, row_len(b));
    let (matrices, mut solutions) = (widened::<T>(a)?, widened::<T>(b)?);
    solutions.par_chunks_mut(height * width).zip(matrices.par_chunks(size * size)).for_each(|(b, a)| {
        b.copy_from_slice(solve(op, from_rows(a, size), from_rows(b, width)).transposed().elements());
    });
    narrowed(&solutions, b.ty())
}

pub(super) fn solve<T: Field>(op: &TriangularSolve, a: Matrix<T>, b: Matrix<T>) -> Matrix<T> {
    // `x * a = b` is `transpose(a) * transpose(x) = transpose(b)`.
    let is_transposed = (op.transpose_a != Transposition::None) == op.left_side;
    let transposed_if = |wanted: bool, matrix: Matrix<T>| if wanted { matrix.transposed() } else { matrix };
    let a = transposed_if(is_transposed, if op.transpose_a == Transposition::Adjoint { a.conjugated() } else { a });
    let mut x = transposed_if(!op.left_side, b);
    trsm(&a, triangle(op.lower != is_transposed), op.unit_diagonal, &mut x);
    transposed_if(!op.left_side, x)
}
