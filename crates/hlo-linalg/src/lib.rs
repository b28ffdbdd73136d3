//! Batched factorizations and solves on the host's cores, in the precision of their input.
//!
//! Start at [`Solver`]. Large matrices are cut into products, which `faer` computes, and leaves, which have vector loops
//! of their own.
//!
//! # Invariants
//!
//! - Pivots, `info`, reflectors and the signs of vectors follow LAPACK, as `hlo-lapack` does.
//! - Tasks depend only on the shape of a matrix. So a result depends on the processor's vector instructions, but not on
//!   the number of threads, nor on the other matrices of its batch.
//! - Every iteration is bounded. Input that is singular or not finite gives NaN or an `info`, and never a panic.
//! - A small problem wakes no thread, and only `eigh` and `svd` allocate for it.

#![expect(unsafe_code, reason = "tasks write different parts of one matrix")]

mod bisection;
mod cholesky;
mod divide;
mod element;
mod lu;
mod matrix;
mod qr;
mod reduction;
mod reflector;
mod routine;
mod spectral;
mod triangular;
mod tridiagonal_solve;
mod vector;
mod workspace;

use hlo_ir::{ElementType, LinearAlgebra, Routine};
use hlo_threads::Chunks;
use num_complex::Complex;

use self::element::Element;
use self::routine::Problem;

/// No routine has more operands, or more results.
const MAX_BUFFERS: usize = 5;
/// About how long a task should be, in flops of a large matmul, and what an element of a small matrix costs in those.
const TASK_FLOPS: f64 = 2e6;
const FLOPS_PER_ELEMENT: f64 = 200.0;

type Run = fn(&Problem, &[&[u8]], &mut [&mut [u8]], &mut [u8]);

/// A routine for one shape and element type.
pub struct Solver {
    problem: Problem,
    run: Run,
    matrices: usize,
    matrices_per_task: usize,
    workspace_bytes: usize,
    /// The usual count for its algorithm.
    pub flops: f64,
    /// A workspace for each core that can have a task.
    pub scratch_bytes: usize,
}

impl Solver {
    /// `None` for a narrow float, or for sizes that LAPACK's integers or the address space cannot hold.
    pub fn new(op: &LinearAlgebra) -> Option<Self> {
        match (op.element.real_part(), op.element.is_complex()) {
            (ElementType::F32, false) => Self::of::<f32>(op),
            (ElementType::F64, false) => Self::of::<f64>(op),
            (ElementType::F32, true) => Self::of::<Complex<f32>>(op),
            (ElementType::F64, true) => Self::of::<Complex<f64>>(op),
            _ => None,
        }
    }

    fn of<T: Element>(op: &LinearAlgebra) -> Option<Self> {
        let size = |size: i64| i32::try_from(size).ok().and_then(|size| usize::try_from(size).ok());
        let problem = Problem { routine: op.routine.clone(), rows: size(op.rows)?, columns: size(op.columns)? };
        let times = |count: usize, size: &i64| count.checked_mul(usize::try_from(*size).ok()?);
        let matrices = if op.batch.contains(&0) { 0 } else { op.batch.iter().try_fold(1, times)? };
        let flops = real_flops(op) * if T::IS_COMPLEX { 4.0 } else { 1.0 };
        let cost = flops + FLOPS_PER_ELEMENT * (op.rows as f64 * op.columns as f64 + 16.0);
        let (matrices_per_task, workspace_bytes) =
            ((TASK_FLOPS / cost).ceil() as usize, problem.workspace_bytes::<T>());
        let threads = matrices.div_ceil(matrices_per_task).min(hlo_threads::cores());
        let scratch_bytes = workspace_bytes.checked_mul(threads).filter(|bytes| isize::try_from(*bytes).is_ok())?;
        let (run, flops) = (Problem::run::<T>, flops * matrices as f64);
        Some(Self { problem, run, matrices, matrices_per_task, workspace_bytes, flops, scratch_bytes })
    }

    /// The buffers are row-major, in the order that [`Routine`] gives, and aligned for their elements. `scratch` is
    /// aligned to 64 bytes.
    pub fn run(&self, operands: &[&[u8]], results: &mut [&mut [u8]], scratch: &mut [u8]) {
        if self.matrices == 1 {
            return (self.run)(&self.problem, operands, results, scratch);
        }
        if results.iter().all(|result| result.is_empty()) {
            return;
        }
        let (count, mut results) = (results.len(), results.iter_mut());
        let results: [_; MAX_BUFFERS] = std::array::from_fn(|_| {
            let result = results.next().map_or(&mut [][..], |result| result);
            let size = result.len() / self.matrices;
            Chunks::new(result, size)
        });
        let operands_of: [_; MAX_BUFFERS] =
            std::array::from_fn(|index| operands.get(index).map_or((&[][..], 0), |it| (*it, it.len() / self.matrices)));
        let tasks = self.matrices.div_ceil(self.matrices_per_task);
        hlo_threads::for_each_with(tasks, scratch, self.workspace_bytes, |task, workspace| {
            for index in matrix::run_of(task, self.matrices_per_task, self.matrices) {
                let own_operands = operands_of.map(|(all, size)| &all[index * size..][..size]);
                // SAFETY: each matrix belongs to one task.
                let mut own_results = results.each_ref().map(|result| unsafe { result.get_mut(index) });
                (self.run)(&self.problem, &own_operands[..operands.len()], &mut own_results[..count], workspace);
            }
        });
    }
}

/// For one real matrix, from LAPACK Working Note 41 and from Golub and Van Loan.
fn real_flops(op: &LinearAlgebra) -> f64 {
    let (m, n) = (op.rows as f64, op.columns as f64);
    let (long, k) = (m.max(n), m.min(n));
    match &op.routine {
        Routine::Cholesky { .. } | Routine::Potrf { .. } => m * m * m / 3.0,
        Routine::Trsm(solve) => m * n * if solve.left_side { m } else { n },
        Routine::Getrf => k * k * (long - k / 3.0),
        Routine::Geqrf => 2.0 * k * k * (long - k / 3.0),
        Routine::Ungqr { reflectors } => {
            let k = *reflectors as f64;
            k * (4.0 * m * n - 2.0 * (m + n) * k + 4.0 / 3.0 * k * k)
        }
        Routine::Heevd { has_vectors, .. } => m * m * m * if *has_vectors { 14.0 / 3.0 } else { 4.0 / 3.0 },
        Routine::Gesdd { has_vectors, .. } => {
            k * k * (4.0 * long - 4.0 / 3.0 * k) * if *has_vectors { 3.0 } else { 1.0 }
        }
        Routine::Gtsv => m * (3.0 + 7.0 * n),
    }
}
