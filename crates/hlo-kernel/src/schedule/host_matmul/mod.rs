//! A matrix product on the host.
//!
//! A task owns a block of the result. For each K block it packs the right factor, which then stays in L2, while strips
//! of the left one pass through L1. A finished strip goes straight to the epilogue.
//!
//! Where [pieces](hlo_fusion::Pieces) overlap, an element is computed and stored twice, with the same bits.

mod pack;

use hlo_fusion::{HostBlocking, Join, Packing, Product, Side};
use hlo_index::{Expr, Range, delinearize};

use super::{Grid, Site, split_k};
use crate::Val;
use crate::emit::{Emitter, add, multiply_add};
use crate::ir::{BufferId, Prim, Space};

pub(super) fn emit(
    site: &Site,
    product: &Product,
    blocking: &HostBlocking,
    join: Option<Join>,
    places: &[usize],
) -> Grid {
    let (emitter, grid) = (site.emitter, blocking.grid(product.size.batches));
    let (blocks, prim) = (grid.iter().product(), emitter.accumulator_type(product));
    let [batches, part, down, across] = delinearize(&site.block(blocks), &grid).try_into().expect("it has four axes");
    let HostBlocking { strips, k_blocks, tile_vectors, block, .. } = *blocking;
    let (width, part_blocks) = (block[2] * tile_vectors * blocking.lanes(), blocking.part_blocks());
    let buffer = |len| emitter.k.buffer(Space::Shared, prim, len);
    let packed = [(0, strips.size), (1, width)]
        .map(|(side, lines)| (blocking.packing[side] != Packing::None).then(|| buffer(lines * k_blocks.size)));
    let accumulators = buffer(if part_blocks > 1 { block[1] } else { 1 } * strips.size * width);
    for_each_in_share(site, &batches, block[0], product.size.batches, |batch, _| {
        for_each_in_share(site, &part, part_blocks, k_blocks.count(), |k_block, in_part| {
            let (depth, overlap) = site.locate(k_blocks, &k_block);
            let (batch, across) = (batch.clone(), across.clone());
            let task =
                Task { site, emitter, product, blocking, prim, batch, across, depth, overlap, packed, accumulators };
            task.pack_right();
            for_each_in_share(site, &down, block[1], strips.count(), |strip, place| {
                let row = site.locate(strips, &strip).0;
                let first = if part_blocks > 1 { place * (strips.size * width) } else { 0.into() };
                task.pack_left(&row);
                task.multiply_strip(&row, &first, (part_blocks > 1).then(|| emitter.index(&in_part).eq(0)));
                let is_last =
                    emitter.index(&in_part).eq(part_blocks - 1) | emitter.index(&k_block).eq(k_blocks.count() - 1);
                emitter.k.when(is_last, || {
                    task.finish_strip(&row, &first, |position, totals| match join {
                        Some(join) => split_k::store_part(site, join, &part, position, totals),
                        None => emitter.run_epilogue(product, places, position, totals),
                    })
                });
            });
        });
    });
    Grid { blocks, threads: 1 }
}

/// Visits what share number `share` has of `total` things, `each` to a share, with their places in it.
fn for_each_in_share(site: &Site, share: &Expr, each: i64, total: i64, mut visit: impl FnMut(Expr, Expr)) {
    let (emitter, first) = (site.emitter, share.clone() * each);
    if each == 1 {
        return visit(first, 0.into());
    }
    site.for_each_in_chunk(share.clone(), each, total, |number| {
        let place = emitter.variable(emitter.index(&(number.clone() - first.clone())), Range::below(each));
        visit(number, place)
    });
}

/// One K block of one task.
struct Task<'a, 'k> {
    site: &'a Site<'a, 'k>,
    emitter: &'a Emitter<'k>,
    product: &'a Product,
    blocking: &'a HostBlocking,
    prim: Prim,
    batch: Expr,
    /// Its place among the blocks of columns.
    across: Expr,
    /// Its first term, and how many of its terms the K block before it has summed.
    depth: Expr,
    overlap: Expr,
    packed: [Option<BufferId>; 2],
    /// By strip, then by row, then by vector.
    accumulators: BufferId,
}

impl<'k> Task<'_, 'k> {
    /// Sums the K block from zero, and adds that to the strip of accumulators at `first`, unless it `is_first`.
    fn multiply_strip(&self, row: &Expr, first: &Expr, is_first: Option<Val<'k>>) {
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

    /// Gives `store` each run of the strip's totals, with its position in the result.
    fn finish_strip(&self, row: &Expr, first: &Expr, store: impl Fn(&Expr, Val<'k>)) {
        let (emitter, &HostBlocking { strips, vectors, tile_vectors, block, .. }) = (self.emitter, self.blocking);
        let write = |in_strip: &Expr, (vector, place): (&Expr, &Expr), in_vector: &Expr, lanes: Expr| {
            let column = self.site.locate(vectors, vector).0 + in_vector.clone();
            let at = self.accumulator_at(first, in_strip, place) + in_vector.clone() + lanes;
            let position = self.product.position(&self.batch, &(row.clone() + in_strip.clone()), &column);
            store(&position, emitter.load(self.accumulators, &at));
        };
        let for_each_vector = |visit: &dyn Fn((&Expr, &Expr))| {
            let each = block[2] * tile_vectors;
            for_each_in_share(self.site, &self.across, each, vectors.count(), |vector, place| visit((&vector, &place)))
        };
        if self.blocking.is_transposed {
            let rows = self.accumulator_at(&0.into(), &emitter.lane(strips.size as u32), &0.into());
            for_each_vector(&|vector| {
                self.for_each(vectors.size, |lane| write(&0.into(), vector, &lane, rows.clone()))
            });
        } else {
            let columns = emitter.lane(vectors.size as u32);
            self.for_each(strips.size, |row| {
                for_each_vector(&|vector| write(&row, vector, &0.into(), columns.clone()))
            });
        }
    }

    fn accumulator_at(&self, first: &Expr, row: &Expr, vector: &Expr) -> Expr {
        let in_row = self.blocking.block[2] * self.blocking.tile_vectors;
        first.clone() + (row.clone() * in_row + vector.clone()) * self.blocking.lanes()
    }

    /// Visits the tiles of the block, each with its place there.
    fn for_each_tile(&self, visit: impl FnMut(Expr, Expr)) {
        for_each_in_share(self.site, &self.across, self.blocking.block[2], self.blocking.tiles(), visit);
    }

    fn for_each(&self, count: i64, mut visit: impl FnMut(Expr)) {
        for_each_in_share(self.site, &0.into(), count, count, |number, _| visit(number));
    }

    /// The first column of a vector of `tile`. The last tile repeats the last vector until it is full.
    fn column(&self, tile: &Expr, vector: &Expr) -> Expr {
        let HostBlocking { vectors, tile_vectors, .. } = *self.blocking;
        let vector = tile.clone() * tile_vectors + vector.clone();
        self.site.locate(vectors, &self.emitter.confine(&vector, Range::below(vectors.count())).1).0
    }

    fn lanes(&self) -> u32 {
        self.blocking.lanes() as u32
    }

    fn zeros(&self, lanes: u32) -> Val<'k> {
        self.emitter.k.int(self.prim, 0).splat(lanes)
    }

    /// `lanes` elements of `side`, at the place `term` in the K block.
    fn factor(&self, side: Side, line: &Expr, term: &Expr, lanes: i64) -> Val<'k> {
        let factor = self.emitter.factor(self.product, side, [&self.batch, line, &(self.depth.clone() + term.clone())]);
        self.emitter.as_summand(self.product, factor).splat(lanes as u32)
    }
}

/// From the place of a term and the accumulators before it, those after it.
type Step<'a, 'k> = dyn Fn(&Expr, &[Val<'k>]) -> Vec<Val<'k>> + 'a;
