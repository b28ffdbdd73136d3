//! The ops that a library runs on the host: Fourier transforms, factorizations and solves.

use hlo_fft::{Kind, Transform};
use hlo_ir::ops::{Fft, FftType};
use hlo_ir::{ElementType, Function, LinearAlgebra, Op, OpKind};
use hlo_linalg::Solver;

/// An op that a library on the host can run.
pub struct LibraryCall {
    work: Work,
    /// What a profile calls it.
    pub name: &'static str,
    /// The usual count for its algorithm.
    pub flops: f64,
    /// What it needs beside its operands and its results.
    pub scratch_bytes: usize,
}

/// What a run needs of a call.
pub(crate) struct PreparedCall {
    work: Work,
    pub scratch_bytes: usize,
}

enum Work {
    /// There are no elements, however long the axes are.
    Nothing,
    Fourier(Transform),
    LinearAlgebra(Solver),
}

impl LibraryCall {
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        if let OpKind::Fft(fft) = function.kind(op) {
            return Self::of_fft(function, op, fft);
        }
        let description = LinearAlgebra::of(function, op)?;
        let solver = Solver::new(&description)?;
        let Solver { flops, scratch_bytes, .. } = solver;
        Some(Self { work: Work::LinearAlgebra(solver), name: description.routine.name(), flops, scratch_bytes })
    }

    fn of_fft(function: &Function, op: Op, fft: &Fft) -> Option<Self> {
        let [operand, result] =
            [function.operands(op)[0], function.result(op)].map(|it| function.ty(it).as_static_tensor());
        let (operand, result) = (operand?, result?);
        let (kind, signal) = match fft.fft_type {
            FftType::Forward => (Kind::Forward, operand),
            FftType::Inverse => (Kind::Inverse, operand),
            FftType::FromReal => (Kind::FromReal, operand),
            FftType::ToReal => (Kind::ToReal, result),
        };
        if signal.shape().contains(&0) {
            return Some(Self { work: Work::Nothing, name: "fft", flops: 0.0, scratch_bytes: 0 });
        }
        // A transform adds up a few multiples of these sizes.
        operand.byte_size()?.max(result.byte_size()?).checked_mul(16)?;
        let sizes = Vec::from_iter(signal.shape().iter().map(|size| *size as usize));
        let (batch, lengths) = sizes.split_at(sizes.len() - fft.fft_length.len());
        let stages: f64 = lengths.iter().map(|length| (*length as f64).log2()).sum();
        let flops = signal.element_count()? as f64 * stages * if signal.element().is_complex() { 5.0 } else { 2.5 };
        let is_f64 = signal.element().real_part() == ElementType::F64;
        let transform = Transform::new(kind, batch.iter().product(), lengths, is_f64);
        Some(Self { scratch_bytes: transform.scratch_bytes, work: Work::Fourier(transform), name: "fft", flops })
    }

    /// One for each of the plan's, which were planned because [`LibraryCall::of`] accepts them.
    pub fn all_in(plan: &hlo_plan::Plan) -> impl Iterator<Item = Self> {
        let call = |function: &Function| Self::of(function, function.first_op(function.body())?);
        plan.library_calls.iter().map(move |function| call(function).expect("a library runs it"))
    }

    pub(crate) fn prepare(self) -> PreparedCall {
        PreparedCall { work: self.work, scratch_bytes: self.scratch_bytes }
    }
}

impl PreparedCall {
    /// Each buffer is aligned to 64 bytes. What the results and `scratch` start with does not matter.
    pub fn run(&self, operands: &[&[u8]], results: &mut [&mut [u8]], scratch: &mut [u8]) {
        match &self.work {
            Work::Nothing => {}
            Work::Fourier(transform) => transform.run(operands[0], results[0], scratch),
            Work::LinearAlgebra(solver) => solver.run(operands, results, scratch),
        }
    }
}
