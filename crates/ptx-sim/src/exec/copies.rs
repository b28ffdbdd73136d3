//! The copies of one kind that a warp has in flight: `cp.async`, or bulk stores.

use std::ops::Range;

use super::groups::Groups;
use crate::memory::Touch;
use crate::registers::{Mask, WARP_SIZE, lanes};

/// For each lane, the shared memory that each copy holds. Empty until the warp uses one of these instructions.
#[derive(Default)]
pub struct Copies(Vec<Groups<(Touch, Range<usize>)>>);

impl Copies {
    pub fn push(&mut self, touch: Touch, span: Range<usize>) {
        self.0.resize_with(WARP_SIZE, Groups::default);
        self.0[usize::from(touch.thread) % WARP_SIZE].push((touch, span));
    }

    /// Closes a group of each lane if `commit`, then calls `end` for the copies of all but its last `pending` groups.
    pub fn group(&mut self, commit: bool, pending: Option<u64>, mask: Mask, mut end: impl FnMut(Touch, &Range<usize>)) {
        self.0.resize_with(WARP_SIZE, Groups::default);
        for lane in lanes(mask) {
            if commit {
                self.0[lane].commit();
            }
            if let Some(pending) = pending {
                self.0[lane].wait(pending).for_each(|(touch, span)| end(touch, &span));
            }
        }
    }

    pub fn finish(&mut self, end: impl FnMut(Touch, &Range<usize>)) {
        if !self.0.is_empty() {
            let (commit, pending) = (true, Some(0));
            self.group(commit, pending, Mask::MAX, end);
        }
    }
}
