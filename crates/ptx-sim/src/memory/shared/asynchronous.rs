//! Accesses that last from their issue until a wait: the writes of `cp.async`, and the reads of `wgmma`.
//!
//! The data moves at the issue. Until the wait, every access that could tell is an error.

use super::clock::race;
use super::{SharedMemory, Touch};
use crate::matrix::{ROW_BYTES, Row};
use crate::registers::{Mask, WARP_SIZE};
use crate::{Fault, Result};

impl SharedMemory {
    pub fn begin_copy(&mut self, touch: Touch, address: u64, data: &[u8]) -> Result<()> {
        let cells = self.cell_range(address, data.len() as u64)?;
        let target = &mut self.data[address as usize..][..data.len()];
        let changes = target != data;
        target.copy_from_slice(data);
        for cell in &mut self.cells[cells] {
            cell.store(&self.clock, touch, address, changes)?;
            cell.copies += 1;
        }
        Ok(())
    }

    /// From here on the copy counts as a store that its thread has just made.
    pub fn end_copy(&mut self, touch: Touch, address: u64, bytes: u64) {
        let cells = self.cells_of(address, bytes);
        for cell in &mut self.cells[cells] {
            cell.copies -= 1;
            self.clock.record(&mut cell.stores, touch);
        }
    }

    pub fn fence_proxy(&mut self, warp: usize, mask: Mask) {
        self.clock.fence_proxy(warp, mask);
    }

    /// Any warp of the warpgroup may do the reading, so only a barrier of the block orders a write before it.
    #[inline]
    pub fn begin_wgmma_read(&mut self, warp: usize, line: u32, address: u64) -> Result<Row> {
        let (cells, clock) = (self.cell_range(address, ROW_BYTES)?, &self.clock);
        for cell in &mut self.cells[cells] {
            cell.check_filled(clock, address, ROW_BYTES)?;
            for (writes, kind) in [(cell.stores, "store"), (cell.atomics, "atomic")] {
                if writes.time >= clock.block_synced {
                    return Err(race(address, kind, writes));
                }
                if writes.time >= clock.block_started && !clock.is_fenced(writes, warp) {
                    let line = writes.line;
                    return Err(Fault::MissingFence.with(format_args!(
                        "shared address {address}, with no fence.proxy.async since the {kind} on line {line}"
                    )));
                }
            }
            cell.wgmmas += 1;
            cell.wgmma_line = line;
        }
        Ok(bytemuck::pod_read_unaligned(&self.data[address as usize..][..ROW_BYTES as usize]))
    }

    /// From here on the `wgmma` counts as a read that the whole warp has just made.
    #[inline]
    pub fn end_wgmma_read(&mut self, warp: usize, line: u32, address: u64) {
        let cells = self.cells_of(address, ROW_BYTES);
        for cell in &mut self.cells[cells] {
            cell.wgmmas -= 1;
            for lane in [0, WARP_SIZE - 1] {
                self.clock.record(&mut cell.reads, Touch { thread: (warp * WARP_SIZE + lane) as u16, line });
            }
        }
    }
}
