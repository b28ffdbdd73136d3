//! The shared memory of a cluster, with a race detector.
//!
//! Each cell remembers who last wrote it and who has read it, and when. Two accesses race if neither happens before the
//! other, and one of them writes. Two exceptions are harmless on the device and common in compiled code: both are atomic,
//! or both store the same value.

mod asynchronous;
mod clock;
mod mbarrier;

use std::ops::Range;

pub use clock::{Group, Touch, View};
pub use mbarrier::{Arrival, Phase};

use super::{BLOCK_ALIGN, Layout, read_le};
use crate::{Error, Fault, Result};
use clock::{Clock, History};
use mbarrier::Mbarriers;

/// Above these bits an address holds zero for the block's own memory, or one more than the rank of a block.
pub const BLOCK_BITS: u32 = 24;

/// `address` in the block of the cluster that has this `rank`.
pub fn in_block(address: u64, rank: u64) -> u64 {
    address & !(0xff << BLOCK_BITS) | (rank.min(0xfe) + 1) << BLOCK_BITS
}

#[derive(Clone, Copy, Default)]
struct Cell {
    reads: History,
    stores: History,
    atomics: History,
    /// Whether `stores` wrote more than one value, which makes their order matter.
    varied: bool,
    /// How many copies are writing it. An `mbarrier` that lives here counts as one.
    writers: u16,
    /// How many `wgmma` and bulk copies are reading it, and the line of the last.
    readers: u32,
    reader_line: u32,
}

impl Cell {
    /// Fails unless the cell has been written, and no copy to it is in flight.
    #[inline(always)]
    fn check_filled(&self, clock: &Clock, address: u64, bytes: u64) -> Result<()> {
        if self.stores.time < clock.started { Err(unwritten(address, bytes)) } else { self.check_copied(address) }
    }

    #[inline(always)]
    fn check_copied(&self, address: u64) -> Result<()> {
        if self.writers == 0 { Ok(()) } else { Err(in_flight(address, "written", self.stores.line)) }
    }

    /// Fails unless every read is over before `touch` writes.
    #[inline(always)]
    fn check_unread(&self, clock: &Clock, touch: Touch, address: u64) -> Result<()> {
        if self.readers != 0 {
            return Err(in_flight(address, "read", self.reader_line));
        }
        clock.check(&self.reads, "read", touch, address)
    }

    #[inline(always)]
    fn store(&mut self, clock: &mut Clock, touch: Touch, address: u64, changes: bool) -> Result<()> {
        self.check_unread(clock, touch, address)?;
        clock.check(&self.atomics, "atomic", touch, address)?;
        if changes || self.varied {
            self.check_copied(address)?;
            clock.check(&self.stores, "store", touch, address)?;
            self.varied = !clock.has_seen(touch, &self.stores);
            self.stores = History::default();
        }
        self.reads.forget_earlier();
        clock.record(&mut self.stores, touch.group(), touch.line);
        Ok(())
    }
}

/// The shared memory of one cluster at a time. Its blocks follow one another in `data`.
pub struct SharedMemory {
    layout: Layout,
    data: Vec<u8>,
    cells: Vec<Cell>,
    cell_shift: u32,
    block_bytes: usize,
    /// Where the running block starts.
    base: usize,
    has_exited: Vec<bool>,
    mbarriers: Mbarriers,
    pub clock: Clock,
}

impl SharedMemory {
    /// No access may be narrower than `cell_bytes`, a power of two.
    pub fn new(layout: Layout, cell_bytes: u64, blocks: usize) -> Self {
        let block_bytes = layout.end().next_multiple_of(BLOCK_ALIGN) as usize;
        SharedMemory {
            layout,
            data: vec![0; blocks * block_bytes],
            cells: vec![Cell::default(); blocks * block_bytes / cell_bytes as usize],
            cell_shift: cell_bytes.ilog2(),
            block_bytes,
            base: 0,
            has_exited: vec![false; blocks],
            mbarriers: Mbarriers::default(),
            clock: Clock::default(),
        }
    }

    /// Makes every byte unwritten, for a cluster of so many `warps`.
    pub fn start(&mut self, warps: usize) {
        self.drop_mbarriers();
        self.has_exited.fill(false);
        self.clock.start(warps);
    }

    /// The block of this rank makes the accesses from here on.
    pub fn enter(&mut self, rank: usize) {
        self.base = rank * self.block_bytes;
    }

    #[inline(always)]
    pub fn load(&mut self, touch: Touch, address: u64, bytes: u64) -> Result<u64> {
        self.read(touch, address, bytes).map(|data| read_le(data, 0, bytes))
    }

    #[inline(always)]
    pub fn read(&mut self, touch: Touch, address: u64, bytes: u64) -> Result<&[u8]> {
        let span = self.locate(address, bytes)?;
        for index in self.cells_of(&span) {
            let (cell, clock) = (&mut self.cells[index], &mut self.clock);
            cell.check_filled(clock, address, bytes)?;
            clock.check(&cell.stores, "store", touch, address)?;
            clock.check(&cell.atomics, "atomic", touch, address)?;
            clock.record(&mut cell.reads, touch.group(), touch.line);
        }
        Ok(&self.data[span])
    }

    #[inline]
    pub fn store(&mut self, touch: Touch, address: u64, bytes: u64, value: u64) -> Result<()> {
        let span = self.locate(address, bytes)?;
        let changes = (read_le(&self.data, span.start as u64, bytes) ^ value) << (64 - 8 * bytes) != 0;
        for index in self.cells_of(&span) {
            self.cells[index].check_copied(address)?;
            self.cells[index].store(&mut self.clock, touch, address, changes)?;
        }
        self.data[span].copy_from_slice(&value.to_le_bytes()[..bytes as usize]);
        Ok(())
    }

    /// Applies `update` atomically, and returns the old value.
    pub fn update(&mut self, touch: Touch, address: u64, bytes: u64, update: impl Fn(u64) -> u64) -> Result<u64> {
        let span = self.locate(address, bytes)?;
        for index in self.cells_of(&span) {
            let (cell, clock) = (&mut self.cells[index], &mut self.clock);
            cell.check_filled(clock, address, bytes)?;
            clock.check(&cell.stores, "store", touch, address)?;
            cell.check_unread(clock, touch, address)?;
            clock.record(&mut cell.atomics, touch.group(), touch.line);
        }
        let old = read_le(&self.data, span.start as u64, bytes);
        self.data[span].copy_from_slice(&update(old).to_le_bytes()[..bytes as usize]);
        Ok(old)
    }

    /// Where those bytes are in `data`.
    #[inline(always)]
    fn locate(&self, address: u64, bytes: u64) -> Result<Range<usize>> {
        let (base, address) = if address >> BLOCK_BITS == 0 { (self.base, address) } else { self.remote(address)? };
        self.layout.check("shared", address, bytes)?;
        Ok(base + address as usize..base + (address + bytes) as usize)
    }

    fn remote(&self, address: u64) -> Result<(usize, u64)> {
        let rank = (address >> BLOCK_BITS) as usize - 1;
        let problem = match self.has_exited.get(rank) {
            Some(false) => return Ok((rank * self.block_bytes, address % (1 << BLOCK_BITS))),
            Some(true) => "a block that has exited",
            None => "no block of the cluster",
        };
        Err(Fault::OutOfBounds.with(format_args!("shared address {address:#x}, in {problem}")))
    }

    #[inline(always)]
    fn cells_of(&self, span: &Range<usize>) -> Range<usize> {
        span.start >> self.cell_shift..((span.end - 1) >> self.cell_shift) + 1
    }
}

#[cold]
fn in_flight(address: u64, how: &str, line: u32) -> Error {
    Fault::InFlight.with(format_args!("shared address {address} is still being {how} by line {line}"))
}

#[cold]
fn unwritten(address: u64, bytes: u64) -> Error {
    Fault::Unwritten.with(format_args!("{bytes} bytes at shared address {address}"))
}
