//! Shared memory, with a race detector.
//!
//! Each cell remembers who last wrote it and who has read it, and when. Two accesses race if they come from different
//! threads with no barrier between, and one of them writes. Two exceptions are harmless on the device and common in
//! compiled code: both are atomic, or both store the same value.

mod asynchronous;
mod clock;

pub use clock::Touch;

use super::{Layout, read_le};
use crate::{Error, Fault, Result};
use clock::{Clock, History};

#[derive(Clone, Copy, Default)]
struct Cell {
    reads: History,
    stores: History,
    atomics: History,
    /// Whether `stores` wrote more than one value, which makes their order matter.
    varied: bool,
    /// How many `cp.async` are writing it.
    copies: u32,
    /// How many `wgmma` are reading it, and the line of the last.
    wgmmas: u32,
    wgmma_line: u32,
}

impl Cell {
    /// Fails unless the cell has been written, and no copy to it is in flight.
    #[inline(always)]
    fn check_filled(&self, clock: &Clock, address: u64, bytes: u64) -> Result<()> {
        if self.stores.time < clock.block_started { Err(unwritten(address, bytes)) } else { self.check_copied(address) }
    }

    #[inline(always)]
    fn check_copied(&self, address: u64) -> Result<()> {
        if self.copies == 0 { Ok(()) } else { Err(in_flight(address, "written by the cp.async", self.stores.line)) }
    }

    /// Fails unless every read is over before `touch` writes.
    #[inline(always)]
    fn check_unread(&self, clock: &Clock, touch: Touch, address: u64) -> Result<()> {
        if self.wgmmas != 0 {
            return Err(in_flight(address, "read by the wgmma", self.wgmma_line));
        }
        clock.check(self.reads, "read", touch, address)
    }

    #[inline(always)]
    fn store(&mut self, clock: &Clock, touch: Touch, address: u64, changes: bool) -> Result<()> {
        self.check_unread(clock, touch, address)?;
        clock.check(self.atomics, "atomic", touch, address)?;
        if changes || self.varied {
            self.check_copied(address)?;
            clock.check(self.stores, "store", touch, address)?;
            self.varied = self.stores.time >= clock.last_sync(touch.thread);
        }
        clock.record(&mut self.stores, touch);
        Ok(())
    }
}

/// The shared memory of one block at a time.
pub struct SharedMemory {
    layout: Layout,
    data: Vec<u8>,
    cells: Vec<Cell>,
    cell_shift: u32,
    clock: Clock,
}

impl SharedMemory {
    /// No access may be narrower than `cell_bytes`, a power of two.
    pub fn new(layout: Layout, cell_bytes: u64) -> Self {
        let cells = vec![Cell::default(); layout.end().div_ceil(cell_bytes) as usize];
        let data = vec![0; layout.end() as usize];
        SharedMemory { layout, data, cells, cell_shift: cell_bytes.ilog2(), clock: Clock::default() }
    }

    /// Makes every byte unwritten.
    pub fn start_block(&mut self) {
        self.sync_block();
        self.clock.block_started = self.clock.block_synced;
    }

    pub fn sync_block(&mut self) {
        self.clock.sync_block();
    }

    pub fn sync_warp(&mut self, warp: usize) {
        self.clock.sync_warp(warp);
    }

    #[inline(always)]
    pub fn load(&mut self, touch: Touch, address: u64, bytes: u64) -> Result<u64> {
        self.read(touch, address, bytes).map(|data| read_le(data, 0, bytes))
    }

    #[inline(always)]
    pub fn read(&mut self, touch: Touch, address: u64, bytes: u64) -> Result<&[u8]> {
        for index in self.cell_range(address, bytes)? {
            let (cell, clock) = (&mut self.cells[index], &self.clock);
            cell.check_filled(clock, address, bytes)?;
            clock.check(cell.stores, "store", touch, address)?;
            clock.check(cell.atomics, "atomic", touch, address)?;
            clock.record(&mut cell.reads, touch);
        }
        Ok(&self.data[address as usize..][..bytes as usize])
    }

    #[inline]
    pub fn store(&mut self, touch: Touch, address: u64, bytes: u64, value: u64) -> Result<()> {
        let cells = self.cell_range(address, bytes)?;
        let changes = (read_le(&self.data, address, bytes) ^ value) << (64 - 8 * bytes) != 0;
        for cell in &mut self.cells[cells] {
            cell.check_copied(address)?;
            cell.store(&self.clock, touch, address, changes)?;
        }
        self.write(address, bytes, value);
        Ok(())
    }

    /// Applies `update` atomically, and returns the old value.
    pub fn update(&mut self, touch: Touch, address: u64, bytes: u64, update: impl Fn(u64) -> u64) -> Result<u64> {
        for index in self.cell_range(address, bytes)? {
            let (cell, clock) = (&mut self.cells[index], &self.clock);
            cell.check_filled(clock, address, bytes)?;
            clock.check(cell.stores, "store", touch, address)?;
            cell.check_unread(clock, touch, address)?;
            clock.record(&mut cell.atomics, touch);
        }
        let old = read_le(&self.data, address, bytes);
        self.write(address, bytes, update(old));
        Ok(old)
    }

    #[inline]
    fn write(&mut self, address: u64, bytes: u64, value: u64) {
        self.data[address as usize..][..bytes as usize].copy_from_slice(&value.to_le_bytes()[..bytes as usize]);
    }

    #[inline]
    fn cell_range(&self, address: u64, bytes: u64) -> Result<std::ops::Range<usize>> {
        self.layout.check("shared", address, bytes)?;
        Ok(self.cells_of(address, bytes))
    }

    #[inline]
    fn cells_of(&self, address: u64, bytes: u64) -> std::ops::Range<usize> {
        (address >> self.cell_shift) as usize..((address + bytes - 1) >> self.cell_shift) as usize + 1
    }
}

#[cold]
fn in_flight(address: u64, how: &str, line: u32) -> Error {
    Fault::InFlight.with(format_args!("shared address {address} is still being {how} on line {line}"))
}

#[cold]
fn unwritten(address: u64, bytes: u64) -> Error {
    Fault::Unwritten.with(format_args!("{bytes} bytes at shared address {address}"))
}
