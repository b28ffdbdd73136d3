//! Hopper's persistent kernel. A block takes one tile after another. A producer thread fills a ring of stages by TMA, and
//! consumer warpgroups multiply them, so the next tile's factors arrive during this one's epilogue.

use hlo_fusion::GpuTiling;
use hlo_index::{Expr, Range};
use hlo_target::GpuArch;
use hlo_tile::Dot;

use super::block::Block;
use super::{epilogue, tensor_cores};
use crate::gpu::WORD;
use crate::gpu::ring::{Cursor, Ring, Signal, specialise};
use crate::gpu::shared_tile::SharedTile;
use crate::ir::{GpuOp, Prim};
use crate::site::{Grid, Site};

struct Pipeline<'a, 'k> {
    site: &'a Site<'a, 'k>,
    dot: &'a Dot,
    tiling: &'a GpuTiling,
    tiles: [SharedTile; 2],
    ring: Ring<'a, 'k>,
}

pub(super) fn emit<'a, 'k>(site: &'a Site<'a, 'k>, dot: &'a Dot, tiling: &'a GpuTiling) -> Grid {
    let mut end = tiling.stages * tiling.stage_bytes() + tiling.staging_bytes();
    let ring = Ring::new(site.emitter, tiling.stages, tiling.threads(), &mut end);
    let pipeline = Pipeline { site, dot, tiling, tiles: SharedTile::pair(site.emitter.k, dot, tiling), ring };
    specialise(site.emitter, tiling.threads(), |thread| pipeline.consume(thread), || pipeline.produce());
    Grid { blocks: pipeline.blocks(), threads: tiling.block_threads() as u32 }
}

impl<'k> Pipeline<'_, 'k> {
    fn produce(&self) {
        let (emitter, Self { tiling, ring, .. }) = (self.site.emitter, self);
        self.each_tile(0.into(), |block, cursor| {
            let (first, end) = block.k_blocks();
            let state = emitter.k.repeat(&[first, cursor.stage, cursor.parity], |state| {
                let (counter, cursor) = (state[0], Cursor { stage: state[1], parity: state[2] });
                ring.acquire(cursor, tiling.stage_bytes());
                let depth = emitter.variable(counter, Range::below(tiling.k_blocks(self.dot.size))) * tiling.depth;
                for (factor, side, product) in self.dot.all_factors() {
                    let (lines, corner) = (tiling.lines(side), [&block.batch, &block.origin[side as usize], &depth]);
                    let share = product * lines..(product + 1) * lines;
                    ring.load(cursor, &self.tiles[side as usize], share, factor, corner.map(Expr::clone));
                }
                let next = ring.advance(cursor);
                (vec![counter + 1, next.stage, next.parity], (counter + 1).lt(end))
            });
            Cursor { stage: state[1], parity: state[2] }
        });
    }

    fn consume(&self, thread: Expr) {
        let (emitter, k) = (self.site.emitter, self.site.emitter.k);
        let is_leader = emitter.index(&thread.modulo(GpuArch::WARP.into())).eq(0);
        self.each_tile(thread, |block, cursor| {
            let ((first, end), fragment) =
                (block.k_blocks(), |block: &Block| tensor_cores::fragment(block, &self.tiles));
            let zeros = vec![k.int(Prim::of(self.dot.accumulator), 0); fragment(block).count()];
            let state =
                k.repeat(&[&[first, cursor.stage, cursor.parity, cursor.stage], &zeros[..]].concat(), |state| {
                    let (counter, cursor, previous) =
                        (state[0], Cursor { stage: state[1], parity: state[2] }, state[3]);
                    self.ring.wait(Signal::Full, cursor);
                    let sums = tensor_cores::wgmma(block, &self.tiles, &self.ring.stage(cursor), &state[4..]);
                    match self.tiling.lag() {
                        0 => self.ring.release(cursor.stage, is_leader),
                        _ => self.ring.release(previous, is_leader & counter.ne(first)),
                    }
                    let next = self.ring.advance(cursor);
                    ([vec![counter + 1, next.stage, next.parity, cursor.stage], sums].concat(), (counter + 1).lt(end))
                });
            let sums = tensor_cores::complete(block, &state[4..]);
            if self.tiling.lag() > 0 {
                self.ring.release(state[3], is_leader);
            }
            epilogue::finish_by_warps(block, fragment, &sums);
            Cursor { stage: state[1], parity: state[2] }
        });
    }

    /// Both roles take the same tiles in the same order, so they agree on the stage of each K block.
    fn each_tile(&self, thread: Expr, work: impl Fn(&Block<'_, 'k>, Cursor<'k>) -> Cursor<'k>) {
        let (emitter, k, tiles) = (self.site.emitter, self.site.emitter.k, self.dot.blocks());
        let blocks = k.gpu(GpuOp::CountBlocks, &[], &[WORD])[0].convert(emitter.index_type);
        k.repeat(&[emitter.index(&self.site.block(self.blocks())), emitter.number(0), k.int(Prim::U32, 0)], |state| {
            let number = emitter.variable(state[0], Range::below(tiles));
            let block = Block::new(self.site, self.dot, self.tiling, &number, thread);
            let (cursor, next) = (work(&block, Cursor { stage: state[1], parity: state[2] }), state[0] + blocks);
            (vec![next, cursor.stage, cursor.parity], next.lt(tiles))
        });
    }

    fn blocks(&self) -> i64 {
        self.dot.blocks().min(self.site.machine.cores)
    }
}
