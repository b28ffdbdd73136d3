//! The register tiles of one strip, and its epilogue.

use hlo_fusion::HostBlocking;
use hlo_index::Expr;

use super::task::{Task, for_each_in_share, locate};
use super::words::flushes_nothing;
use crate::Val;
use crate::ir::Prim;
use crate::ops::{add, multiply_add};
use crate::tile::dot::epilogue_index;

impl<'k> Task<'_, 'k> {
    /// Sums the K block from zero, and adds that to the strip of accumulators at `first`, unless it `is_first`.
    /// `right_exponent` is the least of the right factor, if that is in words of bf16.
    pub(super) fn multiply_strip(
        &self,
        row: &Expr,
        first: &Expr,
        is_first: Option<Val<'k>>,
        right_exponent: Option<Val<'k>>,
    ) {
        let (emitter, blocking, lanes) = (self.emitter, self.blocking, self.lanes());
        let is_exact = right_exponent.zip(self.packed[0]).map(|(right, left)| {
            let words = blocking.strips.size * blocking.steps();
            flushes_nothing([
                self.least_exponent(left, emitter.number(words), lanes.min(1 << words.trailing_zeros())),
                right,
            ])
        });
        self.for_each_tile(|tile, place| {
            let cells = (0..blocking.strips.size).flat_map(|row| (0..blocking.tile_vectors).map(move |it| (row, it)));
            let is_exact = is_exact.unwrap_or(emitter.k.int(Prim::Bool, 1));
            let totals = emitter.k.either(is_exact, |is_exact| self.sum_tile(row, (&tile, &place), is_exact));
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

    /// One vector for each row and each vector of the tile. Words of bf16 are taken apart unless their instruction `is_exact`.
    fn sum_tile(&self, row: &Expr, (tile, place): (&Expr, &Expr), is_exact: bool) -> Vec<Val<'k>> {
        let (k, blocking, lanes, part) = (self.emitter.k, self.blocking, self.lanes(), self.prim.part());
        let columns: Vec<Expr> = (0..blocking.tile_vectors).map(|it| self.column(tile, &it.into())).collect();
        // Each part of a complex left factor has accumulators of its own, and multiplies the right one's parts as they lie.
        let parts = if self.prim.is_complex() { 2 } else { 1 };
        let start = |vector: i64| match self.offsets {
            Some(offsets) => {
                self.emitter.load(offsets, &(self.offset_at(place, &vector.into()) + self.emitter.lane(lanes)))
            }
            None => k.int(part, 0).splat(parts * lanes),
        };
        let starts = Vec::from_iter((0..blocking.tile_vectors).map(start))
            .repeat(parts as usize * blocking.strips.size as usize);
        let add_product = |left: Val<'k>, right: Val<'k>, total: Val<'k>| match blocking.grouping {
            Some(grouping) if is_exact => self.add_words(grouping, [left, right], total),
            Some(_) => self.add_halves([left, right], total),
            None => multiply_add(left, right, total, blocking.has_fma),
        };
        let totals = self.fold_steps(&starts, &|step, totals| {
            let rights = columns.iter().zip(0..).map(|(column, vector)| self.right(place, vector, column, step));
            let rights = Vec::from_iter(rights.map(|it| if parts == 2 { it.regroup(part) } else { it }));
            let lefts = (0..blocking.strips.size).map(|number| self.left(row, number, step));
            let lefts = lefts.flat_map(|it| if parts == 2 { it.parts().to_vec() } else { vec![it] });
            let pairs = lefts.flat_map(|left| rights.iter().map(move |right| (left.splat(right.lanes()), *right)));
            pairs.zip(totals).map(|((left, right), total)| add_product(left, right, *total)).collect()
        });
        if parts == 1 {
            return totals;
        }
        let pairs = totals.chunks(2 * columns.len()).flat_map(|row| row.iter().zip(&row[columns.len()..]));
        let join = |(by_real, by_imaginary): (&Val<'k>, &Val<'k>)| {
            let [[ac, ad], [bc, bd]] = [by_real, by_imaginary].map(|it| it.regroup(self.prim).parts());
            (ac - bd).with_imaginary(ad + bc)
        };
        pairs.map(join).collect()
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

    pub(super) fn accumulator_at(&self, first: &Expr, row: &Expr, vector: &Expr) -> Expr {
        let in_row = self.blocking.block[2] * self.blocking.tile_vectors;
        first.clone() + (row.clone() * in_row + vector.clone()) * self.blocking.lanes()
    }
}
