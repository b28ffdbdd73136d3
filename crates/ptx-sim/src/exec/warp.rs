//! The interpreter loop.

use super::Grid;
use super::copies::Copies;
use super::paths::{Path, Paths, Wait};
use super::step::{Step, WarpFault};
use super::wgmmas::Wgmmas;
use crate::Fault;
use crate::kernel::{Collective, Label, MatrixOp, Op};
use crate::memory::{LocalMemory, SharedMemory};
use crate::registers::{Guard, Mask, Reg, Registers, first_lane, lanes};

pub struct Warp<'g> {
    pub grid: &'g Grid<'g>,
    /// Its place in the block.
    pub index: usize,
    pub registers: Registers,
    pub local: LocalMemory<'g>,
    pub paths: Paths,
    pub copies: Copies,
    pub wgmmas: Wgmmas,
}

impl<'g> Warp<'g> {
    pub fn new(grid: &'g Grid<'g>) -> Self {
        let (registers, local) = (Registers::new(&grid.kernel.registers), LocalMemory::new(&grid.kernel.local));
        Warp {
            grid,
            index: 0,
            registers,
            local,
            paths: Paths::default(),
            copies: Copies::default(),
            wgmmas: Wgmmas::default(),
        }
    }

    pub fn start(&mut self, index: usize, mask: Mask) {
        self.index = index;
        self.local.clear();
        self.wgmmas.start(self.grid.kernel);
        self.paths.park(0, mask, Wait::Nothing);
    }

    /// Completes what a warp that has exited left in flight.
    pub fn finish(&mut self, shared: &mut SharedMemory) {
        self.copies.finish(shared);
        self.wgmmas.commit();
        self.wgmmas.wait(0, self.index, shared);
    }

    /// Runs until every lane has exited or waits at a barrier.
    pub fn run(&mut self, shared: &mut SharedMemory) -> Result<(), WarpFault> {
        while let Some(path) = self.paths.take_next() {
            self.follow(path, shared)?;
        }
        match self.paths.parked().iter().find(|path| matches!(path.wait, Wait::Lanes(_))) {
            None => Ok(()),
            Some(&Path { pc, mask, .. }) => {
                let error = Fault::DivergentBarrier.with(format_args!("only lanes {mask:#010x} of the members arrive"));
                Err(WarpFault { error, lane: first_lane(mask), pc })
            }
        }
    }

    /// Runs a path until it branches, waits, ends or meets another.
    fn follow(&mut self, path: Path, shared: &mut SharedMemory) -> Result<(), WarpFault> {
        let kernel = self.grid.kernel;
        let meeting = self.paths.next_meeting(path.pc);
        for (pc, instruction) in kernel.code.iter().enumerate().take(meeting).skip(path.pc) {
            let mask = path.mask & instruction.guard.map_or(Mask::MAX, |guard| self.passing(guard));
            if mask == 0 {
                continue;
            }
            let step = Step { pc, line: instruction.line, mask };
            if kernel.has_wgmma {
                self.wgmmas.touch(&instruction.touches, step)?;
            }
            if !self.execute(&instruction.op, step, path.mask, shared)? {
                self.paths.park(pc + 1, path.mask & !mask, Wait::Nothing);
                return Ok(());
            }
        }
        self.paths.park(meeting, path.mask, Wait::Nothing);
        Ok(())
    }

    pub fn passing(&self, guard: Guard) -> Mask {
        let truth = self.registers.truth(guard.predicate);
        if guard.negated { !truth } else { truth }
    }

    /// Returns whether the lanes go on to the next instruction. If not, they have been parked or have exited.
    #[inline(always)]
    fn execute(&mut self, op: &Op, step: Step, path: Mask, shared: &mut SharedMemory) -> Result<bool, WarpFault> {
        let Step { pc, mask, .. } = step;
        match op {
            Op::Compute(compute) => compute(&mut self.registers, mask),
            Op::Load { access, to, non_coherent } => self.load(access, to, *non_coherent, step, shared)?,
            Op::Store { access, from } => self.store(access, from, step, shared)?,
            Op::Atomic { access, to, operands, update } => self.atomic(access, *to, *operands, update, step, shared)?,
            Op::Collective { members, action } => return self.collective(*members, action, step, path, shared),
            Op::Copy { to, from, source_bytes, ignore } => self.copy(to, from, *source_bytes, *ignore, step, shared)?,
            Op::GroupCopies { commit, pending } => self.copies.group(*commit, *pending, mask, shared),
            Op::ProxyFence => shared.fence_proxy(self.index, mask),
            Op::Matrix(op) => return self.matrix(op, step, path, shared),
            Op::Branch(label) => self.jump(*label, mask),
            Op::BranchIndexed { index, targets } => self.jump_indexed(*index, targets, step)?,
            Op::Barrier(barrier) => self.paths.park(pc, mask, Wait::Barrier(*barrier)),
            Op::Trap => return Err(step.fault(first_lane(mask), Fault::Trap.with("the kernel aborted"))),
            Op::Exit => {}
        }
        Ok(!matches!(op, Op::Branch(_) | Op::BranchIndexed { .. } | Op::Barrier(_) | Op::Exit))
    }

    fn jump(&mut self, label: Label, mask: Mask) {
        self.paths.park(self.grid.kernel.labels[label.0], mask, Wait::Nothing);
    }

    fn jump_indexed(&mut self, index: Reg, targets: &[Label], step: Step) -> Result<(), WarpFault> {
        for lane in lanes(step.mask) {
            let index = self.registers[index][lane] as u32;
            let beyond = || Fault::OutOfBounds.with(format_args!("branch target {index} of {}", targets.len()));
            self.jump(*targets.get(index as usize).ok_or_else(|| step.fault(lane, beyond()))?, 1 << lane);
        }
        Ok(())
    }

    fn collective(
        &mut self,
        members: Reg,
        action: &Collective,
        step: Step,
        path: Mask,
        shared: &mut SharedMemory,
    ) -> Result<bool, WarpFault> {
        let mut awaited = 0;
        for lane in lanes(step.mask) {
            let members = self.registers[members][lane] as Mask;
            if members >> lane & 1 == 0 {
                let error =
                    Fault::DivergentBarrier.with(format_args!("lane {lane} is not in its mask {members:#010x}"));
                return Err(step.fault(lane, error));
            }
            awaited |= members;
        }
        if self.waits_for(awaited, step, path) {
            return Ok(false);
        }
        match action {
            Collective::Compute(compute) => compute(&mut self.registers, step.mask),
            Collective::Sync => shared.sync_warp(self.index),
        }
        Ok(true)
    }

    fn matrix(&mut self, op: &MatrixOp, step: Step, path: Mask, shared: &mut SharedMemory) -> Result<bool, WarpFault> {
        if self.waits_for(Mask::MAX, step, path) {
            return Ok(false);
        }
        if step.mask != Mask::MAX {
            let problem = format_args!("only lanes {:#010x} reach an instruction for a whole warp", step.mask);
            return Err(step.fault(first_lane(step.mask), Fault::DivergentBarrier.with(problem)));
        }
        match op {
            MatrixOp::Load(fragments) => self.load_fragments(fragments, step, shared)?,
            MatrixOp::Store(fragments) => self.store_fragments(fragments, step, shared)?,
            MatrixOp::Mma(mma) => mma.run(&mut self.registers),
            MatrixOp::Wgmma(wgmma) => self.wgmma(wgmma, step, shared).map_err(|error| step.fault(0, error))?,
            MatrixOp::Fence => self.wgmmas.fence(),
            MatrixOp::Commit => self.wgmmas.commit(),
            MatrixOp::Wait { pending } => self.wgmmas.wait(*pending, self.index, shared),
        }
        Ok(true)
    }

    /// Parks the lanes of `step` if any of `members` may still join them.
    fn waits_for(&mut self, members: Mask, step: Step, path: Mask) -> bool {
        let waits = members & (self.paths.live() | path) & !step.mask != 0;
        if waits {
            self.paths.park(step.pc, step.mask, Wait::Lanes(members));
        }
        waits
    }
}
