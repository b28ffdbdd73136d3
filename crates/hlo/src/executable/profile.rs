//! The time that each kernel takes.

use std::time::Duration;

use crate::Position;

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
    /// What the compiler expected that time to be. A kernel that came with its module has no estimate.
    pub estimate: Option<Duration>,
    /// The whole sizes of the operands, results and scratch memory of all its launches.
    pub bytes: u64,
    /// The place of its last op in the module's text. Of equal fusions, which share a kernel, it is that of the first.
    pub position: Option<Position>,
}
