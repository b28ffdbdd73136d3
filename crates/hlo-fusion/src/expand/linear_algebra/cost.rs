//! Whether a problem is unrolled, or left to loops: the library's on a CPU, and the blocked form's on a GPU.

use hlo_ir::{LinearAlgebra, Routine};
use hlo_target::{Cpu, Machine, Target};

use crate::reads::MAX_WEIGHT;

/// An op has two or three operands, and the views that feed it have more.
const OPS_PER_KERNEL: f64 = (MAX_WEIGHT / 4) as f64;
/// Compiling takes time too: this many ops count as much again.
const CODE_PRICE: f64 = 500.0;
/// What the library takes for a matrix, and for each of its passes, beside arithmetic and memory.
const CALL_SECONDS: f64 = 100e-9;
const PASS_SECONDS: f64 = 7e-9;

/// For one matrix.
pub(super) struct Work {
    entries: f64,
    /// The rows or columns that are finished in turn, and the passes over the matrix that a loop makes for each.
    steps: f64,
    passes: f64,
    multiply_adds: f64,
    /// Of the unrolled form, and the elements of each.
    ops: f64,
    width: f64,
}

impl Work {
    /// `None` if only the library has the routine.
    pub fn of(problem: &LinearAlgebra) -> Option<Self> {
        let (m, n) = (problem.rows as f64, problem.columns as f64);
        // Over `k` steps: the entries below the diagonal, and those of the trailing matrices.
        let below = |k: f64| k * m - k * (k + 1.0) / 2.0;
        let trailing = |k: f64| k * (m * n - (m + n) * (k + 1.0) / 2.0 + (k + 1.0) * (2.0 * k + 1.0) / 6.0);
        let work = |steps, passes, multiply_adds: f64, other_ops: f64| {
            Some(Self { entries: m * n, steps, passes, multiply_adds, ops: multiply_adds + other_ops, width: 1.0 })
        };
        let k = m.min(n);
        match problem.routine {
            Routine::Cholesky { .. } | Routine::Potrf { .. } => work(k, 1.5, k * k * k / 6.0, 2.0 * m * n),
            Routine::Getrf => work(k, 3.0, trailing(k), below(k) * (2.0 * n + 7.0) + m * n),
            Routine::Geqrf => work(k, 4.0, 2.0 * trailing(k), 9.0 * below(k) + 25.0 * k + m * n),
            Routine::Ungqr { reflectors } => {
                let k = reflectors as f64;
                work(k, 2.0, 2.0 * trailing(k), 4.0 * below(k) + 2.0 * m * n)
            }
            Routine::Trsm(ref solve) => {
                let (k, width) = if solve.left_side { (m, n) } else { (n, m) };
                let (entries, multiply_adds) = (k * k + m * n, k * k * width / 2.0);
                Some(Self { entries, steps: k, passes: 0.5, multiply_adds, ops: 1.5 * k * k, width })
            }
            Routine::Heevd { .. } | Routine::Gesdd { .. } | Routine::Gtsv => None,
        }
    }

    pub fn is_worth_unrolling(&self, problem: &LinearAlgebra, target: Target) -> bool {
        let machine = match target {
            // Both forms share a batch among the cores, so one core stands for all.
            Target::Cpu(cpu) => Target::Cpu(Cpu { cores: 1, ..cpu }).machine(),
            Target::Gpu(_) => target.machine(),
        };
        let (batch, element) = (problem.batch.iter().product::<i64>() as f64, problem.element);
        let pass = pass_seconds(batch * self.entries * element.bytes() as f64, &machine);
        let parts = if element.is_complex() { 2.0 } else { 1.0 };
        let lanes = (machine.simd_bytes as f64 / element.real_part().bytes() as f64).max(1.0);
        let instruction = parts * parts / (machine.fma_rate * machine.hertz * machine.cores as f64);
        let arithmetic = self.ops * (batch * self.width / lanes).ceil() * instruction;
        // A value that several kernels read is stored, which splits the code further.
        let unrolled = (self.ops / OPS_PER_KERNEL).ceil().powf(1.5) * pass + arithmetic;
        let looped = match target {
            Target::Cpu(_) => {
                let lanes = lanes.min(problem.rows.max(problem.columns) as f64);
                pass + batch
                    * (CALL_SECONDS
                        + self.steps * self.passes * PASS_SECONDS
                        + self.multiply_adds / lanes * instruction)
            }
            Target::Gpu(_) => self.steps * self.passes * pass,
        };
        unrolled * (1.0 + parts * self.ops / CODE_PRICE) < looped || self.steps <= 1.0 && self.ops <= OPS_PER_KERNEL
    }
}

/// A launch that reads and writes `bytes`.
pub(super) fn pass_seconds(bytes: f64, machine: &Machine) -> f64 {
    machine.launch_seconds + (2.0 * bytes + machine.write_allocated(bytes)) / machine.bandwidth(2.0 * bytes)
}
