//! Multiplying without tensor cores: each thread sums a small tile of its own in registers.

use hlo_fusion::{Major, Side};
use hlo_index::Expr;

use super::block::{Block, Fragment, dealt};
use crate::Val;
use crate::gpu::shared_tile::{CHUNK_BYTES, SharedTile};
use crate::ops::fused_multiply_add;

/// The threads of a warp, along the rows and along the columns.
const WARP_SHAPE: [i64; 2] = [4, 8];

pub(super) fn fragment(block: &Block, tiles: &[SharedTile; 2]) -> Fragment {
    let [(rows, row_stride), (columns, _)] = tiles.each_ref().map(|tile| lines(block, tile));
    Fragment { lines: [rows, columns], row_stride }
}

/// This thread's lines of `tile`, and how many neighbours among them one load gives.
fn lines(block: &Block, tile: &SharedTile) -> (Vec<Expr>, i64) {
    let ((first, lines), members) = (block.warp_lines(tile.side), WARP_SHAPE[tile.side as usize]);
    let member = if tile.side == Side::Left {
        block.lane_id().floor_div(WARP_SHAPE[1])
    } else {
        block.lane_id().modulo(WARP_SHAPE[1])
    };
    let run = if tile.major == Major::Mn { tile.elements_in(CHUNK_BYTES).min(lines / members) } else { 1 };
    (dealt(&first, lines / members, (&member, members), run), run)
}

pub(super) fn multiply<'k>(
    block: &Block<'_, 'k>,
    tiles: &[SharedTile; 2],
    k_block: &Expr,
    accumulators: &[Val<'k>],
) -> Vec<Val<'k>> {
    let (mut accumulators, terms) = (accumulators.to_vec(), tiles[0].elements_in(CHUNK_BYTES));
    for first in (0..block.tiling.depth).step_by(terms as usize) {
        let [left, right] = tiles.each_ref().map(|tile| load(block, tile, k_block, first, terms));
        for (left, right) in left.iter().zip(&right) {
            let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (*a, *b)));
            accumulators.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum = fused_multiply_add(a, b, *sum));
        }
    }
    accumulators
}

/// For each of `terms` from the depth `first` on, the element of each of this thread's lines.
fn load<'k>(block: &Block<'_, 'k>, tile: &SharedTile, k_block: &Expr, first: i64, terms: i64) -> Vec<Vec<Val<'k>>> {
    let (emitter, (lines, run)) = (block.emitter, lines(block, tile));
    let read = |line: &Expr, depth: i64, lanes: i64| {
        let offset = tile.offset(emitter, k_block, line, &depth.into());
        let run = emitter.load(tile.buffer, &(offset + emitter.lane(lanes as u32)));
        (0..lanes as u32).map(|lane| run.extract(lane, 1)).collect::<Vec<_>>()
    };
    if tile.major == Major::Mn {
        let of_term = |depth| lines.iter().step_by(run as usize).flat_map(|line| read(line, depth, run)).collect();
        return (first..first + terms).map(of_term).collect();
    }
    let by_line: Vec<Vec<Val>> = lines.iter().map(|line| read(line, first, terms)).collect();
    (0..terms as usize).map(|term| by_line.iter().map(|line| line[term]).collect()).collect()
}
