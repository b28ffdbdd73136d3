//! From the accumulators that threads hold to the results, or to scratch memory with split-K.

use hlo_fusion::{GpuTiling, Side};
use hlo_index::{Expr, Range};
use hlo_target::GpuArch;
use hlo_tile::{Staged, Stmt};

use super::block::{Block, Fragment};
use crate::Val;
use crate::gpu::shared_tile::{BANK_BYTES, CHUNK_BYTES};
use crate::ir::{BufferId, GpuOp, Prim, Space};
use crate::ops::all;
use crate::tile::dot::epilogue_index;

/// A thread has the loads of this many vectors of the results in flight at once.
const VECTORS_AT_ONCE: i64 = 4;
/// Beside more accumulators than this, there are registers for half as many vectors of an epilogue with several loads or stores.
const FEW_ACCUMULATORS: usize = 64;

/// Some `columns` of the accumulators of a tile in shared memory, row by row from `start` on.
/// Each product has an equal share of them.
struct Accumulators<'a, 'k> {
    block: &'a Block<'a, 'k>,
    buffer: BufferId,
    start: i64,
    columns: i64,
    /// The elements in a chunk.
    chunk: i64,
    row_stride: i64,
}

impl<'a, 'k> Accumulators<'a, 'k> {
    fn new(block: &'a Block<'a, 'k>, fragment: &Fragment, start_bytes: i64, columns: i64) -> Self {
        let prim = Prim::of(block.dot.accumulator);
        let [start, chunk] = [start_bytes, CHUNK_BYTES].map(|bytes| bytes / i64::from(prim.bytes()));
        let buffer =
            block.emitter.k.buffer(Space::Arena, prim, start + block.tiling.turns * block.tiling.size[0] * columns);
        Self { block, buffer, start, columns, chunk, row_stride: fragment.row_stride }
    }

    /// Chunks are swizzled, so that two or four threads' rows can be written at once, and every other chunk read.
    fn offset(&self, row: &Expr, column: &Expr) -> Expr {
        let (emitter, places, chunk) = (self.block.emitter, BANK_BYTES / CHUNK_BYTES, column.floor_div(self.chunk));
        let (key, pass) = (emitter.index(&row.floor_div(self.row_stride).modulo(4)), chunk.floor_div(places));
        let moved =
            emitter.index(&chunk.modulo(places)) ^ (((key & 1) * 5) | (key & 2)) ^ emitter.index(&pass.modulo(2));
        let chunk = pass * places + emitter.variable(moved, Range::below(places));
        let row = self.block.turn.clone() * self.block.tiling.size[0] + row.clone();
        row * self.columns + chunk * self.chunk + column.modulo(self.chunk) + self.start
    }

    /// Writes the thread's accumulators whose columns are at `places` in its fragment, moved left by `shift`.
    fn write(&self, fragment: &Fragment, accumulators: &[Val<'k>], places: std::ops::Range<usize>, shift: i64) {
        let [rows, columns] = &fragment.lines;
        let emitter = self.block.emitter;
        let mut order: Vec<usize> = places.collect();
        order.sort_by_key(|place| columns[*place].offset());
        let is_joined = |a: &usize, b: &usize| {
            let [a, b] = [a, b].map(|place| columns[*place].offset());
            a + 1 == b && b % self.chunk != 0
        };
        for (row, accumulators) in rows.iter().zip(accumulators.chunks(columns.len())) {
            for run in order.chunk_by(is_joined) {
                let lanes = emitter.k.pack(&run.iter().map(|place| accumulators[*place]).collect::<Vec<_>>());
                emitter.store(self.buffer, &self.offset(row, &(columns[run[0]].clone() - shift)), lanes);
            }
        }
    }

    fn read(&self, row: &Expr, column: &Expr, lanes: i64) -> Val<'k> {
        let (emitter, run) = (self.block.emitter, lanes.min(self.chunk));
        let read = |first| {
            emitter.load(self.buffer, &(self.offset(row, &(column.clone() + first)) + emitter.lane(run as u32)))
        };
        emitter.k.pack(&(0..lanes).step_by(run as usize).map(read).collect::<Vec<_>>())
    }
}

pub(super) fn finish<'k>(block: &Block<'_, 'k>, fragment: &Fragment, accumulators: &[Val<'k>]) {
    let (k, [rows, columns]) = (block.emitter.k, block.tiling.size);
    let shared = Accumulators::new(block, fragment, 0, columns);
    k.barrier();
    shared.write(fragment, accumulators, 0..fragment.lines[1].len(), 0);
    k.barrier();
    store(&shared, [0.into(), 0.into()], rows, (&block.thread, block.tiling.threads()), VECTORS_AT_ONCE);
}

/// In a persistent kernel each warp passes its own rows through memory beside the stages, some columns at a time.
pub(super) fn finish_by_warps<'k>(
    block: &Block<'_, 'k>,
    fragment: impl Fn(&Block) -> Fragment,
    accumulators: &[Val<'k>],
) {
    let (Block { emitter, tiling, .. }, k, columns) = (block, block.emitter.k, GpuTiling::STAGED_COLUMNS);
    let Staged { loads, compute } = &block.dot.epilogue;
    let stores = compute.body.iter().filter(|stmt| matches!(stmt, Stmt::Store { .. })).count();
    let is_tight = accumulators.len() > FEW_ACCUMULATORS && loads.yields.len().max(stores) > 1;
    let (strips, at_once) = (tiling.size[1] / columns, if is_tight { VECTORS_AT_ONCE / 2 } else { VECTORS_AT_ONCE });
    k.count((emitter.number(0), emitter.number(strips), 1), &[], |counter, _| {
        let block = &block.pinned();
        let (fragment, (first_row, rows)) = (&fragment(block), block.warp_lines(Side::Left));
        let shared = Accumulators::new(block, fragment, tiling.stages * tiling.stage_bytes(), columns);
        let (in_strip, width) =
            (fragment.lines[1].len() / (strips * tiling.products) as usize, columns / tiling.products);
        k.gpu(GpuOp::SyncWarp, &[], &[]);
        // Registers cannot be indexed.
        for strip in 0..strips {
            let write = |product: i64| {
                let piece = product * strips + strip;
                let first = piece as usize * in_strip;
                shared.write(fragment, accumulators, first..first + in_strip, (piece - product) * width);
            };
            k.when(counter.eq(strip), || (0..tiling.products).for_each(write));
        }
        k.gpu(GpuOp::SyncWarp, &[], &[]);
        let corner = [first_row, emitter.variable(counter, Range::below(strips)) * width];
        store(&shared, corner, rows, (&block.lane_id(), GpuArch::WARP.into()), at_once);
        Vec::new()
    });
}

/// Some `threads` run the epilogue on so many `rows` of `shared`, from `corner` of the tile on.
///
/// A loop, so that a long epilogue takes neither much code nor many registers.
fn store(shared: &Accumulators, corner: [Expr; 2], rows: i64, (thread, threads): (&Expr, i64), at_once: i64) {
    let block @ Block { site, emitter, dot, tiling, origin, .. } = shared.block;
    let (k, columns) = (emitter.k, shared.columns / tiling.products);
    let count = rows * columns / threads;
    let join = tiling.join(dot.size);
    let lanes = join.map_or(tiling.lanes.into(), |join| join.lanes).min(count);
    let vectors = count / lanes;
    let at_once = vectors.min(at_once);
    k.count((emitter.number(0), emitter.number(vectors / at_once), 1), &[], |round, _| {
        let round = emitter.variable(round, Range::below(vectors / at_once));
        let locate = |number: i64| {
            let vector = (round.clone() * at_once + number) * threads + thread.clone();
            let (row, column) = (vector.floor_div(columns / lanes), vector.modulo(columns / lanes) * lanes);
            let row = corner[0].clone() + row;
            let (has_row, in_rows) = emitter.confine(&(origin[0].clone() + row.clone()), Range::below(dot.size.rows));
            let vector = (origin[1].clone() + corner[1].clone() + column.clone()).floor_div(lanes);
            let (has_columns, vector) = emitter.confine(&vector, Range::below(dot.size.columns / lanes));
            let element = [block.batch.clone(), in_rows, vector * lanes + emitter.lane(lanes as u32)];
            let index = epilogue_index(dot, &block.part, element);
            let sums = (0..tiling.products).map(|it| shared.read(&row, &(column.clone() + it * columns), lanes));
            let arguments = [sums.collect(), site.run(&dot.epilogue.loads, &index, &[])].concat();
            (all(has_row.into_iter().chain(has_columns)), index, arguments)
        };
        for (is_inside, index, arguments) in Vec::from_iter((0..at_once).map(locate)) {
            let store = || _ = site.run(&dot.epilogue.compute, &index, &arguments);
            is_inside.map_or_else(store, |is_inside| k.when(is_inside, store));
        }
        Vec::new()
    });
}
