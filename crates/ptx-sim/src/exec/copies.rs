//! The `cp.async` copies that a warp has in flight.

use super::groups::Groups;
use crate::memory::{SharedMemory, Touch};
use crate::registers::{Mask, WARP_SIZE, lanes};

pub struct Copy {
    pub touch: Touch,
    pub address: u64,
    pub bytes: u64,
}

/// The copies of each lane. Empty until the warp uses one of these instructions.
#[derive(Default)]
pub struct Copies(Vec<Groups<Copy>>);

impl Copies {
    pub fn of(&mut self, lane: usize) -> &mut Groups<Copy> {
        self.0.resize_with(WARP_SIZE, Groups::default);
        &mut self.0[lane]
    }

    pub fn group(&mut self, commit: bool, pending: Option<u64>, mask: Mask, shared: &mut SharedMemory) {
        for lane in lanes(mask) {
            let groups = self.of(lane);
            if commit {
                groups.commit();
            }
            if let Some(pending) = pending {
                groups.wait(pending).for_each(|copy| shared.end_copy(copy.touch, copy.address, copy.bytes));
            }
        }
    }

    pub fn finish(&mut self, shared: &mut SharedMemory) {
        if !self.0.is_empty() {
            self.group(true, Some(0), Mask::MAX, shared);
        }
    }
}
