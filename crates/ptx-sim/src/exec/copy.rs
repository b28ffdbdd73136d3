//! `cp.async`. Each thread commits and waits for its own copies.

use super::access::{each, lanes_where};
use super::step::{Outcome, Step};
use super::warp::Warp;
use crate::kernel::Access;
use crate::memory::{Allocation, SharedMemory};
use crate::registers::{Guard, Reg, WARP_SIZE};
use crate::{Fault, Result};

impl Warp<'_> {
    pub fn copy(
        &mut self,
        to: &Access,
        from: &Access,
        source_bytes: Reg,
        ignore: Option<Guard>,
        step: Step,
        shared: &mut SharedMemory,
    ) -> Outcome {
        let (sizes, bytes) = (self.registers[source_bytes].map(|size| u64::from(size as u32)), to.bytes);
        each(step, |lane| match sizes[lane] {
            size if size <= bytes => Ok(()),
            size => Err(Fault::OutOfBounds.with(format_args!("a source of {size} bytes for a copy of {bytes}"))),
        })?;
        // A lane that reads nothing may give any address.
        let reading = lanes_where(&sizes, |size| size != 0) & !ignore.map_or(0, |ignore| self.passing(ignore));
        let reads = Step { mask: step.mask & reading, ..step };
        let (sources, mut data) = (self.addresses(from, reads)?, [[0; 16]; WARP_SIZE]);
        self.count(|counters| counters.count_global(&sources, reads.mask, bytes));
        each(reads, |lane| {
            let allocation = self.grid.global.find(sources[lane], sizes[lane])?;
            read(allocation, sources[lane], &mut data[lane][..sizes[lane] as usize])
        })?;
        let touch = self.toucher(step);
        self.by_target(to, step, |warp, _, addresses, step| {
            each(step, |lane| {
                let (touch, address) = (touch(lane), addresses[lane]);
                warp.copies.push(touch, shared.begin_copy(touch, address, &data[lane][..bytes as usize])?);
                Ok(())
            })
        })
    }
}

fn read(allocation: &Allocation, address: u64, data: &mut [u8]) -> Result<()> {
    for (address, piece) in (address..).step_by(4).zip(data.chunks_mut(4)) {
        let word = allocation.load(address, piece.len() as u64, None)?;
        piece.copy_from_slice(&word.to_le_bytes()[..piece.len()]);
    }
    Ok(())
}
