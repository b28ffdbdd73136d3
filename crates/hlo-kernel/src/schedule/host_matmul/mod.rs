//! A matrix product on the host.
//!
//! A task owns a block of the result. For each stretch of the depth it packs the right factor, which then stays in the
//! second cache, while strips of the left one pass through the first. A finished strip goes straight to the epilogue.

mod pack;

use hlo_fusion::{HostBlocking, Matmul, Product};
use hlo_index::{Expr, Range, delinearize};

use super::{Grid, Site, ceil_div};
use crate::Val;
use crate::emit::{Emitter, add, multiply_add};
use crate::ir::{BufferId, Prim, Space};

pub(super) fn emit(site: &Site, matmul: &Matmul, places: &[usize], vector_bytes: u32, cores: u32) -> Grid {
    let (emitter, product) = (site.emitter, &matmul.product);
    let prim = emitter.sum_type(product);
    let blocking = HostBlocking::choose(product, prim.bytes(), vector_bytes, cores);
    let (grid, stretches) = (blocking.grid(product), ceil_div(product.depth, blocking.block_depth));
    let blocks = grid.iter().product();
    let (width, buffer) =
        (blocking.block_slots * i64::from(blocking.lanes), |len| emitter.k.buffer(Space::Shared, prim, len));
    let sums = buffer(if stretches > 1 { blocking.block_rows } else { blocking.tile_rows } * width);
    let task = Task {
        site,
        emitter,
        matmul,
        product,
        blocking,
        prim,
        // Processors with narrow vectors have no fused multiply-add, and would call a library for it.
        has_fma: vector_bytes > 16,
        block: delinearize(&site.block(blocks), &grid).try_into().expect("the grid has three axes"),
        left: buffer(blocking.tile_rows * blocking.block_depth),
        right: buffer(blocking.block_depth * width),
        sums,
        totals: if blocking.group.is_some() { buffer(blocking.block_rows * width) } else { sums },
    };
    site.for_each_in_chunk(0.into(), stretches, stretches, |stretch| {
        task.pack_right(&stretch);
        let (strips, each) = (ceil_div(product.rows, blocking.tile_rows), blocking.block_rows / blocking.tile_rows);
        task.for_each_of_block(&task.block[1], each, strips, |strip, place| {
            // The last strip moves back to lie inside the product, and repeats some rows of the one before.
            let own_rows = strip * blocking.tile_rows;
            let first_row = emitter.confine(&own_rows, Range::new(0, product.rows - blocking.tile_rows)).1;
            let sums = if stretches > 1 { place * (blocking.tile_rows * width) } else { 0.into() };
            task.pack_left(&stretch, &first_row);
            task.multiply_strip(&stretch, &sums);
            if let Some(group) = blocking.group {
                let ends_group = emitter.index(&stretch.modulo(group)).eq(group - 1);
                emitter.k.when(ends_group | emitter.index(&stretch).eq(stretches - 1), || {
                    task.add_to_totals(&sums, emitter.index(&stretch).lt(group))
                });
            }
            site.when_within(&stretch, Range::exactly(stretches - 1), |_| {
                task.finish_strip(places, &first_row, &own_rows, &sums)
            });
        });
    });
    Grid { blocks, threads: 1 }
}

struct Task<'a, 'k> {
    site: &'a Site<'a, 'k>,
    emitter: &'a Emitter<'k>,
    matmul: &'a Matmul,
    product: &'a Product,
    blocking: HostBlocking,
    prim: Prim,
    has_fma: bool,
    /// Its batch, and its place among the blocks of rows and of columns.
    block: [Expr; 3],
    left: BufferId,
    right: BufferId,
    /// By row, then by slot.
    sums: BufferId,
    /// The sums of all finished groups, if the depth is summed in groups, and otherwise `sums`.
    totals: BufferId,
}

impl<'k> Task<'_, 'k> {
    /// Sums one stretch of terms from zero, and adds that to the strip of sums that starts at `sums`.
    fn multiply_strip(&self, stretch: &Expr, sums: &Expr) {
        let HostBlocking { lanes, slots, tile_rows, tile_slots, block_slots, .. } = self.blocking;
        let (emitter, lane) = (self.emitter, self.emitter.lane(lanes));
        self.for_each_of_block(&self.block[2], block_slots / tile_slots, ceil_div(slots, tile_slots), |_, tile| {
            let cells = (0..tile_rows).flat_map(|row| (0..tile_slots).map(move |slot| (row, slot)));
            let place = |(row, slot): (i64, i64)| self.sums_at(sums, &row.into(), &(tile.clone() * tile_slots + slot));
            let zeros = vec![self.zeros(lanes); cells.clone().count()];
            let totals = self.fold_depth(stretch, self.unrolled(), &zeros, |first, state| {
                (0..self.unrolled())
                    .fold(state.to_vec(), |state, step| self.add_term(&tile, &(first.clone() + step), state))
            });
            let in_group = self.blocking.group.map_or(stretch.clone(), |group| stretch.modulo(group));
            emitter.k.either(emitter.index(&in_group).eq(0), |is_first| {
                for (cell, total) in cells.clone().zip(&totals) {
                    let earlier = || emitter.load(self.sums, &(place(cell) + lane.clone()));
                    emitter.store(self.sums, &place(cell), if is_first { *total } else { add(earlier(), *total) });
                }
                Vec::new()
            });
        });
    }

    /// Adds the strip of a group's sums that starts at `sums` to the totals.
    fn add_to_totals(&self, sums: &Expr, is_first_group: Val<'k>) {
        let (emitter, HostBlocking { lanes, tile_rows, .. }) = (self.emitter, self.blocking);
        self.site.for_each_in_chunk(0.into(), tile_rows, tile_rows, |row| {
            self.for_each_slot(|slot, _, _| {
                let start = self.sums_at(sums, &row, slot);
                let read = |buffer| emitter.load(buffer, &(start.clone() + emitter.lane(lanes)));
                let total = emitter.k.either(is_first_group, |is_first| {
                    vec![if is_first { read(self.sums) } else { add(read(self.totals), read(self.sums)) }]
                });
                emitter.store(self.totals, &start, total[0]);
            });
        });
    }

    fn add_term(&self, tile: &Expr, depth: &Expr, mut sums: Vec<Val<'k>>) -> Vec<Val<'k>> {
        let (emitter, HostBlocking { lanes, tile_slots, .. }) = (self.emitter, self.blocking);
        let right = |slot: i64| self.right_at(&(tile.clone() * tile_slots + slot), depth) + emitter.lane(lanes);
        let rights: Vec<Val> = (0..tile_slots).map(|slot| emitter.load(self.right, &right(slot))).collect();
        for (row, sums) in (0..).zip(sums.chunks_mut(rights.len())) {
            let left = emitter.load(self.left, &self.left_at(row, depth)).splat(lanes);
            for (sum, right) in sums.iter_mut().zip(&rights) {
                *sum = multiply_add(left, *right, *sum, self.has_fma);
            }
        }
        sums
    }

    /// Writes the results for the rows from `own_rows` to the end of the strip that starts at `first_row`.
    fn finish_strip(&self, places: &[usize], first_row: &Expr, own_rows: &Expr, sums: &Expr) {
        let (emitter, product, tile_rows) = (self.emitter, self.product, self.blocking.tile_rows);
        let repeated = emitter.index(&(own_rows.clone() - first_row.clone()));
        emitter.k.count((repeated, emitter.number(tile_rows), 1), &[], |row, _| {
            let row = emitter.variable(row, Range::below(tile_rows));
            self.for_each_slot(|slot, column, lanes| {
                let totals = emitter.load(self.totals, &(self.sums_at(sums, &row, slot) + emitter.lane(lanes)));
                let start = product.position(&self.block[0], &(first_row.clone() + row.clone()), column);
                emitter.store_from_sums(product, places, &start, totals);
            });
            Vec::new()
        });
    }

    fn sums_at(&self, strip: &Expr, row: &Expr, slot: &Expr) -> Expr {
        strip.clone() + (row.clone() * self.blocking.block_slots + slot.clone()) * i64::from(self.blocking.lanes)
    }

    /// Visits the slots of the block, each with its place there, its first column and the lanes that it uses.
    fn for_each_slot(&self, mut visit: impl FnMut(&Expr, &Expr, u32)) {
        let HostBlocking { lanes, run, slots, block_slots, .. } = self.blocking;
        let (width, each) = (i64::from(lanes), ceil_div(run, lanes.into()));
        self.for_each_of_block(&self.block[2], block_slots, slots, |slot, place| {
            let (start, within, full) = (slot.floor_div(each) * run, slot.modulo(each), run / width);
            self.site.when_within(&within, Range::new(0, full - 1), |within| {
                visit(&place, &(start.clone() + within * width), lanes)
            });
            self.site.when_within(&within, Range::new(full, each - 1), |_| {
                visit(&place, &(start.clone() + full * width), (run % width) as u32)
            });
        });
    }

    /// Visits what block number `block` has of `total` things, `each` to a block, with their places in it.
    fn for_each_of_block(&self, block: &Expr, each: i64, total: i64, mut visit: impl FnMut(Expr, Expr)) {
        let (emitter, first) = (self.emitter, block.clone() * each);
        self.site.for_each_in_chunk(block.clone(), each, total, |number| {
            let place = emitter.variable(emitter.index(&(number.clone() - first.clone())), Range::below(each));
            visit(number, place)
        });
    }

    /// Folds over the whole groups of `step` terms in a stretch, each given by the place there of its first term.
    fn fold_depth(
        &self,
        stretch: &Expr,
        step: i64,
        initial: &[Val<'k>],
        mut round: impl FnMut(Expr, &[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        let (emitter, each) = (self.emitter, self.blocking.block_depth / step);
        let remaining = emitter.index(&(stretch.clone() * -each + self.product.depth / step));
        emitter.k.count((emitter.number(0), remaining.min(each), 1), initial, |group, state| {
            round(emitter.variable(group, Range::below(each)) * step, state)
        })
    }

    /// How many terms a round of the innermost loop takes. It divides every stretch.
    fn unrolled(&self) -> i64 {
        1 << self.product.depth.trailing_zeros().min(2)
    }

    fn zeros(&self, lanes: u32) -> Val<'k> {
        self.emitter.k.int(self.prim, 0).splat(lanes)
    }
}
