//! Where the time of a run goes.

use std::time::Duration;

use hlo_ir::Span;
use indexmap::IndexMap;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Part {
    /// Numbered as the plan's are, with its loops last. A loop's time is without the steps that it hands back.
    Kernel(usize),
    /// A place among the plan's.
    Library(usize),
    /// An op of this name, in the interpreter.
    Interpreted(String, Span),
    Copies,
}

/// How often a part has run, and for how long in all.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub runs: usize,
    pub time: Duration,
    /// Of its operands and results. It is zero for a kernel, of which the compiler knows more.
    pub bytes: u64,
}

/// In the order in which the parts first ran.
#[derive(Default)]
pub struct Profile(pub IndexMap<Part, Timing>);

impl Profile {
    pub(crate) fn add(&mut self, part: Part, time: Duration, bytes: u64) {
        let timing = self.0.entry(part).or_default();
        *timing = Timing { runs: timing.runs + 1, time: timing.time + time, bytes: timing.bytes + bytes };
    }
}
