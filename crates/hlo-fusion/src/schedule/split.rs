//! Choosing to split long reductions, so that they fill the device.

use hlo_ir::Op;

use super::{GPU_THREADS, Loop, Rows, Work, lanes_dividing};
use crate::Contraction;
use hlo_target::Target;

/// The count of parts does not depend on the count of cores, so that results do not either.
const HOST_PARTS: i64 = 64;
/// The fewest terms worth a task of the host, and a thread of a GPU.
const HOST_PART_TERMS: i64 = 1 << 16;
const GPU_PART_TERMS: i64 = 16;

/// One launch sums each of `parts` of the terms into scratch memory, and a second joins them in a fixed order.
#[derive(Clone, Debug)]
pub struct Split {
    /// They have equally many elements, and equally many terms.
    pub heroes: Vec<Op>,
    pub parts: i64,
    pub lanes: u32,
    /// The threads that share a part, if lanes lie along the terms. Otherwise they lie along the elements.
    pub team: Option<u32>,
    /// The loop that joins the parts and computes the results.
    pub finish: Loop,
}

impl Work<'_> {
    pub(super) fn split_rows(&self, heroes: &[Contraction], whole: &Rows) -> Option<Split> {
        let (terms, team) = (heroes[0].term_count(), i64::from(whole.team));
        let parts = match self.target {
            Target::Gpu(_) => {
                (GPU_THREADS / (whole.rows * team)).min(terms / (team * i64::from(whole.lanes) * GPU_PART_TERMS))
            }
            Target::Cpu(_) => (HOST_PARTS / whole.rows).min(terms / HOST_PART_TERMS),
        };
        (parts > 1).then(|| self.split(heroes, parts, whole.lanes, Some(whole.team)))
    }

    pub(super) fn split_columns(&self, heroes: &[Contraction]) -> Option<Split> {
        let (elements, terms) = (heroes[0].element_count(), heroes[0].term_count());
        let work = elements.saturating_mul(terms);
        match self.target {
            Target::Gpu(_) => {
                let lanes = lanes_dividing(self.lanes(work), elements);
                let parts = (GPU_THREADS * i64::from(lanes) / elements).min(terms / GPU_PART_TERMS);
                (parts >= 8).then(|| self.split(heroes, parts, lanes, None))
            }
            // Even one part is worth having: it is summed a few rows at a time, in the order of memory.
            Target::Cpu(_) => {
                let parts = (work / HOST_PART_TERMS).min(terms / HOST_PARTS).clamp(1, HOST_PARTS);
                (work >= HOST_PART_TERMS).then(|| self.split(heroes, parts, self.lanes(work), None))
            }
        }
    }

    fn split(&self, heroes: &[Contraction], parts: i64, lanes: u32, team: Option<u32>) -> Split {
        let elements = heroes[0].element_count();
        let finish_lanes = if matches!(self.target, Target::Gpu(_)) { 1 } else { self.lanes(0) };
        let finish = Loop { elements, lanes: finish_lanes, run: elements, terms: parts };
        Split { heroes: heroes.iter().map(Contraction::op).collect(), parts, lanes, team, finish }
    }
}
