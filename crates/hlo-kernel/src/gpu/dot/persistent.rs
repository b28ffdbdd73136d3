//! Hopper's persistent kernel. A block takes one tile after another. A producer thread fills a ring of stages by TMA, and
//! consumer warpgroups multiply them, so the next tile's factors arrive during this one's epilogue. The two warpgroups
//! share each tile, or take turns.

use hlo_fusion::{GpuTiling, Side};
use hlo_index::{Expr, Range};
use hlo_tile::Dot;

use super::block::Block;
use super::{epilogue, tensor_cores};
use crate::Val;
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
    /// If they take turns: a stage for each warpgroup, which the other frees when it has started its last product.
    turns: Option<Ring<'a, 'k>>,
}

pub(super) fn emit<'a, 'k>(site: &'a Site<'a, 'k>, dot: &'a Dot, tiling: &'a GpuTiling) -> Grid {
    let (emitter, mut end) = (site.emitter, tiling.stages * tiling.stage_bytes() + tiling.staging_bytes());
    emitter.k.set_cluster(tiling.cluster as u32);
    let ring = Ring::new(emitter, tiling.stages, [tiling.threads(), tiling.cluster], &mut end);
    let turns = (tiling.turns > 1).then(|| Ring::new(emitter, tiling.turns, [tiling.threads(), 1], &mut end));
    let pipeline = Pipeline { site, dot, tiling, tiles: SharedTile::pair(emitter.k, dot, tiling), ring, turns };
    specialise(emitter, tiling.turns * tiling.threads(), |thread| pipeline.consume(thread), || pipeline.produce());
    Grid { blocks: pipeline.blocks(), threads: tiling.block_threads() as u32 }
}

impl<'k> Pipeline<'_, 'k> {
    fn produce(&self) {
        let (emitter, Self { tiling, ring, .. }) = (self.site.emitter, self);
        let end = self.each_tile(0.into(), 1, ring.start(), |block, cursor, _| {
            let (first, end) = block.k_blocks();
            let state = emitter.k.repeat(&[first, cursor.stage, cursor.parity], |state| {
                let (counter, cursor) = (state[0], Cursor { stage: state[1], parity: state[2] });
                ring.acquire(cursor, tiling.stage_bytes());
                let depth = emitter.variable(counter, Range::below(tiling.k_blocks(self.dot.size))) * tiling.depth;
                for (factor, side, product) in self.dot.all_factors() {
                    let blocks = if side == Side::Right { tiling.cluster } else { 1 };
                    let count = tiling.lines(side) / blocks;
                    let share = self.site.block(self.blocks()).modulo(blocks) * count;
                    let corner =
                        [block.batch.clone(), block.origin[side as usize].clone() + share.clone(), depth.clone()];
                    let lines = (share + product * tiling.lines(side), count, blocks);
                    ring.load(cursor, &self.tiles[side as usize], lines, factor, corner);
                }
                let next = ring.advance(cursor);
                (vec![counter + 1, next.stage, next.parity], (counter + 1).lt(end))
            });
            Cursor { stage: state[1], parity: state[2] }
        });
        ring.drain(end);
    }

    fn consume(&self, thread: Expr) {
        let (emitter, k) = (self.site.emitter, self.site.emitter.k);
        let (turn, k_blocks) =
            (emitter.index(&thread.floor_div(self.tiling.threads())), self.tiling.k_blocks(self.dot.size));
        let [own, after_other] = [self.ring.start(), self.ring.skip(self.ring.start(), k_blocks)];
        let pick = |first, second| turn.eq(0).select(first, second);
        let start = Cursor { stage: pick(own.stage, after_other.stage), parity: pick(own.parity, after_other.parity) };
        self.each_tile(thread, self.tiling.turns, start, |block, cursor, parity| {
            // An mbarrier tells only the parity of its phase, so neither may wait for a stage a whole ring early.
            let parity = parity ^ turn.eq(0).convert(Prim::U32);
            self.turns.iter().for_each(|turns| turns.wait(Signal::Empty, Cursor { stage: turn, parity }));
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
                        0 => self.ring.release(cursor.stage, None),
                        _ => self.ring.release(previous, Some(counter.ne(first))),
                    }
                    let next = self.ring.advance(cursor);
                    ([vec![counter + 1, next.stage, next.parity, cursor.stage], sums].concat(), (counter + 1).lt(end))
                });
            self.turns.iter().for_each(|turns| turns.release(turn ^ 1, None));
            let sums = tensor_cores::complete(block, &state[4..]);
            if self.tiling.lag() > 0 {
                self.ring.release(state[3], None);
            }
            epilogue::finish_by_warps(block, fragment, &sums);
            let end = Cursor { stage: state[1], parity: state[2] };
            if self.turns.is_some() { self.ring.skip(end, k_blocks) } else { end }
        });
    }

    /// Both roles take the block's tiles in the same order, so they agree on the stage of each K block. This `thread`
    /// takes one in so many `turns`, and `work` is told the parity of how many it has taken.
    fn each_tile(
        &self,
        thread: Expr,
        turns: i64,
        start: Cursor<'k>,
        work: impl Fn(&Block<'_, 'k>, Cursor<'k>, Val<'k>) -> Cursor<'k>,
    ) -> Cursor<'k> {
        let (emitter, k, tiles) = (self.site.emitter, self.site.emitter.k, self.dot.blocks());
        let blocks = k.gpu(GpuOp::CountBlocks, &[], &[WORD])[0].convert(emitter.index_type);
        let (turn, thread) = (thread.floor_div(self.tiling.threads()), thread.modulo(self.tiling.threads()));
        let first = emitter.index(&self.site.block(self.blocks())) + emitter.index(&turn) * blocks;
        let round = |state: &[Val<'k>]| {
            let number = emitter.variable(state[0], Range::below(tiles));
            let block =
                Block { turn: turn.clone(), ..Block::new(self.site, self.dot, self.tiling, &number, thread.clone()) };
            let (cursor, next) =
                (work(&block, Cursor { stage: state[1], parity: state[2] }, state[3]), state[0] + blocks * turns);
            (vec![next, cursor.stage, cursor.parity, state[3] ^ 1], next.lt(tiles))
        };
        let state = [first, start.stage, start.parity, k.int(Prim::U32, 0)];
        let state =
            k.either(first.lt(tiles), |has_tiles| if has_tiles { k.repeat(&state, round) } else { state.to_vec() });
        Cursor { stage: state[1], parity: state[2] }
    }

    fn blocks(&self) -> i64 {
        self.dot.blocks().min(self.site.machine.cores)
    }
}
