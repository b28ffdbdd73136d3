//! The interpreter loop.

use std::sync::atomic::{self, Ordering};

use super::Grid;
use super::copies::Copies;
use super::paths::{Path, Paths, Poll, Wait};
use super::step::{Step, WarpFault};
use super::wgmmas::Wgmmas;
use crate::Fault;
use crate::arch::NAMED_BARRIERS;
use crate::kernel::{Barrier, Collective, Label, MatrixOp, Op, Stop};
use crate::memory::{Group, LocalMemory, SharedMemory};
use crate::registers::{Guard, Mask, Reg, Registers, WARP_SIZE, first_lane, lanes};

pub struct Warp<'g> {
    pub grid: &'g Grid<'g>,
    /// Its place in the cluster, and in the block.
    pub number: usize,
    pub index: usize,
    pub registers: Registers,
    pub local: LocalMemory<'g>,
    pub paths: Paths,
    pub copies: Copies,
    pub bulk_stores: Copies,
    pub wgmmas: Wgmmas,
    pub poll: Option<Poll>,
    /// How often `barrier.cluster` had opened when it arrived there, until its wait.
    pub cluster_arrival: Option<u64>,
    /// The lanes whose next arrival there releases even if it is relaxed.
    pub fenced: Mask,
    pub register_limit: u32,
    /// Whether another warp may have a turn.
    yields: bool,
}

impl<'g> Warp<'g> {
    pub fn new(grid: &'g Grid<'g>) -> Self {
        let (registers, local) = (Registers::new(&grid.kernel.registers), LocalMemory::new(&grid.kernel.local));
        Warp {
            grid,
            number: 0,
            index: 0,
            registers,
            local,
            paths: Paths::default(),
            copies: Copies::default(),
            bulk_stores: Copies::default(),
            wgmmas: Wgmmas::default(),
            poll: None,
            cluster_arrival: None,
            fenced: 0,
            register_limit: 0,
            yields: false,
        }
    }

    pub fn start(&mut self, number: usize, index: usize, mask: Mask) {
        (self.number, self.index, self.poll, self.cluster_arrival, self.fenced) = (number, index, None, None, 0);
        self.register_limit = self.grid.kernel.register_limit.unwrap_or(0);
        self.local.clear();
        self.wgmmas.start(self.grid.kernel);
        self.paths.park(0, mask, Wait::Nothing);
    }

    pub fn group(&self, mask: Mask) -> Group {
        Group { warp: self.number, mask }
    }

    /// Completes what a warp that has exited left in flight. A bulk store could outlive the memory that it reads.
    pub fn finish(&mut self, shared: &mut SharedMemory) -> Result<(), WarpFault> {
        self.copies.finish(|by, span| shared.end_write(span, by.group(), by.line));
        self.wgmmas.commit();
        self.wgmmas.wait(0, self.number, shared);
        let mut unfinished = None;
        self.bulk_stores.finish(|by, _| unfinished = Some(by));
        let Some(by) = unfinished else { return Ok(()) };
        let pc = self.grid.kernel.code.iter().position(|it| it.line == by.line).unwrap_or(0);
        let error = Fault::InFlight.with("the thread exits without a wait for its bulk store");
        Err(WarpFault { error, lane: first_lane(by.group().mask), pc })
    }

    /// Runs until every lane has exited or waits. Returns whether it stopped sooner, to give another warp a turn.
    pub fn run(&mut self, shared: &mut SharedMemory) -> Result<bool, WarpFault> {
        self.paths.wake();
        while let Some(path) = self.paths.take_next() {
            self.follow(path, shared)?;
            if std::mem::take(&mut self.yields) {
                return Ok(true);
            }
        }
        let is_polling = self.paths.parked().iter().any(|path| path.wait == Wait::Phase);
        match self.paths.parked().iter().find(|path| !is_polling && matches!(path.wait, Wait::Lanes(_))) {
            None => Ok(false),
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
            Op::GroupCopies { commit, pending } => {
                self.copies.group(*commit, *pending, mask, |by, span| shared.end_write(span, by.group(), by.line));
            }
            Op::Bulk(bulk) => return self.bulk_copy(bulk, step, shared).map(|()| self.signalled(step, 0)),
            Op::GroupBulkStores { commit, pending } => {
                self.bulk_stores.group(*commit, *pending, mask, |by, span| shared.end_read(span, by.group(), by.line));
            }
            Op::Mbarrier { access, op, operand } => {
                return self.mbarrier(access, (*op, *operand), step, shared).map(|failed| self.signalled(step, failed));
            }
            Op::Fence => {
                atomic::fence(Ordering::SeqCst);
                self.fenced |= mask;
            }
            Op::ProxyFence => shared.clock.fence_proxy(self.group(mask)),
            Op::Matrix(op) => return self.matrix(op, step, path, shared),
            Op::Branch(label) => self.jump(*label, mask),
            Op::BranchIndexed { index, targets } => self.jump_indexed(*index, targets, step)?,
            Op::Barrier { id, threads, aligned, waits } => self.barrier(*id, *threads, [*aligned, *waits], step)?,
            Op::Stop(stop) => self.paths.park(pc, mask, Wait::Stop(*stop)),
            Op::Trap => return Err(step.fault(first_lane(mask), Fault::Trap.with("the kernel aborted"))),
            Op::Exit => {}
        }
        Ok(!matches!(op, Op::Branch(_) | Op::BranchIndexed { .. } | Op::Barrier { .. } | Op::Stop(_) | Op::Exit))
    }

    /// Parks the lanes after an instruction that other warps may be waiting for. With a seed, one of them gets a turn.
    fn signalled(&mut self, step: Step, failed: Mask) -> bool {
        self.yields = self.grid.seed != 0 && failed == 0;
        self.paths.park(step.pc + 1, failed, Wait::Phase);
        self.paths.park(step.pc + 1, step.mask & !failed, Wait::Nothing);
        false
    }

    fn barrier(
        &mut self,
        id: Reg,
        threads: Option<Reg>,
        [aligned, waits]: [bool; 2],
        step: Step,
    ) -> Result<(), WarpFault> {
        let lane = first_lane(step.mask);
        let (id, threads) = (self.registers[id][lane] as u32, threads.map(|it| self.registers[it][lane] as u32));
        if id as usize >= NAMED_BARRIERS
            || threads.is_some_and(|it| it == 0 || !(it as usize).is_multiple_of(WARP_SIZE))
        {
            let error = Fault::DivergentBarrier.with("a barrier needs a number from 0 to 15, and whole warps");
            return Err(step.fault(lane, error));
        }
        self.paths.park(step.pc, step.mask, Wait::Stop(Stop::Barrier(Barrier { id, threads, aligned, waits })));
        Ok(())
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
            Collective::Sync => shared.clock.sync_warp(self.group(step.mask)),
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
            MatrixOp::Wait { pending } => self.wgmmas.wait(*pending, self.number, shared),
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
