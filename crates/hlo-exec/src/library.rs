//! The ops that a library runs on the host: Fourier transforms.

use hlo_fft::{Kind, Transform};
use hlo_ir::ops::FftType;
use hlo_ir::{ElementType, Function, Op, OpKind};

/// An op that a library on the host can run.
pub struct LibraryCall {
    kind: Kind,
    /// `None` if there are no elements, however long the axes are.
    lengths: Option<Vec<usize>>,
    is_f64: bool,
    /// What a profile calls it.
    pub name: &'static str,
    /// The usual count for its algorithm.
    pub flops: f64,
    /// What it needs beside its operands and its results.
    pub scratch_bytes: usize,
}

/// A call with its twiddle factors.
pub(crate) struct PreparedCall {
    transform: Option<Transform>,
    pub scratch_bytes: usize,
}

impl LibraryCall {
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        let OpKind::Fft(fft) = function.kind(op) else { return None };
        let [operand, result] =
            [function.operands(op)[0], function.result(op)].map(|it| function.ty(it).as_static_tensor());
        let (operand, result) = (operand?, result?);
        let (kind, signal) = match fft.fft_type {
            FftType::Forward => (Kind::Forward, operand),
            FftType::Inverse => (Kind::Inverse, operand),
            FftType::FromReal => (Kind::FromReal, operand),
            FftType::ToReal => (Kind::ToReal, result),
        };
        let axes = fft.fft_length.len();
        let lengths = signal.shape()[signal.rank() - axes..].iter().map(|length| *length as usize);
        Some(Self {
            kind,
            name: "fft",
            flops: 0.0,
            lengths: (!signal.shape().contains(&0)).then(|| lengths.collect()),
            is_f64: signal.element().real_part() == ElementType::F64,
            scratch_bytes: if Transform::needs_scratch(kind, axes) { operand.byte_size()? } else { 0 },
        })
    }

    /// One for each of the plan's, which were planned because [`LibraryCall::of`] accepts them.
    pub fn all_in(plan: &hlo_plan::Plan) -> impl Iterator<Item = Self> {
        let call = |function: &Function| Self::of(function, function.first_op(function.body())?);
        plan.library_calls.iter().map(move |function| call(function).expect("a library runs it"))
    }

    pub(crate) fn prepare(self) -> PreparedCall {
        let transform = self.lengths.map(|lengths| Transform::new(self.kind, &lengths, self.is_f64));
        PreparedCall { transform, scratch_bytes: self.scratch_bytes }
    }
}

impl PreparedCall {
    /// Each is aligned for its elements.
    pub fn run(&self, operands: &[&[u8]], results: &mut [&mut [u8]], scratch: &mut [u8]) {
        self.transform.iter().for_each(|transform| transform.run(operands[0], results[0], scratch));
    }
}
