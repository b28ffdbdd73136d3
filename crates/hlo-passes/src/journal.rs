//! What passes write down while they run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hlo_analysis::Cost;
use hlo_ir::Location;

/// Something that a pass refused to do, and why.
#[derive(Clone, Debug)]
pub struct Remark {
    pub pass: &'static str,
    pub location: Location,
    pub message: String,
}

/// How often each rule fired.
pub type RuleCounts = BTreeMap<&'static str, usize>;

/// One rewrite by a rule, or all else that one run of a pass does.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub pass: &'static str,
    pub rule: Option<&'static str>,
    pub location: Location,
}

/// A rewrite that was taken, or that did not pay.
#[derive(Clone, Debug)]
pub(crate) struct Priced {
    pub pass: &'static str,
    pub rule: &'static str,
    pub location: Location,
    /// Of the ops that go, and of those that come.
    pub costs: [Cost; 2],
}

/// Shared by the threads of one run.
#[derive(Debug, Default)]
pub struct Journal {
    /// A run that is being bisected stops after this many steps.
    step_limit: Option<usize>,
    rewrite_limit: Option<usize>,
    is_logging: bool,
    entries: Mutex<Entries>,
}

#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// The pass that is running.
    pub pass: &'static str,
    pub remarks: Vec<Remark>,
    pub notes: Vec<Remark>,
    pub rule_counts: RuleCounts,
    pub steps: usize,
    pub last_step: Step,
    pub rewrites: usize,
    pub last_rewrite: Step,
    /// The rules that were found to undo each other.
    pub looping_rules: BTreeSet<&'static str>,
    /// These three are filled only by a run that logs.
    pub taken: Vec<Priced>,
    pub unprofitable: Vec<Priced>,
    pub refusals: Vec<(&'static str, Remark)>,
}

impl Entries {
    fn remark(&self, location: &Location, message: String) -> Remark {
        Remark { pass: self.pass, location: location.clone(), message }
    }
}

impl Journal {
    pub(crate) fn with_limits(step_limit: Option<usize>, rewrite_limit: Option<usize>) -> Self {
        Self { step_limit, rewrite_limit, ..Self::default() }
    }

    pub(crate) fn logging() -> Self {
        Self { is_logging: true, ..Self::default() }
    }

    pub(crate) fn is_logging(&self) -> bool {
        self.is_logging
    }

    pub(crate) fn counts_steps(&self) -> bool {
        self.step_limit.or(self.rewrite_limit).is_some()
    }

    /// Says what the running pass leaves alone at `location`, and why, as in "`@f` is not inlined: it is recursive".
    pub fn remark(&self, location: &Location, message: impl Into<String>) {
        let mut entries = self.entries();
        let remark = entries.remark(location, message.into());
        entries.remarks.push(remark);
    }

    /// Shows what an option of the running pass asked for, or why the pass stopped short.
    pub fn note(&self, location: &Location, message: String) {
        let mut entries = self.entries();
        let note = entries.remark(location, message);
        entries.notes.push(note);
    }

    pub(crate) fn may_step(&self) -> bool {
        self.step_limit.is_none_or(|limit| self.entries().steps < limit)
    }

    pub(crate) fn may_rewrite(&self) -> bool {
        self.may_step() && self.rewrite_limit.is_none_or(|limit| self.entries().rewrites < limit)
    }

    pub(crate) fn record_rewrite(&self, rule: &'static str, location: &Location, costs: [Cost; 2]) {
        self.record_step(Some(rule), location);
        if self.is_logging || self.rewrite_limit.is_some() {
            let mut entries = self.entries();
            let (pass, location) = (entries.pass, location.clone());
            entries.rewrites += 1;
            entries.last_rewrite = Step { pass, rule: Some(rule), location: location.clone() };
            entries.taken.extend(self.is_logging.then_some(Priced { pass, rule, location, costs }));
        }
    }

    pub(crate) fn record_unprofitable(&self, rule: &'static str, location: &Location, costs: [Cost; 2]) {
        if self.is_logging {
            let mut entries = self.entries();
            let priced = Priced { pass: entries.pass, rule, location: location.clone(), costs };
            entries.unprofitable.push(priced);
        }
    }

    /// Says why `rule` does not fire at `location`, for a run that explains.
    pub(crate) fn refuse(&self, rule: &'static str, location: &Location, message: String) {
        if self.is_logging {
            let mut entries = self.entries();
            let remark = entries.remark(location, message);
            entries.refusals.push((rule, remark));
        }
    }

    pub(crate) fn record_step(&self, rule: Option<&'static str>, location: &Location) {
        if self.step_limit.is_some() && self.may_step() {
            let mut entries = self.entries();
            entries.steps += 1;
            entries.last_step = Step { pass: entries.pass, rule, location: location.clone() };
        }
    }

    pub(crate) fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn add_counts(total: &mut RuleCounts, counts: &RuleCounts) {
    counts.iter().for_each(|(rule, count)| *total.entry(rule).or_default() += count);
}
