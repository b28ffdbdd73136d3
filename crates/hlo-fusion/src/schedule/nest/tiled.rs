//! The counts that follow from a tiling: of vectors, of rounds, and of the runs of memory that an access covers.

use hlo_index::ceil_div;
use hlo_target::Machine;
use smallvec::SmallVec;

use super::space::{Access, Axes, Seam, Space};
use super::tilings::Tiling;
use crate::schedule::Layout;

pub(super) struct Tiled<'a> {
    pub space: &'a Space,
    pub tiling: &'a Tiling,
    pub machine: &'a Machine,
    /// How many lanes one instruction computes.
    pub simd: i64,
    /// One thread's, over all reduced axes.
    pub rounds: i64,
    /// How often some thread starts on a tile of the kept axes.
    pub rows: f64,
}

/// Runs of memory that lie apart.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    pub count: i64,
    /// In elements: the length of each, and how many of those are wanted.
    pub extent: i64,
    pub used: i64,
}

impl<'a> Tiled<'a> {
    pub fn new(space: &'a Space, tiling: &'a Tiling, machine: &'a Machine) -> Self {
        let simd = if machine.warp == 1 { tiling.vector_lanes } else { 1 };
        let mut it = Self { space, tiling, machine, simd, rounds: 1, rows: 1.0 };
        it.rounds = it.product(space.reduced, |_, layout| layout.rounds);
        it.rows = it.product(!space.reduced, |size, layout| layout.tiles(size)) as f64
            * it.product(space.reduced, |size, layout| layout.blocks(size)) as f64
            * tiling.threads as f64;
        it
    }

    pub fn product(&self, axes: Axes, of: impl Fn(i64, Layout) -> i64) -> i64 {
        let each = self.space.sizes.iter().zip(&self.tiling.layouts).enumerate();
        each.filter(|(axis, _)| axes >> axis & 1 == 1)
            .fold(1, |all, (_, (size, it))| all.saturating_mul(of(*size, *it)))
    }

    pub fn points(&self, axes: Axes) -> i64 {
        self.product(axes, |_, layout| layout.lanes * layout.repeats)
    }

    pub fn vectors(&self, axes: Axes) -> f64 {
        ceil_div(self.points(axes), self.simd) as f64
    }

    /// The permutes that repeat a value over `axes` along the others.
    pub fn broadcast(&self, axes: Axes) -> f64 {
        let is_partial = self.simd > 1 && self.points(axes) > 1 && self.points(!axes) > 1;
        if is_partial { self.vectors(!0) } else { 0.0 }
    }

    /// The share of the code that an average tile runs because it lies across a seam. One that spans its whole axis runs
    /// none, since each of its lanes is known to be in one piece.
    pub fn share_across_seams(&self) -> f64 {
        let crossings = |seam: &Seam| {
            let (size, lanes) = (self.space.sizes[seam.axis], self.tiling.layouts[seam.axis].lanes);
            let is_between_tiles = seam.position % lanes == 0 && (seam.period == size || seam.period % lanes == 0);
            if lanes == size || is_between_tiles { 0.0 } else { lanes as f64 / seam.period as f64 }
        };
        let of_axis = |seams: &[Seam]| {
            let crossings: f64 = seams.iter().map(crossings).sum();
            // A tile meets one piece more than it has seams.
            (crossings + crossings.min(1.0)) / seams.len().max(2) as f64
        };
        self.space.seams.chunk_by(|a, b| a.axis == b.axis).map(of_axis).sum::<f64>().min(1.0)
    }

    /// Passes without a loop find what the earlier ones computed still in registers.
    pub fn copies(&self, passes: u32) -> f64 {
        if self.rounds > 1 { passes.into() } else { 1.0 }
    }

    pub fn runs(&self, axes: Axes, passes: u32) -> f64 {
        if axes & self.space.reduced != 0 {
            return self.rows * self.rounds as f64 * self.copies(passes);
        }
        // It is hoisted out of the loops inside the last one that it depends on.
        let inner = !self.space.reduced & !0 << (Axes::BITS - axes.leading_zeros());
        self.rows / self.product(inner, |_, layout| layout.rounds) as f64
    }

    /// The runs that `access` covers over so many positions of each axis. Shorter gaps than `gap` do not part them.
    pub fn cover(&self, access: &Access, gap: i64, digits: impl Fn(usize, Layout) -> [(i64, i64); 2]) -> Runs {
        let mut steps = SmallVec::<[(i64, i64); 8]>::new();
        for (axis, layout) in self.tiling.layouts.iter().enumerate().filter(|(axis, _)| access.axes() >> axis & 1 == 1)
        {
            let stride = match access.gathered >> axis & 1 {
                1 => access.len,
                _ => access.strides[axis].abs().max(1),
            };
            let counted = digits(axis, *layout).into_iter().filter(|(count, _)| *count > 1);
            steps.extend(counted.map(|(count, step)| (stride.saturating_mul(step), count.min(self.space.sizes[axis]))));
        }
        steps.sort_unstable();
        steps.into_iter().fold(Runs { count: 1, extent: 1, used: 1 }, |runs, (stride, count)| {
            match runs.count == 1 && stride <= runs.extent + gap {
                true => Runs {
                    extent: runs.extent.saturating_add(stride.saturating_mul(count - 1)),
                    used: runs.used * count,
                    ..runs
                },
                false => Runs { count: runs.count * count, ..runs },
            }
        })
    }
}
