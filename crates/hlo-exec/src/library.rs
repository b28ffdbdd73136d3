//! The ops that a library runs on the host: Fourier transforms, factorizations and solves.

use hlo_fft::{Kind, Transform};
use hlo_ir::ops::{Fft, FftType};
use hlo_ir::{ElementType, Function, LinearAlgebra, Op, OpKind};
use hlo_linalg::Solver;

/// An op that a library on the host can run.
pub struct LibraryCall {
    work: Work<Signals>,
    /// What a profile calls it.
    pub name: &'static str,
    /// The usual count for its algorithm.
    pub flops: f64,
    /// What it needs beside its operands and its results.
    pub scratch_bytes: usize,
}

/// A call with its twiddle factors.
pub(crate) struct PreparedCall {
    work: Work<Transform>,
    pub scratch_bytes: usize,
}

enum Work<F> {
    /// There are no elements, however long the axes are.
    Nothing,
    Fourier(F),
    LinearAlgebra(Solver),
}

struct Signals {
    kind: Kind,
    lengths: Vec<usize>,
    is_f64: bool,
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
        let lengths =
            Vec::from_iter(signal.shape()[signal.rank() - fft.fft_length.len()..].iter().map(|it| *it as usize));
        let stages: f64 = lengths.iter().map(|length| (*length as f64).log2()).sum();
        let flops = signal.element_count()? as f64 * stages * if signal.element().is_complex() { 5.0 } else { 2.5 };
        let scratch_bytes = if Transform::needs_scratch(kind, lengths.len()) { operand.byte_size()? } else { 0 };
        let signals = Signals { kind, lengths, is_f64: signal.element().real_part() == ElementType::F64 };
        Some(Self { work: Work::Fourier(signals), name: "fft", flops, scratch_bytes })
    }

    /// One for each of the plan's, which were planned because [`LibraryCall::of`] accepts them.
    pub fn all_in(plan: &hlo_plan::Plan) -> impl Iterator<Item = Self> {
        let call = |function: &Function| Self::of(function, function.first_op(function.body())?);
        plan.library_calls.iter().map(move |function| call(function).expect("a library runs it"))
    }

    pub(crate) fn prepare(self) -> PreparedCall {
        let work = match self.work {
            Work::Nothing => Work::Nothing,
            Work::Fourier(Signals { kind, lengths, is_f64 }) => Work::Fourier(Transform::new(kind, &lengths, is_f64)),
            Work::LinearAlgebra(solver) => Work::LinearAlgebra(solver),
        };
        PreparedCall { work, scratch_bytes: self.scratch_bytes }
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
