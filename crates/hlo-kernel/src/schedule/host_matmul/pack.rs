//! Computes the factors into the order in which a tile reads them. Each is read along its grain.

use hlo_fusion::{Grain, HostBlocking, Side};
use hlo_index::{Expr, Range};

use super::Task;
use crate::Val;

impl<'k> Task<'_, 'k> {
    pub(super) fn left_at(&self, row: i64, depth: &Expr) -> Expr {
        match self.matmul.grains[0] {
            Grain::Depth => depth.clone() + row * self.blocking.block_depth,
            Grain::Lines => depth.clone() * self.blocking.tile_rows + row,
        }
    }

    /// By tile, then by depth, then by slot.
    pub(super) fn right_at(&self, slot: &Expr, depth: &Expr) -> Expr {
        let HostBlocking { lanes, tile_slots, block_depth, .. } = self.blocking;
        let term = slot.floor_div(tile_slots) * block_depth + depth.clone();
        (term * tile_slots + slot.modulo(tile_slots)) * i64::from(lanes)
    }

    pub(super) fn pack_left(&self, stretch: &Expr, first_row: &Expr) {
        let (emitter, rows) = (self.emitter, self.blocking.tile_rows);
        match self.matmul.grains[0] {
            Grain::Depth => self.for_each_run_of_terms(stretch, self.blocking.lanes, |place, depth, lanes| {
                for row in 0..rows {
                    let terms =
                        self.summand(Side::Left, &(first_row.clone() + row), &(depth.clone() + emitter.lane(lanes)));
                    emitter.store(self.left, &self.left_at(row, place), terms.splat(lanes));
                }
            }),
            Grain::Lines => self.for_each_run_of_terms(stretch, 1, |place, depth, _| {
                let terms = self.summand(Side::Left, &(first_row.clone() + emitter.lane(rows as u32)), depth);
                emitter.store(self.left, &self.left_at(0, place), terms.splat(rows as u32));
            }),
        }
    }

    pub(super) fn pack_right(&self, stretch: &Expr) {
        let (emitter, width) = (self.emitter, self.blocking.lanes);
        let store = |slot: &Expr, place: Expr, terms| emitter.store(self.right, &self.right_at(slot, &place), terms);
        match self.matmul.grains[1] {
            Grain::Lines => self.for_each_run_of_terms(stretch, self.unrolled() as u32, |place, depth, steps| {
                self.for_each_slot(|slot, column, lanes| {
                    for step in 0..i64::from(steps) {
                        let terms =
                            self.summand(Side::Right, &(column.clone() + emitter.lane(lanes)), &(depth.clone() + step));
                        store(slot, place.clone() + step, self.filled(terms.splat(lanes)));
                    }
                });
            }),
            Grain::Depth => self.for_each_slot(|slot, column, columns| {
                self.for_each_run_of_terms(stretch, width, |place, depth, lanes| {
                    let depth = depth.clone() + emitter.lane(lanes);
                    let line = |line: u32| match line < columns {
                        true => self.filled(
                            self.summand(Side::Right, &(column.clone() + i64::from(line)), &depth).splat(lanes),
                        ),
                        false => self.zeros(width),
                    };
                    let turned = emitter.k.transpose((0..width).map(line).collect());
                    (0..lanes.into())
                        .zip(turned)
                        .for_each(|(step, terms): (i64, _)| store(slot, place.clone() + step, terms));
                });
            }),
        }
        self.clear_idle_slots();
    }

    /// The last tile may reach past the last slot. Whatever the stack held there could be slow to multiply.
    fn clear_idle_slots(&self) {
        let HostBlocking { lanes, slots, tile_slots, block_slots, block_depth, .. } = self.blocking;
        let (last_block, used) = (slots / block_slots, slots % block_slots);
        let idle = used..used + (-used).rem_euclid(tile_slots);
        if !idle.is_empty() {
            self.site.when_within(&self.block[2], Range::exactly(last_block), |_| {
                self.site.for_each_in_chunk(0.into(), block_depth, block_depth, |depth| {
                    for slot in idle.clone() {
                        self.emitter.store(self.right, &self.right_at(&slot.into(), &depth), self.zeros(lanes));
                    }
                });
            });
        }
    }

    /// Visits a stretch in runs of at most `longest` terms, each with its place there, its depth and its length.
    fn for_each_run_of_terms(&self, stretch: &Expr, longest: u32, mut visit: impl FnMut(&Expr, &Expr, u32)) {
        let (depth, each, step) = (self.product.depth, self.blocking.block_depth, i64::from(longest));
        if depth >= step {
            self.for_each_of_block(stretch, each / step, depth / step, |run, place| {
                visit(&(place * step), &(run * step), longest)
            });
        }
        let start = depth - depth % step;
        if start < depth {
            self.site.when_within(stretch, Range::exactly(start / each), |_| {
                visit(&(start % each).into(), &start.into(), (depth - start) as u32)
            });
        }
    }

    fn summand(&self, side: Side, line: &Expr, depth: &Expr) -> Val<'k> {
        self.emitter.as_summand(self.product, self.emitter.factor(self.product, side, [&self.block[0], line, depth]))
    }

    /// `terms`, and zeros to make up a whole vector.
    fn filled(&self, terms: Val<'k>) -> Val<'k> {
        match self.blocking.lanes - terms.lanes() {
            0 => terms,
            idle => self.emitter.k.pack(&[terms, self.zeros(idle)]),
        }
    }
}
