//! Runs one block: each warp until it ends or reaches a barrier, and again from there.

use super::paths::{Path, Wait};
use super::step::WarpFault;
use super::warp::Warp;
use super::wgmma::WARPGROUP_WARPS;
use super::wgmmas::Issue;
use super::{Grid, coordinates, volume};
use crate::kernel::Special;
use crate::memory::SharedMemory;
use crate::registers::{Mask, WARP_SIZE, first_lane};
use crate::{Error, Fault, Result};

/// A worker's room for one block after another.
pub struct Block<'g> {
    grid: &'g Grid<'g>,
    /// The coordinates of each thread.
    threads: Vec<[usize; 3]>,
    position: [usize; 3],
    shared: SharedMemory,
    /// Finished warps. Reusing them keeps a kernel without barriers in one warp's worth of cache.
    spare: Vec<Warp<'g>>,
    /// What the first warp of the running warpgroup has issued since the last barrier.
    issued: Vec<Issue>,
}

impl<'g> Block<'g> {
    pub fn new(grid: &'g Grid<'g>) -> Self {
        let mut layout = grid.kernel.shared.clone();
        layout.push_dynamic(grid.shape.dynamic_shared_bytes);
        let shared = SharedMemory::new(layout, grid.kernel.shared_cell_bytes);
        let size = grid.shape.block;
        let threads = (0..volume(size) as usize).map(|thread| coordinates(thread, size)).collect();
        Block { grid, threads, position: [0; 3], shared, spare: Vec::new(), issued: Vec::new() }
    }

    pub fn run(&mut self, position: [usize; 3]) -> Result<()> {
        self.position = position;
        self.shared.start_block();
        let mut waiting = Vec::new();
        for index in 0..self.threads.len().div_ceil(WARP_SIZE) {
            let warp = self.start_warp(index);
            waiting.extend(self.advance(warp)?);
        }
        while !waiting.is_empty() {
            // A barrier with a count of threads opens first, while any other warps wait at one for the whole block.
            let counted = |warp: &Warp| warp.paths.parked().iter().find_map(|path| path.wait.counted_threads());
            let threads = waiting.iter().find_map(counted);
            let arrived = Vec::from_iter(waiting.extract_if(.., |warp| threads.is_none() || counted(warp).is_some()));
            self.check_barrier(&arrived, threads)?;
            self.shared.sync_block();
            for mut warp in arrived {
                warp.paths.pass_barrier();
                waiting.extend(self.advance(warp)?);
            }
            waiting.sort_by_key(|warp| warp.index);
        }
        Ok(())
    }

    fn start_warp(&mut self, index: usize) -> Warp<'g> {
        let mut warp = self.spare.pop().unwrap_or_else(|| Warp::new(self.grid));
        let threads = &self.threads[index * WARP_SIZE..];
        let mask = Mask::MAX >> WARP_SIZE.saturating_sub(threads.len());
        warp.start(index, mask);
        let (shape, registers) = (self.grid.shape, &mut warp.registers);
        for &(reg, special) in &self.grid.kernel.specials {
            match special {
                Special::Thread(axis) => registers.set(reg, mask, |lane| threads[lane][axis] as u64),
                Special::Lane => registers.set(reg, mask, |lane| lane as u64),
                Special::Warp => registers[reg].fill(index as u64),
                Special::Block(axis) => registers[reg].fill(self.position[axis] as u64),
                Special::BlockSize(axis) => registers[reg].fill(shape.block[axis].into()),
                Special::GridSize(axis) => registers[reg].fill(shape.grid[axis].into()),
                Special::DynamicSharedBytes => registers[reg].fill(shape.dynamic_shared_bytes),
            }
        }
        warp
    }

    /// Returns the warp if it stopped at a barrier.
    fn advance(&mut self, mut warp: Warp<'g>) -> Result<Option<Warp<'g>>> {
        if let Err(WarpFault { error, lane, pc }) = warp.run(&mut self.shared) {
            return Err(self.locate(error, warp.index, lane, pc));
        }
        self.check_warpgroup(&mut warp)?;
        if warp.paths.live() != 0 {
            return Ok(Some(warp));
        }
        warp.finish(&mut self.shared);
        self.spare.push(warp);
        Ok(None)
    }

    /// The warps of a warpgroup, which run in turn, must each issue what the first did.
    fn check_warpgroup(&mut self, warp: &mut Warp) -> Result<()> {
        let issued = std::mem::take(&mut warp.wgmmas.issued);
        if warp.index.is_multiple_of(WARPGROUP_WARPS) {
            self.issued = issued;
            return Ok(());
        }
        let agreed = issued.iter().zip(&self.issued).take_while(|(own, first)| own == first).count();
        let Some(issue) = issued.get(agreed).or(self.issued.get(agreed)) else {
            return Ok(());
        };
        let error = Fault::DivergentBarrier.with("the warps of a warpgroup differ in a wgmma or its operands");
        Err(self.locate(error, warp.index, 0, issue.pc))
    }

    /// So many `threads`, or else all of the block, must be waiting at the same barrier.
    fn check_barrier(&self, waiting: &[Warp], threads: Option<u64>) -> Result<()> {
        let arrivals = || waiting.iter().flat_map(|warp| warp.paths.parked().iter().map(|path| (warp.index, path)));
        let Some((warp, first @ &Path { wait: Wait::Barrier(barrier), .. })) = arrivals().next() else {
            return Ok(());
        };
        let agrees = |path: &Path| path.wait == first.wait && (path.pc == first.pc || !barrier.aligned);
        let arrived: u32 = arrivals().map(|(_, path)| path.mask.count_ones()).sum();
        let is_part = |threads: &u64| *threads != self.threads.len().next_multiple_of(WARP_SIZE) as u64;
        let size = threads.filter(is_part).map_or(self.threads.len(), |threads| threads as usize);
        let error = if let Some((_, other)) = arrivals().find(|(_, path)| !agrees(path)) {
            let line = self.grid.kernel.code[other.pc].line;
            Fault::DivergentBarrier.with(format_args!("other threads wait at the barrier on line {line}"))
        } else if arrived as usize != size {
            let rest = if size == self.threads.len() { "; the rest have exited" } else { "" };
            Fault::DivergentBarrier.with(format_args!("{arrived} of {size} threads arrive{rest}"))
        } else {
            return Ok(());
        };
        Err(self.locate(error, warp, first_lane(first.mask), first.pc))
    }

    fn locate(&self, error: Error, warp: usize, lane: usize, pc: usize) -> Error {
        let (kernel, block, thread) = (self.grid.kernel, self.position, self.threads[warp * WARP_SIZE + lane]);
        let line = kernel.code[pc].line;
        error.at(format_args!("kernel {}, block {block:?}, thread {thread:?}, PTX line {line}", kernel.name))
    }
}
