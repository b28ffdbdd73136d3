//! Loops and branches, as jumps.

use hlo_ir::{Op, OpKind};
use rustc_hash::FxHashMap;

use super::planner::{Planner, Result};
use super::{Slot, Step, Work};

/// So many bytes that are in one slot, and are wanted in another.
struct Move {
    from: Slot,
    to: Slot,
    bytes: usize,
}

impl Planner<'_, '_> {
    /// A `while`. Each round begins with its state in the same slots, which the body is free to reuse meanwhile.
    pub(super) fn repeat(&mut self, op: Op, mut state: Vec<Slot>, sizes: &[usize]) -> Result<Vec<Slot>> {
        let (function, regions) = (self.function, self.function.regions(op));
        let mut varies = Vec::new();
        for (argument, returned) in function.arguments(regions[1]).iter().zip(function.returned(regions[1])) {
            varies.extend(self.sizes(&[*argument])?.iter().map(|_| argument != returned));
        }
        let (varying, fixed): (Vec<usize>, Vec<usize>) = (0..state.len()).partition(|place| varies[*place]);
        varying.iter().for_each(|place| state[*place] = self.own(state[*place], sizes[*place]));
        let pick = |places: &[usize]| Vec::from_iter(places.iter().map(|place| state[*place]));

        let start = self.target();
        self.slots.hold(&state, 1);
        let goes_on = self.region(regions[0], &state)?[0];
        self.slots.release(&[goes_on]);
        let (test, body) = (self.gap(), self.target());
        self.slots.hold(&pick(&fixed), 1);
        let next = self.region(regions[1], &state)?;
        self.settle(varying.iter().map(|&place| Move { from: next[place], to: state[place], bytes: sizes[place] }));
        self.slots.release(&next);
        self.slots.hold(&pick(&varying), 1);
        self.routine.steps.push(Step::Jump(start));
        self.routine.steps[test] = Step::Switch { selector: goes_on, bytes: 1, targets: vec![self.target(), body] };
        Ok(state)
    }

    /// An `if` or a `case`.
    pub(super) fn branch(&mut self, op: Op, selector: Slot, sizes: &[usize]) -> Result<Vec<Slot>> {
        let function = self.function;
        self.slots.release(&[selector]);
        let results = self.slots.all_fresh(sizes);
        let (test, mut targets, mut exits) = (self.gap(), Vec::new(), Vec::new());
        for region in function.regions(op) {
            targets.push(self.target());
            let held = self.region(*region, &[])?;
            self.settle((0..held.len()).map(|place| Move {
                from: held[place],
                to: results[place],
                bytes: sizes[place],
            }));
            self.slots.release(&held);
            exits.push(self.gap());
        }
        let end = self.target();
        exits.into_iter().for_each(|exit| self.routine.steps[exit] = Step::Jump(end));
        if matches!(function.kind(op), OpKind::If(_)) {
            // True, which is 1, picks the first region.
            targets.reverse();
        }
        self.routine.steps[test] = Step::Switch { selector, bytes: self.sizes(function.operands(op))?[0], targets };
        Ok(results)
    }

    /// Trades a hold on `slot` for the only hold on a slot with the same contents.
    pub(super) fn own(&mut self, slot: Slot, bytes: usize) -> Slot {
        if self.slots.holds(slot) == 1 {
            return slot;
        }
        let copy = self.slots.fresh(bytes);
        self.queue(Work::Copy { to: copy, from: slot, bytes });
        self.slots.release(&[slot]);
        copy
    }

    /// Makes all the moves at once. Each has a hold on its source, and a destination of its own in which nothing but
    /// another source is alive. A source that nothing else holds is swapped into place, and the rest are copied.
    fn settle(&mut self, moves: impl Iterator<Item = Move> + Clone) {
        let mut unsettled = FxHashMap::<Slot, usize>::default();
        moves.clone().for_each(|it| *unsettled.entry(it.from).or_default() += 1);
        // Where the contents that began in a slot have gone, and the other way round.
        let (mut places, mut origins) = (FxHashMap::<Slot, Slot>::default(), FxHashMap::<Slot, Slot>::default());
        let follow = |map: &FxHashMap<Slot, Slot>, slot| map.get(&slot).copied().unwrap_or(slot);
        let mut copies = Vec::new();
        for it in moves {
            let place = follow(&places, it.from);
            if unsettled.remove(&it.from) != Some(self.slots.holds(it.from)) {
                copies.push(it);
            } else if place != it.to {
                let displaced = follow(&origins, it.to);
                places.extend([(it.from, it.to), (displaced, place)]);
                origins.extend([(it.to, it.from), (place, displaced)]);
                self.slots.mark_swapped([place, it.to]);
                self.routine.steps.push(Step::Swap(place, it.to));
            }
        }
        for Move { from, to, bytes } in copies {
            self.queue(Work::Copy { to, from: follow(&places, from), bytes });
        }
    }

    /// The place of the next step, for a jump to go to.
    fn target(&mut self) -> usize {
        self.last_target = self.routine.steps.len();
        self.last_target
    }

    /// Keeps a place for a jump whose target is not known yet.
    fn gap(&mut self) -> usize {
        self.routine.steps.push(Step::Jump(usize::MAX));
        self.routine.steps.len() - 1
    }
}
