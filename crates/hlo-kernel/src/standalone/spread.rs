//! Loops over vectors of work, and buffers that go together.

use hlo_fusion::Spread;
use hlo_index::{Expr, Range, ceil_div};
use hlo_tile::BufferId;

use crate::Val;
use crate::site::{Grid, Site};
use crate::tile::Memory;

impl<'k> Site<'_, 'k> {
    /// Gives `work` the row, the first column and the lanes of each vector of this thread.
    pub(super) fn each_vector(&self, spread: Spread, work: impl Fn(Expr, Expr, u32)) -> Grid {
        let Spread { run, lanes, threads, rounds, .. } = spread;
        let (in_row, first) = (ceil_div(run, lanes), self.block(spread.blocks()) * (rounds * threads));
        self.strided(&first, rounds * threads, spread.vectors(), threads, |number| {
            let (row, vector) = (number.floor_div(in_row), number.modulo(in_row));
            self.when_within(&vector, Range::new(0, run / lanes - 1), |it| work(row.clone(), it * lanes, lanes as u32));
            if run % lanes > 0 {
                let rest = |_| work(row.clone(), (run - run % lanes).into(), (run % lanes) as u32);
                self.when_within(&vector, Range::exactly(in_row - 1), rest);
            }
        });
        Grid { blocks: spread.blocks(), threads: threads as u32 }
    }

    /// The `threads` of a block share out the numbers below `count`.
    pub(super) fn each_in_block(&self, count: i64, threads: i64, work: impl Fn(Expr)) {
        self.strided(&0.into(), count, count, threads, work);
    }

    /// They share out `count` numbers from `first` on, as far as those are below `end`.
    fn strided(&self, first: &Expr, count: i64, end: i64, threads: i64, work: impl Fn(Expr)) {
        let (emitter, start) = (self.emitter, first.clone() + self.thread(threads as u32));
        if count <= threads {
            return self.when_within(&start, Range::below(end), work);
        }
        let last = emitter.index(&(first.clone() + count)).min(end);
        emitter.k.count((emitter.index(&start), last, threads), &[], |number, _| {
            work(emitter.variable(number, Range::below(end)));
            Vec::new()
        });
    }

    /// Folds `step` over the numbers below `count`, which is not zero.
    pub(super) fn fold(
        &self,
        count: i64,
        state: &[Val<'k>],
        step: impl Fn(Expr, &[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        if count == 1 {
            return step(0.into(), state);
        }
        let emitter = self.emitter;
        emitter.k.count((emitter.number(0), emitter.number(count), 1), state, |number, state| {
            step(emitter.variable(number, Range::below(count)), state)
        })
    }

    /// Names the integer `value`, which is below `count`.
    pub(super) fn position(&self, value: Val<'k>, count: i64) -> Expr {
        self.emitter.variable(value.convert(self.emitter.index_type), Range::below(count))
    }

    pub(super) fn fields(&self, buffers: &[BufferId]) -> Fields {
        Fields(buffers.iter().map(|buffer| self.memory(*buffer)).collect())
    }
}

/// A buffer for each value of a tuple.
pub(super) struct Fields(pub Vec<Memory>);

impl Fields {
    pub fn load<'k>(&self, site: &Site<'_, 'k>, start: &Expr, lanes: u32) -> Vec<Val<'k>> {
        self.0.iter().map(|memory| memory.load(site.emitter, start, lanes)).collect()
    }

    pub fn store<'k>(&self, site: &Site<'_, 'k>, start: &Expr, values: &[Val<'k>]) {
        self.0.iter().zip(values).for_each(|(memory, value)| memory.store(site.emitter, start, *value));
    }
}

pub(super) fn choose<'k>(condition: Val<'k>, then: &[Val<'k>], otherwise: &[Val<'k>]) -> Vec<Val<'k>> {
    then.iter().zip(otherwise).map(|(a, b)| condition.select(*a, *b)).collect()
}

pub(super) fn splat<'k>(values: &[Val<'k>], lanes: u32) -> Vec<Val<'k>> {
    values.iter().map(|value| value.splat(lanes)).collect()
}

/// For each value of the tuples `sources`, the vector of the lanes that `picks` names.
pub(super) fn permute<'k>(sources: &[&[Val<'k>]], picks: impl IntoIterator<Item = (usize, u32)>) -> Vec<Val<'k>> {
    let picks = [Vec::from_iter(picks)];
    let field = |number: usize| Vec::from_iter(sources.iter().map(|source| source[number]));
    (0..sources[0].len()).map(|number| sources[0][0].builder().route(&field(number), &picks)[0]).collect()
}
