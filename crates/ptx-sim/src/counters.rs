//! What a launch asks of memory, in the units that decide its speed on a GPU.

use std::fmt;

use crate::memory::BLOCK_BITS;
use crate::registers::{Lanes, Mask, WARP_SIZE, lanes};

const SECTOR_BYTES: u64 = 32;
const BANKS: u64 = 32;
const BANK_BYTES: u64 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// The distinct bytes of each global access by a warp, summed.
    pub global_bytes: u64,
    /// The 32-byte sectors that those accesses touch.
    pub global_sectors: u64,
    /// How many fewer sectors they would touch if the bytes of each were packed together.
    pub wasted_sectors: u64,
    /// Accesses to shared memory by a warp.
    pub shared_accesses: u64,
    /// The extra passes that those take, because lanes want different words of one bank.
    pub bank_conflicts: u64,
}

/// The distinct blocks of `size` bytes at which the lanes of `mask` start.
fn blocks(addresses: &Lanes, mask: Mask, size: u64) -> Vec<u64> {
    let mut blocks: Vec<u64> = lanes(mask).map(|lane| addresses[lane] / size).collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

impl Counters {
    /// Each lane of `mask` accesses `bytes`, aligned, at its address.
    pub(crate) fn count_global(&mut self, addresses: &Lanes, mask: Mask, bytes: u64) {
        let requested = blocks(addresses, mask, bytes).len() as u64 * bytes;
        let sectors = blocks(addresses, mask, SECTOR_BYTES).len() as u64;
        self.global_bytes += requested;
        self.global_sectors += sectors;
        self.wasted_sectors += sectors.saturating_sub(requested.div_ceil(SECTOR_BYTES));
    }

    /// A row of a bulk copy.
    pub(crate) fn count_span(&mut self, address: u64, bytes: u64) {
        let sectors = (address % SECTOR_BYTES + bytes).div_ceil(SECTOR_BYTES);
        self.global_bytes += bytes;
        self.global_sectors += sectors;
        self.wasted_sectors += sectors - bytes.div_ceil(SECTOR_BYTES);
    }

    /// Lanes that read more than a word each are served half a warp, or a quarter, at a time.
    pub(crate) fn count_shared(&mut self, addresses: &Lanes, mask: Mask, bytes: u64) {
        let size = bytes.max(BANK_BYTES);
        let together = (BANKS * BANK_BYTES / size) as usize;
        self.shared_accesses += 1;
        for first in (0..WARP_SIZE).step_by(together) {
            // Each block of a cluster has banks of its own.
            let all = blocks(addresses, mask & Mask::MAX >> (WARP_SIZE - together) << first, size);
            for blocks in all.chunk_by(|a, b| (a * size) >> BLOCK_BITS == (b * size) >> BLOCK_BITS) {
                let mut passes = [0u64; WARP_SIZE];
                blocks.iter().for_each(|block| passes[*block as usize % together] += 1);
                self.bank_conflicts += passes.into_iter().max().unwrap_or(0).saturating_sub(1);
            }
        }
    }
}

impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { global_bytes, global_sectors, wasted_sectors, shared_accesses, bank_conflicts } = self;
        write!(f, "global_bytes={global_bytes} global_sectors={global_sectors} wasted_sectors={wasted_sectors} ")?;
        write!(f, "shared_accesses={shared_accesses} bank_conflicts={bank_conflicts}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The wasted sectors and the bank conflicts of a whole warp whose lanes are `stride` bytes apart.
    fn costs(stride: u64, bytes: u64) -> (u64, u64) {
        let (mut counters, addresses) = (Counters::default(), std::array::from_fn(|lane| lane as u64 * stride));
        counters.count_global(&addresses, Mask::MAX, bytes);
        counters.count_shared(&addresses, Mask::MAX, bytes);
        (counters.wasted_sectors, counters.bank_conflicts)
    }

    #[test]
    fn neighbours_and_broadcasts_cost_nothing() {
        assert_eq!([costs(1, 1), costs(4, 4), costs(8, 8), costs(16, 16), costs(0, 4)], [(0, 0); 5]);
    }

    #[test]
    fn strides_cost_sectors_and_padding_clears_conflicts() {
        assert_eq!([costs(8, 4), costs(128, 4), costs(132, 4), costs(32, 16)], [(4, 1), (28, 31), (28, 0), (16, 4)]);
    }
}
