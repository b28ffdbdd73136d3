//! Updates to buffers that hold their old contents already.

use hlo_fusion::{ScatterMethod, UpdateShape};
use hlo_ir::{Elementwise, Scalar};

use super::stmt::{BufferId, Region};

#[derive(Clone, Debug)]
pub struct Scatter {
    pub schedule: hlo_fusion::Scatter,
    /// Gives, for a slice, whether it fits, and its slot or else the nearest one.
    pub slot: Region,
    /// Gives the updates at a position in a slice, in the types of the results.
    pub updates: Region,
    /// From the old elements and the updates, the new elements.
    pub body: Region,
    /// What the body is, if it is one associative and commutative op, and its identity.
    pub op: Option<(Elementwise, Scalar)>,
    pub results: Vec<BufferId>,
    /// The private copies; or the slots in ascending order, and the slices that have them.
    pub scratch: Vec<BufferId>,
}

impl Scatter {
    pub fn kernels(&self) -> usize {
        if let ScatterMethod::Private { joins, .. } = &self.schedule.method { 2 + joins.len() } else { 1 }
    }

    pub(super) fn regions(&self) -> Vec<(&'static str, &Region)> {
        vec![("slot", &self.slot), ("updates", &self.updates), ("apply", &self.body)]
    }

    pub(super) fn heading(&self) -> Vec<String> {
        let UpdateShape { owners, steps, run, slots, .. } = self.schedule.shape;
        let method = match &self.schedule.method {
            ScatterMethod::Walk { bands, .. } => format!("in order, in {bands} bands"),
            ScatterMethod::Private { copies, joins, .. } => {
                format!("to {copies} private copies, and {} joins", joins.len())
            }
            ScatterMethod::Atomic { shared, .. } => format!("by atomics, through {shared} shared copies"),
            ScatterMethod::Sorted { .. } => "sorted by slot".to_owned(),
        };
        vec![format!("scatter {owners}x{steps} slices of {run} to {slots} slots"), method]
    }

    pub(super) fn largest_counter(&self) -> i64 {
        let (shape, (spread, shared)) = (
            self.schedule.shape,
            match &self.schedule.method {
                ScatterMethod::Private { fill, spread, .. } => (spread.reach().max(fill.reach()), 1),
                ScatterMethod::Atomic { spread, shared } => (spread.reach(), *shared),
                ScatterMethod::Walk { spread, .. } | ScatterMethod::Sorted { spread, .. } => (spread.reach(), 1),
            },
        );
        spread.max(2 * shape.slices() * shape.run).max(shared * shape.elements)
    }

    pub(super) fn is_consistent(&self) -> bool {
        let has_needs = match self.schedule.method {
            ScatterMethod::Walk { .. } => true,
            ScatterMethod::Private { .. } => self.op.is_some() && self.scratch.len() == 1,
            ScatterMethod::Atomic { .. } => self.op.is_some_and(|(_, identity)| identity.ty().is_integer()),
            ScatterMethod::Sorted { .. } => self.scratch.len() == 2,
        };
        let counts = [self.updates.yields.len(), self.body.yields.len(), self.body.arguments.len() / 2];
        has_needs && counts == [self.results.len(); 3] && self.slot.yields.len() == 2
    }
}
