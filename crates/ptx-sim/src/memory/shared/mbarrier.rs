//! `mbarrier` objects, and the bulk copies that complete on them.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Group, SharedMemory, Touch, View};
use crate::registers::{WARP_SIZE, lanes};
use crate::{Fault, Result};

const BYTES: u64 = 8;
/// Of arrivals, and of bytes in flight.
const MAX_COUNT: i64 = (1 << 20) - 1;

#[derive(Default)]
pub(super) struct Mbarriers {
    /// By their place in the cluster's memory.
    objects: FxHashMap<usize, Mbarrier>,
    /// Oldest first.
    loads: VecDeque<Load>,
    phases_completed: u64,
}

struct Mbarrier {
    expected: i64,
    pending: i64,
    pending_bytes: i64,
    /// How many phases have completed.
    phase: u64,
    /// Whether a wait has found the last of them complete.
    is_observed: bool,
    agent: Group,
    /// By the arrivals so far, and by those up to the end of the last phase.
    released: View,
    completed: View,
}

struct Load {
    span: Range<usize>,
    mbarrier: usize,
    line: u32,
    /// Whoever sees it complete has seen its issue.
    issued: View,
}

/// What each lane adds to an `mbarrier`.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub count: u32,
    pub bytes: u32,
}

/// The phase that a wait asks about.
#[derive(Clone, Copy)]
pub enum Phase {
    Parity(u64),
    /// As an arrival returned it.
    Number(u64),
}

impl SharedMemory {
    pub fn init_mbarrier(&mut self, touch: Touch, address: u64, count: u32) -> Result<()> {
        let expected = i64::from(count);
        if !(1..=MAX_COUNT).contains(&expected) {
            return Err(Fault::Phase.with(format_args!("an mbarrier cannot count {count} arrivals")));
        }
        let place = self.locate(address, BYTES)?.start;
        if self.mbarriers.objects.contains_key(&place) {
            return Err(Fault::Phase.with(format_args!("shared address {address} already holds an mbarrier")));
        }
        self.begin_copy(touch, address, &[0xff; BYTES as usize])?;
        let (agent, [released, completed]) = (self.clock.new_agent(), Default::default());
        let object = Mbarrier {
            expected,
            pending: expected,
            pending_bytes: 0,
            phase: 0,
            is_observed: true,
            agent,
            released,
            completed,
        };
        self.mbarriers.objects.insert(place, object);
        Ok(())
    }

    pub fn invalidate_mbarrier(&mut self, group: Group, line: u32, address: u64) -> Result<()> {
        let place = self.find_mbarrier(group, line, address)?;
        if let Some(Load { line, .. }) = self.mbarriers.loads.iter().find(|load| load.mbarrier == place) {
            return Err(Fault::InFlight.with(format_args!("the bulk copy on line {line} still needs the mbarrier")));
        }
        self.drop_mbarrier(place);
        let cell = self.cells[place >> self.cell_shift];
        touches(group, line).try_for_each(|touch| cell.check_unread(&self.clock, touch, address))
    }

    /// Returns the number of the phase that it counts towards.
    pub fn arrive(&mut self, group: Group, line: u32, address: u64, each: Arrival) -> Result<u64> {
        let place = self.find_mbarrier(group, line, address)?;
        let object = self.mbarriers.at(place);
        let [count, bytes] = [each.count, each.bytes].map(|it| i64::from(it) * i64::from(group.mask.count_ones()));
        let problem = if count > object.pending {
            format!("gets {count} arrivals, with {} pending", object.pending)
        } else if count > 0 && !object.is_observed {
            format!("gets an arrival before any wait has seen phase {} complete", object.phase - 1)
        } else if object.pending_bytes + bytes > MAX_COUNT {
            format!("expects more than {MAX_COUNT} bytes")
        } else {
            let phase = object.phase;
            (object.pending, object.pending_bytes) = (object.pending - count, object.pending_bytes + bytes);
            if count > 0 {
                self.clock.release(group, &mut object.released);
            }
            self.mbarriers.advance(place);
            return Ok(phase);
        };
        Err(Fault::Phase.with(format_args!("the mbarrier at shared address {address} {problem}")))
    }

    /// Whether `phase` is complete, and the number of the current one.
    pub fn test_wait(&mut self, group: Group, line: u32, address: u64, phase: Phase) -> Result<(bool, u64)> {
        let place = self.find_mbarrier(group, line, address)?;
        let object = self.mbarriers.at(place);
        let is_complete = match phase {
            Phase::Parity(parity @ (0 | 1)) => parity != object.phase % 2,
            Phase::Number(number) if object.phase.wrapping_sub(number) <= 1 => number < object.phase,
            Phase::Parity(other) | Phase::Number(other) => {
                return Err(Fault::Phase.with(format_args!("a wait for phase {other}, in phase {}", object.phase)));
            }
        };
        if is_complete {
            object.is_observed = true;
            self.clock.acquire(group, &object.completed);
        }
        Ok((is_complete, object.phase))
    }

    /// Starts a bulk copy of `data`, which completes on the object at `mbarrier`.
    pub fn begin_load(&mut self, touch: Touch, address: u64, data: &[u8], mbarrier: u64) -> Result<()> {
        let mbarrier = self.find_mbarrier(touch.group(), touch.line, mbarrier)?;
        let agent = self.mbarriers.at(mbarrier).agent;
        let span = self.begin_bulk_write(touch, agent, address, data)?;
        if span.start / self.block_bytes != mbarrier / self.block_bytes {
            return Err(Fault::OutOfBounds.with("the mbarrier of a bulk copy is in another block than its data"));
        }
        let mut issued = View::default();
        self.clock.release(touch.group(), &mut issued);
        self.mbarriers.loads.push_back(Load { span, mbarrier, line: touch.line, issued });
        Ok(())
    }

    pub fn loads_in_flight(&self) -> usize {
        self.mbarriers.loads.len()
    }

    /// `number` counts from the oldest.
    pub fn complete_load(&mut self, number: usize) {
        let Some(Load { span, mbarrier, line, issued }) = self.mbarriers.loads.remove(number) else { return };
        let agent = self.mbarriers.at(mbarrier).agent;
        self.end_write(&span, agent, line);
        let object = self.mbarriers.at(mbarrier);
        object.pending_bytes -= span.len() as i64;
        object.released.join(&issued);
        self.clock.release(agent, &mut object.released);
        self.mbarriers.advance(mbarrier);
    }

    /// Grows whenever a wait that has failed might succeed.
    pub fn phases_completed(&self) -> u64 {
        self.mbarriers.phases_completed
    }

    /// Fails if a copy to the block is still in flight, since its memory goes to another.
    pub fn exit_block(&mut self, rank: usize) -> Result<()> {
        self.has_exited[rank] = true;
        match self.mbarriers.loads.iter().find(|load| load.mbarrier / self.block_bytes == rank) {
            Some(Load { line, .. }) => {
                Err(Fault::InFlight.with(format_args!("the block exits before the bulk copy on line {line} completes")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn drop_mbarriers(&mut self) {
        self.mbarriers.loads.clear();
        Vec::from_iter(self.mbarriers.objects.keys().copied()).into_iter().for_each(|place| self.drop_mbarrier(place));
    }

    fn drop_mbarrier(&mut self, place: usize) {
        self.mbarriers.objects.remove(&place);
        let cells = self.cells_of(&(place..place + BYTES as usize));
        self.cells[cells].iter_mut().for_each(|cell| cell.writers = 0);
    }

    /// Each use counts as a read of what `mbarrier.init` wrote.
    fn find_mbarrier(&mut self, group: Group, line: u32, address: u64) -> Result<usize> {
        let place = self.locate(address, BYTES)?.start;
        if !self.mbarriers.objects.contains_key(&place) {
            return Err(Fault::Unwritten.with(format_args!("no mbarrier at shared address {address}")));
        }
        let cell = &mut self.cells[place >> self.cell_shift];
        touches(group, line).try_for_each(|touch| self.clock.check(&cell.stores, "mbarrier.init", touch, address))?;
        self.clock.record(&mut cell.reads, group, line);
        Ok(place)
    }
}

impl Mbarriers {
    fn at(&mut self, place: usize) -> &mut Mbarrier {
        self.objects.get_mut(&place).expect("it was found, and is not invalidated while in use")
    }

    fn advance(&mut self, place: usize) {
        let object = self.at(place);
        if object.pending == 0 && object.pending_bytes == 0 {
            (object.pending, object.phase, object.is_observed) = (object.expected, object.phase + 1, false);
            object.completed.clone_from(&object.released);
            self.phases_completed += 1;
        }
    }
}

fn touches(group: Group, line: u32) -> impl Iterator<Item = Touch> {
    lanes(group.mask).map(move |lane| Touch { thread: (group.warp * WARP_SIZE + lane) as u16, line })
}
