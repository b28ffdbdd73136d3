//! What a run of a pipeline did.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use hlo_passes::Outcome;

use crate::Position;
use crate::source::Source;

/// What a run of a [`Pipeline`](crate::Pipeline) did.
#[derive(Clone)]
pub struct Report {
    pub(crate) outcome: Outcome,
    pub(crate) source: Arc<Source>,
}

impl Report {
    /// The name of each pass and its total time, in the order that they first ran.
    pub fn pass_times(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.outcome.times.iter().map(|(name, time)| (*name, *time))
    }

    /// The name of each rule that fired and how often it did, in the order of the names.
    pub fn rule_counts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.outcome.rule_counts.iter().map(|(name, count)| (*name, *count))
    }

    /// What the passes refused to do, and why.
    pub fn remarks(&self) -> impl Iterator<Item = Remark> {
        self.outcome.remarks.iter().map(|remark| self.placed(remark))
    }

    /// What options such as `fuse{debug=true}` asked to see, and why any pass was skipped. Each is one or more
    /// lines, whose wording may change.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.outcome.notes.iter().map(|note| match self.placed(note) {
            Remark { position: Some(position), message, .. } => format!("{position}: {message}"),
            Remark { message, .. } => message,
        })
    }

    fn placed(&self, remark: &hlo_passes::Remark) -> Remark {
        Remark { pass: remark.pass, position: self.source.position(&remark.location), message: remark.message.clone() }
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report").finish_non_exhaustive()
    }
}

/// Something that a pass left alone. It displays as one line, and its wording may change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The name of the pass.
    pub pass: &'static str,
    /// The place of the op in the module's text, or for bytecode, the place that it came from.
    pub position: Option<Position>,
    /// What was refused, and why.
    pub message: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position.iter().try_for_each(|position| write!(f, "{position}: "))?;
        write!(f, "{} [{}]", self.message, self.pass)
    }
}
