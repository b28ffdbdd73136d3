//! Monte Carlo arithmetic: runs in which each op errs by as much as a right compiler's may.
//!
//! The spread of an element over such runs is the error that its own computation explains, whatever cancels, is
//! masked or is magnified on the way.

mod as_written;
mod noise;
mod rounding;
mod sum;

use std::sync::Arc;

use hlo_ir::{FpMode, Function, Literal, Module, Op, OpKind, TensorType};

use self::as_written::AsWritten;
pub(crate) use self::noise::Noise;
pub(crate) use self::rounding::Rounding;
use crate::datum::{from_tensors, into_tensors};
use crate::error::Result;
use crate::interpreter::call_within;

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

/// Runs of one function on one set of inputs: first as written, and then each with other errors.
pub struct PerturbedRuns<'a> {
    module: &'a Module,
    function: &'a Function,
    inputs: &'a [Literal],
    leeway: Leeway,
    multiplier: Multiplier<'a>,
    as_written: Arc<AsWritten>,
    count: u64,
    loop_rounds: u64,
}

impl<'a> PerturbedRuns<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        inputs: &'a [Literal],
        leeway: Leeway,
        multiplier: Multiplier<'a>,
    ) -> Self {
        let as_written = AsWritten::of(module, function);
        Self { module, function, inputs, leeway, multiplier, as_written, count: 0, loop_rounds: u64::MAX }
    }

    /// The results of the next run. An error after the first is that of one unlucky run.
    pub fn run(&mut self) -> Result<Vec<Literal>> {
        let Self { module, function, leeway, multiplier, count, .. } = *self;
        self.count += 1;
        let perturbation =
            Perturbation { leeway, multiplier, run: count.checked_sub(1), calls: vec![self.as_written.clone()] };
        let (arguments, mut rounds_left) = (from_tensors(self.inputs.iter().cloned()), self.loop_rounds);
        let results =
            call_within(module, function, arguments, &mut rounds_left, &mut 0, Some(perturbation), &mut |_, _| {})?;
        if count == 0 {
            // Errors may keep an iteration from ever reaching its tolerance.
            self.loop_rounds = (u64::MAX - rounds_left).saturating_mul(8).saturating_add(256);
        }
        into_tensors(results)
    }
}

/// The state of one run.
pub(crate) struct Perturbation<'a> {
    pub multiplier: Multiplier<'a>,
    leeway: Leeway,
    /// `None` for the run as written.
    run: Option<u64>,
    /// One for each call in progress.
    calls: Vec<Arc<AsWritten>>,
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
