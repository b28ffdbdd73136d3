//! From the sums that threads hold to the results, or to scratch memory where the depth is split.

use hlo_index::{Expr, Range};

use super::shared_tile::{BANK_BYTES, PIECE_BYTES};
use super::{Block, Share};
use crate::Val;
use crate::ir::{BufferId, Space};
use crate::schedule::split_k;

/// A thread has the loads of this many vectors of the results in flight at once.
const VECTORS_AT_ONCE: i64 = 4;

/// The sums of a tile in shared memory, row by row.
struct Sums<'a, 'k> {
    block: &'a Block<'a, 'k>,
    buffer: BufferId,
    /// The elements in a piece.
    piece: i64,
    row_stride: i64,
}

impl<'k> Sums<'_, 'k> {
    /// Pieces change places, so that two or four threads' rows can be written at once, and every other piece read.
    fn offset(&self, row: &Expr, column: &Expr) -> Expr {
        let (emitter, places, piece) = (self.block.emitter, BANK_BYTES / PIECE_BYTES, column.floor_div(self.piece));
        let (key, pass) = (emitter.index(&row.floor_div(self.row_stride).modulo(4)), piece.floor_div(places));
        let moved =
            emitter.index(&piece.modulo(places)) ^ (((key & 1) * 5) | (key & 2)) ^ emitter.index(&pass.modulo(2));
        let piece = pass * places + emitter.variable(moved, Range::below(places));
        row.clone() * self.block.tiling.size[1] + piece * self.piece + column.modulo(self.piece)
    }

    fn write(&self, Share { lines: [rows, columns], .. }: &Share, sums: &[Val<'k>]) {
        let emitter = self.block.emitter;
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(|place| columns[*place].offset());
        let is_joined = |a: &usize, b: &usize| {
            let [a, b] = [a, b].map(|place| columns[*place].offset());
            a + 1 == b && b % self.piece != 0
        };
        for (row, sums) in rows.iter().zip(sums.chunks(columns.len())) {
            for run in order.chunk_by(is_joined) {
                let lanes = emitter.k.pack(&run.iter().map(|place| sums[*place]).collect::<Vec<_>>());
                emitter.store(self.buffer, &self.offset(row, &columns[run[0]]), lanes);
            }
        }
    }

    fn read(&self, row: &Expr, column: &Expr, lanes: i64) -> Val<'k> {
        let (emitter, run) = (self.block.emitter, lanes.min(self.piece));
        let read = |first| {
            emitter.load(self.buffer, &(self.offset(row, &(column.clone() + first)) + emitter.lane(run as u32)))
        };
        emitter.k.pack(&(0..lanes).step_by(run as usize).map(read).collect::<Vec<_>>())
    }
}

/// A loop, so that a long epilogue takes neither much code nor many registers.
pub(super) fn finish<'k>(block: &Block<'_, 'k>, share: &Share, sums: &[Val<'k>], places: &[usize]) {
    let (Block { emitter, product, tiling, origin, .. }, k) = (block, block.emitter.k);
    let ([rows, columns], threads, prim) = (tiling.size, tiling.threads(), sums[0].prim());
    let buffer = k.buffer(Space::Arena, prim, rows * columns);
    let shared = Sums { block, buffer, piece: PIECE_BYTES / i64::from(prim.bytes()), row_stride: share.row_stride };
    k.barrier();
    shared.write(share, sums);
    k.barrier();

    let join = tiling.join(product.size);
    let lanes = join.map_or(tiling.lanes.into(), |join| join.lanes).min(sums.len() as i64);
    let vectors = sums.len() as i64 / lanes;
    let at_once = vectors.min(VECTORS_AT_ONCE);
    k.count((emitter.number(0), emitter.number(vectors / at_once), 1), &[], |round, _| {
        let round = emitter.variable(round, Range::below(vectors / at_once));
        let locate = |turn: i64| {
            let vector = (round.clone() * at_once + turn) * threads + block.thread.clone();
            let (row, column) = (vector.floor_div(columns / lanes), vector.modulo(columns / lanes) * lanes);
            let index = [origin[0].clone() + row.clone(), (origin[1].clone() + column.clone()).floor_div(lanes)];
            let (is_inside, index) = emitter.confine_index(&index, &[product.size.rows, product.size.columns / lanes]);
            let start = product.position(&block.batch, &index[0], &(index[1].clone() * lanes));
            (is_inside, start, shared.read(&row, &column, lanes))
        };
        let vectors: Vec<_> = (0..at_once).map(locate).collect();
        for (_, start, _) in vectors.iter().filter(|_| tiling.parts == 1 && at_once > 1) {
            emitter.load_for_sums(product, places, start, lanes as u32);
        }
        for (is_inside, start, sums) in vectors {
            let store = || match join {
                None => emitter.run_epilogue(product, places, &start, sums),
                Some(join) => split_k::store_part(block.site, join, &block.part, &start, sums),
            };
            is_inside.map_or_else(store, |is_inside| k.when(is_inside, store));
        }
        Vec::new()
    });
}
