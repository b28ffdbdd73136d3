//! Which tile of the result a block sums, and which lines of it a warp does.

use hlo_fusion::{GpuTiling, Side};
use hlo_index::{Expr, Range, ceil_div, delinearize};
use hlo_target::GpuArch;
use hlo_tile::Dot;

use crate::Val;
use crate::emitter::Emitter;
use crate::ir::{GpuOp, Prim};
use crate::site::Site;

/// Blocks go down this many tiles before they go across, so that those that run together share factors in L2.
const BAND_TILES: i64 = 16;

#[derive(Clone)]
pub(super) struct Block<'a, 'k> {
    pub site: &'a Site<'a, 'k>,
    pub emitter: &'a Emitter<'k>,
    pub dot: &'a Dot,
    pub tiling: &'a GpuTiling,
    pub batch: Expr,
    /// The first row and column of its tile.
    pub origin: [Expr; 2],
    pub part: Expr,
    pub thread: Expr,
    /// Which of the warpgroups that take turns this is.
    pub turn: Expr,
}

/// The rows and the columns of the tile whose accumulators a thread holds, row by row.
pub(super) struct Fragment {
    pub lines: [Vec<Expr>; 2],
    /// How many rows lie between those of neighbouring threads.
    pub row_stride: i64,
}

impl Fragment {
    pub fn count(&self) -> usize {
        self.lines[0].len() * self.lines[1].len()
    }
}

impl<'a, 'k> Block<'a, 'k> {
    /// `number` counts through the tiles of every batch and part.
    pub fn new(site: &'a Site<'a, 'k>, dot: &'a Dot, tiling: &'a GpuTiling, number: &Expr, thread: Expr) -> Self {
        let (emitter, [down, across]) = (site.emitter, tiling.counts(dot.size));
        let grid = [dot.size.batches, tiling.parts, down * across];
        let [batch, part, tile] = delinearize(number, &grid).try_into().expect("it has three axes");
        let band = BAND_TILES.min(down);
        let (top, within) = (tile.floor_div(band * across) * band, tile.modulo(band * across));
        // The last band may be lower.
        let height = if down % band == 0 {
            emitter.number(band)
        } else {
            (emitter.number(down) - emitter.index(&top)).min(band)
        };
        let within = emitter.index(&within);
        let row = emitter.variable(emitter.index(&top) + within % height, Range::below(down));
        let column = emitter.variable(within / height, Range::below(across));
        let origin = [row * tiling.size[0], column * tiling.lines(Side::Right)];
        Self { site, emitter, dot, tiling, batch, origin, part, thread, turn: 0.into() }
    }

    /// The same, with what depends on the thread computed from here on.
    pub fn pinned(&self) -> Self {
        let (emitter, thread) = (self.emitter, self.emitter.index(&self.thread).convert(Prim::U32));
        let pinned = emitter.k.gpu(GpuOp::Pin, &[thread], &[thread.ty()])[0].convert(emitter.index_type);
        Self { thread: emitter.variable(pinned, self.thread.range()), ..self.clone() }
    }

    /// The first K block of its part, and the one after the last.
    pub fn k_blocks(&self) -> (Val<'k>, Val<'k>) {
        let all = self.tiling.k_blocks(self.dot.size);
        let in_part = ceil_div(all, self.tiling.parts);
        let first = self.emitter.index(&(self.part.clone() * in_part));
        (first, if self.tiling.parts == 1 { self.emitter.number(all) } else { (first + in_part).min(all) })
    }

    /// This thread's number in its warp.
    pub fn lane_id(&self) -> Expr {
        self.thread.modulo(GpuArch::WARP.into())
    }

    /// The first line of `side` that this thread's warp multiplies, and how many it does.
    pub fn warp_lines(&self, side: Side) -> (Expr, i64) {
        let (warp, warps) = (self.thread.floor_div(GpuArch::WARP.into()), self.tiling.warps);
        let place = if side == Side::Left { warp.modulo(warps[0]) } else { warp.floor_div(warps[0]) };
        let count = self.tiling.size[side as usize] / warps[side as usize];
        (place * count, count)
    }
}

/// The first `count` lines of the thread numbered `member`, when runs of `run` lines are dealt to `members` threads.
pub(super) fn dealt(first: &Expr, count: i64, (member, members): (&Expr, i64), run: i64) -> Vec<Expr> {
    (0..count).map(|line| first.clone() + member.clone() * run + (line / run * members * run + line % run)).collect()
}
