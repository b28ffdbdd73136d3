//! The groups into which branches split a warp. The one at the lowest pc runs, so they meet again where they can.

use crate::kernel::Stop;
use crate::registers::Mask;

/// Lanes at the same instruction.
#[derive(Clone, Copy)]
pub struct Path {
    pub pc: usize,
    pub mask: Mask,
    pub wait: Wait,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Nothing,
    /// For these lanes to reach the same collective instruction, or to exit.
    Lanes(Mask),
    /// For an `mbarrier` to change its phase, after a wait that failed.
    Phase,
    Stop(Stop),
}

/// A wait that has failed.
#[derive(Clone, Copy)]
pub struct Poll {
    pub pc: usize,
    pub lane: usize,
    pub address: u64,
    pub phase: u64,
}

/// The paths that are not running.
#[derive(Default)]
pub struct Paths(Vec<Path>);

impl Paths {
    pub fn parked(&self) -> &[Path] {
        &self.0
    }

    pub fn live(&self) -> Mask {
        self.0.iter().fold(0, |live, path| live | path.mask)
    }

    pub fn park(&mut self, pc: usize, mask: Mask, wait: Wait) {
        if mask == 0 {
            return;
        }
        // Lanes that wait for others retry their instruction together with any that join them.
        let kind = |wait| if let Wait::Lanes(_) = wait { Wait::Nothing } else { wait };
        match self.0.iter_mut().find(|path| path.pc == pc && kind(path.wait) == kind(wait)) {
            Some(path) => *path = Path { pc, mask: path.mask | mask, wait },
            None => self.0.push(Path { pc, mask, wait }),
        }
    }

    /// Removes the lowest path that can run.
    pub fn take_next(&mut self) -> Option<Path> {
        let live = self.live();
        let can_run = |path: &Path| match path.wait {
            Wait::Nothing => true,
            Wait::Lanes(members) => members & live & !path.mask == 0,
            Wait::Phase | Wait::Stop(_) => false,
        };
        let (index, _) = self.0.iter().enumerate().filter(|(_, path)| can_run(path)).min_by_key(|(_, path)| path.pc)?;
        Some(self.0.swap_remove(index))
    }

    /// The first instruction after `pc` at which another path stands.
    pub fn next_meeting(&self, pc: usize) -> usize {
        self.0.iter().map(|path| path.pc).filter(|&other| other > pc).min().unwrap_or(usize::MAX)
    }

    /// Lets the lanes whose wait has failed go on.
    pub fn wake(&mut self) {
        while let Some(place) = self.0.iter().position(|path| path.wait == Wait::Phase) {
            let Path { pc, mask, .. } = self.0.swap_remove(place);
            self.park(pc, mask, Wait::Nothing);
        }
    }

    pub fn pass_stop(&mut self) {
        for path in &mut self.0 {
            *path = Path { pc: path.pc + 1, mask: path.mask, wait: Wait::Nothing };
        }
    }
}
