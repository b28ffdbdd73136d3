//! Runs one cluster, which is one block unless the kernel says otherwise: each warp until it must wait, and again later.

mod stops;

use std::collections::VecDeque;

use super::block::{Blame, Block, Gate, blame};
use super::order::Order;
use super::paths::Wait;
use super::step::WarpFault;
use super::warp::Warp;
use super::{Grid, coordinates, volume};
use crate::kernel::Special;
use crate::memory::{SharedMemory, View};
use crate::registers::{Mask, WARP_SIZE};
use crate::{Fault, Result};

/// How often failed waits are tried again, while no phase completes, before that is a deadlock.
const MAX_RETRIES: u32 = 1024;

/// A worker's room for one cluster after another. Warps are numbered through it.
pub struct Cluster<'g> {
    grid: &'g Grid<'g>,
    /// The coordinates of each thread of a block.
    threads: Vec<[usize; 3]>,
    block_warps: usize,
    blocks: Vec<Block>,
    shared: SharedMemory,
    /// Those that have started and not exited.
    warps: Vec<Option<Box<Warp<'g>>>>,
    /// Finished warps. Reusing them keeps a kernel without barriers in one warp's worth of cache.
    #[expect(clippy::vec_box, reason = "they move to and from `warps`")]
    spare: Vec<Box<Warp<'g>>>,
    ready: VecDeque<usize>,
    /// Those whose wait on an `mbarrier` has failed.
    polling: Vec<usize>,
    /// `barrier.cluster`, how often it has opened, and what was released to it by then.
    gate: Gate,
    openings: u64,
    opened: View,
}

impl<'g> Cluster<'g> {
    pub fn new(grid: &'g Grid<'g>) -> Self {
        let mut layout = grid.kernel.shared.clone();
        layout.push_dynamic(grid.shape.dynamic_shared_bytes);
        let (size, blocks) = (grid.shape.block, volume(grid.kernel.cluster) as usize);
        let threads = Vec::from_iter((0..volume(size) as usize).map(|thread| coordinates(thread, size)));
        Cluster {
            grid,
            block_warps: threads.len().div_ceil(WARP_SIZE),
            threads,
            blocks: (0..blocks).map(|_| Block::default()).collect(),
            shared: SharedMemory::new(layout, grid.kernel.shared_cell_bytes, blocks),
            warps: Vec::new(),
            spare: Vec::new(),
            ready: VecDeque::new(),
            polling: Vec::new(),
            gate: Gate::default(),
            openings: 0,
            opened: View::default(),
        }
    }

    /// Runs the cluster of this number.
    pub fn run(&mut self, number: usize) -> Result<()> {
        let (size, warps) = (self.grid.kernel.cluster, self.blocks.len() * self.block_warps);
        let position = coordinates(number, self.grid.clusters());
        for (rank, block) in self.blocks.iter_mut().enumerate() {
            let within = coordinates(rank, size);
            block.start([0, 1, 2].map(|axis| position[axis] * size[axis] as usize + within[axis]), self.block_warps);
        }
        self.shared.start(warps);
        self.warps.clear();
        self.warps.resize_with(warps, || None);
        self.ready.clear();
        self.ready.extend(0..warps);
        self.polling.clear();
        (self.gate, self.openings) = (Gate::default(), 0);
        self.schedule(Order::new(self.grid.seed, number)).map_err(|(warp, WarpFault { error, lane, pc })| {
            let (kernel, block) = (self.grid.kernel, self.blocks[warp / self.block_warps].position);
            let (thread, line) = (self.threads[warp % self.block_warps * WARP_SIZE + lane], kernel.code[pc].line);
            error.at(format_args!("kernel {}, block {block:?}, thread {thread:?}, PTX line {line}", kernel.name))
        })
    }

    fn schedule(&mut self, mut order: Order) -> Result<(), Blame> {
        let (mut phases, mut retries) = (self.shared.phases_completed(), 0);
        loop {
            let loads = self.shared.loads_in_flight();
            if loads > 0 && (self.ready.is_empty() || order.pick(4) == 1) {
                self.shared.complete_load(order.pick(loads));
            } else if let Some(warp) = self.ready.remove(order.pick(self.ready.len())) {
                self.advance(warp)?;
            } else if self.polling.is_empty() || retries == MAX_RETRIES {
                return self.check_finished();
            } else {
                // A wait need not be in a loop.
                retries += 1;
                self.ready.extend(self.polling.drain(..));
            }
            if phases != self.shared.phases_completed() {
                (phases, retries) = (self.shared.phases_completed(), 0);
                self.ready.extend(self.polling.drain(..));
            }
        }
    }

    fn advance(&mut self, number: usize) -> Result<(), Blame> {
        let (rank, fault) = (number / self.block_warps, |fault| (number, fault));
        let mut warp = self.warps[number].take().unwrap_or_else(|| self.start_warp(number));
        self.shared.enter(rank);
        let has_yielded = warp.run(&mut self.shared).map_err(fault)?;
        let (block, index) = (&mut self.blocks[rank], warp.index);
        warp.wgmmas.issued.drain(..).try_for_each(|issue| block.note_issue(index, issue)).map_err(fault)?;
        if warp.paths.live() == 0 {
            warp.finish(&mut self.shared).map_err(fault)?;
            self.spare.push(warp);
            return self.exit(number);
        }
        let is_polling = warp.paths.parked().iter().any(|path| path.wait == Wait::Phase);
        self.warps[number] = Some(warp);
        match (has_yielded, is_polling) {
            (true, _) => self.ready.push_back(number),
            (_, true) => self.polling.push(number),
            _ => self.stop(number)?,
        }
        Ok(())
    }

    fn exit(&mut self, number: usize) -> Result<(), Blame> {
        let (rank, pc) = (number / self.block_warps, self.grid.kernel.code.len().saturating_sub(2));
        self.blocks[rank].live_warps -= 1;
        if self.blocks[rank].live_warps > 0 {
            return Ok(());
        }
        self.shared.exit_block(rank).map_err(|error| (number, WarpFault { error, lane: 0, pc }))?;
        self.blocks[rank].straggler().map_or(Ok(()), |(warp, fault)| Err((rank * self.block_warps + warp, fault)))
    }

    fn start_warp(&mut self, number: usize) -> Box<Warp<'g>> {
        let mut warp = self.spare.pop().unwrap_or_else(|| Box::new(Warp::new(self.grid)));
        let (rank, index) = (number / self.block_warps, number % self.block_warps);
        let threads = &self.threads[index * WARP_SIZE..];
        let mask = Mask::MAX >> WARP_SIZE.saturating_sub(threads.len());
        warp.start(number, index, mask);
        let (shape, size, position) = (self.grid.shape, self.grid.kernel.cluster, self.blocks[rank].position);
        for &(reg, special) in &self.grid.kernel.specials {
            let value = match special {
                Special::Thread(axis) => {
                    warp.registers.set(reg, mask, |lane| threads[lane][axis] as u64);
                    continue;
                }
                Special::Lane => {
                    warp.registers.set(reg, mask, |lane| lane as u64);
                    continue;
                }
                Special::Warp => index as u64,
                Special::Block(axis) => position[axis] as u64,
                Special::BlockSize(axis) => shape.block[axis].into(),
                Special::GridSize(axis) => shape.grid[axis].into(),
                Special::DynamicSharedBytes => shape.dynamic_shared_bytes,
                Special::Cluster(axis) => position[axis] as u64 / u64::from(size[axis]),
                Special::Clusters(axis) => self.grid.clusters()[axis].into(),
                Special::Rank => rank as u64,
                Special::Ranks => volume(size),
            };
            warp.registers[reg].fill(value);
        }
        warp
    }

    /// With nothing left to run, fails if any warp has not exited.
    fn check_finished(&self) -> Result<(), Blame> {
        let waiting = || self.warps.iter().flatten();
        let Some(first) = waiting().find(|warp| warp.poll.is_some()).or(waiting().next()) else { return Ok(()) };
        let gates = self.blocks.iter().flat_map(|block| &block.gates);
        let mut begun = gates.filter(|gate| !gate.waiting.is_empty()).filter_map(|it| Some((it.first?, it.arrived)));
        if let (true, Some(((warp, path, barrier), arrived))) = (self.polling.is_empty(), begun.next()) {
            let problem = format_args!("{arrived} of {} threads arrive", self.expected(barrier));
            return Err(blame(warp, path, Fault::DivergentBarrier.with(problem)));
        }
        let line = |pc: usize| self.grid.kernel.code[pc].line;
        let place = |warp: &Warp| match warp.poll {
            Some(it) => format!("line {} for phase {} at shared address {}", line(it.pc), it.phase, it.address),
            None => format!("line {}", line(warp.paths.parked()[0].pc)),
        };
        let places = Vec::from_iter(waiting().map(|warp| (warp.number, place(warp))));
        let told = places.chunk_by(|a, b| a.1 == b.1).map(|run| match run {
            [(first, place), .., (last, _)] => format!("warps {first} to {last} wait on {place}"),
            _ => format!("warp {} waits on {}", run[0].0, run[0].1),
        });
        let error = Fault::Deadlock.with(told.collect::<Vec<_>>().join("; "));
        Err(match first.poll {
            Some(poll) => (first.number, WarpFault { error, lane: poll.lane, pc: poll.pc }),
            None => blame(first.number, first.paths.parked()[0], error),
        })
    }
}
