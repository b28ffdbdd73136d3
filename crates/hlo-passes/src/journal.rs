//! What passes write down while they run.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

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

/// Shared by the threads of one run.
#[derive(Debug, Default)]
pub struct Journal {
    /// A run that is being bisected stops after this many steps.
    pub(crate) step_limit: Option<usize>,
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
}

impl Entries {
    fn remark(&self, location: &Location, message: String) -> Remark {
        Remark { pass: self.pass, location: location.clone(), message }
    }
}

impl Journal {
    pub(crate) fn with_step_limit(step_limit: Option<usize>) -> Self {
        Self { step_limit, ..Self::default() }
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
