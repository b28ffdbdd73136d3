//! Loads and stores of tiles. Whatever the pattern of their offsets, they move whole vectors, and permute the lanes.

use hlo_index::{Constraint, Expr};
use hlo_tile::BufferId;

use super::TileEmitter;
use super::fragment::{Fragment, Span, picks};
use crate::Caching;
use crate::ir::{Buffer, Prim};
use crate::ops::all;

/// Points of a tile whose offsets are known distances from one scalar.
struct Group {
    base: Expr,
    /// Each distance with its point, in ascending order.
    points: Vec<(i64, usize)>,
}

impl<'k> TileEmitter<'_, 'k> {
    pub(super) fn load(&mut self, buffer: BufferId, offset: &Expr) -> Fragment<'k> {
        let (memory, span) = (self.memory(buffer), self.span_of(offset));
        let groups = self.groups(offset, span);
        // The narrowest vectors that take no more loads than the widest.
        let count = |lanes: &i64| groups.iter().map(|group| group.windows(*lanes).len()).sum::<usize>();
        let extent = groups.iter().map(Group::extent).min().unwrap_or(1);
        let lanes = self.widths(extent).min_by_key(|lanes| (count(lanes), *lanes)).unwrap_or(1);
        let (mut vectors, mut found) = (Vec::new(), vec![(0, 0); self.lanes.points(span)]);
        for group in &groups {
            for (start, points) in group.windows(lanes) {
                points.iter().for_each(|(distance, point)| found[*point] = (vectors.len(), (distance - start) as u32));
                vectors.push(self.read(memory, &(group.base.clone() + start), lanes as u32));
            }
        }
        Fragment { span, vectors: self.k.route(&vectors, &self.lanes.deal(&found)) }
    }

    pub(super) fn store(&mut self, buffer: BufferId, offset: &Expr, value: &Fragment<'k>, caching: Caching) {
        let masks = Vec::from_iter(self.masks.iter().map(|mask| self.span_of(&mask.expr)));
        let span = masks.into_iter().fold(self.span_of(offset) | value.span, |all, span| all | span);
        let (memory, groups) = (self.memory(buffer), self.groups(offset, span));
        let runs = groups
            .iter()
            .flat_map(|group| group.points.chunk_by(|a, b| a.0 + 1 == b.0).map(move |run| (group.base.clone(), run)));
        let runs = Vec::from_iter(runs);
        let lanes =
            self.widths(runs.iter().map(|run| run.1.len() as i64).min().unwrap_or(1)).max().unwrap_or(1) as usize;
        // The last vector of a run overlaps the one before it.
        let windows = runs.iter().flat_map(|(base, run)| {
            let starts = (0..run.len()).step_by(lanes).map(|first| first.min(run.len() - lanes));
            starts
                .map(|first| (base.clone() + run[first].0, Vec::from_iter(run[first..][..lanes].iter().map(|it| it.1))))
        });
        let (starts, points): (Vec<Expr>, Vec<Vec<usize>>) = windows.unzip();
        let in_value = self.lanes.project(span, value.span);
        let of_window =
            |points: &Vec<usize>| picks(&value.vectors, &Vec::from_iter(points.iter().map(|it| in_value[*it])));
        let vectors = self.k.route(&value.vectors, &Vec::from_iter(points.iter().map(of_window)));
        let masks =
            Vec::from_iter(self.masks.iter().map(|Constraint { expr, range }| (self.parts(expr, span), *range)));
        for ((start, points), vector) in starts.iter().zip(&points).zip(vectors) {
            let inside = masks.iter().filter_map(|(parts, range)| {
                self.holds(&parts.scalar, &Vec::from_iter(points.iter().map(|it| parts.constants[*it])), *range)
            });
            self.write(memory, start, vector, all(inside.chain(self.is_first_among(!self.thread_bits))), caching);
        }
    }

    pub(super) fn prefetch(&mut self, buffer: BufferId, offset: &Expr) {
        let memory = self.memory(buffer);
        for group in self.groups(offset, self.span_of(offset)) {
            for (_, points) in group.windows((Buffer::ALIGN / memory.prim.bytes()).into()) {
                self.prefetch_line(memory, &(group.base.clone() + points[0].0));
            }
        }
    }

    /// Whether this thread's number has none of `bits`, unless no thread's has.
    pub(super) fn is_first_among(&self, bits: i64) -> Option<crate::Val<'k>> {
        let bits = bits & (self.threads - 1);
        (bits != 0).then(|| (self.k.thread(Prim::I32) & bits).eq(0))
    }

    /// The lanes that a vector within `extent` elements can have.
    fn widths(&self, extent: i64) -> impl Iterator<Item = i64> {
        let widest = i64::from(self.lanes.width);
        (0..=widest.ilog2()).map(|power| 1 << power).chain([widest]).filter(move |lanes| *lanes <= extent)
    }

    /// One group, unless the offset has to be computed along some lane axes, as that of a gather has.
    fn groups(&self, offset: &Expr, span: Span) -> Vec<Group> {
        let parts = self.parts(offset, span);
        let (varies, unit) = (self.span_of(&parts.varying), parts.varying.known_divisor());
        let bases = if varies == 0 {
            vec![parts.scalar]
        } else {
            let steps = parts.varying.floor_div(unit);
            let vectors = self.index(&steps).vectors;
            let points = picks(&vectors, &Vec::from_iter(0..self.lanes.points(varies)));
            let step =
                |(vector, lane): (usize, u32)| self.emitter.variable(vectors[vector].extract(lane, 1), steps.range());
            points.into_iter().map(|point| parts.scalar.clone() + step(point) * unit).collect()
        };
        let mut groups = Vec::from_iter(bases.into_iter().map(|base| Group { base, points: Vec::new() }));
        for (point, group) in self.lanes.project(span, varies).into_iter().enumerate() {
            groups[group].points.push((parts.constants[point], point));
        }
        groups.iter_mut().for_each(|group| group.points.sort_unstable());
        groups
    }
}

impl Group {
    fn extent(&self) -> i64 {
        self.points[self.points.len() - 1].0 - self.points[0].0 + 1
    }

    /// The starts of the fewest vectors of `lanes` that cover the points, each with those that it is the first to cover.
    /// None reaches past the last point.
    fn windows(&self, lanes: i64) -> Vec<(i64, &[(i64, usize)])> {
        let (mut windows, mut rest, last_start) =
            (Vec::new(), &self.points[..], self.points[0].0 + self.extent() - lanes);
        while let Some(&(first, _)) = rest.first() {
            let (covered, later) = rest.split_at(rest.partition_point(|(distance, _)| *distance < first + lanes));
            windows.push((first.min(last_start), covered));
            rest = later;
        }
        windows
    }
}
