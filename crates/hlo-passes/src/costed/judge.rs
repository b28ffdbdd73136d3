//! Deciding whether a rewrite pays, and saying why not.

use hlo_analysis::{Cost, Costs, Effects};
use hlo_ir::{FpMode, Location, Module};

use super::{CostedRewrite, Draft};
use crate::Options;

/// A rewrite must bring its part of the program down to this share. A smaller gain is within the model's error.
const MOST_SHARE: f64 = 0.75;

pub struct Judge<'a> {
    options: &'a Options,
    flops_per_launch: f64,
    pub effects: Effects,
    pub costs: Costs,
}

impl<'a> Judge<'a> {
    pub(super) fn new(options: &'a Options, flops_per_launch: f64, module: &Module) -> Self {
        Self { options, flops_per_launch, effects: Effects::of(module), costs: Costs::of_callees(module) }
    }

    pub fn time(&self, cost: Cost) -> f64 {
        cost.time_with(self.flops_per_launch)
    }

    /// Whether going from one time to the other is worth a rewrite.
    pub fn pays(&self, before: f64, after: f64) -> bool {
        after < MOST_SHARE * before && before - after > self.flops_per_launch
    }

    /// Whether `rewrite`, which is sound from the mode `needs` on, may be taken.
    pub fn allows(&self, rewrite: &CostedRewrite, needs: FpMode) -> bool {
        needs <= self.options.fp
            && !self.options.disabled_rules.contains(rewrite.name)
            && self.options.journal.may_rewrite()
    }

    /// Says why `rewrite` is not taken, where neither the mode nor its cost is the reason.
    pub fn refuse(&self, rewrite: &CostedRewrite, location: &Location, reason: String) {
        self.options.journal.refuse(rewrite.name, location, format!("`{}` {reason}", rewrite.name));
    }

    /// Keeps `draft` if the mode allows it and it pays, and takes it back otherwise.
    pub fn settle(&self, mut draft: Draft, rewrite: &CostedRewrite, needs: FpMode) -> bool {
        if !self.allows(rewrite, needs) {
            return false;
        }
        let (journal, Some(costs)) = (&self.options.journal, draft.price(&self.effects, &self.costs)) else {
            return false;
        };
        if !self.pays(self.time(costs[0]), self.time(costs[1])) {
            journal.record_unprofitable(rewrite.name, draft.origin(), costs);
            return false;
        }
        journal.record_rewrite(rewrite.name, draft.origin(), costs);
        *journal.entries().rule_counts.entry(rewrite.name).or_default() += 1;
        draft.commit(&self.effects);
        true
    }
}
