//! Accesses that last from their issue until a wait: those of `cp.async`, bulk copies and `wgmma`.
//!
//! The data moves at the issue. Until the wait, every access that could tell is an error.

use std::ops::Range;

use super::{Group, SharedMemory, Touch, View};
use crate::Result;

impl SharedMemory {
    /// Starts a `cp.async`, and returns what it holds.
    pub fn begin_copy(&mut self, touch: Touch, address: u64, data: &[u8]) -> Result<Range<usize>> {
        let span = self.locate(address, data.len() as u64)?;
        let changes = self.data[span.clone()] != *data;
        self.data[span.clone()].copy_from_slice(data);
        for index in self.cells_of(&span) {
            self.cells[index].store(&mut self.clock, touch, address, changes)?;
            self.cells[index].writers += 1;
        }
        Ok(span)
    }

    /// Starts a write through the asynchronous proxy, and returns what it holds.
    pub(super) fn begin_bulk_write(
        &mut self,
        touch: Touch,
        agent: Group,
        address: u64,
        data: &[u8],
    ) -> Result<Range<usize>> {
        let (span, view) = (self.locate(address, data.len() as u64)?, self.clock.common_view(touch.group()));
        self.data[span.clone()].copy_from_slice(data);
        let (cells, mut checked) = (self.cells_of(&span), None);
        for (cell, address) in self.cells[cells].iter_mut().zip((address..).step_by(1 << self.cell_shift)) {
            // Neighbours mostly have the same readers.
            if checked.replace(cell.reads) == Some(cell.reads) {
                cell.reads = Default::default();
            }
            let stores = cell.stores;
            let changes = true;
            cell.store(&mut self.clock, touch, address, changes)?;
            self.clock.check_fenced(&stores, "store", &view, address)?;
            // The write is the agent's, and not this thread's.
            (cell.writers, cell.stores, cell.varied) = (1, Default::default(), true);
            self.clock.record(&mut cell.stores, agent, touch.line);
        }
        Ok(span)
    }

    /// From here on the copy counts as a store that `group` has just made.
    pub fn end_write(&mut self, span: &Range<usize>, group: Group, line: u32) {
        let cells = self.cells_of(span);
        for cell in &mut self.cells[cells] {
            cell.writers -= 1;
            self.clock.record(&mut cell.stores, group, line);
        }
    }

    /// Starts a read through the asynchronous proxy for the holder of `view`. Returns what it holds, and the data.
    ///
    /// Any warp of a warpgroup may do the reading of a `wgmma`, so only a `sole` reader needs no barrier after its writes.
    #[inline]
    pub fn begin_read(
        &mut self,
        (view, sole): (&View, Option<Touch>),
        line: u32,
        address: u64,
        bytes: u64,
    ) -> Result<(Range<usize>, &[u8])> {
        let span = self.locate(address, bytes)?;
        let (cells, clock, mut checked) = (self.cells_of(&span), &self.clock, None);
        for cell in &mut self.cells[cells] {
            cell.check_filled(clock, address, bytes)?;
            let is_new = checked.replace(cell.stores) != Some(cell.stores);
            for (writes, kind, matters) in
                [(&cell.stores, "store", is_new), (&cell.atomics, "atomic", cell.atomics.time >= clock.started)]
            {
                if matters {
                    match sole {
                        Some(touch) => clock.check(writes, kind, touch, address),
                        None => clock.check_seen(writes, kind, view, address),
                    }?;
                    clock.check_fenced(writes, kind, view, address)?;
                }
            }
            cell.readers += 1;
            cell.reader_line = line;
        }
        Ok((span.clone(), &self.data[span]))
    }

    /// From here on it counts as a read that `group` has just made, or without lanes, its warp as a whole.
    #[inline]
    pub fn end_read(&mut self, span: &Range<usize>, group: Group, line: u32) {
        let cells = self.cells_of(span);
        for cell in &mut self.cells[cells] {
            cell.readers -= 1;
            self.clock.record(&mut cell.reads, group, line);
        }
    }
}
