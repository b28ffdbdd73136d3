//! Stable sorting of rows, or of their first few elements.

use hlo_fusion::SortPass;
use hlo_ir::ElementType;

use super::stmt::{BufferId, Region};

/// Whatever the comparator says, each row stays a permutation.
#[derive(Clone, Debug)]
pub struct Sort {
    pub schedule: hlo_fusion::Sort,
    /// Gives the keys at a row and a position. Without a comparator that is one unsigned integer, whose smallest go first.
    pub keys: Region,
    /// From the keys of two elements, whether the first goes before the second.
    pub comparator: Option<Region>,
    /// Stores the results for a row, a place in the sorted order, and the position of the element that goes there.
    pub write: Region,
    /// The keys and then the position, or the one integer that holds both.
    pub fields: Vec<ElementType>,
    /// A buffer for each field. The passes take turns to write to each of these.
    pub copies: Vec<Vec<BufferId>>,
}

impl Sort {
    pub fn kernels(&self) -> usize {
        self.schedule.passes.len()
    }

    pub(super) fn regions(&self) -> Vec<(&'static str, &Region)> {
        let comparator = self.comparator.as_ref().map(|region| ("goes_before", region));
        [("keys", &self.keys)].into_iter().chain(comparator).chain([("write", &self.write)]).collect()
    }

    pub(super) fn heading(&self) -> Vec<String> {
        let hlo_fusion::Sort { rows, length, wanted, lanes, ref passes, .. } = self.schedule;
        let fields = Vec::from_iter(self.fields.iter().map(|it| it.name())).join(", ");
        let passes = passes.iter().map(|pass| match pass {
            SortPass::Network(it) => {
                format!("network on {} rows by {} of {} vectors, keeping {}", it.rows, it.span, it.length, it.kept)
            }
            SortPass::Exchange { size, distance, .. } => format!("exchange at {distance} for runs of {size}"),
            SortPass::Merge { run, ways, .. } => format!("merge {ways} runs of {run}"),
        });
        [format!("sort the first {wanted} of {rows}x{length} as {fields} in {lanes} lanes")]
            .into_iter()
            .chain(passes)
            .collect()
    }

    pub(super) fn largest_counter(&self) -> i64 {
        // A row is rounded up to a power of two, or to the runs of a merge.
        16 * self.schedule.rows * self.schedule.length.max(self.schedule.lanes)
    }

    pub(super) fn is_consistent(&self) -> bool {
        let (keys, passes) = (self.keys.yields.len(), &self.schedule.passes);
        let has_order = match &self.comparator {
            Some(comparator) => {
                // A binary search relies on the order.
                comparator.arguments.len() == 2 * keys && !passes.iter().any(|it| matches!(it, SortPass::Merge { .. }))
            }
            None => keys == 1,
        };
        has_order
            && matches!(passes.first(), Some(SortPass::Network(_)))
            && self.copies.len() == (passes.len() - 1).min(2)
    }
}
