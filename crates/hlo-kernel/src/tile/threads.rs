//! Combines the partial results of threads: by shuffles within a warp, and through shared memory between warps.

use hlo_index::Expr;
use hlo_tile::Fold;

use super::TileEmitter;
use super::fragment::{Span, picks};
use super::reduce::Partial;
use crate::Val;
use crate::ir::Prim;
use crate::words::{Array, shuffle};

/// One element of a fold's partial result, by component.
type Scalars<'a, 'k> = (&'a Fold, Vec<Val<'k>>);

impl<'k> TileEmitter<'_, 'k> {
    /// Gives each thread the totals over all that differ from it only in `bits`.
    pub(super) fn across_threads(
        &self,
        folds: &[Fold],
        partials: Vec<Partial<'k>>,
        span: Span,
        bits: i64,
    ) -> Vec<Partial<'k>> {
        if bits == 0 {
            return partials;
        }
        let (points, in_warp) = (Vec::from_iter(0..self.lanes.points(span)), bits & (self.site.machine.warp - 1));
        let mut elements: Vec<Scalars> = Vec::new();
        for (fold, partial) in folds.iter().zip(&partials) {
            for (vector, lane) in picks(&partial[0], &points) {
                let scalars = partial.iter().map(|component| component[vector].extract(lane, 1)).collect();
                elements.push((fold, self.butterfly(fold, scalars, in_warp)));
            }
        }
        if bits != in_warp {
            elements = self.across_warps(elements, in_warp, bits - in_warp);
        }
        let partial = |elements: &[Scalars<'_, 'k>]| {
            let component = |number: usize| Vec::from_iter(elements.iter().map(|(_, scalars)| scalars[number]));
            (0..elements[0].1.len()).map(|number| self.lanes.select(&component(number), &points)).collect()
        };
        elements.chunks(points.len()).map(partial).collect()
    }

    /// Neighbours combine first, and the lower of two has the earlier terms.
    fn butterfly(&self, fold: &Fold, own: Vec<Val<'k>>, bits: i64) -> Vec<Val<'k>> {
        each_bit(bits).fold(own, |own, bit| {
            let other = Vec::from_iter(own.iter().map(|scalar| shuffle(*scalar, bit as u32)));
            if own.len() == 1 {
                return self.merge(fold, &own, &other);
            }
            let is_lower = (self.k.thread(Prim::I32) & bit).eq(0);
            let pick =
                |a: &[Val<'k>], b: &[Val<'k>]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| is_lower.select(*a, *b)));
            self.merge(fold, &pick(&own, &other), &pick(&other, &own))
        })
    }

    fn across_warps<'a>(&self, elements: Vec<Scalars<'a, 'k>>, in_warp: i64, of_warps: i64) -> Vec<Scalars<'a, 'k>> {
        let (emitter, warps, rows) = (self.emitter, 1 << of_warps.count_ones(), 1 << self.thread_bits.count_ones());
        let slot = |warp: Expr| warp * rows + self.thread_digits(self.thread_bits);
        let declare = |scalar: &Val| Array::shared(emitter, scalar.prim(), warps * rows);
        let arrays = Vec::from_iter(elements.iter().map(|(_, scalars)| Vec::from_iter(scalars.iter().map(declare))));
        let is_writer = self.is_first_among(!(self.thread_bits | of_warps)).unwrap_or(self.k.int(Prim::Bool, 1));
        self.k.when(is_writer, || {
            let pairs = arrays.iter().flatten().zip(elements.iter().flat_map(|(_, scalars)| scalars));
            pairs.for_each(|(array, scalar)| array.store(emitter, &slot(self.thread_digits(of_warps)), *scalar));
        });
        self.k.barrier();
        // As many threads of a warp as can each read a share of the warps' results, and combine those by shuffles.
        let sharing = each_bit(in_warp).take(of_warps.count_ones() as usize).sum::<i64>();
        let each = warps >> sharing.count_ones();
        let total = |((fold, _), arrays): (Scalars<'a, 'k>, Vec<Array>)| {
            let read = |warp: i64| {
                let slot = slot(self.thread_digits(sharing) * each + warp);
                Vec::from_iter(arrays.iter().map(|array| array.load(emitter, &slot)))
            };
            let share = (1..each).fold(read(0), |total, warp| self.merge(fold, &total, &read(warp)));
            (fold, self.butterfly(fold, share, sharing))
        };
        elements.into_iter().zip(arrays).map(total).collect()
    }
}

fn each_bit(bits: i64) -> impl Iterator<Item = i64> {
    (0..i64::BITS - bits.leading_zeros()).map(|place| 1 << place).filter(move |bit| bits & bit != 0)
}
