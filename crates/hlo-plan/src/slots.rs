//! Hands out buffers, and takes each back when nothing holds it.

use rustc_hash::FxHashMap;

use super::Slot;

/// More holds than could ever be released.
const FOR_EVER: usize = usize::MAX / 2;

/// A slot is reused only for sizes that round up to the same power of two, so less than half of it goes to waste.
#[derive(Default)]
pub(super) struct Slots {
    slots: Vec<State>,
    /// By class. The last one freed is the likeliest to be in cache. An entry may have been held again since.
    free: FxHashMap<usize, Vec<Slot>>,
}

struct State {
    bytes: usize,
    holds: usize,
    is_swapped: bool,
}

fn class(bytes: usize) -> usize {
    bytes.next_power_of_two()
}

impl Slots {
    /// A slot with one hold.
    pub fn fresh(&mut self, bytes: usize) -> Slot {
        let free = self.free.entry(class(bytes)).or_default();
        let Some(slot) = std::iter::from_fn(|| free.pop()).find(|slot| self.slots[*slot].holds == 0) else {
            return self.add(bytes, 1);
        };
        let state = &mut self.slots[slot];
        (state.bytes, state.holds) = (state.bytes.max(bytes), 1);
        slot
    }

    pub fn all_fresh(&mut self, sizes: &[usize]) -> Vec<Slot> {
        sizes.iter().map(|bytes| self.fresh(*bytes)).collect()
    }

    /// A slot that nothing else ever uses.
    pub fn pinned(&mut self, bytes: usize) -> Slot {
        self.add(bytes, FOR_EVER)
    }

    fn add(&mut self, bytes: usize, holds: usize) -> Slot {
        self.slots.push(State { bytes, holds, is_swapped: false });
        self.slots.len() - 1
    }

    pub fn holds(&self, slot: Slot) -> usize {
        self.slots[slot].holds
    }

    pub fn hold(&mut self, slots: &[Slot], times: usize) {
        slots.iter().for_each(|slot| self.slots[*slot].holds += times);
    }

    pub fn release(&mut self, slots: &[Slot]) {
        for slot in slots {
            let state = &mut self.slots[*slot];
            state.holds -= 1;
            if state.holds == 0 {
                self.free.entry(class(state.bytes)).or_default().push(*slot);
            }
        }
    }

    pub fn mark_swapped(&mut self, slots: [Slot; 2]) {
        slots.into_iter().for_each(|slot| self.slots[slot].is_swapped = true);
    }

    /// The size of each slot's buffer. Those that may be traded for one another are equal.
    pub fn into_sizes(self) -> Vec<usize> {
        let mut largest = FxHashMap::<usize, usize>::default();
        for state in self.slots.iter().filter(|state| state.is_swapped) {
            let largest = largest.entry(class(state.bytes)).or_default();
            *largest = state.bytes.max(*largest);
        }
        self.slots.iter().map(|it| if it.is_swapped { largest[&class(it.bytes)] } else { it.bytes }).collect()
    }
}
