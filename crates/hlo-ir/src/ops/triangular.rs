//! Ops on batches of triangular matrices, which lie in the last two axes.

use super::define::{enum_attribute, op};
use super::site::{check_same_element, one};
use super::{Inferred, Site, Syntax, TypeError, ensure};
use crate::TensorType;
use crate::tensor_type::sizes_agree;

op! {
    /// The triangular `L` with `L * adjoint(L)` equal to the operand; its adjoint unless `lower`.
    Cholesky "stablehlo.cholesky" {
        operands: 1..=1,
        attributes: { lower: Option<bool> },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: |_, site| check_square(site.operand(0)?).map(|()| site.operands.clone()),
    }
}

enum_attribute! {
    /// What is done to a matrix before it is used.
    Transposition "transpose" { None "NO_TRANSPOSE", Transpose "TRANSPOSE", Adjoint "ADJOINT" }
}

op! {
    /// The `x` with `a * x = b` if `left_side`, else `x * a = b`. It reads one triangle of `a`.
    TriangularSolve "stablehlo.triangular_solve" {
        operands: 2..=2,
        attributes: { left_side: bool, lower: bool, unit_diagonal: bool, transpose_a: Transposition },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: solution_type,
    }
}

fn solution_type(op: &TriangularSolve, site: &Site) -> Inferred {
    let (a, b) = (site.operand(0)?, site.operand(1)?);
    check_square(a)?;
    check_same_element(a, b)?;
    ensure!(a.rank() == b.rank(), "expects {a} and {b} to have the same rank");
    let batch_rank = a.rank() - 2;
    let (shared, what) = if op.left_side { (batch_rank, "rows") } else { (batch_rank + 1, "columns") };
    ensure!(sizes_agree(a.dim(shared), b.dim(shared)), "expects {a} and {b} to have the same number of {what}");
    let same_batch = (0..batch_rank).all(|axis| sizes_agree(a.dim(axis), b.dim(axis)));
    ensure!(same_batch, "expects {a} and {b} to have the same batch axes");
    one(b.clone())
}

fn check_square(matrices: &TensorType) -> Result<(), TypeError> {
    ensure!(matrices.element().real_part().is_float(), "expects float or complex elements, found {matrices}");
    let is_square = matches!(matrices.shape(), [.., rows, columns] if sizes_agree(*rows, *columns));
    ensure!(is_square, "expects square matrices in the last two axes, found {matrices}");
    Ok(())
}
