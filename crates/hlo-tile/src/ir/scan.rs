//! Running totals along one axis.

use hlo_ir::ElementType;

use super::stmt::{BufferId, Combiner, Region};

#[derive(Clone, Debug)]
pub struct Scan {
    pub schedule: hlo_fusion::Scan,
    /// Gives the terms at a row-major position, in the types of the results.
    pub terms: Region,
    /// Gives the values that come once before all terms, whichever way the scan goes.
    pub initial: Region,
    pub combiner: Combiner,
    /// The types of the total that is carried. An op has [wider ones](hlo_fusion::carry_types) than its results.
    pub carry: Vec<ElementType>,
    pub results: Vec<BufferId>,
    /// For each level but the last: the totals of its parts, and the running totals of those.
    pub parts: Vec<[Vec<BufferId>; 2]>,
}

impl Scan {
    pub fn kernels(&self) -> usize {
        2 * self.parts.len() + 1
    }

    pub(super) fn regions(&self) -> Vec<(&'static str, &Region)> {
        let combine = if let Combiner::Region(region) = &self.combiner { Some(("combine", region)) } else { None };
        [("terms", &self.terms), ("initial", &self.initial)].into_iter().chain(combine).collect()
    }

    pub(super) fn heading(&self) -> Vec<String> {
        let hlo_fusion::Scan { outer, stride, is_reversed, ref levels } = self.schedule;
        let by = if let Combiner::Op { op, .. } = self.combiner { op.spec().name } else { "its region" };
        let (way, carry) =
            (if is_reversed { "backwards" } else { "forwards" }, Vec::from_iter(self.carry.iter().map(|it| it.name())));
        let levels = levels.iter().map(|it| {
            let tile = format!("{} threads of {} steps by {} columns", it.threads, it.steps, it.columns);
            format!("{outer}x{}x{stride} in {} parts of {} rounds, {tile}", it.length, it.parts, it.rounds)
        });
        [format!("scan {way} by {by} in {}", carry.join(", "))].into_iter().chain(levels).collect()
    }

    pub(super) fn largest_counter(&self) -> i64 {
        let hlo_fusion::Scan { outer, stride, ref levels, .. } = self.schedule;
        let reach = |it: &hlo_fusion::ScanLevel| it.parts * it.rounds * it.threads * it.steps;
        levels.iter().map(|it| (outer * reach(it) * stride).max(it.spread.reach())).max().unwrap_or(0)
    }

    pub(super) fn is_consistent(&self) -> bool {
        let (levels, count) = (&self.schedule.levels, self.results.len());
        levels.iter().all(|it| it.parts * it.rounds * it.threads * it.steps >= it.length)
            && levels.iter().map(|it| it.parts).eq(levels.iter().skip(1).map(|it| it.length).chain([1]))
            && self.parts.len() + 1 == levels.len()
            && [self.terms.yields.len(), self.initial.yields.len()] == [count; 2]
    }
}
