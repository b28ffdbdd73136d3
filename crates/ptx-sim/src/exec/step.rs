//! One instruction of a warp, and its faults.

use crate::Error;
use crate::registers::Mask;

pub type Outcome = Result<(), WarpFault>;

pub struct WarpFault {
    pub error: Error,
    pub lane: usize,
    pub pc: usize,
}

/// An instruction being executed: where it is, and by which lanes.
#[derive(Clone, Copy)]
pub struct Step {
    pub pc: usize,
    pub line: u32,
    pub mask: Mask,
}

impl Step {
    pub fn fault(self, lane: usize, error: Error) -> WarpFault {
        WarpFault { error, lane, pc: self.pc }
    }
}
