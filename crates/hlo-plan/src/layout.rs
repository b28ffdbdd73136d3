//! Where each buffer lies. Those that are never live together share memory.

use std::cmp::Reverse;
use std::ops::Range;

use petgraph::unionfind::UnionFind;

use crate::nested;
use crate::occupancy::Occupancy;
use crate::plan::{Block, Plan, Routine, Slot, Step};

/// The memory of one routine.
pub struct Layout {
    /// The arena, then one for each buffer that may outlive a run or be the caller's.
    pub allocations: Vec<usize>,
    /// By slot. A constant has none, nor has an input that is only read.
    pub homes: Vec<Option<Home>>,
    /// What it needs beyond its inputs, constants and results.
    pub temp_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Home {
    pub allocation: usize,
    pub offset: usize,
}

impl Layout {
    /// Every offset is a multiple of this, as an allocation of the CUDA driver is.
    pub const ALIGN: usize = 256;

    /// One for each routine of a plan whose buffers have been assigned.
    pub fn of(plan: &Plan) -> Vec<Self> {
        plan.routines.iter().enumerate().map(|(place, routine)| Self::new(routine, place == 0)).collect()
    }

    /// Places the largest buffers first, each at the lowest address that is free while it is live. The allocations
    /// lie end to end, with the arena last, so a temporary takes the memory of a result that is yet to be written.
    fn new(routine: &Routine, is_entry: bool) -> Self {
        let (Lives { mut spans, mut swapped, clock, .. }, bytes) = (Lives::of(routine), &routine.bytes);
        // Buffers that are swapped may each be in the memory of any.
        let mut hulls = spans.clone();
        for (slot, span) in spans.iter().enumerate() {
            if let (Some(span), Some(hull)) = (span, &mut hulls[swapped.find_mut(slot)]) {
                *hull = hull.start.min(span.start)..hull.end.max(span.end);
            }
        }
        let (mut is_returned, mut is_callers) = (vec![false; bytes.len()], vec![false; bytes.len()]);
        for result in routine.body.results.iter().filter(|_| is_entry) {
            (is_returned[swapped.find_mut(*result)], is_callers[*result]) = (true, true);
        }
        routine.inputs.iter().chain(routine.constants.iter().map(|it| &it.0)).for_each(|slot| spans[*slot] = None);
        for input in &routine.donated {
            (spans[*input], is_callers[*input]) = (Some(0..1), true);
        }
        let live = (0..bytes.len()).filter(|slot| spans[*slot].is_some());
        let (separate, mut packed): (Vec<Slot>, Vec<Slot>) =
            live.partition(|slot| is_callers[*slot] || is_returned[swapped.find(*slot)]);
        let life = |slot: Slot| hulls[swapped.find(slot)].clone().expect("the buffer is used");

        let (mut homes, mut occupancy) = (vec![None; bytes.len()], Occupancy::new(clock + 1));
        let (mut starts, mut arena) = (Vec::new(), 0);
        let aligned = |address: u128| address.next_multiple_of(Self::ALIGN as u128);
        for slot in &separate {
            let end = arena + bytes[*slot] as u128;
            occupancy.take(life(*slot), arena..end);
            // Nothing may reach from one allocation into the next.
            occupancy.take(0..clock + 1, end..aligned(end + 1));
            starts.push(std::mem::replace(&mut arena, aligned(end + 1)));
            homes[*slot] = Some(Home { allocation: starts.len(), offset: 0 });
        }
        let mut allocations = Vec::from_iter([0].into_iter().chain(separate.iter().map(|slot| bytes[*slot])));
        packed.sort_by_key(|slot| Reverse(bytes[*slot]));
        for slot in packed {
            let size = bytes[slot] as u128;
            let address = if size == 0 { arena } else { occupancy.lowest_free(life(slot), size) };
            occupancy.take(life(slot), address..aligned(address + size));
            let allocation = if address < arena { starts.partition_point(|start| *start <= address) } else { 0 };
            let offset = address - allocation.checked_sub(1).map_or(arena, |place| starts[place]);
            // No machine has that much, so such a plan is refused before it runs.
            let [offset, end] = [offset, offset + size].map(|it| it.try_into().unwrap_or(usize::MAX));
            homes[slot] = Some(Home { allocation, offset });
            allocations[allocation] = allocations[allocation].max(end);
        }
        let spares = separate.iter().filter(|slot| !is_callers[**slot]).map(|slot| bytes[*slot] as u64);
        Self { temp_bytes: spares.fold(allocations[0] as u64, u64::saturating_add), allocations, homes }
    }
}

/// When each buffer is live, in steps.
struct Lives {
    spans: Vec<Option<Range<usize>>>,
    swapped: UnionFind<Slot>,
    clock: usize,
    /// When each loop around the current step began, and the older buffers that it uses, which its next round needs.
    loops: Vec<(usize, Vec<Slot>)>,
}

impl Lives {
    fn of(routine: &Routine) -> Self {
        let slots = routine.bytes.len();
        let mut lives = Self { spans: vec![None; slots], swapped: UnionFind::new(slots), clock: 0, loops: Vec::new() };
        lives.touch(&routine.inputs);
        lives.block(&routine.body);
        lives
    }

    fn block(&mut self, block: &Block) {
        for step in &block.steps {
            self.clock += 1;
            self.touch(step.operands());
            match step {
                Step::Swap { to, from, .. } => _ = self.swapped.union(*to, *from),
                Step::Loop(_) => self.loops.push((self.clock + 1, Vec::new())),
                _ => {}
            }
            step.blocks().into_iter().for_each(|inner| nested(|| self.block(inner)));
            if let Some((_, used)) = self.loops.pop_if(|_| matches!(step, Step::Loop(_))) {
                self.touch(&used);
            }
            self.touch(step.results());
        }
        self.clock += 1;
        self.touch(&block.results);
    }

    fn touch(&mut self, buffers: &[Slot]) {
        for buffer in buffers {
            let span = self.spans[*buffer].get_or_insert(self.clock..self.clock);
            span.end = self.clock + 1;
            let outermost = self.loops.partition_point(|(start, _)| *start <= span.start);
            self.loops.get_mut(outermost).into_iter().for_each(|(_, used)| used.push(*buffer));
        }
    }
}
