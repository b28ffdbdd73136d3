//! From an axis and its layout to the loop of one thread, and the positions of its lanes.

use hlo_index::{Constraint, Expr, Range};
use hlo_tile::{Axis, Edge, Stmt};

use super::TileEmitter;
use super::fragment::Span;
use crate::Val;

/// Repeats are further apart in a thread's registers than any lanes.
const LANE_RANK: u16 = 256;

/// The rounds of a loop, which count tiles.
#[derive(Clone, Copy)]
pub(super) struct Rounds<'k> {
    pub start: Val<'k>,
    pub end: Val<'k>,
    /// At most how many there are.
    pub count: i64,
    pub range: Range,
}

impl<'k> TileEmitter<'_, 'k> {
    pub(super) fn for_each_tile(&mut self, axes: &[Axis], body: &[Stmt]) {
        let Some((axis, inner)) = axes.split_first() else { return self.body(body) };
        self.fold_rounds(axis, self.rounds(axis), Vec::new(), &mut |tiles, _, state| {
            tiles.for_each_tile(inner, body);
            state
        });
    }

    pub(super) fn rounds(&self, axis: &Axis) -> Rounds<'k> {
        let (emitter, count) = (self.emitter, axis.layout.rounds);
        if axis.layout.is_ordered {
            return Rounds { start: emitter.number(0), end: emitter.number(count), count, range: Range::below(count) };
        }
        let first = self.bound(&axis.block) * count;
        let (end, reach) = (first.clone() + count, first.range() + Range::below(count));
        let range = Range::new(reach.min, reach.max.min(axis.tiles() - 1));
        let end = match end.as_constant() {
            _ if count == 1 => emitter.number(0),
            Some(end) => emitter.number(end.min(axis.tiles())),
            None if reach == range => emitter.index(&end),
            None => emitter.index(&end).min(axis.tiles()),
        };
        Rounds { start: emitter.index(&first), end, count, range }
    }

    /// Folds `visit` over `rounds`, with the axis at the positions of each. It is told which lanes are not repeats.
    pub(super) fn fold_rounds(
        &mut self,
        axis: &Axis,
        rounds: Rounds<'k>,
        state: Vec<Val<'k>>,
        visit: &mut Visit<'_, 'k, Self>,
    ) -> Vec<Val<'k>> {
        if axis.layout.rounds == 1 {
            let tile = if axis.layout.is_ordered { 0.into() } else { self.bound(&axis.block) };
            return self.at_tile(axis, tile, state, visit);
        }
        if axis.is_unrolled {
            return (0..axis.tiles()).fold(state, |state, tile| self.at_tile(axis, tile.into(), state, visit));
        }
        self.k.count((rounds.start, rounds.end, 1), &state, |counter, state| {
            self.at_tile(axis, self.emitter.variable(counter, rounds.range), state.to_vec(), visit)
        })
    }

    /// The lane axes of `axis`: that of its repeats, and that of its lanes.
    pub(super) fn lane_axes(&mut self, Axis { var, layout, .. }: &Axis) -> [Span; 2] {
        let rank = u16::from(layout.rank);
        [(layout.repeats, rank), (layout.lanes, LANE_RANK + rank)].map(|it| self.lanes.axis(Some(var.id), it.0, it.1))
    }

    fn at_tile(
        &mut self,
        axis: &Axis,
        tile: Expr,
        state: Vec<Val<'k>>,
        visit: &mut Visit<'_, 'k, Self>,
    ) -> Vec<Val<'k>> {
        let (layout, size, outer) = (axis.layout, axis.size(), (self.masks.len(), self.thread_bits));
        let [repeat, lane] = self.lane_axes(axis).map(|span| self.lane_variable(span));
        let thread = self.thread_digits(layout.thread_bits());
        let (start, within) = match layout.is_ordered {
            true => (((self.bound(&axis.block) * layout.threads + thread) * layout.rounds + tile) * layout.lanes, lane),
            false => (tile * layout.tile(), (repeat * layout.threads + thread) * layout.lanes + lane),
        };
        let mut at = |tiles: &mut Self, position: Expr, is_new, state| {
            tiles.masks.extend(Some(Constraint::below(position.clone(), size)).filter(|inside| !inside.always_holds()));
            tiles.positions.insert(axis.var.id, position);
            tiles.thread_bits |= layout.thread_bits();
            let state = visit(tiles, is_new, state);
            tiles.masks.truncate(outer.0);
            tiles.thread_bits = outer.1;
            state
        };
        match axis.edge {
            Edge::Mask => at(self, start + within - self.bound(&axis.skew), None, state),
            Edge::Overlap => {
                let moved = self.emitter.confine(&start, Range::new(0, size - layout.tile())).1;
                let past_start = moved.clone() + within.clone() - start;
                let is_new = Constraint { range: Range::new(0, past_start.range().max), expr: past_start };
                at(self, moved + within, Some(is_new), state)
            }
            Edge::Skip => {
                let (vector, lane) = ((start + within.clone()).floor_div(layout.lanes), within.modulo(layout.lanes));
                self.site.when_within(&vector, Range::below(size / layout.lanes), |vector| {
                    at(self, vector * layout.lanes + lane.clone(), None, Vec::new());
                });
                state
            }
        }
    }

    /// The number that these `bits` of the thread's own make.
    pub(super) fn thread_digits(&self, bits: i64) -> Expr {
        let (mut digits, mut rest, mut weight) = (Expr::from(0), bits, 1);
        while rest != 0 {
            let (stride, count) = (1 << rest.trailing_zeros(), 1 << (rest >> rest.trailing_zeros()).trailing_ones());
            digits = digits + self.site.thread(self.threads as u32).floor_div(stride).modulo(count) * weight;
            (rest, weight) = (rest - (count - 1) * stride, weight * count);
        }
        digits
    }
}

type Visit<'a, 'k, T> = dyn FnMut(&mut T, Option<Constraint>, Vec<Val<'k>>) -> Vec<Val<'k>> + 'a;
