//! The instructions at which a whole warp waits for others: named barriers, `barrier.cluster` and `setmaxnreg`.

use std::mem::take;

use super::Cluster;
use crate::Fault;
use crate::exec::block::{Blame, Gate, blame};
use crate::exec::paths::{Path, Wait};
use crate::exec::warp::Warp;
use crate::kernel::{Barrier, Stop};
use crate::memory::Group;
use crate::registers::WARP_SIZE;

impl<'g> Cluster<'g> {
    /// Acts on the instruction that all the lanes of a warp are parked at.
    pub(super) fn stop(&mut self, number: usize) -> Result<(), Blame> {
        let warp = self.warp(number);
        let (first, group) = (warp.paths.parked()[0], warp.group(warp.paths.live()));
        let Wait::Stop(stop) = first.wait else { unreachable!("any other path runs, polls or is a fault") };
        let is_aligned = !matches!(stop, Stop::Barrier(Barrier { aligned: false, .. }));
        let differs = |path: &&Path| path.wait != first.wait || is_aligned && path.pc != first.pc;
        if let Some(&other) = warp.paths.parked().iter().find(differs) {
            return Err(self.mismatch(number, first, other));
        }
        match stop {
            Stop::Barrier(barrier) => return self.barrier(barrier, group, first),
            Stop::ClusterArrive { releases } => return self.arrive_at_cluster(releases, group, first),
            Stop::ClusterWait => self.wait_for_cluster(group),
            Stop::Registers { count, grows } => return self.set_registers(count, grows, number, first),
        }
        Ok(())
    }

    /// How many threads open `barrier`.
    pub(super) fn expected(&self, barrier: Barrier) -> u32 {
        let is_part = |threads: &u32| *threads as usize != self.block_warps * WARP_SIZE;
        barrier.threads.filter(is_part).unwrap_or(self.threads.len() as u32)
    }

    fn barrier(&mut self, barrier: Barrier, group: Group, path: Path) -> Result<(), Blame> {
        let expected = self.expected(barrier);
        let gate = &mut self.blocks[group.warp / self.block_warps].gates[barrier.id as usize];
        let (first_warp, first_path, first) = *gate.first.get_or_insert((group.warp, path, barrier));
        // Warps with different roles meet at a counted barrier from different places.
        let needs_one_place = first.aligned && first.threads.is_none();
        if first.threads != barrier.threads || needs_one_place && first_path.pc != path.pc {
            return Err(self.mismatch(first_warp, first_path, path));
        }
        gate.arrived += group.mask.count_ones();
        if barrier.waits {
            gate.waiting.push(group);
        } else {
            self.shared.clock.release(group, &mut gate.released);
        }
        if gate.arrived == expected {
            let Gate { mut waiting, released, .. } = take(gate);
            self.shared.clock.meet(&waiting, released);
            waiting.sort_by_key(|group| group.warp);
            waiting.iter().for_each(|group| self.resume(group.warp));
        }
        if !barrier.waits {
            self.resume(group.warp);
        }
        Ok(())
    }

    fn arrive_at_cluster(&mut self, releases: bool, group: Group, path: Path) -> Result<(), Blame> {
        let openings = self.openings;
        let warp = self.warp(group.warp);
        if warp.cluster_arrival.replace(openings).is_some() {
            return Err(blame(group.warp, path, Fault::Phase.with("a second barrier.cluster.arrive before the wait")));
        }
        let fenced = take(&mut warp.fenced);
        self.shared
            .clock
            .release(if releases { group } else { Group { mask: fenced, ..group } }, &mut self.gate.released);
        self.gate.arrived += group.mask.count_ones();
        self.resume(group.warp);
        if self.gate.arrived as usize == self.blocks.len() * self.threads.len() {
            let Gate { waiting, released, .. } = take(&mut self.gate);
            (self.opened, self.openings) = (released, openings + 1);
            waiting.into_iter().for_each(|group| self.wait_for_cluster(group));
        }
        Ok(())
    }

    fn wait_for_cluster(&mut self, group: Group) {
        let openings = self.openings;
        if self.warp(group.warp).cluster_arrival.take_if(|arrival| *arrival < openings).is_some() {
            self.shared.clock.acquire(group, &self.opened);
            self.resume(group.warp);
        } else {
            self.gate.waiting.push(group);
        }
    }

    fn set_registers(&mut self, count: u32, grows: bool, number: usize, path: Path) -> Result<(), Blame> {
        let held = self.warp(number).register_limit;
        if count != held && grows != (count > held) {
            let problem = format_args!("setmaxnreg goes the wrong way, from {held} registers to {count}");
            return Err(blame(number, path, Fault::Trap.with(problem)));
        }
        let block = &mut self.blocks[number / self.block_warps];
        let Some(free) = (block.free_registers + held).checked_sub(count) else {
            block.growing.push(number);
            return Ok(());
        };
        block.free_registers = free;
        let growing = if count < held { take(&mut block.growing) } else { Vec::new() };
        self.warp(number).register_limit = count;
        self.resume(number);
        growing.into_iter().try_for_each(|number| self.stop(number))
    }

    fn resume(&mut self, number: usize) {
        self.warp(number).paths.pass_stop();
        self.ready.push_back(number);
    }

    fn warp(&mut self, number: usize) -> &mut Warp<'g> {
        self.warps[number].as_mut().expect("a warp that has stopped has not exited")
    }

    fn mismatch(&self, warp: usize, path: Path, other: Path) -> Blame {
        let line = self.grid.kernel.code[other.pc].line;
        blame(
            warp,
            path,
            Fault::DivergentBarrier.with(format_args!("other threads wait at the barrier on line {line}")),
        )
    }
}
