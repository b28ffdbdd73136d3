//! Cholesky, LU, QR and triangular solves: [unrolled] for small matrices, and on a GPU [blocked] for the others.

mod blocked;
mod cost;
mod steps;
mod unrolled;

use hlo_ir::ops::{Transposition, TriangularSolve};
use hlo_ir::{FpMode, Function, LinearAlgebra, Op, Routine};
use hlo_target::{Machine, Target};

use self::cost::Work;
use self::steps::{COLUMNS, Diagonal, Triangle, transposed};
use super::array::{Array, replace};

/// Leaves to the library what that does faster, and the routines that only it has.
pub(super) fn expand(function: &mut Function, op: Op, problem: &LinearAlgebra, target: Target, fp: FpMode) {
    let Some(work) = Work::of(problem) else { return };
    // Positions are `i32`, as pivots are.
    if problem.rows.max(problem.columns) >= i32::MAX.into() {
        return;
    }
    let batch = problem.batch.iter().product();
    let is_empty = batch == 0 || problem.rows == 0 || problem.columns == 0;
    let is_unrolled = work.is_worth_unrolling(problem, target);
    if !is_empty && !is_unrolled && matches!(target, Target::Cpu(_)) {
        return;
    }
    let machine = target.machine();
    let blocked_for = (!is_unrolled).then_some(&machine);
    replace(function, op, fp, |operands| {
        if is_empty {
            // Only `info` may have elements.
            return vec![operands[0].writer.index(0); 3];
        }
        let as_matrices = |operand: &Array<'_>| match operand.ty().shape()[problem.batch.len()..] {
            [rows, columns] => [batch, rows, columns],
            _ => [batch, 1, operand.dim(problem.batch.len())],
        };
        results(&problem.routine, &Vec::from_iter(operands.iter().map(|it| it.reshape(&as_matrices(it)))), blocked_for)
    });
}

fn results<'a>(routine: &Routine, operands: &[Array<'a>], blocked_for: Option<&Machine>) -> Vec<Array<'a>> {
    let transposed_if = |is_so: bool, matrices: Array<'a>| if is_so { transposed(matrices) } else { matrices };
    match (routine, operands) {
        (Routine::Cholesky { lower } | Routine::Potrf { lower }, &[a]) => {
            let (a, is_potrf) = (transposed_if(!lower, a), matches!(routine, Routine::Potrf { .. }));
            let [l, info] =
                blocked_for.map_or_else(|| unrolled::potrf(a, is_potrf), |it| blocked::potrf(a, is_potrf, it));
            vec![transposed_if(!lower, l), info]
        }
        (&Routine::Trsm(TriangularSolve { left_side, lower, unit_diagonal, transpose_a }), &[a, b]) => {
            // `x a = b` is `aᵀ xᵀ = bᵀ`.
            let is_transposed = (transpose_a != Transposition::None) == left_side;
            let a = transposed_if(is_transposed, if transpose_a == Transposition::Adjoint { a.conj() } else { a });
            let b = transposed_if(!left_side, b);
            let triangle = if lower == is_transposed { Triangle::Upper } else { Triangle::Lower };
            let diagonal = if unit_diagonal { Diagonal::Unit } else { Diagonal::Stored };
            let x = match blocked_for {
                Some(machine) => blocked::trsm(a, b, triangle, diagonal, machine),
                None => unrolled::trsm(a, b, triangle, diagonal),
            };
            vec![transposed_if(!left_side, x)]
        }
        (Routine::Getrf, &[a]) => blocked_for.map_or_else(|| unrolled::getrf(a), |it| blocked::getrf(a, it)).into(),
        (Routine::Geqrf, &[a]) => blocked_for.map_or_else(|| unrolled::geqrf(a), |it| blocked::geqrf(a, it)).into(),
        (Routine::Ungqr { .. }, &[a, taus]) => vec![match blocked_for {
            _ if taus.dim(COLUMNS) == 0 => blocked::identity(a),
            Some(machine) => blocked::ungqr(a, taus, machine),
            None => unrolled::ungqr(a, taus),
        }],
        _ => unreachable!("the other routines have no unrolled form"),
    }
}
