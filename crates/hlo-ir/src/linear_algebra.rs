//! The factorizations and solves that have a compiled form, whether they are spelt as ops or as calls of LAPACK.

use crate::ops::{CustomCall, Transposition, TriangularSolve};
use crate::{Attribute, ElementType, Function, Op, OpKind, TensorType, Value};

/// An op on a batch of matrices, which are the last two axes of its tensors. Its operands and results have the static
/// types that its routine expects, and its layouts, if it has any, leave each matrix what it is as a tensor.
#[derive(Clone, Debug)]
pub struct LinearAlgebra {
    pub routine: Routine,
    /// `f32`, `f64` or one of their complex types. The two ops may also have a narrower float.
    pub element: ElementType,
    pub batch: Vec<i64>,
    /// Of the matrix that is factored, or of the right-hand sides.
    pub rows: i64,
    pub columns: i64,
}

/// `info` and `pivots` are `i32`, and count from 1. `k` is the smaller of the rows and the columns.
#[derive(Clone, Debug)]
pub enum Routine {
    /// `a -> factor`. The other triangle is zero, and all is NaN unless `a` is positive definite.
    Cholesky { lower: bool },
    /// `a -> factor, info`. The other triangle is that of `a`.
    Potrf { lower: bool },
    /// `a, b -> x`
    Trsm(TriangularSolve),
    /// `a -> factors, pivots[k], info`
    Getrf,
    /// `a -> factors, taus[k]`
    Geqrf,
    /// `factors, taus[reflectors] -> q`, where `reflectors <= columns <= rows`.
    Ungqr { reflectors: i64 },
    /// `a -> vectors, values[rows], info`
    Heevd { lower: bool, has_vectors: bool },
    /// `a -> unspecified, values[k], u, vt, info`. `u` and `vt` are square or thin, even where they are not wanted.
    Gesdd { has_vectors: bool, u_columns: i64, vt_rows: i64 },
    /// `below[rows], diagonal[rows], above[rows], b -> the three bands of U, x, info`. `below` starts with padding, and
    /// `above` ends with it.
    Gtsv,
}

impl Routine {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cholesky { .. } | Self::Potrf { .. } => "cholesky",
            Self::Trsm(_) => "triangular_solve",
            Self::Getrf => "lu",
            Self::Geqrf => "qr",
            Self::Ungqr { .. } => "householder_product",
            Self::Heevd { .. } => "eigh",
            Self::Gesdd { .. } => "svd",
            Self::Gtsv => "tridiagonal_solve",
        }
    }
}

impl LinearAlgebra {
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        let routine = match function.kind(op) {
            OpKind::Cholesky(cholesky) => Routine::Cholesky { lower: cholesky.lower == Some(true) },
            OpKind::TriangularSolve(solve) => Routine::Trsm(TriangularSolve::clone(solve)),
            OpKind::CustomCall(call) => return Self::of_call(function, op, call),
            _ => return None,
        };
        static_types(function, function.results(op))?;
        Self::new(routine, static_types(function, function.operands(op).iter().copied())?.last()?)
    }

    fn new(routine: Routine, matrices: &TensorType) -> Option<Self> {
        let (batch, &[rows, columns]) = matrices.shape().split_last_chunk()?;
        Some(Self { routine, element: matrices.element(), batch: batch.to_vec(), rows, columns })
    }

    fn of_call(function: &Function, op: Op, call: &CustomCall) -> Option<Self> {
        let (name, element) = CustomCall::lapack_routine(&call.call_target_name)?;
        let operands = static_types(function, function.operands(op).iter().copied())?;
        let results = static_types(function, function.results(op))?;
        let letter = |name| u8::try_from(call.option(function.op_attributes(op), name)?).ok();
        let flag = |name, [yes, no]: &[u8; 2]| letter(name).filter(|it| it == yes || it == no).map(|it| it == *yes);
        let size = |ty: &TensorType, from_end: usize| ty.shape().iter().rev().nth(from_end).copied();
        let routine = match (name, element.is_complex()) {
            ("potrf", _) => Routine::Potrf { lower: flag("uplo", b"LU")? },
            ("trsm", _) => Routine::Trsm(TriangularSolve {
                left_side: flag("side", b"LR")?,
                lower: flag("uplo", b"LU")?,
                unit_diagonal: flag("diag", b"UN")?,
                transpose_a: match letter("trans_x")? {
                    b'N' => Transposition::None,
                    b'T' => Transposition::Transpose,
                    b'C' => Transposition::Adjoint,
                    _ => return None,
                },
            }),
            ("getrf", _) => Routine::Getrf,
            ("geqrf", _) => Routine::Geqrf,
            ("orgqr", false) | ("ungqr", true) => Routine::Ungqr { reflectors: size(operands.get(1)?, 0)? },
            ("syevd", false) | ("heevd", true) => {
                Routine::Heevd { lower: flag("uplo", b"LU")?, has_vectors: flag("mode", b"VN")? }
            }
            ("gesdd", _) => {
                let ([m, n], u, vt) = (*operands.first()?.shape().last_chunk()?, results.get(2)?, results.get(3)?);
                let (mode, given) = (letter("mode")?, [size(u, 0)?, size(vt, 1)?]);
                let fits = match mode {
                    b'A' => given == [m, n],
                    b'S' => given == [m.min(n); 2],
                    b'N' => [m, m.min(n)].contains(&given[0]) && [n, m.min(n)].contains(&given[1]),
                    _ => false,
                };
                fits.then_some(Routine::Gesdd { has_vectors: mode != b'N', u_columns: given[0], vt_rows: given[1] })?
            }
            ("gtsv", _) => Routine::Gtsv,
            _ => return None,
        };
        let is_solve = matches!(routine, Routine::Trsm(_) | Routine::Gtsv);
        let this = Self::new(routine, if is_solve { operands.last()? } else { operands.first()? })?;
        let fit = |types: &[&TensorType], parts: Vec<TensorType>, layouts: &Option<Vec<Attribute>>| {
            let layouts = layouts.as_deref().unwrap_or_default();
            let batched = |part: &TensorType| part.with_shape([&this.batch, part.shape()].concat());
            parts.iter().map(batched).eq(types.iter().copied().cloned())
                && layouts.len() == parts.len()
                && parts.iter().zip(layouts).all(|(part, layout)| is_column_major(layout, part.rank()))
        };
        let [taken, given] = this.signature()?;
        let fits = fit(&operands, taken, &call.operand_layouts) && fit(&results, given, &call.result_layouts);
        (fits && this.element == element).then_some(this)
    }

    /// The operands and the results for one matrix of the batch. `None` if the routine takes no such matrix.
    fn signature(&self) -> Option<[Vec<TensorType>; 2]> {
        let (m, n, k) = (self.rows, self.columns, self.rows.min(self.columns));
        let of = |element: ElementType| move |shape: &[i64]| TensorType::new(shape.iter().copied(), element);
        let [values, reals, integers] = [self.element, self.element.real_part(), ElementType::I32].map(of);
        let (matrix, info) = (values(&[m, n]), integers(&[]));
        Some(match self.routine {
            Routine::Cholesky { .. } => [vec![values(&[m, m])], vec![matrix]],
            Routine::Potrf { .. } => [vec![values(&[m, m])], vec![matrix, info]],
            Routine::Trsm(TriangularSolve { left_side, .. }) => {
                [vec![values(&[if left_side { m } else { n }; 2]), matrix.clone()], vec![matrix]]
            }
            Routine::Getrf => [vec![matrix.clone()], vec![matrix, integers(&[k]), info]],
            Routine::Geqrf => [vec![matrix.clone()], vec![matrix, values(&[k])]],
            Routine::Ungqr { reflectors } if reflectors > n || n > m => return None,
            Routine::Ungqr { reflectors } => [vec![matrix.clone(), values(&[reflectors])], vec![matrix]],
            Routine::Heevd { .. } => [vec![values(&[m, m])], vec![matrix, reals(&[m]), info]],
            Routine::Gesdd { u_columns, vt_rows, .. } => {
                [vec![matrix.clone()], vec![matrix, reals(&[k]), values(&[m, u_columns]), values(&[vt_rows, n]), info]]
            }
            Routine::Gtsv => {
                let system = vec![values(&[m]), values(&[m]), values(&[m]), matrix];
                [system.clone(), [system, vec![info]].concat()]
            }
        })
    }
}

fn static_types(function: &Function, values: impl Iterator<Item = Value>) -> Option<Vec<&TensorType>> {
    values.map(|value| function.ty(value).as_static_tensor()).collect()
}

/// Whether the batch is row-major, and each of its parts, which have `part_rank` axes, is column-major.
fn is_column_major(layout: &Attribute, part_rank: usize) -> bool {
    let Attribute::Dense(fastest_first) = layout else { return false };
    let batch_rank = fastest_first.len().saturating_sub(part_rank);
    let expected = (batch_rank..fastest_first.len()).chain((0..batch_rank).rev());
    fastest_first.elements().map(|axis| axis.to_int() as usize).eq(expected)
}
