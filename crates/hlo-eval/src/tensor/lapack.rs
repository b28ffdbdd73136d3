//! The LAPACK routines behind JAX's `cholesky`, `solve`, `inv` and `det` on a CPU, computed in `f64`.
//!
//! Each takes a batch of matrices in the last two axes. A status is 0, or the place, from 1, of the first bad pivot.

use hlo_ir::ops::{CustomCall, Transposition, TriangularSolve};
use hlo_ir::{Attribute, Dictionary, ElementType, Literal, Scalar};
use num_complex::Complex64;

use super::number::{narrowed, widened};
use super::triangular::{Field, factor_in_place, transposed_if};
use super::{evaluate_op, tabulate};
use crate::datum::exactly;
use crate::error::{EvalError, Result};

type Routine = fn(Flags, Vec<Literal>) -> Result<Vec<Literal>>;

/// The one that a target such as `lapack_spotrf_ffi` names.
pub(crate) fn routine(target: &str) -> Option<Routine> {
    Some(match target.strip_prefix("lapack_")?.strip_suffix("_ffi")?.split_at_checked(1)? {
        ("s" | "d" | "c" | "z", "trsm") => solve,
        ("s" | "d", "potrf") => cholesky::<f64>,
        ("c" | "z", "potrf") => cholesky::<Complex64>,
        ("s" | "d", "getrf") => lower_upper::<f64>,
        ("c" | "z", "getrf") => lower_upper::<Complex64>,
        _ => return None,
    })
}

/// The options of a call, each a letter.
pub(crate) struct Flags<'a>(Option<&'a Attribute>);

impl<'a> Flags<'a> {
    pub fn of(call: &'a CustomCall, attributes: &'a Dictionary) -> Self {
        Self(attributes.get("mhlo.backend_config").or(call.backend_config.as_ref()))
    }

    /// What the letter given for `name` means.
    fn choice<T: Copy>(&self, name: &str, meanings: &[(u8, T)]) -> Result<T> {
        if let Some(Attribute::Dictionary(flags)) = self.0
            && let Some(Attribute::Scalar(given)) = flags.get(name)
            && let Some((_, meaning)) = meanings.iter().find(|(letter, _)| given.bits() == (*letter).into())
        {
            return Ok(*meaning);
        }
        Err(EvalError::new(format!("expects one of LAPACK's letters for `{name}` in its configuration")))
    }

    fn is_lower(&self) -> Result<bool> {
        self.choice("uplo", &[(b'L', true), (b'U', false)])
    }
}

fn solve(flags: Flags, operands: Vec<Literal>) -> Result<Vec<Literal>> {
    let transpositions =
        [(b'N', Transposition::None), (b'T', Transposition::Transpose), (b'C', Transposition::Adjoint)];
    let op = TriangularSolve {
        left_side: flags.choice("side", &[(b'L', true), (b'R', false)])?,
        lower: flags.is_lower()?,
        unit_diagonal: flags.choice("diag", &[(b'U', true), (b'N', false)])?,
        transpose_a: flags.choice("trans_x", &transpositions)?,
    };
    let operands: [Literal; 2] = exactly(operands)?;
    Ok(vec![evaluate_op(&op.into(), &operands, operands[1].ty())?])
}

/// Gives the factors, with the other triangle as it was, and the statuses.
fn cholesky<T: Field>(flags: Flags, operands: Vec<Literal>) -> Result<Vec<Literal>> {
    let ([operand], is_upper) = (exactly(operands)?, !flags.is_lower()?);
    let (batch, size, columns) = dimensions(&operand)?;
    if size != columns {
        return Err(EvalError::new(format!("expects square matrices, found {}", operand.ty())));
    }
    let mut matrices = widened::<T>(&transposed_if(is_upper, &operand)?)?;
    let failures =
        Vec::from_iter(matrices.chunks_mut(size.saturating_mul(size).max(1)).map(|it| factor_in_place(it, size)));
    Ok(vec![transposed_if(is_upper, &narrowed(&matrices, operand.ty())?)?, places(batch, &failures)?])
}

/// Gives both factors in one matrix, the row that each step swapped with its own, and the statuses.
fn lower_upper<T: Field>(_: Flags, operands: Vec<Literal>) -> Result<Vec<Literal>> {
    let [operand] = exactly(operands)?;
    let (batch, rows, columns) = dimensions(&operand)?;
    let (mut matrices, steps) = (widened::<T>(&operand)?, rows.min(columns));
    let (mut pivots, mut failures) = (Vec::new(), Vec::new());
    for matrix in matrices.chunks_mut(rows.saturating_mul(columns).max(1)) {
        pivots.extend((0..steps).map(|step| Some(eliminate(matrix, columns, step))));
        failures.push((0..steps).find(|step| matrix[step * columns + step].l1_norm() == 0.0));
    }
    let pivots = places(&[batch, &[steps as i64]].concat(), &pivots)?;
    Ok(vec![narrowed(&matrices, operand.ty())?, pivots, places(batch, &failures)?])
}

/// Takes column `step` out of the rows below, after swapping in the first row where it is largest. Gives that row.
fn eliminate<T: Field>(matrix: &mut [T], columns: usize, step: usize) -> usize {
    let size = |row: usize| matrix[row * columns + step].l1_norm();
    let chosen = (step..matrix.len() / columns).fold(step, |best, row| if size(row) > size(best) { row } else { best });
    (0..columns).for_each(|column| matrix.swap(step * columns + column, chosen * columns + column));
    let (pivot, below) = matrix[step * columns..].split_at_mut(columns);
    for row in below.chunks_mut(columns).filter(|_| pivot[step].l1_norm() != 0.0) {
        row[step] = row[step] / pivot[step];
        (step + 1..columns).for_each(|column| row[column] = row[column] - row[step] * pivot[column]);
    }
    chosen
}

/// The batch axes, the rows and the columns.
fn dimensions(matrices: &Literal) -> Result<(&[i64], usize, usize)> {
    match matrices.ty().shape() {
        [batch @ .., rows, columns] if matrices.ty().element().real_part().is_float() => {
            Ok((batch, *rows as usize, *columns as usize))
        }
        _ => Err(EvalError::new(format!("expects matrices with float or complex elements, found {}", matrices.ty()))),
    }
}

/// Counts from 1, with 0 for none.
fn places(shape: &[i64], places: &[Option<usize>]) -> Result<Literal> {
    let number = |at: usize| places.get(at).copied().flatten().map_or(0, |place| place as i128 + 1);
    let ty = hlo_ir::TensorType::new(shape.to_vec(), ElementType::I32);
    tabulate(&ty, |at| Scalar::from_int(ElementType::I32, number(at)))
}
