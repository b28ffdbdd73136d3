//! One K block of one task, and the loops over its parts.

use hlo_fusion::{HostBlocking, Pieces, Side};
use hlo_index::{Expr, Range};
use hlo_tile::Dot;

use crate::Val;
use crate::emitter::Emitter;
use crate::ir::{BufferId, Prim};
use crate::site::Site;

pub(super) struct Task<'a, 'k> {
    pub site: &'a Site<'a, 'k>,
    pub emitter: &'a Emitter<'k>,
    pub dot: &'a Dot,
    pub blocking: &'a HostBlocking,
    pub prim: Prim,
    pub batch: Expr,
    /// Its place among the blocks of columns.
    pub across: Expr,
    /// Its first term, and how many of its terms the K block before it has summed.
    pub depth: Expr,
    pub overlap: Expr,
    pub packed: [Option<BufferId>; 2],
    /// By strip, then by row, then by vector.
    pub accumulators: BufferId,
    /// By vector, what each sum starts from if the left factor is biased.
    pub offsets: Option<BufferId>,
}

impl<'k> Task<'_, 'k> {
    /// Visits the tiles of the block, each with its place there.
    pub fn for_each_tile(&self, visit: impl FnMut(Expr, Expr)) {
        for_each_in_share(self.emitter, &self.across, self.blocking.block[2], self.blocking.tiles(), visit);
    }

    pub fn for_each(&self, count: i64, mut visit: impl FnMut(Expr)) {
        for_each_in_share(self.emitter, &0.into(), count, count, |number, _| visit(number));
    }

    /// The first column of a vector of `tile`. The last tile repeats the last vector until it is full.
    pub fn column(&self, tile: &Expr, vector: &Expr) -> Expr {
        let HostBlocking { vectors, tile_vectors, .. } = *self.blocking;
        let vector = tile.clone() * tile_vectors + vector.clone();
        locate(self.emitter, vectors, &self.emitter.confine(&vector, Range::below(vectors.count())).1).0
    }

    pub fn lanes(&self) -> u32 {
        self.blocking.lanes() as u32
    }

    /// Folds `visit` over the steps of the K block, past its overlap, by their places in it.
    pub fn fold_steps(&self, state: &[Val<'k>], visit: &Step<'_, 'k>) -> Vec<Val<'k>> {
        self.fold_loops(&self.blocking.k_loops(), &0.into(), state, visit)
    }

    fn fold_loops(&self, loops: &[(i64, i64)], outer: &Expr, state: &[Val<'k>], visit: &Step<'_, 'k>) -> Vec<Val<'k>> {
        let (emitter, Some((&(count, stride), inner))) = (self.emitter, loops.split_first()) else {
            return visit(outer, state);
        };
        let is_cut = count * stride == self.blocking.steps();
        let start = if is_cut { self.overlap.floor_div(stride * self.blocking.group()) } else { 0.into() };
        emitter.k.count((emitter.index(&start), emitter.number(count), 1), state, |counter, state| {
            let step = outer.clone() + emitter.variable(counter, Range::below(count)) * stride;
            self.fold_loops(inner, &step, state, visit)
        })
    }

    /// `lanes` elements of `side`, at the place `term` in the K block.
    pub fn factor(&self, side: Side, line: &Expr, term: &Expr, lanes: i64) -> Val<'k> {
        let index = [self.batch.clone(), line.clone(), self.depth.clone() + term.clone()];
        self.site.run_staged(&self.dot.factors[side as usize].element, &index, &[])[0].splat(lanes as u32)
    }
}

/// From the place of a step and the accumulators before it, those after it.
type Step<'a, 'k> = dyn Fn(&Expr, &[Val<'k>]) -> Vec<Val<'k>> + 'a;

/// Visits what share number `share` has of `total` things, `each` to a share, with their places in it.
pub(super) fn for_each_in_share(
    emitter: &Emitter,
    share: &Expr,
    each: i64,
    total: i64,
    mut visit: impl FnMut(Expr, Expr),
) {
    let first = share.clone() * each;
    if each == 1 {
        return visit(first, 0.into());
    }
    let (start, end) = (emitter.index(&first), emitter.index(&(first.clone() + each)));
    let end = if first.range().max + each > total { end.min(total) } else { end };
    emitter.k.count((start, end, 1), &[], |number, _| {
        visit(emitter.variable(number, Range::below(total)), emitter.variable(number - start, Range::below(each)));
        Vec::new()
    });
}

/// Where piece number `piece` starts, and by how much it has moved back.
pub(super) fn locate(emitter: &Emitter, pieces: Pieces, piece: &Expr) -> (Expr, Expr) {
    let (unit, in_run) = (pieces.alignment(), pieces.in_run());
    let unmoved = piece.modulo(in_run) * (pieces.size / unit);
    let moved = emitter.confine(&unmoved, Range::new(0, (pieces.run - pieces.size) / unit)).1;
    (piece.floor_div(in_run) * pieces.run + moved.clone() * unit, (unmoved - moved) * unit)
}
