//! Parting the loads of a computation from its arithmetic, so that other work hides their latency.

use std::vec;

use super::Emitter;
use crate::Val;

/// What becomes of the loads that are made at one depth of branches and loops.
pub(super) enum Tape<'k> {
    Recording(Vec<Val<'k>>),
    Playing(vec::IntoIter<Val<'k>>),
}

impl<'k> Emitter<'k> {
    /// What `compute` loads outside its own branches and loops. The rest of its code is dead.
    pub fn loads_of(&self, compute: impl FnOnce()) -> Vec<Val<'k>> {
        match self.with_tape(Tape::Recording(Vec::new()), compute).0 {
            Tape::Recording(loads) => loads,
            Tape::Playing(_) => unreachable!("a tape keeps its direction"),
        }
    }

    /// Runs `compute` on `loads`, which are the [loads of](Self::loads_of) the same computation at the same indices.
    pub fn with_loads<T>(&self, loads: &[Val<'k>], compute: impl FnOnce() -> T) -> T {
        let (tape, outcome) = self.with_tape(Tape::Playing(Vec::from(loads).into_iter()), compute);
        assert!(matches!(tape, Tape::Playing(rest) if rest.len() == 0), "every recorded load is played");
        outcome
    }

    pub(super) fn through_tape(&self, load: impl FnOnce() -> Val<'k>) -> Val<'k> {
        match self.tape.borrow_mut().as_mut().filter(|(depth, _)| *depth == self.k.depth()) {
            Some((_, Tape::Recording(loads))) => *loads.push_mut(load()),
            Some((_, Tape::Playing(loads))) => loads.next().expect("every played load was recorded"),
            None => load(),
        }
    }

    /// Nothing is remembered across either end of a tape, so that a computation always makes the same loads.
    fn with_tape<T>(&self, tape: Tape<'k>, compute: impl FnOnce() -> T) -> (Tape<'k>, T) {
        let known = self.known.take();
        self.tape.replace(Some((self.k.depth(), tape)));
        let outcome = compute();
        self.known.replace(known);
        (self.tape.take().expect("tapes do not nest").1, outcome)
    }
}
