//! The time that each kernel takes.

use std::time::Duration;

use hlo_plan::Variant;

use super::compiled::Compiled;
use crate::{ErrorKind, Position};

/// What one kernel did in a run; see [`Bound::profile`](crate::Bound::profile).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelProfile {
    /// The name of its fusion's decomposition.
    pub name: String,
    /// How often it was launched. A fusion may take several launches, and a loop repeats them.
    pub launches: usize,
    /// Of all its launches, by the device's clock.
    pub time: Duration,
    /// The whole sizes of the operands, results and scratch memory of all its launches.
    pub bytes: u64,
    /// The place of its last op in the module's text. Of equal fusions, which share a kernel, it is that of the first.
    pub position: Option<Position>,
}

/// How often a kernel has run, and for how long in all.
#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    pub runs: usize,
    pub time: Duration,
}

/// `timings` has an entry for each of the plan's kernels.
pub(super) fn describe(program: &Compiled, timings: &[Timing]) -> Vec<KernelProfile> {
    let describe = |(kernel, Timing { runs, time }): (usize, &Timing)| {
        let (Variant { name, .. }, loaded) = (&program.plan.kernels[kernel], &program.kernels[kernel]);
        let function = program.module.ir.function(name)?;
        let signature = function.signature();
        let sizes = signature.inputs.iter().chain(&signature.results).filter_map(|ty| ty.as_tensor()?.byte_size());
        let bytes = sizes.sum::<usize>() + loaded.launches.len() * loaded.scratch_bytes;
        Some(KernelProfile {
            name: name.to_string(),
            launches: runs * loaded.launches.len(),
            time: *time,
            bytes: (bytes as u64).saturating_mul(*runs as u64),
            position: program.module.error_at(ErrorKind::Run, &function.location, "").position().cloned(),
        })
    };
    timings.iter().enumerate().filter_map(describe).filter(|kernel| kernel.launches > 0).collect()
}
