//! The ops that have launches of their own. Their operands are still computed in place, at whatever index is wanted.

mod common;
mod in_place;
mod random;
mod scan;
mod scatter;
mod select_and_scatter;
mod sort;

use hlo_fusion::StandaloneSchedule;
use hlo_ir as ir;

use super::Builder;

impl Builder<'_> {
    /// Writes the steps of `op`, which gives the fusion's results.
    pub fn standalone(&mut self, op: ir::Op, schedule: StandaloneSchedule) {
        match schedule {
            StandaloneSchedule::Empty => {}
            StandaloneSchedule::Scan(scan) => self.scan(op, scan),
            StandaloneSchedule::Sort(sort) => self.sort(op, sort),
            StandaloneSchedule::Scatter { copy, updates } => {
                copy.into_iter().for_each(|copy| self.copy_inputs(op, copy));
                updates.into_iter().for_each(|scatter| self.scatter(op, scatter));
            }
            StandaloneSchedule::SelectAndScatter { select, scatter } => self.select_and_scatter(op, select, scatter),
            StandaloneSchedule::RandomBits(algorithm, spread) => self.random_bits(op, algorithm, spread),
        }
    }
}
