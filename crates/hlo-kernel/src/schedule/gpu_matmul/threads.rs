//! Multiplying without tensor cores: each thread sums a small tile of its own in registers.

use hlo_fusion::{Major, Side};
use hlo_index::Expr;

use super::shared_tile::{PIECE_BYTES, Tile};
use super::{Block, Share, dealt};
use crate::Val;
use crate::emit::multiply_add;

/// The threads of a warp, along the rows and along the columns.
const MEMBERS: [i64; 2] = [4, 8];

pub(super) fn share(block: &Block, tiles: &[Tile; 2]) -> Share {
    let [(rows, row_stride), (columns, _)] = tiles.each_ref().map(|tile| lines(block, tile));
    Share { lines: [rows, columns], row_stride }
}

/// This thread's lines of `tile`, and how many neighbours among them one load gives.
fn lines(block: &Block, tile: &Tile) -> (Vec<Expr>, i64) {
    let ((first, lines), members) = (block.warp_lines(tile.side), MEMBERS[tile.side as usize]);
    let member =
        if tile.side == Side::Left { block.member().floor_div(MEMBERS[1]) } else { block.member().modulo(MEMBERS[1]) };
    let run = if tile.major == Major::Mn { tile.elements_in(PIECE_BYTES).min(lines / members) } else { 1 };
    (dealt(&first, lines / members, (&member, members), run), run)
}

pub(super) fn multiply<'k>(block: &Block<'_, 'k>, tiles: &[Tile; 2], step: &Expr, sums: &[Val<'k>]) -> Vec<Val<'k>> {
    let (mut sums, terms) = (sums.to_vec(), tiles[0].elements_in(PIECE_BYTES));
    for first in (0..block.tiling.depth).step_by(terms as usize) {
        let [left, right] = tiles.each_ref().map(|tile| load(block, tile, step, first, terms));
        for (left, right) in left.iter().zip(&right) {
            let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (*a, *b)));
            sums.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum = multiply_add(a, b, *sum, true));
        }
    }
    sums
}

/// For each of `terms` from the depth `first` on, the element of each of this thread's lines.
fn load<'k>(block: &Block<'_, 'k>, tile: &Tile, step: &Expr, first: i64, terms: i64) -> Vec<Vec<Val<'k>>> {
    let (emitter, (lines, run)) = (block.emitter, lines(block, tile));
    let read = |line: &Expr, depth: i64, lanes: i64| {
        let offset = tile.offset(emitter, step, line, &depth.into());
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
