//! Cholesky factors and triangular systems, computed in `f64`.

use hlo_ir::Literal;
use hlo_ir::ops::{Transposition, TriangularSolve};
use num_complex::{Complex64, ComplexFloat};
use rayon::prelude::*;

use super::number::{Number, add_multiple, narrowed, widened};
use super::shape::transpose;
use crate::error::Result;

pub(super) trait Field: Number + ComplexFloat<Real = f64> + From<f64> {}

impl<T: Number + ComplexFloat<Real = f64> + From<f64>> Field for T {}

pub(super) fn transposed_if(wanted: bool, matrices: &Literal) -> Result<Literal> {
    let rank = matrices.ty().rank();
    let mut axes: Vec<usize> = (0..rank).collect();
    if wanted {
        axes.swap(rank - 2, rank - 1);
    }
    transpose(matrices, &axes)
}

fn row_len(matrices: &Literal) -> usize {
    matrices.ty().dim(matrices.ty().rank() - 1) as usize
}

/// As in XLA, the other triangle is zero, and a matrix that is not positive definite gives NaNs.
pub(super) fn cholesky(operand: &Literal, lower: bool) -> Result<Literal> {
    if operand.is_empty() {
        return Ok(operand.clone());
    }
    let factor = if operand.ty().element().is_complex() { lower_factors::<Complex64> } else { lower_factors::<f64> };
    transposed_if(!lower, &factor(&transposed_if(!lower, operand)?)?)
}

fn lower_factors<T: Field>(operand: &Literal) -> Result<Literal> {
    let (mut matrices, size) = (widened::<T>(operand)?, row_len(operand));
    matrices.par_chunks_mut(size * size).for_each(|matrix| {
        (0..size).for_each(|row| matrix[row * size..][row + 1..size].fill(T::default()));
        if factor_in_place(matrix, size).is_some() {
            // Squaring makes both parts of a complex number NaN.
            let nan: T = f64::NAN.into();
            matrix.fill(nan * nan);
        }
    });
    narrowed(&matrices, operand.ty())
}

/// Touches only the lower triangle. If the matrix is not positive definite, it gives the row that shows so.
pub(super) fn factor_in_place<T: Field>(matrix: &mut [T], size: usize) -> Option<usize> {
    for row in 0..size {
        for column in 0..=row {
            let products = (0..column).map(|inner| matrix[row * size + inner] * matrix[column * size + inner].conj());
            let rest = products.fold(matrix[row * size + column], |rest, product| rest - product);
            matrix[row * size + column] = match column < row {
                true => rest / matrix[column * size + column],
                false if rest.re() > 0.0 => rest.re().sqrt().into(),
                false => return Some(row),
            };
        }
    }
    None
}

pub(super) fn triangular_solve(op: &TriangularSolve, a: &Literal, b: &Literal) -> Result<Literal> {
    if b.is_empty() {
        return Ok(b.clone());
    }
    // `x * a = b` is `transpose(a) * transpose(x) = transpose(b)`.
    let is_transposed = (op.transpose_a != Transposition::None) == op.left_side;
    let solve = if b.ty().element().is_complex() { substitute::<Complex64> } else { substitute::<f64> };
    let (a, b) = (transposed_if(is_transposed, a)?, transposed_if(!op.left_side, b)?);
    transposed_if(!op.left_side, &solve(op, &a, op.lower != is_transposed, &b)?)
}

/// Solves `a * x = b`, where `a` has been transposed as `op` asks, but not conjugated.
fn substitute<T: Field>(op: &TriangularSolve, a: &Literal, lower: bool, b: &Literal) -> Result<Literal> {
    let (size, width) = (row_len(a), row_len(b));
    let (matrices, mut solutions) = (widened::<T>(a)?, widened::<T>(b)?);
    solutions.par_chunks_mut(size * width).zip(matrices.par_chunks(size * size)).for_each(|(solution, matrix)| {
        let entry = |row: usize, column: usize| match op.transpose_a {
            Transposition::Adjoint => matrix[row * size + column].conj(),
            Transposition::None | Transposition::Transpose => matrix[row * size + column],
        };
        let rows = |count| (0..count).map(|step| if lower { step } else { size - 1 - step });
        for (step, row) in rows(size).enumerate() {
            let mut rest = solution[row * width..][..width].to_vec();
            rows(step).for_each(|solved| add_multiple(&mut rest, -entry(row, solved), &solution[solved * width..]));
            if !op.unit_diagonal {
                rest.iter_mut().for_each(|value| *value = *value / entry(row, row));
            }
            solution[row * width..][..width].copy_from_slice(&rest);
        }
    });
    narrowed(&solutions, b.ty())
}
