//! Reductions: a loop on accumulators, a tree across their lanes, and then one across threads.
//!
//! Partial results are always combined in the same order, so every run gives the same bits.

use hlo_index::Constraint;
use hlo_tile::{Axis, Combiner, Fold, Reduce, Stmt};

use super::TileEmitter;
use super::fragment::{Fragment, Span};
use super::loops::Rounds;
use crate::Val;
use crate::ir::Prim;
use crate::ops::{elementwise, exact, fused_multiply_add, widen};

/// How many terms, or sums of a smaller block, one accumulator takes.
const BLOCK: i64 = 32;

/// How many of a loop's `rounds` make one of its largest blocks. `None` if they are few enough for one accumulator.
fn block_rounds(rounds: i64) -> Option<i64> {
    (rounds > 2 * BLOCK).then(|| BLOCK.pow((rounds / 2).ilog(BLOCK)))
}

/// For each component of a partial result, its vectors. A region has no identity, so its last component says whether
/// any term has counted.
pub(super) type Partial<'k> = Vec<Vec<Val<'k>>>;

/// One reduction being lowered.
struct Reduction<'a> {
    reduce: &'a Reduce,
    /// The lane axes of its results, and its own.
    kept: Span,
    reduced: Span,
    /// Whether the masks from this one on are those of its own axes.
    first_mask: usize,
    /// If so, it starts from the initial values, and takes the terms one by one as the interpreter does.
    is_serial: bool,
}

impl Reduction<'_> {
    /// Lanes whose terms must stay in order are combined in each round.
    fn accumulator_span(&self, fold: &Fold) -> Span {
        if matches!(fold.combiner, Combiner::Region(_)) { self.kept } else { self.kept | self.reduced }
    }

    fn sums_floats(&self) -> bool {
        let is_float_sum = |fold: &Fold| match fold.combiner {
            Combiner::Op { op, identity } => hlo_fusion::Combiner { op, identity }.is_float_sum(),
            Combiner::Region(_) => false,
        };
        self.reduce.folds.iter().any(is_float_sum)
    }
}

impl<'k> TileEmitter<'_, 'k> {
    pub(super) fn reduce(&mut self, stmt: &Stmt, reduce: &Reduce) {
        let reduced = reduce.axes.iter().flat_map(|axis| self.lane_axes(axis)).fold(0, |all, span| all | span);
        let is_serial = reduce.axes.iter().all(|axis| axis.layout.tile() == 1);
        let it =
            Reduction { reduce, kept: self.span_of_inputs(stmt), reduced, first_mask: self.masks.len(), is_serial };
        let starts_from_initial =
            |fold: &Fold| it.is_serial && !fold.initial.is_empty() && matches!(fold.combiner, Combiner::Region(_));
        let start = reduce.folds.iter().map(|fold| match starts_from_initial(fold) {
            true => self.initial(fold, it.kept),
            false => self.empty(fold, it.accumulator_span(fold)),
        });
        let partials = self.accumulate(&it, &reduce.axes, Vec::new(), start.collect());
        let pairs = reduce.folds.iter().zip(partials);
        let partials =
            pairs.map(|(fold, partial)| self.across_lanes(fold, partial, it.accumulator_span(fold), it.kept));
        let threads = reduce.axes.iter().fold(0, |all, axis| all | axis.layout.thread_bits());
        let totals = self.across_threads(&reduce.folds, partials.collect(), it.kept, threads);
        for (fold, mut total) in reduce.folds.iter().zip(totals) {
            if !fold.initial.is_empty() && !starts_from_initial(fold) {
                total = self.merge_vectors(fold, &self.initial(fold, it.kept), &total);
            }
            for (result, vectors) in fold.results.iter().zip(total) {
                let vectors = vectors.into_iter().map(|vector| exact(vector, self.prim(*result))).collect();
                self.values.insert(*result, Fragment { span: it.kept, vectors });
            }
        }
    }

    /// The combination of two partial results, of which `earlier` has the earlier terms. Each is one vector.
    pub(super) fn merge(&self, fold: &Fold, earlier: &[Val<'k>], later: &[Val<'k>]) -> Vec<Val<'k>> {
        let region = match &fold.combiner {
            Combiner::Op { op, .. } => return vec![elementwise::apply(*op, &[earlier[0], later[0]])],
            Combiner::Region(region) => region,
        };
        let count = fold.results.len();
        let (has_earlier, has_later) = (earlier[count], later[count]);
        let both = self.site.run(region, &[], &[&earlier[..count], &later[..count]].concat());
        let pick = |it: usize| has_later.select(has_earlier.select(both[it], later[it]), earlier[it]);
        (0..count).map(pick).chain([has_earlier | has_later]).collect()
    }

    fn merge_vectors(&self, fold: &Fold, earlier: &Partial<'k>, later: &Partial<'k>) -> Partial<'k> {
        let vector = |partial: &Partial<'k>, number: usize| Vec::from_iter(partial.iter().map(|it| it[number]));
        let merged = (0..earlier[0].len()).map(|it| self.merge(fold, &vector(earlier, it), &vector(later, it)));
        let merged = Vec::from_iter(merged);
        (0..earlier.len()).map(|component| merged.iter().map(|vector| vector[component]).collect()).collect()
    }

    /// Runs the loops of `axes`. `conditions` hold in the lanes that no earlier tile has had.
    fn accumulate(
        &mut self,
        it: &Reduction,
        axes: &[Axis],
        conditions: Vec<Constraint>,
        partials: Vec<Partial<'k>>,
    ) -> Vec<Partial<'k>> {
        let Some(axis) = axes.first() else {
            self.body(&it.reduce.body);
            let inside = self.mask(&[&self.masks[it.first_mask..], &conditions].concat());
            let folds = it.reduce.folds.iter().zip(partials);
            return folds.map(|(fold, partial)| self.add_terms(it, fold, inside.clone(), partial)).collect();
        };
        self.accumulate_rounds(it, axes, self.rounds(axis), &conditions, partials)
    }

    /// A long sum of floats is added in blocks, each from zero, so that its error grows with the logarithm of its length.
    fn accumulate_rounds(
        &mut self,
        it: &Reduction,
        axes: &[Axis],
        rounds: Rounds<'k>,
        conditions: &[Constraint],
        partials: Vec<Partial<'k>>,
    ) -> Vec<Partial<'k>> {
        let (axis, inner, state) = (&axes[0], &axes[1..], partials.concat().concat());
        let block_of = |rounds: i64| block_rounds(rounds).filter(|_| it.sums_floats());
        let state = if let Some(count) = block_of(rounds.count).filter(|_| !axis.is_unrolled) {
            self.k.count((rounds.start, rounds.end, count), &state, |start, state| {
                let block = Rounds { start, end: (start + count).min(rounds.end), count, ..rounds };
                let sum = |tiles: &mut Self, empty| tiles.accumulate_rounds(it, axes, block, conditions, empty);
                self.in_block(it, regrouped(state, &partials), sum).concat().concat()
            })
        } else {
            let inner_rounds: i64 = inner.iter().map(|axis| axis.layout.rounds).product();
            let is_block = inner_rounds > 1 && rounds.count > 1 && block_of(rounds.count * inner_rounds).is_some();
            self.fold_rounds(axis, rounds, state, &mut |tiles, is_new, state| {
                let conditions = conditions.iter().cloned().chain(is_new).collect();
                let (sum, before) = (
                    |tiles: &mut Self, from| tiles.accumulate(it, inner, conditions, from),
                    regrouped(&state, &partials),
                );
                if is_block { tiles.in_block(it, before, sum) } else { sum(tiles, before) }.concat().concat()
            })
        };
        regrouped(&state, &partials)
    }

    fn in_block(
        &mut self,
        it: &Reduction,
        before: Vec<Partial<'k>>,
        sum: impl FnOnce(&mut Self, Vec<Partial<'k>>) -> Vec<Partial<'k>>,
    ) -> Vec<Partial<'k>> {
        let empty = it.reduce.folds.iter().map(|fold| self.empty(fold, it.accumulator_span(fold))).collect();
        let pairs = before.iter().zip(sum(self, empty));
        it.reduce
            .folds
            .iter()
            .zip(pairs)
            .map(|(fold, (before, block))| self.merge_vectors(fold, before, &block))
            .collect()
    }

    fn add_terms(
        &self,
        it: &Reduction,
        fold: &Fold,
        inside: Option<Fragment<'k>>,
        partial: Partial<'k>,
    ) -> Partial<'k> {
        let span = it.kept | it.reduced;
        let masks = Vec::from_iter(inside.into_iter().chain(fold.mask.map(|mask| self.values[&mask].clone())));
        let counts = (!masks.is_empty()).then(|| self.lanes.map(&masks, |masks| masks[0] & masks[masks.len() - 1]));
        let terms = Vec::from_iter(fold.terms.iter().map(|term| self.exact(*term)));
        let Combiner::Op { op, .. } = fold.combiner else {
            let counts = counts.unwrap_or_else(|| Fragment::scalar(self.k.int(Prim::Bool, 1)));
            let tile = terms.iter().chain([&counts]).map(|it| self.lanes.broadcast(it, span)).collect();
            return self.merge_vectors(fold, &partial, &self.across_lanes(fold, tile, span, it.kept));
        };
        let before = Fragment { span, vectors: partial[0].clone() };
        let mut operands = Vec::from_iter(terms.into_iter().map(|term| self.lanes.map(&[term], |it| widen(it[0]))));
        operands.push(before.clone());
        let after = self.lanes.map(&operands, |operands| match *operands {
            [a, b, sum] => fused_multiply_add(a, b, sum),
            _ => elementwise::apply(op, &[operands[1], operands[0]]),
        });
        let Some(counts) = counts else { return vec![after.vectors] };
        vec![self.lanes.map(&[counts, after, before], |it| it[0].select(it[1], it[2])).vectors]
    }

    /// Halves the terms of each point of `kept` until one is left.
    fn across_lanes(&self, fold: &Fold, mut partial: Partial<'k>, span: Span, kept: Span) -> Partial<'k> {
        let (count, is_ordered) = (self.lanes.points(kept), matches!(fold.combiner, Combiner::Region(_)));
        // For each term, the point that holds it for each result.
        let mut terms = vec![vec![0; count]; self.lanes.points(span & !kept)];
        for (point, (result, term)) in
            self.lanes.project(span, kept).into_iter().zip(self.lanes.project(span, span & !kept)).enumerate()
        {
            terms[term][result] = point;
        }
        let select = |partial: &Partial<'k>, points: &[usize]| {
            Vec::from_iter(partial.iter().map(|it| self.lanes.select(it, points)))
        };
        let mut odd = Vec::new();
        while terms.len() > 1 {
            if terms.len() % 2 == 1 {
                odd.extend(terms.pop().map(|last| select(&partial, &last)));
            }
            let half = terms.len() / 2;
            let pair = |number: usize| if is_ordered { [2 * number, 2 * number + 1] } else { [number, number + half] };
            // The halves keep the order of the lanes, so that each draws on few vectors.
            let mut order = Vec::from_iter((0..half).flat_map(|number| (0..count).map(move |result| (number, result))));
            order.sort_by_key(|(number, result)| terms[pair(*number)[0]][*result]);
            let side =
                |side: usize| Vec::from_iter(order.iter().map(|(number, result)| terms[pair(*number)[side]][*result]));
            partial = self.merge_vectors(fold, &select(&partial, &side(0)), &select(&partial, &side(1)));
            terms.truncate(half);
            order.iter().enumerate().for_each(|(point, (number, result))| terms[*number][*result] = point);
        }
        odd.iter().rfold(select(&partial, &terms[0]), |total, odd| self.merge_vectors(fold, &total, odd))
    }

    fn empty(&self, fold: &Fold, span: Span) -> Partial<'k> {
        let components = match fold.combiner {
            Combiner::Op { identity, .. } => vec![widen(self.k.constant(identity))],
            Combiner::Region(_) => {
                fold.results.iter().map(|it| self.prim(*it)).chain([Prim::Bool]).map(|it| self.k.int(it, 0)).collect()
            }
        };
        components.into_iter().map(|it| self.lanes.broadcast(&Fragment::scalar(it), span)).collect()
    }

    fn initial(&self, fold: &Fold, span: Span) -> Partial<'k> {
        let values = fold.initial.iter().map(|value| self.exact(*value));
        let components: Vec<Fragment> = match fold.combiner {
            Combiner::Op { .. } => values.map(|value| self.lanes.map(&[value], |it| widen(it[0]))).collect(),
            Combiner::Region(_) => values.chain([Fragment::scalar(self.k.int(Prim::Bool, 1))]).collect(),
        };
        components.iter().map(|it| self.lanes.broadcast(it, span)).collect()
    }
}

/// The state of a loop, in the shape of `like`.
fn regrouped<'k>(state: &[Val<'k>], like: &[Partial<'k>]) -> Vec<Partial<'k>> {
    let mut state = state.iter().copied();
    like.iter().map(|partial| partial.iter().map(|it| state.by_ref().take(it.len()).collect()).collect()).collect()
}
