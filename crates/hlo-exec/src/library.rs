//! The ops that a library runs on the host: Fourier transforms.

use hlo_fft::{Kind, Transform};
use hlo_ir::ops::FftType;
use hlo_ir::{ElementType, Function, Op, OpKind};
use hlo_runtime::{Result, Span};

/// An op that a library on the host can run.
pub struct LibraryCall {
    kind: Kind,
    /// `None` if there are no elements, however long the axes are.
    lengths: Option<Vec<usize>>,
    is_f64: bool,
    /// What it needs beside its operand and its result.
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
    /// # Safety
    ///
    /// The three do not overlap, no other thread writes `operand`, and none uses the other two.
    pub unsafe fn run(&self, operand: Span, result: Span, scratch: Span) -> Result<()> {
        // SAFETY: host memory is initialised, and the caller's contract.
        let (operand, result, scratch) = unsafe {
            let written = |span: Span| span.host_pointer().map(|at| std::slice::from_raw_parts_mut(at, span.bytes()));
            (std::slice::from_raw_parts(operand.host_pointer()?, operand.bytes()), written(result)?, written(scratch)?)
        };
        self.transform.iter().for_each(|transform| transform.run(operand, result, scratch));
        Ok(())
    }
}
