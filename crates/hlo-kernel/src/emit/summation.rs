//! Long sums of floats, in blocks.
//!
//! One accumulator loses more of each term as it grows: 1% in all, over a million terms of `f32`. So a block of terms
//! is summed from zero, then a block of such sums, and so on. The error grows with the logarithm of the length.

use hlo_fusion::Combiner;
use hlo_index::{Expr, Range};

use super::Emitter;
use crate::Val;

/// How many terms, or sums of a smaller block, one accumulator takes.
const BLOCK: i64 = 32;

/// How many of a loop's `rounds` make one of its largest blocks. `None` if they are few enough for one accumulator.
pub(crate) fn block_rounds(rounds: i64) -> Option<i64> {
    (rounds > 2 * BLOCK).then(|| BLOCK.pow((rounds / 2).ilog(BLOCK)))
}

/// The counters of a loop over terms.
#[derive(Clone, Copy)]
pub(crate) struct Counters<'k> {
    pub start: Val<'k>,
    pub end: Val<'k>,
    pub step: i64,
    /// At most how many there are.
    pub rounds: i64,
    /// `end` is at most this.
    pub limit: i64,
}

impl<'k> Emitter<'k> {
    /// The counters from zero up to `count`.
    pub fn counters_below(&self, count: i64) -> Counters<'k> {
        Counters { start: self.number(0), end: self.number(count), step: 1, rounds: count, limit: count }
    }

    /// Folds `round` over `counters`. It joins terms to `partials`, each by its own of `combiners`.
    pub fn sum_in_blocks(
        &self,
        counters: Counters<'k>,
        combiners: &[Combiner],
        partials: &[Val<'k>],
        round: &dyn Fn(Expr, &[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        let Counters { start, end, step, rounds, limit } = counters;
        let block = block_rounds(rounds).filter(|_| combiners.iter().any(|combiner| combiner.is_float_sum()));
        let stride = step * block.unwrap_or(1);
        // The counter's last value must fit too.
        self.number(limit + stride);
        self.k.count((start, end, stride), partials, |start, partials| {
            let Some(rounds) = block else { return round(self.variable(start, Range::below(limit)), partials) };
            let inner = Counters { start, end: (start + stride).min(end), rounds, ..counters };
            let pairs = combiners.iter().zip(partials);
            let zeros: Vec<Val> = pairs.clone().map(|(combiner, it)| self.identity(*combiner, it.lanes())).collect();
            let sums = self.sum_in_blocks(inner, combiners, &zeros, round);
            pairs.zip(sums).map(|((combiner, partial), sum)| Self::combine(*combiner, *partial, sum)).collect()
        })
    }

    /// Joins to `partial` a term for each index of the axes of `shape` that `outer` has not yet fixed.
    pub(super) fn sum_terms(
        &self,
        (shape, outer): (&[i64], &[Expr]),
        combiner: Combiner,
        partial: Val<'k>,
        add: &dyn Fn(&[Expr], Val<'k>) -> Val<'k>,
    ) -> Val<'k> {
        let Some((&size, inner)) = shape[outer.len()..].split_first() else { return add(outer, partial) };
        let inner_terms: i64 = inner.iter().product();
        let is_long = combiner.is_float_sum() && inner_terms > 1 && block_rounds(size * inner_terms).is_some();
        self.sum_in_blocks(self.counters_below(size), &[combiner], &[partial], &|position, partial| {
            let sum = |from| self.sum_terms((shape, &[outer, &[position]].concat()), combiner, from, add);
            vec![match is_long {
                true => Self::combine(combiner, partial[0], sum(self.identity(combiner, partial[0].lanes()))),
                false => sum(partial[0]),
            }]
        })[0]
    }
}
