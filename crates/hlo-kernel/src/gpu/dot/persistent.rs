//! Hopper's persistent kernel. A block takes one tile after another. A producer thread fills a ring of stages by TMA, and
//! consumer warpgroups multiply them, so the next tile's factors arrive during this one's epilogue.

use hlo_fusion::{GpuTiling, Major, Side, Strided};
use hlo_index::{Expr, Range};
use hlo_target::GpuArch;
use hlo_tile::{AsyncCopy, Dot, Factor};

use super::block::Block;
use super::shared_tile::SharedTile;
use super::{epilogue, tensor_cores};
use crate::Val;
use crate::ir::{Address, BufferId, GpuOp, Prim, Space, TensorMap, Type};
use crate::site::{Grid, Site};
use crate::tile::dot::at_index;

const WARP: i64 = GpuArch::WARP as i64;
/// The three warpgroups start with 168 registers for each thread, and trade them.
const PRODUCER_REGISTERS: u32 = 40;
const CONSUMER_REGISTERS: u32 = 232;

struct Pipeline<'a, 'k> {
    site: &'a Site<'a, 'k>,
    dot: &'a Dot,
    tiling: &'a GpuTiling,
    tiles: [SharedTile; 2],
    /// The mbarriers lie in it from `first_barrier` on.
    barriers: BufferId,
    first_barrier: i64,
}

/// Each stage has an mbarrier for each of these.
#[derive(Clone, Copy)]
enum Signal {
    /// Its copies have landed.
    Full,
    /// Every consumer warp has finished with it.
    Empty,
}

/// A place in the ring: a stage, and the parity of how often the ring has wrapped.
#[derive(Clone, Copy)]
struct Cursor<'k> {
    stage: Val<'k>,
    parity: Val<'k>,
}

pub(super) fn emit<'a, 'k>(site: &'a Site<'a, 'k>, dot: &'a Dot, tiling: &'a GpuTiling) -> Grid {
    let (emitter, k) = (site.emitter, site.emitter.k);
    let first_barrier = (tiling.stages * tiling.stage_bytes() + tiling.staging_bytes()) / size_of::<u64>() as i64;
    let barriers = k.buffer(Space::Arena, Prim::U64, first_barrier + 2 * tiling.stages);
    let pipeline = Pipeline { site, dot, tiling, tiles: SharedTile::pair(k, dot, tiling), barriers, first_barrier };
    let (thread, consumer_warps) =
        (emitter.index(&site.thread(tiling.block_threads() as u32)), tiling.threads() / WARP);
    k.when(thread.eq(0), || {
        for stage in (0..tiling.stages).map(|stage| emitter.number(stage)) {
            for (signal, arrivals) in [(Signal::Full, 1), (Signal::Empty, consumer_warps as u32)] {
                k.gpu(GpuOp::InitMbarrier { mbarrier: pipeline.mbarrier(signal, stage), arrivals }, &[], &[]);
            }
        }
        k.gpu(GpuOp::FenceProxyAsync, &[], &[]);
    });
    k.barrier();
    // The shuffle tells ptxas that a warp takes one role as a whole.
    let warp = (thread.convert(Prim::U32) / WARP).shuffle(k.int(Prim::U32, 0)).convert(emitter.index_type);
    k.either(warp.lt(consumer_warps), |is_consumer| {
        let count = if is_consumer { CONSUMER_REGISTERS } else { PRODUCER_REGISTERS };
        k.gpu(GpuOp::SetRegisters { count, grows: is_consumer }, &[], &[]);
        if is_consumer {
            let lane = emitter.variable(thread & (WARP - 1), Range::below(WARP));
            pipeline.consume(emitter.variable(warp, Range::below(consumer_warps)) * WARP + lane);
        } else {
            k.when(thread.eq(tiling.threads()), || pipeline.produce());
        }
        Vec::new()
    });
    Grid { blocks: pipeline.blocks(), threads: tiling.block_threads() as u32 }
}

impl<'k> Pipeline<'_, 'k> {
    fn produce(&self) {
        let (emitter, k) = (self.site.emitter, self.site.emitter.k);
        self.each_tile(0.into(), |block, cursor| {
            let (first, end) = block.k_blocks();
            let state = k.repeat(&[first, cursor.stage, cursor.parity], |state| {
                let (counter, cursor) = (state[0], Cursor { stage: state[1], parity: state[2] });
                // A new mbarrier counts as having completed a phase of parity 1, so the first round does not wait.
                self.wait(Signal::Empty, Cursor { parity: cursor.parity ^ 1, ..cursor });
                let (mbarrier, bytes) = (self.mbarrier(Signal::Full, cursor.stage), self.tiling.stage_bytes() as u32);
                k.gpu(GpuOp::ExpectBytes { mbarrier, bytes }, &[], &[]);
                let k_block = emitter.variable(counter, Range::below(self.tiling.k_blocks(self.dot.size)));
                self.dot.all_factors().for_each(|factor| self.load(block, factor, &k_block, cursor.stage));
                let next = self.advance(cursor);
                (vec![counter + 1, next.stage, next.parity], (counter + 1).lt(end))
            });
            Cursor { stage: state[1], parity: state[2] }
        });
    }

    /// One box for each panel of the tile. TMA writes zeros for what lies past an edge.
    fn load(&self, block: &Block, (factor, side, product): (&Factor, Side, i64), k_block: &Expr, stage: Val<'k>) {
        let (emitter, tile, lines) = (self.site.emitter, &self.tiles[side as usize], self.tiling.lines(side));
        let (length, rows) = if tile.major == Major::K { (tile.length, lines) } else { (lines, tile.rows) };
        let Some(AsyncCopy { buffer, strided: Some(Strided { start, axes }), .. }) = &factor.copy else {
            unreachable!("the verifier checks that TMA can address the factors of a persistent dot")
        };
        let (vars, bytes) = (&factor.element.compute.axes, i64::from(tile.prim.bytes()));
        let in_box = |(place, coordinate): (usize, &Expr)| match place {
            0 => tile.width(),
            _ if coordinate.mentions(&|var| var == vars[0]) => 1,
            _ => rows,
        };
        let map = emitter.k.tensor_map(TensorMap {
            buffer: BufferId(buffer.0),
            start_bytes: start * bytes,
            sizes: axes.iter().map(|axis| axis.size).collect(),
            stride_bytes: axes.iter().map(|axis| axis.stride * bytes).collect(),
            box_sizes: axes.iter().map(|axis| &axis.coordinate).enumerate().map(in_box).collect(),
        });
        for along in (0..length).step_by(tile.width() as usize) {
            let [line, depth] = if tile.major == Major::K { [0, along] } else { [along, 0] };
            let to = tile.address(
                emitter,
                &tile.plain_offset(&self.stage(stage), &(product * lines + line).into(), &depth.into()),
            );
            let (line, depth) =
                (block.origin[side as usize].clone() + line, k_block.clone() * self.tiling.depth + depth);
            let index = [block.batch.clone(), line, depth];
            let corner =
                axes.iter().map(|axis| emitter.index(&at_index(&axis.coordinate, vars, &index)).convert(Prim::I32));
            let op = GpuOp::LoadBox { to, map, mbarrier: self.mbarrier(Signal::Full, stage) };
            emitter.k.gpu(op, &Vec::from_iter(corner), &[]);
        }
    }

    fn consume(&self, thread: Expr) {
        let (emitter, k) = (self.site.emitter, self.site.emitter.k);
        let is_leader = emitter.index(&thread.modulo(WARP)).eq(0);
        let release = |stage: Val<'k>, is_due: Val<'k>| {
            k.gpu(GpuOp::Arrive { mbarrier: self.mbarrier(Signal::Empty, stage) }, &[is_due], &[]);
        };
        self.each_tile(thread, |block, cursor| {
            let ((first, end), fragment) =
                (block.k_blocks(), |block: &Block| tensor_cores::fragment(block, &self.tiles));
            let zeros = vec![k.int(Prim::of(self.dot.accumulator), 0); fragment(block).count()];
            let state =
                k.repeat(&[&[first, cursor.stage, cursor.parity, cursor.stage], &zeros[..]].concat(), |state| {
                    let (counter, cursor, previous) =
                        (state[0], Cursor { stage: state[1], parity: state[2] }, state[3]);
                    self.wait(Signal::Full, cursor);
                    let sums = tensor_cores::wgmma(block, &self.tiles, &self.stage(cursor.stage), &state[4..]);
                    match self.tiling.lag() {
                        0 => release(cursor.stage, is_leader),
                        _ => release(previous, is_leader & counter.ne(first)),
                    }
                    let next = self.advance(cursor);
                    ([vec![counter + 1, next.stage, next.parity, cursor.stage], sums].concat(), (counter + 1).lt(end))
                });
            let sums = tensor_cores::complete(block, &state[4..]);
            if self.tiling.lag() > 0 {
                release(state[3], is_leader);
            }
            epilogue::finish_by_warps(block, fragment, &sums);
            Cursor { stage: state[1], parity: state[2] }
        });
    }

    /// Both roles take the same tiles in the same order, so they agree on the stage of each K block.
    fn each_tile(&self, thread: Expr, work: impl Fn(&Block<'_, 'k>, Cursor<'k>) -> Cursor<'k>) {
        let (emitter, k, tiles) = (self.site.emitter, self.site.emitter.k, self.dot.blocks());
        let blocks =
            k.gpu(GpuOp::CountBlocks, &[], &[Type { prim: Prim::U32, lanes: 1 }])[0].convert(emitter.index_type);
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

    fn advance(&self, Cursor { stage, parity }: Cursor<'k>) -> Cursor<'k> {
        let wraps = stage.eq(self.tiling.stages - 1);
        Cursor { stage: wraps.select(stage.like(0), stage + 1), parity: wraps.select(parity ^ 1, parity) }
    }

    fn wait(&self, signal: Signal, Cursor { stage, parity }: Cursor<'k>) {
        self.site.emitter.k.gpu(GpuOp::WaitPhase { mbarrier: self.mbarrier(signal, stage) }, &[parity], &[]);
    }

    fn stage(&self, stage: Val<'k>) -> Expr {
        self.site.emitter.variable(stage, Range::below(self.tiling.stages))
    }

    fn mbarrier(&self, signal: Signal, stage: Val<'k>) -> Address {
        let offset = stage + (self.first_barrier + signal as i64 * self.tiling.stages);
        self.site.emitter.k.address(self.barriers, offset, 1).0
    }
}
