//! Filling a tile of shared memory with a factor: by asynchronous copies, or through registers.

use hlo_fusion::Major;
use hlo_index::{Expr, Range};
use hlo_tile::{AsyncCopy, Factor};

use super::block::Block;
use crate::Val;
use crate::gpu::shared_tile::SharedTile;
use crate::ir::{BufferId, GpuOp};
use crate::ops::{all, mask};
use crate::tile::dot::at_index;

/// Neighbouring threads take neighbouring runs of a row of the tile.
pub(super) struct Feed<'a, 'k> {
    pub block: &'a Block<'a, 'k>,
    pub tile: &'a SharedTile,
    pub factor: &'a Factor,
    /// Which share of the tile's lines it fills.
    pub product: i64,
}

/// One thread's run of one K block.
struct Run<'k> {
    /// In shared memory.
    offset: Expr,
    /// The batch, the line and the depth of its first element, or of the nearest that there is.
    index: [Expr; 3],
    /// Past the edges both factors are zeros, so that no infinity there makes a NaN.
    is_inside: Option<Val<'k>>,
}

impl<'k> Feed<'_, 'k> {
    /// Starts the copies that fill the tile of `k_block`.
    pub fn copy(&self, AsyncCopy { buffer, offset, constraints, .. }: &AsyncCopy, k_block: &Expr) {
        let (emitter, lanes, axes) = (self.block.emitter, self.factor.lanes, &self.factor.element.compute.axes);
        let runs = Range::below(self.block.site.program.buffer(*buffer).len / lanes);
        for run in self.runs(k_block) {
            let holds =
                constraints.iter().filter_map(|it| emitter.confine(&at_index(&it.expr, axes, &run.index), it.range).0);
            let start = emitter.confine(&at_index(offset, axes, &run.index).floor_div(lanes), runs).1 * lanes;
            let from = emitter.k.address(BufferId(buffer.0), emitter.index(&start), lanes).0;
            let (to, bytes) = (self.tile.address(emitter, &run.offset), lanes as u32 * self.tile.prim.bytes());
            emitter.k.gpu(GpuOp::Copy { to, from, bytes }, all(holds.chain(run.is_inside)).as_slice(), &[]);
        }
    }

    /// Makes the hoisted loads of `k_block`.
    pub fn load(&self, k_block: &Expr) -> Vec<Val<'k>> {
        let load = |run: &Run| self.block.site.run(&self.factor.element.loads, &self.with_lanes(run), &[]);
        self.runs(k_block).iter().flat_map(load).collect()
    }

    /// Computes the tile of `k_block` from its `loads`, and takes those.
    pub fn store(&self, k_block: &Expr, loads: &mut impl Iterator<Item = Val<'k>>) {
        let (emitter, staged) = (self.block.emitter, &self.factor.element);
        for run in self.runs(k_block) {
            let loads = Vec::from_iter(loads.take(staged.loads.yields.len()));
            let element = self.block.site.run(&staged.compute, &self.with_lanes(&run), &loads)[0];
            let element = mask(run.is_inside, element, emitter.k.int(self.tile.prim, 0));
            emitter.store(self.tile.buffer, &run.offset, element.splat(self.factor.lanes as u32));
        }
    }

    fn with_lanes(&self, run: &Run) -> [Expr; 3] {
        let (mut index, along) = (run.index.clone(), self.tile.major.axis());
        index[along] = index[along].clone() + self.block.emitter.lane(self.factor.lanes as u32);
        index
    }

    fn runs(&self, k_block: &Expr) -> Vec<Run<'k>> {
        let (Block { emitter, dot, tiling, batch, origin, thread, .. }, tile) = (self.block, self.tile);
        let lines = tiling.lines(tile.side);
        let (length, rows) = if tile.major == Major::K { (tile.length, lines) } else { (lines, tile.rows) };
        let in_row = length / self.factor.lanes;
        let confined = |position: Expr, size: i64, along: Major| {
            let lanes = if along == tile.major { self.factor.lanes } else { 1 };
            let (is_inside, run) = emitter.confine(&position.floor_div(lanes), Range::below(size / lanes));
            (is_inside, run * lanes)
        };
        let run = |round: i64| {
            let number = thread.clone() + round * tiling.threads();
            let (row, along) = (number.floor_div(in_row), number.modulo(in_row) * self.factor.lanes);
            let (line, depth) = if tile.major == Major::K { (row, along) } else { (along, row) };
            let offset = tile.offset(emitter, k_block, &(line.clone() + self.product * lines), &depth);
            let (has_line, line) =
                confined(origin[tile.side as usize].clone() + line, dot.size.lines(tile.side), Major::Mn);
            let (has_depth, depth) = confined(k_block.clone() * tiling.depth + depth, dot.size.depth, Major::K);
            Run { offset, index: [batch.clone(), line, depth], is_inside: all(has_line.into_iter().chain(has_depth)) }
        };
        (0..in_row * rows / tiling.threads()).map(run).collect()
    }
}
