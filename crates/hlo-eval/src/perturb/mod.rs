//! Monte Carlo arithmetic: runs in which each op errs by as much as a right compiler's may.
//!
//! The spread of an element over such runs is the error that its own computation explains, whatever cancels, is
//! masked or is magnified on the way.

mod as_written;
mod noise;
mod rounding;
mod sum;

use std::sync::Arc;

use hlo_ir::{FpMode, Function, Literal, Op, OpKind, TensorType};

pub(crate) use self::as_written::AsWritten;
pub(crate) use self::noise::Noise;
pub(crate) use self::rounding::Rounding;
use crate::error::Result;

/// What may differ between two right runs of a function. The order of a sum always may.
#[derive(Clone, Copy, Debug)]
pub struct Leeway {
    pub fp: FpMode,
    /// Whether functions such as `exp` may be computed in another way.
    pub other_functions: bool,
    /// Whether `fp` also applies on the way to a floor, a rounding, a conversion to an integer or a quantization.
    pub before_steps: bool,
}

/// Gives the result of a dot or a convolution from its operands and its type, or leaves it to the interpreter.
pub type Multiplier<'a> = &'a dyn Fn(&OpKind, &[Literal], &TensorType) -> Option<Literal>;

type Run<'a> = &'a mut dyn FnMut(Vec<Literal>) -> Result<Vec<Literal>>;

/// The state of one run.
pub(crate) struct Perturbation<'a> {
    pub multiplier: Multiplier<'a>,
    pub leeway: Leeway,
    /// `None` for the run as written.
    pub run: Option<u64>,
    /// One for each call in progress.
    pub calls: Vec<Arc<AsWritten>>,
}

impl Perturbation<'_> {
    /// How `op` may err, and the errors that it has in this run.
    pub fn of(&self, function: &Function, op: Op) -> Option<(Rounding, Noise)> {
        let (run, mut leeway) = (self.run?, self.leeway);
        if !leeway.before_steps && self.current().holds(function, op) {
            leeway.fp = FpMode::Strict;
        }
        Some((Rounding::of(function, op, leeway)?, Noise::new(run, rounding::stream(function, op))))
    }

    /// `op` is a call of `function`, which lasts until [`Self::leave`].
    pub fn enter(&mut self, function: &Function, op: Op) {
        let callee = self.current().callee(function, op);
        self.calls.push(callee);
    }

    pub fn leave(&mut self) {
        self.calls.pop();
    }

    fn current(&self) -> &AsWritten {
        self.calls.last().expect("the entry never leaves")
    }
}
