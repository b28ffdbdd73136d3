//! The lanes of a team of threads share the positions along a row.
//!
//! Partial results are always joined in the same order, so every run gives the same bits.

use hlo_fusion::{Combiner, Contraction};
use hlo_index::{Expr, Range, delinearize};
use hlo_ir::{Op, Value};
use hlo_target::GpuArch;

use super::words::{Array, shuffle};
use super::{Grid, Site, TASK_WORK, ceil_div};
use crate::Val;
use crate::emit::{Counters, Emitter, Source};

/// A contraction whose terms are shared out.
pub(super) struct Hero<'a, 'k> {
    emitter: &'a Emitter<'k>,
    pub contraction: Contraction<'k>,
    pub combiner: Combiner,
}

impl<'a, 'k> Hero<'a, 'k> {
    pub fn all(emitter: &'a Emitter<'k>, ops: &[Op]) -> Vec<Self> {
        let hero = |op: &Op| {
            let contraction = Contraction::of(emitter.function, *op)?;
            Some(Self { emitter, combiner: contraction.combiner()?, contraction })
        };
        ops.iter().map(|op| hero(op).expect("only terms that commute are shared")).collect()
    }

    pub fn combiners(heroes: &[Self]) -> Vec<Combiner> {
        heroes.iter().map(|hero| hero.combiner).collect()
    }

    pub fn identity(&self, lanes: u32) -> Val<'k> {
        self.emitter.identity(self.combiner, lanes)
    }

    /// Joins to `partial` term number `term` of the element at `position`.
    pub fn accumulate(&self, position: &Expr, term: &Expr, partial: Val<'k>) -> Val<'k> {
        let (index, term) =
            (delinearize(position, self.emitter.shape(self.result())), delinearize(term, &self.contraction.shape));
        self.emitter.accumulate(&self.contraction, self.combiner, &index, &term, partial)
    }

    pub fn combine(&self, a: Val<'k>, b: Val<'k>) -> Val<'k> {
        Emitter::combine(self.combiner, a, b)
    }

    /// From here on, the hero's result is the one whose terms come to `total`.
    pub fn conclude(&self, total: Val<'k>) {
        self.emitter
            .supply(self.result(), Source::Element(self.emitter.conclude(&self.contraction, self.combiner, total)));
    }

    fn result(&self) -> Value {
        self.emitter.function.result(self.contraction.op())
    }
}

/// One thread's view of its team, which is part of a warp or a whole block. On the host it is alone.
pub(super) struct Team<'a, 'k> {
    emitter: &'a Emitter<'k>,
    size: u32,
    pub lanes: u32,
    pub is_unrolled: bool,
    member: Expr,
    /// Teams past the last row repeat it, because their warp needs them in its shuffles. They must store nothing.
    has_row: Option<Val<'k>>,
    /// Which part of each row the team takes, and of how many.
    pub part: (Expr, i64),
    /// While it walks, the team asks for the row at this position, of the arguments that have this many elements.
    pub ahead: Option<(Expr, i64)>,
}

/// One vector of a walk along a row.
pub(super) struct Stop<'k> {
    pub start: Expr,
    pub lanes: u32,
    /// Where this is false, the walk has passed the end of the row, and repeats its last vector.
    pub is_inside: Option<Val<'k>>,
}

impl<'a, 'k> Team<'a, 'k> {
    /// Gives `work` a team of `size` for each of `rows`, which have about `length` terms each.
    pub fn for_each_row(
        site: &Site<'a, 'k>,
        rows: i64,
        length: i64,
        size: u32,
        mut work: impl FnMut(Self, Expr),
    ) -> Grid {
        let emitter = site.emitter;
        let team = |member, has_row| Self {
            emitter,
            size,
            lanes: 1,
            is_unrolled: false,
            member,
            has_row,
            part: (0.into(), 1),
            ahead: None,
        };
        if !site.is_gpu {
            let rows_each = (TASK_WORK / length).clamp(1, rows);
            let blocks = ceil_div(rows, rows_each);
            site.for_each_in_chunk(site.block(blocks), rows_each, rows, |row| work(team(0.into(), None), row));
            return Grid { blocks, threads: 1 };
        }
        let threads = if size > GpuArch::WARP { size } else { GpuArch::BLOCK / 2 };
        let (teams, thread) = (i64::from(threads / size), site.thread(threads));
        let blocks = ceil_div(rows, teams);
        let (has_row, row) =
            emitter.confine(&(site.block(blocks) * teams + thread.floor_div(size.into())), Range::below(rows));
        work(team(thread.modulo(size.into()), has_row), row);
        Grid { blocks, threads }
    }

    /// Visits this member's share of `length` positions, whole vectors first.
    pub fn for_each(&self, length: i64, visit: impl Fn(&Stop<'k>)) {
        let step = |stop: &Stop<'k>, _: &[Val<'k>]| {
            visit(stop);
            Vec::new()
        };
        let (vectors, leftovers) = (length / i64::from(self.lanes), length % i64::from(self.lanes));
        self.walk((0, vectors, self.lanes), &[], Vec::new(), &step);
        match self.size {
            1 if leftovers > 0 => self.walk((length - leftovers, 1, leftovers as u32), &[], Vec::new(), &step),
            _ => self.walk((length - leftovers, leftovers, 1), &[], Vec::new(), &step),
        };
    }

    /// Gives every member each hero's total. `add` joins the term with a given number to one hero's partial result.
    pub fn sum(
        &self,
        heroes: &[Hero<'a, 'k>],
        terms: i64,
        add: impl Fn(usize, &Expr, Val<'k>) -> Val<'k>,
    ) -> Vec<Val<'k>> {
        let step = |stop: &Stop<'k>, partials: &[Val<'k>]| {
            let term = stop.start.clone() + self.emitter.lane(stop.lanes);
            let next = |(hero, &partial)| {
                let sum = add(hero, &term, partial);
                stop.is_inside.map_or(sum, |is_inside| is_inside.select(sum, partial))
            };
            partials.iter().enumerate().map(next).collect()
        };
        let (mut partials, mut done): (Vec<Val>, _) =
            (heroes.iter().map(|hero| hero.identity(self.lanes)).collect(), 0);
        // Each halving of the partial results leaves room for a shorter vector of the terms that are left.
        for lanes in (0..=self.lanes.ilog2()).rev().map(|bit| 1 << bit) {
            for (hero, partial) in heroes.iter().zip(&mut partials).filter(|(_, partial)| partial.lanes() > lanes) {
                *partial = hero.combine(partial.extract(0, lanes), partial.extract(lanes, lanes));
            }
            if [self.lanes, 1].contains(&lanes) || self.size == 1 && lanes == 8 {
                let vectors = (terms - done) / i64::from(lanes);
                partials = self.walk((done, vectors, lanes), heroes, partials, &step);
                done += vectors * i64::from(lanes);
            }
        }
        let of_warps =
            heroes.iter().zip(partials).map(|(hero, it)| across_warp(hero, it, self.size.min(GpuArch::WARP))).collect();
        if self.size > GpuArch::WARP { self.across_block(heroes, of_warps) } else { of_warps }
    }

    /// Runs `work` in one member of a team that has a row of its own.
    pub fn as_leader(&self, work: impl FnMut()) {
        self.if_real((self.size > 1).then(|| self.emitter.index(&self.member).eq(0)), work);
    }

    /// Runs `work` where `condition` holds, in a team that has a row of its own.
    pub fn if_real(&self, condition: Option<Val<'k>>, mut work: impl FnMut()) {
        match condition.into_iter().chain(self.has_row).reduce(|a, b| a & b) {
            Some(condition) => self.emitter.k.when(condition, work),
            None => work(),
        }
    }

    /// Folds `step` over this member's share of `count` vectors, of which the first starts at `first`.
    ///
    /// `state` has a partial result for each of `heroes`.
    fn walk(
        &self,
        (first, count, lanes): (i64, i64, u32),
        heroes: &[Hero],
        state: Vec<Val<'k>>,
        step: &Step<'_, 'k>,
    ) -> Vec<Val<'k>> {
        let (emitter, size) = (self.emitter, i64::from(self.size));
        let stop = |is_inside, vector: Expr| Stop { start: vector * lanes.into() + first, lanes, is_inside };
        if self.is_unrolled || count == 0 {
            return (0..ceil_div(count, size)).fold(state, |state, round| {
                let (is_inside, vector) = emitter.confine(&(self.member.clone() + round * size), Range::below(count));
                step(&stop(is_inside, vector), &state)
            });
        }
        let share = ceil_div(ceil_div(count, self.part.1), size) * size;
        let start = self.part.0.clone() * share;
        let end = match self.part.1 {
            1 => emitter.number(count),
            _ => emitter.index(&(start.clone() + share)).min(emitter.number(count)),
        };
        let start = emitter.index(&(start + self.member.clone()));
        let counters = Counters { start, end, step: size, rounds: share / size, limit: count };
        emitter.sum_in_blocks(counters, &Hero::combiners(heroes), &state, &|vector, state| {
            let stop = stop(None, vector);
            if let Some((row, elements)) = &self.ahead {
                emitter.prefetch(*elements, &(row.clone() + stop.start.clone()), lanes);
            }
            step(&stop, state)
        })
    }

    fn across_block(&self, heroes: &[Hero<'a, 'k>], of_warps: Vec<Val<'k>>) -> Vec<Val<'k>> {
        let (emitter, warp, warps) = (self.emitter, i64::from(GpuArch::WARP), self.size / GpuArch::WARP);
        let arrays: Vec<Array> =
            of_warps.iter().map(|total| Array::shared(emitter, total.prim(), warps.into())).collect();
        emitter.k.when(emitter.index(&self.member.modulo(warp)).eq(0), || {
            arrays
                .iter()
                .zip(&of_warps)
                .for_each(|(array, total)| array.store(emitter, &self.member.floor_div(warp), *total));
        });
        emitter.k.barrier();
        let slot = self.member.modulo(warps.into());
        heroes.iter().zip(arrays).map(|(hero, array)| across_warp(hero, array.load(emitter, &slot), warps)).collect()
    }
}

type Step<'a, 'k> = dyn Fn(&Stop<'k>, &[Val<'k>]) -> Vec<Val<'k>> + 'a;

/// Gives each of `threads` neighbours the total of them all.
fn across_warp<'k>(hero: &Hero<'_, 'k>, partial: Val<'k>, threads: u32) -> Val<'k> {
    (0..threads.ilog2()).rev().fold(partial, |partial, bit| hero.combine(partial, shuffle(partial, 1 << bit)))
}
