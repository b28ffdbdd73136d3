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

    pub fn fp(&self) -> FpMode {
        self.options.fp
    }

    pub fn time(&self, cost: Cost) -> f64 {
        cost.time_with(self.flops_per_launch)
    }

    /// Whether going from one time to the other is worth a rewrite.
    pub fn pays(&self, before: f64, after: f64) -> bool {
        after < MOST_SHARE * before && before - after > self.flops_per_launch
    }

    /// Whether to look for `rewrite`, which is sound from the mode `needs` on: to take it, or to remark on it.
    pub fn considers(&self, rewrite: &CostedRewrite, needs: FpMode) -> bool {
        (needs <= self.fp() || self.options.wants_remarks) && !self.options.disabled_rules.contains(rewrite.name)
    }

    /// Says why a rewrite is not tried.
    pub fn remark(&self, location: &Location, message: String) {
        self.options.journal.remark(location, message);
    }

    /// Keeps `draft` if it pays and the mode allows it, and takes it back otherwise.
    pub fn settle(&self, mut draft: Draft, rewrite: &CostedRewrite, needs: FpMode) -> bool {
        let [before, after] = draft.price(&self.effects, &self.costs);
        let is_approved = self.approves(rewrite, needs, draft.origin(), [before, after]);
        if is_approved {
            draft.commit(&self.effects);
        }
        is_approved
    }

    /// After a yes, the rewrite counts as done.
    fn approves(&self, rewrite: &CostedRewrite, needs: FpMode, location: &Location, costs: [Cost; 2]) -> bool {
        let (journal, name, [before, after]) = (&self.options.journal, rewrite.name, costs.map(|it| self.time(it)));
        if !self.considers(rewrite, needs) || !journal.may_step() {
            return false;
        }
        let share = share(before, after);
        match (self.pays(before, after), needs <= self.fp()) {
            (true, true) => {
                journal.record_step(Some(name), location);
                *journal.entries().rule_counts.entry(name).or_default() += 1;
                return true;
            }
            (true, false) => {
                journal.remark(location, format!("this would cost {share} under `--fp={}`, by `{name}`", needs.name()));
            }
            // Nobody wants to hear of an op that costs about as much as its launch.
            (false, true) if self.options.wants_remarks && before > 64.0 * self.flops_per_launch => {
                journal.remark(location, format!("`{name}` does not pay: this would cost {share}"));
            }
            (false, _) => {}
        }
        false
    }
}

/// As in "this would cost 1/500".
fn share(before: f64, after: f64) -> String {
    match before / after {
        ratio if ratio >= 2.0 => format!("1/{:.0}", ratio.min(1e12)),
        ratio => format!("{:.0}% as much", 100.0 / ratio),
    }
}
