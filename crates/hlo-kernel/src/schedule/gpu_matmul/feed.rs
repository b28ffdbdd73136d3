//! Filling a tile with a factor: by asynchronous copies where that is a plain read, and through registers otherwise.

use hlo_fusion::Major;
use hlo_index::{Expr, Range};

use super::Block;
use super::shared_tile::{PIECE_BYTES, Tile};
use crate::Val;
use crate::emit::{all, convert, mask};
use crate::ir::GpuOp;

/// The narrowest asynchronous copy.
const MIN_COPY_BYTES: u32 = 4;

/// Neighbouring threads take neighbouring runs of a row of the tile.
#[derive(Clone, Copy)]
pub(super) struct Feed<'a, 'k> {
    block: &'a Block<'a, 'k>,
    tile: &'a Tile,
    /// It divides the factor's size along the major axis, so no run crosses the edge.
    lanes: i64,
    pub is_copied: bool,
}

impl<'a, 'k> Feed<'a, 'k> {
    /// Tries each width of run, and takes the one that needs the fewest loads. Of equals, the narrowest coalesces best.
    pub fn new(block: &'a Block<'a, 'k>, tile: &'a Tile) -> Self {
        let (emitter, product) = (block.emitter, block.product);
        let size = if tile.major == Major::K { product.size.depth } else { product.size.lines(tile.side) };
        let widest = tile.elements_in(PIECE_BYTES).min(tile.length * tile.rows / block.tiling.threads());
        let any_step = || emitter.variable(emitter.number(0), Range::below(block.tiling.k_blocks(product.size)));
        let accesses = |load: &Val<'k>| {
            let run = emitter.k.as_plain_run(*load);
            let bytes = run.map_or(load.prim().bytes(), |run| run.address.align.min(PIECE_BYTES as u32));
            (load.lanes() * load.prim().bytes()).div_ceil(bytes)
        };
        let cost = |feed: &Self| {
            let loads = || emitter.loads_of(|| _ = feed.run(&any_step(), &feed.places()[0]));
            emitter.k.trial(|| loads().iter().map(accesses).sum::<u32>() * (widest / feed.lanes) as u32)
        };
        let widths = (0..=widest.ilog2().min(size.trailing_zeros())).map(|power| 1 << power);
        let feeds = widths.map(|lanes| Self { block, tile, lanes, is_copied: false });
        let feed = feeds.min_by_key(cost).expect("one lane always fits");
        let is_copy = |place: &[Expr; 2]| feed.copy_of(feed.run(&any_step(), place), &0.into()).is_some();
        Self {
            is_copied: block.tiling.has_async_copies && emitter.k.trial(|| feed.places().iter().all(is_copy)),
            ..feed
        }
    }

    /// Starts the copies that fill the tile of `step`.
    pub fn copy(&self, step: &Expr) {
        for (offset, run) in self.runs(step) {
            let (op, condition) = self.copy_of(run, &offset).expect("every step is read in the same way");
            self.block.emitter.k.gpu(op, condition.as_slice(), &[]);
        }
    }

    pub fn store(&self, step: &Expr) {
        self.runs(step).into_iter().for_each(|(offset, run)| self.block.emitter.store(self.tile.buffer, &offset, run));
    }

    /// The copy that puts `run` at `offset`, and the condition under which it reads.
    fn copy_of(&self, run: Val<'k>, offset: &Expr) -> Option<(GpuOp, Option<Val<'k>>)> {
        let (emitter, bytes) = (self.block.emitter, run.lanes() * run.prim().bytes());
        let plain = emitter.k.as_plain_run(run).filter(|it| bytes >= MIN_COPY_BYTES && it.address.align >= bytes)?;
        Some((GpuOp::Copy { to: self.tile.address(emitter, offset), from: plain.address, bytes }, plain.condition))
    }

    /// Each of this thread's runs for `step`, after its offset in shared memory.
    pub fn runs(&self, step: &Expr) -> Vec<(Expr, Val<'k>)> {
        let offset = |[line, depth]: &[Expr; 2]| self.tile.offset(self.block.emitter, step, line, depth);
        self.places().iter().map(|place| (offset(place), self.run(step, place))).collect()
    }

    /// The line and the depth, within the tile, at which each of this thread's runs starts.
    fn places(&self) -> Vec<[Expr; 2]> {
        let (threads, in_row) = (self.block.tiling.threads(), self.tile.length / self.lanes);
        let place = |turn: i64| {
            let number = self.block.thread.clone() + turn * threads;
            let (row, along) = (number.floor_div(in_row), number.modulo(in_row) * self.lanes);
            if self.tile.major == Major::K { [row, along] } else { [along, row] }
        };
        (0..in_row * self.tile.rows / threads).map(place).collect()
    }

    /// Past the edges it is zeros, in both factors, so that no infinity there makes a NaN.
    fn run(&self, step: &Expr, [line, depth]: &[Expr; 2]) -> Val<'k> {
        let (Block { emitter, product, tiling, batch, origin, .. }, Tile { side, major, prim, .. }) =
            (self.block, self.tile);
        let confined = |position: Expr, size: i64, along: Major| {
            let lanes = if along == *major { self.lanes } else { 1 };
            let (is_inside, run) = emitter.confine(&position.floor_div(lanes), Range::below(size / lanes));
            (is_inside, run * lanes + emitter.lane(lanes as u32))
        };
        let (has_line, line) =
            confined(origin[*side as usize].clone() + line.clone(), product.size.lines(*side), Major::Mn);
        let (has_depth, depth) = confined(step.clone() * tiling.depth + depth.clone(), product.size.depth, Major::K);
        let factor = emitter.factor(product, *side, [batch, &line, &depth]);
        let held = match tiling.arithmetic.is_on_tensor_cores {
            true => convert(factor, *prim),
            false => emitter.as_summand(product, factor).convert(*prim),
        };
        mask(all(has_line.into_iter().chain(has_depth)), held, emitter.k.int(*prim, 0)).splat(self.lanes as u32)
    }
}
