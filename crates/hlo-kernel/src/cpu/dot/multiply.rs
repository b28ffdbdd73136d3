//! The register tiles of one strip, and its epilogue.

use hlo_fusion::HostBlocking;
use hlo_index::{Expr, Range};

use super::task::{Task, for_each_in_share, locate};
use crate::Val;
use crate::ir::Prim;
use crate::ops::{add, multiply_add};
use crate::tile::dot::epilogue_index;

impl<'k> Task<'_, 'k> {
    /// Sums the K block from zero, and adds that to the strip of accumulators at `first`, unless it `is_first`.
    pub(super) fn multiply_strip(&self, row: &Expr, first: &Expr, is_first: Option<Val<'k>>) {
        let (emitter, blocking, lanes) = (self.emitter, self.blocking, self.lanes());
        self.for_each_tile(|tile, place| {
            let columns: Vec<Expr> = (0..blocking.tile_vectors).map(|it| self.column(&tile, &it.into())).collect();
            let cells = (0..blocking.strips.size).flat_map(|row| (0..blocking.tile_vectors).map(move |it| (row, it)));
            let zeros = vec![self.zeros(lanes); cells.clone().count()];
            let totals = self.fold_terms(&blocking.k_loops(), &0.into(), &zeros, &|term, totals| {
                let rights = columns.iter().zip(0..).map(|(column, vector)| self.right(&place, vector, column, term));
                let (rights, mut totals) = (rights.collect::<Vec<_>>(), totals.to_vec());
                for (number, totals) in (0..).zip(totals.chunks_mut(rights.len())) {
                    let left = self.left(row, number, term).splat(lanes);
                    let pairs = totals.iter_mut().zip(&rights);
                    pairs.for_each(|(total, right)| *total = multiply_add(left, *right, *total, blocking.has_fma));
                }
                totals
            });
            emitter.k.either(is_first.unwrap_or(emitter.k.int(Prim::Bool, 1)), |is_first| {
                for ((row, vector), total) in cells.clone().zip(&totals) {
                    let at = self.accumulator_at(first, &row.into(), &(place.clone() * blocking.tile_vectors + vector));
                    let earlier = || emitter.load(self.accumulators, &(at.clone() + emitter.lane(lanes)));
                    emitter.store(self.accumulators, &at, if is_first { *total } else { add(earlier(), *total) });
                }
                Vec::new()
            });
        });
    }

    /// Folds `step` over the terms of the K block, past its overlap, by their places in it.
    fn fold_terms(&self, loops: &[(i64, i64)], outer: &Expr, state: &[Val<'k>], step: &Step<'_, 'k>) -> Vec<Val<'k>> {
        let (emitter, Some((&(count, stride), inner))) = (self.emitter, loops.split_first()) else {
            return step(outer, state);
        };
        let is_cut = count * stride == self.blocking.k_blocks.size;
        let start = if is_cut { self.overlap.floor_div(stride) } else { 0.into() };
        emitter.k.count((emitter.index(&start), emitter.number(count), 1), state, |counter, state| {
            let term = outer.clone() + emitter.variable(counter, Range::below(count)) * stride;
            self.fold_terms(inner, &term, state, step)
        })
    }

    /// Runs the epilogue on the strip of accumulators at `first`.
    pub(super) fn finish_strip(&self, part: &Expr, row: &Expr, first: &Expr) {
        let (emitter, &HostBlocking { strips, vectors, tile_vectors, block, .. }) = (self.emitter, self.blocking);
        let write = |in_strip: &Expr, (vector, place): (&Expr, &Expr), in_vector: &Expr| {
            let totals =
                emitter.load(self.accumulators, &(self.accumulator_at(first, in_strip, place) + in_vector.clone()));
            let column = locate(emitter, vectors, vector).0 + in_vector.clone();
            let index = epilogue_index(self.dot, part, [self.batch.clone(), row.clone() + in_strip.clone(), column]);
            self.site.run_staged(&self.dot.epilogue, &index, &[totals]);
        };
        let for_each_vector = |visit: &dyn Fn((&Expr, &Expr))| {
            let each = block[2] * tile_vectors;
            for_each_in_share(self.emitter, &self.across, each, vectors.count(), |vector, place| {
                visit((&vector, &place))
            })
        };
        if self.blocking.is_transposed {
            let rows = emitter.lane(strips.size as u32);
            for_each_vector(&|vector| self.for_each(vectors.size, |lane| write(&rows, vector, &lane)));
        } else {
            let columns = emitter.lane(vectors.size as u32);
            self.for_each(strips.size, |row| for_each_vector(&|vector| write(&row, vector, &columns)));
        }
    }

    fn accumulator_at(&self, first: &Expr, row: &Expr, vector: &Expr) -> Expr {
        let in_row = self.blocking.block[2] * self.blocking.tile_vectors;
        first.clone() + (row.clone() * in_row + vector.clone()) * self.blocking.lanes()
    }
}

/// From the place of a term and the accumulators before it, those after it.
type Step<'a, 'k> = dyn Fn(&Expr, &[Val<'k>]) -> Vec<Val<'k>> + 'a;
