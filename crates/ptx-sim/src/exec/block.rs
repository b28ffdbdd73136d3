//! What the warps of a block have in common: named barriers, a pool of registers, and each warpgroup's `wgmma`.

use super::paths::Path;
use super::step::WarpFault;
use super::wgmma::WARPGROUP_WARPS;
use super::wgmmas::Issue;
use crate::arch::NAMED_BARRIERS;
use crate::kernel::Barrier;
use crate::memory::{Group, View};
use crate::registers::first_lane;
use crate::{Error, Fault};

/// A fault, and the warp that it is laid to, by its number in the cluster.
pub type Blame = (usize, WarpFault);

pub fn blame(warp: usize, path: Path, error: Error) -> Blame {
    (warp, WarpFault { error, lane: first_lane(path.mask), pc: path.pc })
}

/// The arrivals at a barrier since it last opened.
#[derive(Default)]
pub struct Gate {
    /// The warp that came first, and how.
    pub first: Option<(usize, Path, Barrier)>,
    pub arrived: u32,
    pub waiting: Vec<Group>,
    /// By those that did not wait.
    pub released: View,
}

#[derive(Default)]
pub struct Block {
    pub position: [usize; 3],
    pub live_warps: usize,
    pub gates: [Gate; NAMED_BARRIERS],
    /// What `setmaxnreg` has given back, for each lane of one warp.
    pub free_registers: u32,
    /// The warps that wait for more.
    pub growing: Vec<usize>,
    /// By warpgroup, what the warp that is furthest on has issued.
    issued: Vec<Vec<Issue>>,
    /// By warp, how much of that it has.
    counts: Vec<usize>,
}

impl Block {
    pub fn start(&mut self, position: [usize; 3], warps: usize) {
        (self.position, self.live_warps, self.free_registers) = (position, warps, 0);
        self.gates.iter_mut().filter(|gate| gate.first.is_some()).for_each(|gate| *gate = Gate::default());
        self.growing.clear();
        self.issued.clear();
        self.counts.clear();
    }

    /// The warps of a warpgroup must issue the same. `warp` counts within the block.
    pub fn note_issue(&mut self, warp: usize, issue: Issue) -> Result<(), WarpFault> {
        let group = warp / WARPGROUP_WARPS;
        self.issued.resize_with(self.issued.len().max(group + 1), Vec::new);
        self.counts.resize(self.issued.len() * WARPGROUP_WARPS, 0);
        self.counts[warp] += 1;
        match self.issued[group].get(self.counts[warp] - 1) {
            Some(first) if *first != issue => return Err(disagreement(&issue)),
            Some(_) => {}
            None => self.issued[group].push(issue),
        }
        Ok(())
    }

    /// A warp of the block that has issued less than the rest of its warpgroup.
    pub fn straggler(&self) -> Option<Blame> {
        let missed = |warp: usize| self.issued[warp / WARPGROUP_WARPS].get(self.counts[warp]);
        (0..self.counts.len()).find_map(|warp| Some((warp, disagreement(missed(warp)?))))
    }
}

fn disagreement(issue: &Issue) -> WarpFault {
    let error = Fault::DivergentBarrier.with("the warps of a warpgroup differ in a wgmma or its operands");
    WarpFault { error, lane: 0, pc: issue.pc }
}
