//! Hopper's warp specialisation: a producer thread fills a ring of stages by TMA, and consumer warpgroups empty them.

use hlo_fusion::{Major, Strided};
use hlo_index::{Expr, Range};
use hlo_target::GpuArch;
use hlo_tile::{AsyncCopy, Factor};

use super::shared_tile::SharedTile;
use crate::Val;
use crate::emitter::Emitter;
use crate::ir::{Address, BufferId, GpuOp, Prim, Space, TensorMap};
use crate::tile::dot::at_index;

const WARP: i64 = GpuArch::WARP as i64;
/// The three warpgroups start with 168 registers for each thread, and trade them.
const PRODUCER_REGISTERS: u32 = 40;
const CONSUMER_REGISTERS: u32 = 232;

pub(crate) struct Ring<'a, 'k> {
    emitter: &'a Emitter<'k>,
    stages: i64,
    /// The blocks that fill one another's stages.
    cluster: i64,
    /// The mbarriers lie in it from `first_barrier` on.
    barriers: BufferId,
    first_barrier: i64,
}

/// Each stage has an mbarrier for each of these.
#[derive(Clone, Copy)]
pub(crate) enum Signal {
    /// Its copies have landed.
    Full,
    /// Every consumer warp has finished with it.
    Empty,
}

/// A place in the ring: a stage, and the parity of how often the ring has wrapped.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'k> {
    pub stage: Val<'k>,
    pub parity: Val<'k>,
}

/// The first `consumers` threads of the block run `consume` with their numbers, and the next one runs `produce`.
/// They see all that any thread has written to shared memory before.
pub(crate) fn specialise(emitter: &Emitter, consumers: i64, consume: impl Fn(Expr), produce: impl Fn()) {
    let (k, thread, warps) = (emitter.k, emitter.k.thread(emitter.index_type), consumers / WARP);
    k.gpu(GpuOp::FenceProxyAsync, &[], &[]);
    match k.cluster() {
        1 => k.barrier(),
        _ => _ = k.gpu(GpuOp::SyncCluster, &[], &[]),
    }
    // The shuffle tells ptxas that a warp takes one role as a whole.
    let warp = (thread.convert(Prim::U32) / WARP).shuffle(k.int(Prim::U32, 0)).convert(emitter.index_type);
    k.either(warp.lt(warps), |is_consumer| {
        let count = if is_consumer { CONSUMER_REGISTERS } else { PRODUCER_REGISTERS };
        k.gpu(GpuOp::SetRegisters { count, grows: is_consumer }, &[], &[]);
        if is_consumer {
            let lane = emitter.variable(thread & (WARP - 1), Range::below(WARP));
            consume(emitter.variable(warp, Range::below(warps)) * WARP + lane);
        } else {
            k.when(thread.eq(consumers), &produce);
        }
        Vec::new()
    });
}

impl<'a, 'k> Ring<'a, 'k> {
    /// Its mbarriers start at the byte `end` of the arena, and move that on. It is ready after [`specialise`].
    /// Each stage is read by so many `consumers` in each block of a `cluster`.
    pub fn new(emitter: &'a Emitter<'k>, stages: i64, [consumers, cluster]: [i64; 2], end: &mut i64) -> Self {
        let (k, bytes) = (emitter.k, size_of::<u64>() as i64);
        let first_barrier = *end / bytes;
        *end += 2 * stages * bytes;
        let ring =
            Self { emitter, stages, cluster, barriers: k.buffer(Space::Arena, Prim::U64, *end / bytes), first_barrier };
        k.when(k.thread(Prim::U32).eq(0), || {
            for stage in (0..stages).map(|stage| emitter.number(stage)) {
                for (signal, arrivals) in [(Signal::Full, 1), (Signal::Empty, (cluster * consumers / WARP) as u32)] {
                    k.gpu(GpuOp::InitMbarrier { mbarrier: ring.mbarrier(signal, stage), arrivals }, &[], &[]);
                }
            }
        });
        ring
    }

    pub fn start(&self) -> Cursor<'k> {
        Cursor { stage: self.emitter.number(0), parity: self.emitter.k.int(Prim::U32, 0) }
    }

    pub fn advance(&self, Cursor { stage, parity }: Cursor<'k>) -> Cursor<'k> {
        let wraps = stage.eq(self.stages - 1);
        Cursor { stage: wraps.select(stage.like(0), stage + 1), parity: wraps.select(parity ^ 1, parity) }
    }

    pub fn skip(&self, Cursor { stage, parity }: Cursor<'k>, count: i64) -> Cursor<'k> {
        let place = stage + count % (2 * self.stages);
        Cursor { stage: place % self.stages, parity: parity ^ ((place / self.stages).convert(Prim::U32) & 1) }
    }

    pub fn stage(&self, cursor: Cursor<'k>) -> Expr {
        self.emitter.variable(cursor.stage, Range::below(self.stages))
    }

    pub fn wait(&self, signal: Signal, Cursor { stage, parity }: Cursor<'k>) {
        self.emitter.k.gpu(GpuOp::WaitPhase { mbarrier: self.mbarrier(signal, stage) }, &[parity], &[]);
    }

    /// The producer waits until a stage is free, and says how many `bytes` it will load there.
    pub fn acquire(&self, cursor: Cursor<'k>, bytes: i64) {
        // A new mbarrier counts as having completed a phase of parity 1, so the first round does not wait.
        self.wait(Signal::Empty, Cursor { parity: cursor.parity ^ 1, ..cursor });
        let mbarrier = self.mbarrier(Signal::Full, cursor.stage);
        self.emitter.k.gpu(GpuOp::ExpectBytes { mbarrier, bytes: bytes as u32 }, &[], &[]);
    }

    /// A consumer warp frees a stage, unless there is a condition and that is false.
    pub fn release(&self, stage: Val<'k>, condition: Option<Val<'k>>) {
        // One of its threads tells each block of the cluster.
        let (lane, mbarrier) = (self.emitter.k.thread(Prim::U32) & (WARP - 1), self.mbarrier(Signal::Empty, stage));
        let is_due = condition.into_iter().fold(lane.lt(self.cluster), |a, b| a & b);
        self.emitter.k.gpu(GpuOp::Arrive { mbarrier }, &[is_due, lane][..self.cluster as usize], &[]);
    }

    /// The producer keeps its block alive until no other has a stage left to free in it.
    pub fn drain(&self, mut cursor: Cursor<'k>) {
        for _ in (0..self.stages).filter(|_| self.cluster > 1) {
            self.wait(Signal::Empty, Cursor { parity: cursor.parity ^ 1, ..cursor });
            cursor = self.advance(cursor);
        }
    }

    /// Fills `count` lines of `tile` from `first` on, in each of so many `blocks`, with `factor` from a batch, a line and
    /// a depth on: one box for each panel. TMA writes zeros for what lies past an edge.
    pub fn load(
        &self,
        cursor: Cursor<'k>,
        tile: &SharedTile,
        (first, count, blocks): (Expr, i64, i64),
        factor: &Factor,
        corner: [Expr; 3],
    ) {
        let emitter = self.emitter;
        let (length, rows) = if tile.major == Major::K { (tile.length, count) } else { (count, tile.rows) };
        let Some(AsyncCopy { buffer, strided: Some(Strided { start, axes }), .. }) = &factor.copy else {
            unreachable!("the verifier checks that TMA can address the factors that it loads")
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
            let to = tile.plain_offset(&self.stage(cursor), &(first.clone() + line), &depth.into());
            let index = [corner[0].clone(), corner[1].clone() + line, corner[2].clone() + depth];
            let coordinates =
                axes.iter().map(|axis| emitter.index(&at_index(&axis.coordinate, vars, &index)).convert(Prim::I32));
            let (to, mbarrier) = (tile.address(emitter, &to), self.mbarrier(Signal::Full, cursor.stage));
            emitter.k.gpu(
                GpuOp::LoadBox { to, map, mbarrier, blocks: blocks as u32 },
                &Vec::from_iter(coordinates),
                &[],
            );
        }
    }

    fn mbarrier(&self, signal: Signal, stage: Val<'k>) -> Address {
        self.emitter.k.address(self.barriers, stage + (self.first_barrier + signal as i64 * self.stages), 1).0
    }
}
