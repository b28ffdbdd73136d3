//! Runs the interpreter again and again, each time with other errors.

use std::sync::Arc;

use hlo_ir::{Function, Literal, Module};

use crate::datum::{from_tensors, into_tensors};
use crate::error::Result;
use crate::interpreter::call_within;
use crate::perturb::{AsWritten, Leeway, Multiplier, Perturbation};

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
