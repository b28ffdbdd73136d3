//! From the accumulators that threads hold to the results, or to scratch memory with split-K.

use hlo_index::{Expr, Range};

use super::block::{Block, Fragment};
use super::shared_tile::{BANK_BYTES, CHUNK_BYTES};
use crate::Val;
use crate::ir::{BufferId, Space};
use crate::ops::all;
use crate::tile::dot::epilogue_index;

/// A thread has the loads of this many vectors of the results in flight at once.
const VECTORS_AT_ONCE: i64 = 4;

/// The accumulators of a tile in shared memory, row by row.
struct Accumulators<'a, 'k> {
    block: &'a Block<'a, 'k>,
    buffer: BufferId,
    /// The elements in a chunk.
    chunk: i64,
    row_stride: i64,
}

impl<'k> Accumulators<'_, 'k> {
    /// Chunks are swizzled, so that two or four threads' rows can be written at once, and every other chunk read.
    fn offset(&self, row: &Expr, column: &Expr) -> Expr {
        let (emitter, places, chunk) = (self.block.emitter, BANK_BYTES / CHUNK_BYTES, column.floor_div(self.chunk));
        let (key, pass) = (emitter.index(&row.floor_div(self.row_stride).modulo(4)), chunk.floor_div(places));
        let moved =
            emitter.index(&chunk.modulo(places)) ^ (((key & 1) * 5) | (key & 2)) ^ emitter.index(&pass.modulo(2));
        let chunk = pass * places + emitter.variable(moved, Range::below(places));
        row.clone() * self.block.tiling.size[1] + chunk * self.chunk + column.modulo(self.chunk)
    }

    fn write(&self, Fragment { lines: [rows, columns], .. }: &Fragment, accumulators: &[Val<'k>]) {
        let emitter = self.block.emitter;
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(|place| columns[*place].offset());
        let is_joined = |a: &usize, b: &usize| {
            let [a, b] = [a, b].map(|place| columns[*place].offset());
            a + 1 == b && b % self.chunk != 0
        };
        for (row, accumulators) in rows.iter().zip(accumulators.chunks(columns.len())) {
            for run in order.chunk_by(is_joined) {
                let lanes = emitter.k.pack(&run.iter().map(|place| accumulators[*place]).collect::<Vec<_>>());
                emitter.store(self.buffer, &self.offset(row, &columns[run[0]]), lanes);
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

/// A loop, so that a long epilogue takes neither much code nor many registers.
pub(super) fn finish<'k>(block: &Block<'_, 'k>, fragment: &Fragment, accumulators: &[Val<'k>]) {
    let (Block { site, emitter, dot, tiling, origin, .. }, k) = (block, block.emitter.k);
    let ([rows, columns], threads, prim) = (tiling.size, tiling.threads(), accumulators[0].prim());
    let buffer = k.buffer(Space::Arena, prim, rows * columns);
    let shared =
        Accumulators { block, buffer, chunk: CHUNK_BYTES / i64::from(prim.bytes()), row_stride: fragment.row_stride };
    k.barrier();
    shared.write(fragment, accumulators);
    k.barrier();

    let join = tiling.join(dot.size);
    let lanes = join.map_or(tiling.lanes.into(), |join| join.lanes).min(accumulators.len() as i64);
    let vectors = accumulators.len() as i64 / lanes;
    let at_once = vectors.min(VECTORS_AT_ONCE);
    k.count((emitter.number(0), emitter.number(vectors / at_once), 1), &[], |round, _| {
        let round = emitter.variable(round, Range::below(vectors / at_once));
        let locate = |number: i64| {
            let vector = (round.clone() * at_once + number) * threads + block.thread.clone();
            let (row, column) = (vector.floor_div(columns / lanes), vector.modulo(columns / lanes) * lanes);
            let (has_row, in_rows) = emitter.confine(&(origin[0].clone() + row.clone()), Range::below(dot.size.rows));
            let vector = (origin[1].clone() + column.clone()).floor_div(lanes);
            let (has_columns, vector) = emitter.confine(&vector, Range::below(dot.size.columns / lanes));
            let element = [block.batch.clone(), in_rows, vector * lanes + emitter.lane(lanes as u32)];
            let index = epilogue_index(dot, &block.part, element);
            let arguments =
                [vec![shared.read(&row, &column, lanes)], site.run(&dot.epilogue.loads, &index, &[])].concat();
            (all(has_row.into_iter().chain(has_columns)), index, arguments)
        };
        for (is_inside, index, arguments) in Vec::from_iter((0..at_once).map(locate)) {
            let store = || _ = site.run(&dot.epilogue.compute, &index, &arguments);
            is_inside.map_or_else(store, |is_inside| k.when(is_inside, store));
        }
        Vec::new()
    });
}
