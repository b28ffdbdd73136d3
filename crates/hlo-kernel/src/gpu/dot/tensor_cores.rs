//! Multiplying on tensor cores: by `mma.sync` from registers, or by `wgmma` straight from shared memory.

use hlo_fusion::{Major, Side};
use hlo_index::Expr;

use super::block::{Block, Fragment, dealt};
use crate::Val;
use crate::gpu::WORD;
use crate::gpu::shared_tile::{CHUNK_BYTES, SharedTile};
use crate::ir::{GpuOp, Prim};

/// The lines of an 8 by 8 matrix, and the threads that share each.
const MATRIX_LINES: i64 = 8;
const LINE_THREADS: i64 = 4;
/// The rows of one `wgmma`.
const GROUP_ROWS: i64 = 64;
/// The depth of one instruction, which is that of two matrices.
const SLICE_BYTES: i64 = 2 * CHUNK_BYTES;

pub(super) fn fragment(block: &Block, [left, right]: &[SharedTile; 2]) -> Fragment {
    let (line, pair) = (block.lane_id().floor_div(LINE_THREADS), block.lane_id().modulo(LINE_THREADS) * 2);
    let [even, odd] = [0, 1].map(|half| lines(block, right, &(pair.clone() + half)));
    let columns = even.into_iter().zip(odd).flat_map(<[Expr; 2]>::from).collect();
    Fragment { lines: [lines(block, left, &line), columns], row_stride: interleaving(left) }
}

/// The line of the tile that stands at `place` in each of a warp's matrices.
fn lines(block: &Block, tile: &SharedTile, place: &Expr) -> Vec<Expr> {
    let (first, count) = block.warp_lines(tile.side);
    dealt(&first, count / MATRIX_LINES, (place, MATRIX_LINES), interleaving(tile))
}

/// How many matrices have their lines interleaved: each line of a word that is read goes to another.
fn interleaving(tile: &SharedTile) -> i64 {
    if tile.is_read_by_words { tile.elements_in(4) } else { 1 }
}

/// The depth at which each instruction of a K block starts.
fn slices(block: &Block, tile: &SharedTile) -> impl Iterator<Item = i64> {
    (0..block.tiling.depth).step_by(tile.elements_in(SLICE_BYTES) as usize)
}

pub(super) fn wgmma<'k>(
    block: &Block<'_, 'k>,
    tiles: &[SharedTile; 2],
    k_block: &Expr,
    accumulators: &[Val<'k>],
) -> Vec<Val<'k>> {
    let matrix = |tile: &SharedTile, depth: i64| {
        let line = block.warp_lines(tile.side).0.floor_div(GROUP_ROWS) * GROUP_ROWS;
        tile.matrix(block.emitter, k_block, [line, depth.into()], Major::K)
    };
    let products = slices(block, &tiles[0]).map(|depth| tiles.each_ref().map(|tile| matrix(tile, depth))).collect();
    // The instruction takes its accumulators by matrix, and then by row.
    let (upper, lower) = accumulators.split_at(accumulators.len() / 2);
    let by_matrix: Vec<Val> = upper.chunks(2).zip(lower.chunks(2)).flat_map(|(a, b)| [a, b].concat()).collect();
    let (is_promoted, types) = (block.tiling.arithmetic.is_promoted(), vec![accumulators[0].ty(); accumulators.len()]);
    let mut next = block.emitter.k.gpu(GpuOp::Wgmma { products }, if is_promoted { &[] } else { &by_matrix }, &types);
    if is_promoted {
        next.iter_mut().zip(by_matrix).for_each(|(sum, total)| *sum = total + *sum);
    }
    (0..2).flat_map(|row| next.chunks(2).skip(row).step_by(2).flatten().copied()).collect()
}

/// The accumulators, once the last K block has been added to them.
pub(super) fn complete<'k>(block: &Block<'_, 'k>, accumulators: &[Val<'k>]) -> Vec<Val<'k>> {
    match block.tiling.lag() {
        0 => accumulators.to_vec(),
        _ => block.emitter.k.gpu(GpuOp::WaitWgmma, accumulators, &vec![accumulators[0].ty(); accumulators.len()]),
    }
}

pub(super) fn mma<'k>(
    block: &Block<'_, 'k>,
    tiles: &[SharedTile; 2],
    k_block: &Expr,
    accumulators: &[Val<'k>],
) -> Vec<Val<'k>> {
    let (mut accumulators, factors) = (accumulators.to_vec(), tiles.each_ref().map(|tile| tile.prim));
    for depth in slices(block, &tiles[0]) {
        let [left, right] = tiles.each_ref().map(|tile| load_fragments(block, tile, k_block, depth));
        for (rows, accumulators) in left.chunks(2).zip(accumulators.chunks_mut(4 * right.len())) {
            for (matrix, columns) in right.iter().enumerate() {
                let places = [0, 1, 2 * right.len(), 2 * right.len() + 1].map(|place| place + 2 * matrix);
                let words = [rows[0][0], rows[1][0], rows[0][1], rows[1][1], columns[0], columns[1]];
                let operands = [&words[..], &places.map(|place| accumulators[place])].concat();
                let next = block.emitter.k.gpu(GpuOp::Mma { factors }, &operands, &[accumulators[0].ty(); 4]);
                places.into_iter().zip(next).for_each(|(place, sum)| accumulators[place] = sum);
            }
        }
    }
    accumulators
}

/// For each eight of the warp's lines, this thread's word of the two matrices from `depth` on.
fn load_fragments<'k>(block: &Block<'_, 'k>, tile: &SharedTile, k_block: &Expr, depth: i64) -> Vec<[Val<'k>; 2]> {
    let words = if tile.is_read_by_words { transpose_words } else { ldmatrix }(block, tile, k_block, depth);
    let rounded = |word: Val<'k>| block.emitter.k.gpu(GpuOp::RoundToTf32, &[word.bitcast(Prim::F32)], &[WORD])[0];
    if tile.prim == Prim::F32 { words.into_iter().map(|pair| pair.map(rounded)).collect() } else { words }
}

fn ldmatrix<'k>(block: &Block<'_, 'k>, tile: &SharedTile, k_block: &Expr, depth: i64) -> Vec<[Val<'k>; 2]> {
    let (emitter, (first, count)) = (block.emitter, block.warp_lines(tile.side));
    let (matrix, row) = (block.lane_id().floor_div(MATRIX_LINES), block.lane_id().modulo(MATRIX_LINES));
    // The words arrive in the order in which `mma.sync` takes them, since it needs neighbouring registers.
    let (low, high) = (matrix.modulo(2), matrix.floor_div(2));
    let (across, along, order) =
        if tile.side == Side::Left { (low, high, [[0, 2], [1, 3]]) } else { (high, low, [[0, 1], [2, 3]]) };
    let (line, depth) = (first + across * MATRIX_LINES, along * tile.elements_in(CHUNK_BYTES) + depth);
    let is_transposed = tile.major == Major::Mn;
    let (line, depth) = if is_transposed { (line, depth + row) } else { (line + row, depth) };
    let load = |skipped: i64| {
        let row = tile.address(emitter, &tile.offset(emitter, k_block, &(line.clone() + skipped), &depth));
        let words = emitter.k.gpu(GpuOp::LdMatrix { row, is_transposed }, &[], &[WORD; 4]);
        order.map(|pair| pair.map(|word| words[word]))
    };
    (0..count).step_by(2 * MATRIX_LINES as usize).flat_map(load).collect()
}

/// Each thread reads a square of words, one for each term, and transposes it into one word for each line.
fn transpose_words<'k>(block: &Block<'_, 'k>, tile: &SharedTile, k_block: &Expr, depth: i64) -> Vec<[Val<'k>; 2]> {
    let (emitter, side) = (block.emitter, interleaving(tile));
    let square = |line: &Expr, half: i64| {
        let first = block.lane_id().modulo(LINE_THREADS) * side + (depth + half * tile.elements_in(CHUNK_BYTES));
        let offsets = (0..side).map(|term| tile.offset(emitter, k_block, line, &(first.clone() + term)));
        emitter.k.transpose(offsets.map(|it| emitter.load(tile.buffer, &(it + emitter.lane(side as u32)))).collect())
    };
    let lines = lines(block, tile, &block.lane_id().floor_div(LINE_THREADS));
    let halves = |line: &Expr| square(line, 0).into_iter().zip(square(line, 1)).map(<[Val; 2]>::from);
    lines.iter().step_by(side as usize).flat_map(halves).collect()
}
