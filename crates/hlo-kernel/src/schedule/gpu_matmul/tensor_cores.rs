//! Multiplying on tensor cores: by `mma.sync` from registers, or by `wgmma` straight from shared memory.

use hlo_fusion::{Major, Side};
use hlo_index::Expr;

use super::shared_tile::{BANK_BYTES, PIECE_BYTES, Tile};
use super::{Block, Share, dealt};
use crate::Val;
use crate::ir::{GpuOp, Prim, SharedMatrix, Type};

/// The lines of a core, and the threads that share each.
const CORE_LINES: i64 = 8;
const LINE_THREADS: i64 = 4;
/// The rows of one `wgmma`.
const GROUP_ROWS: i64 = 64;
/// The depth of one instruction, which is that of two cores.
const SLICE_BYTES: i64 = 2 * PIECE_BYTES;
const WORD: Type = Type { prim: Prim::U32, lanes: 1 };

pub(super) fn share(block: &Block, [left, right]: &[Tile; 2]) -> Share {
    let (line, pair) = (block.member().floor_div(LINE_THREADS), block.member().modulo(LINE_THREADS) * 2);
    let [even, odd] = [0, 1].map(|half| lines(block, right, &(pair.clone() + half)));
    let columns = even.into_iter().zip(odd).flat_map(<[Expr; 2]>::from).collect();
    Share { lines: [lines(block, left, &line), columns], row_stride: interleaving(left) }
}

/// The line of the tile that stands at `place` in each of a warp's cores.
fn lines(block: &Block, tile: &Tile, place: &Expr) -> Vec<Expr> {
    let (first, count) = block.warp_lines(tile.side);
    dealt(&first, count / CORE_LINES, (place, CORE_LINES), interleaving(tile))
}

/// How many cores take lines in turn: each line of a word that is read goes to another core.
fn interleaving(tile: &Tile) -> i64 {
    if tile.is_read_by_words { tile.elements_in(4) } else { 1 }
}

/// The depth at which each instruction of a step starts.
fn slices(block: &Block, tile: &Tile) -> impl Iterator<Item = i64> {
    (0..block.tiling.depth).step_by(tile.elements_in(SLICE_BYTES) as usize)
}

pub(super) fn multiply_in_groups<'k>(
    block: &Block<'_, 'k>,
    tiles: &[Tile; 2],
    step: &Expr,
    sums: &[Val<'k>],
) -> Vec<Val<'k>> {
    let matrix = |tile: &Tile, depth: i64| {
        let line = block.warp_lines(tile.side).0.floor_div(GROUP_ROWS) * GROUP_ROWS;
        let start = tile.address(block.emitter, &tile.plain_offset(step, &line, &depth.into()));
        SharedMatrix { start, panel_bytes: (tile.major == Major::Mn).then_some((tile.rows * BANK_BYTES) as u32) }
    };
    let products = slices(block, &tiles[0]).map(|depth| tiles.each_ref().map(|tile| matrix(tile, depth))).collect();
    // The instruction takes its sums by core, and then by row.
    let (upper, lower) = sums.split_at(sums.len() / 2);
    let by_core: Vec<Val> = upper.chunks(2).zip(lower.chunks(2)).flat_map(|(a, b)| [a, b].concat()).collect();
    let next = block.emitter.k.gpu(GpuOp::Wgmma { products }, &by_core, &vec![sums[0].ty(); sums.len()]);
    (0..2).flat_map(|row| next.chunks(2).skip(row).step_by(2).flatten().copied()).collect()
}

pub(super) fn multiply_in_warps<'k>(
    block: &Block<'_, 'k>,
    tiles: &[Tile; 2],
    step: &Expr,
    sums: &[Val<'k>],
) -> Vec<Val<'k>> {
    let (mut sums, factors) = (sums.to_vec(), tiles.each_ref().map(|tile| tile.prim));
    for depth in slices(block, &tiles[0]) {
        let [left, right] = tiles.each_ref().map(|tile| cores(block, tile, step, depth));
        for (rows, sums) in left.chunks(2).zip(sums.chunks_mut(4 * right.len())) {
            for (core, columns) in right.iter().enumerate() {
                let places = [0, 1, 2 * right.len(), 2 * right.len() + 1].map(|place| place + 2 * core);
                let words = [rows[0][0], rows[1][0], rows[0][1], rows[1][1], columns[0], columns[1]];
                let operands = [&words[..], &places.map(|place| sums[place])].concat();
                let next = block.emitter.k.gpu(GpuOp::Mma { factors }, &operands, &[sums[0].ty(); 4]);
                places.into_iter().zip(next).for_each(|(place, sum)| sums[place] = sum);
            }
        }
    }
    sums
}

/// For each eight of the warp's lines, this thread's word of the two cores from `depth` on.
fn cores<'k>(block: &Block<'_, 'k>, tile: &Tile, step: &Expr, depth: i64) -> Vec<[Val<'k>; 2]> {
    let words = if tile.is_read_by_words { turn_words } else { load_cores }(block, tile, step, depth);
    let rounded = |word: Val<'k>| block.emitter.k.gpu(GpuOp::RoundToTf32, &[word.bitcast(Prim::F32)], &[WORD])[0];
    if tile.prim == Prim::F32 { words.into_iter().map(|pair| pair.map(rounded)).collect() } else { words }
}

fn load_cores<'k>(block: &Block<'_, 'k>, tile: &Tile, step: &Expr, depth: i64) -> Vec<[Val<'k>; 2]> {
    let (emitter, (first, count)) = (block.emitter, block.warp_lines(tile.side));
    let (core, row) = (block.member().floor_div(CORE_LINES), block.member().modulo(CORE_LINES));
    // The words arrive in the order in which `mma.sync` takes them, since it needs neighbouring registers.
    let (low, high) = (core.modulo(2), core.floor_div(2));
    let (across, along, order) =
        if tile.side == Side::Left { (low, high, [[0, 2], [1, 3]]) } else { (high, low, [[0, 1], [2, 3]]) };
    let (line, depth) = (first + across * CORE_LINES, along * tile.elements_in(PIECE_BYTES) + depth);
    let is_transposed = tile.major == Major::Mn;
    let (line, depth) = if is_transposed { (line, depth + row) } else { (line + row, depth) };
    let load = |skipped: i64| {
        let row = tile.address(emitter, &tile.offset(emitter, step, &(line.clone() + skipped), &depth));
        let words = emitter.k.gpu(GpuOp::LdMatrix { row, is_transposed }, &[], &[WORD; 4]);
        order.map(|pair| pair.map(|word| words[word]))
    };
    (0..count).step_by(2 * CORE_LINES as usize).flat_map(load).collect()
}

/// Each thread reads a square of words, one for each term, and turns it into one word for each line.
fn turn_words<'k>(block: &Block<'_, 'k>, tile: &Tile, step: &Expr, depth: i64) -> Vec<[Val<'k>; 2]> {
    let (emitter, side) = (block.emitter, interleaving(tile));
    let square = |line: &Expr, half: i64| {
        let first = block.member().modulo(LINE_THREADS) * side + (depth + half * tile.elements_in(PIECE_BYTES));
        let offsets = (0..side).map(|term| tile.offset(emitter, step, line, &(first.clone() + term)));
        emitter.k.transpose(offsets.map(|it| emitter.load(tile.buffer, &(it + emitter.lane(side as u32)))).collect())
    };
    let lines = lines(block, tile, &block.member().floor_div(LINE_THREADS));
    let halves = |line: &Expr| square(line, 0).into_iter().zip(square(line, 1)).map(<[Val; 2]>::from);
    lines.iter().step_by(side as usize).flat_map(halves).collect()
}
