//! Scans: within a thread's tile by permutes, across a warp by shuffles, and along a part by a carry.
//!
//! What lies past the end of a line comes after every real term, so it is read from nearby and needs no mask.

use hlo_fusion::ScanLevel;
use hlo_index::{Expr, Range};
use hlo_tile::{BufferId, Scan};

use super::carry::Carry;
use super::spread::{choose, permute};
use crate::Val;
use crate::ir::Prim;
use crate::ops::all;
use crate::site::{Grid, Site};
use crate::words::shuffle_from;

/// Launch `number`. The totals of each level come first, and then the scans, from the last level back.
pub(crate) fn emit(site: &Site, scan: &Scan, number: usize) -> Grid {
    let (schedule, last) = (&scan.schedule, scan.parts.len());
    let (depth, finds_totals) = (number.min(2 * last - number), number < last);
    let (level, emitter) = (schedule.levels[depth], site.emitter);
    site.each_vector(level.spread, |row, column, columns| {
        let lane = row.modulo(site.machine.warp);
        let (is_real, part, member, column, columns) = if level.threads == 1 {
            (None, row, 0.into(), column, columns)
        } else {
            // Every thread of a warp takes part in its shuffles, so one with no work repeats another's.
            let (in_line, vector) = (row.floor_div(level.thread_stride), row.modulo(level.thread_stride));
            let (has_part, part) =
                emitter.confine(&in_line.floor_div(level.threads), Range::below(schedule.outer * level.parts));
            let (has_columns, vector) = emitter.confine(&vector, Range::below(schedule.stride / level.columns));
            let is_real = all(has_part.into_iter().chain(has_columns));
            (is_real, part, in_line.modulo(level.threads), vector * level.columns, level.columns as u32)
        };
        let (carry, is_real) = (Carry { site, scan }, is_real.unwrap_or_else(|| emitter.k.int(Prim::Bool, 1)));
        Part { site, scan, carry, depth, level, part, member, lane, column, columns, is_real }.walk(finds_totals);
    })
}

/// One thread's share of a part.
struct Part<'a, 'k> {
    site: &'a Site<'a, 'k>,
    scan: &'a Scan,
    carry: Carry<'a, 'k>,
    depth: usize,
    level: ScanLevel,
    /// Counted over all lines.
    part: Expr,
    /// Which of the threads that share the part this is, and which of its warp.
    member: Expr,
    lane: Expr,
    column: Expr,
    columns: u32,
    is_real: Val<'k>,
}

impl<'k> Part<'_, 'k> {
    fn walk(&self, finds_totals: bool) {
        let (site, emitter, level) = (self.site, self.site.emitter, self.level);
        let in_line = self.part.modulo(level.parts);
        let of_part = |part: Expr| part * self.scan.schedule.stride + self.column.clone();
        let (mut start, follows) = (self.carry.initial(self.columns), emitter.index(&in_line).gt(0));
        if level.parts > 1 && !finds_totals {
            let before = emitter.confine(&(self.part.clone() - 1), self.part.range()).1;
            let total = site.fields(&self.scan.parts[self.depth][1]).load(site, &of_part(before), self.columns);
            start = choose(follows, &total, &start);
        }
        let total = site.fold(level.rounds, &self.steps(&start, 1, |_| 0), |round, carry| {
            let has_terms = match emitter.index(&round).gt(0) {
                is_later if finds_totals => Some(is_later),
                is_later => (!self.carry.starts_from_initial()).then(|| is_later | follows),
            };
            let tile = (in_line.clone() * level.rounds + round) * level.threads + self.member.clone();
            let own = self.within_tile(self.load(&tile));
            let (has_terms, before) = self.before_tile(has_terms, carry, &self.last_step(&own));
            let before = if level.steps > 1 { self.steps(&before, level.steps, |_| 0) } else { before };
            let totals = self.carry.join_if(has_terms, &before, &own);
            if !finds_totals {
                emitter.k.when(self.is_real, || self.store(&tile, &totals));
            }
            match level.threads {
                1 => self.last_step(&totals),
                _ => shuffled(
                    &self.last_step(&totals),
                    emitter.index(&self.lane) | ((level.threads - 1) * level.thread_stride),
                ),
            }
        });
        if finds_totals {
            emitter.k.when(self.is_real & emitter.index(&self.member).eq(0), || {
                self.write(&self.scan.parts[self.depth][0], &of_part(self.part.clone()), &total, 1);
            });
        }
    }

    /// Sklansky's network: in ever larger groups of steps, the upper half takes the total of the lower.
    fn within_tile(&self, terms: Vec<Val<'k>>) -> Vec<Val<'k>> {
        let (steps, bits) = (self.level.steps, (0..).map(|place| 1 << place));
        bits.take_while(|bit| *bit < steps).fold(terms, |totals, bit: i64| {
            let lower = self.steps(&totals, steps, |step| (step & !bit | (bit - 1)).min(steps - 1));
            let lanes = 0..totals[0].lanes();
            let picks = lanes.map(|lane| (usize::from(i64::from(lane / self.columns) & bit != 0), lane));
            permute(&[&totals, &self.carry.join(&lower, &totals)], picks)
        })
    }

    /// The total of all that comes before this thread's tile, whose total is `own`, and whether there is any.
    fn before_tile(
        &self,
        has_terms: Option<Val<'k>>,
        carry: &[Val<'k>],
        own: &[Val<'k>],
    ) -> (Option<Val<'k>>, Vec<Val<'k>>) {
        let (emitter, ScanLevel { threads, thread_stride, .. }) = (self.site.emitter, self.level);
        if threads == 1 {
            return (has_terms, carry.to_vec());
        }
        let (member, lane) = (emitter.index(&self.member), emitter.index(&self.lane));
        let scanned = emitter.k.repeat(&[&[emitter.number(1)], own].concat(), |state| {
            let (distance, total) = (state[0], &state[1..]);
            let total =
                self.carry.join_if(Some(member.ge(distance)), &shuffled(total, lane - distance * thread_stride), total);
            ([vec![distance * 2], total].concat(), distance.lt(threads / 2))
        });
        let (follows, neighbours) = (member.gt(0), shuffled(&scanned[1..], lane - thread_stride));
        (has_terms.map(|it| it | follows), choose(follows, &self.carry.join_if(has_terms, carry, &neighbours), carry))
    }

    fn load(&self, tile: &Expr) -> Vec<Val<'k>> {
        let (site, ScanLevel { length, steps, .. }) = (self.site, self.level);
        let read = |first: Expr, count: i64| {
            let (start, lanes) = (self.start(first, count), count as u32 * self.columns);
            let terms = match self.depth {
                0 => self.carry.of_terms(&site.run(&self.scan.terms, &[start + site.emitter.lane(lanes)], &[]), lanes),
                depth => site.fields(&self.scan.parts[depth - 1][0]).load(site, &start, lanes),
            };
            self.steps(
                &terms,
                steps,
                |step| if self.is_reversed() { (count - 1 - step).max(0) } else { step.min(count - 1) },
            )
        };
        let (is_full, tile) = site.emitter.confine(tile, Range::below(length / steps));
        match is_full.filter(|_| length % steps > 0) {
            Some(is_full) => site.emitter.k.either(is_full, |is_full| match is_full {
                true => read(tile.clone() * steps, steps),
                false => read((length - length % steps).into(), length % steps),
            }),
            None => read(tile * steps, steps),
        }
    }

    fn store(&self, tile: &Expr, totals: &[Val<'k>]) {
        let (site, ScanLevel { length, steps, .. }) = (self.site, self.level);
        let (buffers, values) = match self.depth {
            0 => (&self.scan.results, self.carry.results(totals)),
            depth => (&self.scan.parts[depth - 1][1], totals.to_vec()),
        };
        let write = |first: Expr, count: i64| {
            let values =
                if self.is_reversed() { self.steps(&values, count, |step| count - 1 - step) } else { values.clone() };
            self.write(buffers, &self.start(first, count), &values, count);
        };
        site.when_within(tile, Range::below(length / steps), |tile| write(tile * steps, steps));
        if length % steps > 0 {
            site.when_within(tile, Range::exactly(length / steps), |_| {
                write((length - length % steps).into(), length % steps)
            });
        }
    }

    /// The totals of parts lie in the order of the scan.
    fn is_reversed(&self) -> bool {
        self.scan.schedule.is_reversed && self.depth == 0
    }

    /// Where `count` steps from `first` on start in memory.
    fn start(&self, first: Expr, count: i64) -> Expr {
        let ScanLevel { length, parts, .. } = self.level;
        let along = if self.is_reversed() { Expr::from(length - count) - first } else { first };
        (self.part.floor_div(parts) * length + along) * self.scan.schedule.stride + self.column.clone()
    }

    /// A tile of `count` steps, each of which is the `source` step of `tile`. Its lanes are padded to a power of two, since
    /// LLVM takes any other vector apart at each branch.
    fn steps(&self, tile: &[Val<'k>], count: i64, source: impl Fn(i64) -> i64) -> Vec<Val<'k>> {
        let lanes = count as u32 * self.columns;
        let pick = |lane: u32| (0, source((lane / self.columns).into()) as u32 * self.columns + lane % self.columns);
        permute(&[tile], (0..lanes.next_power_of_two()).map(|lane| pick(lane.min(lanes - 1))))
    }

    /// Stores the first `count` steps of `tile`.
    fn write(&self, buffers: &[BufferId], start: &Expr, tile: &[Val<'k>], count: i64) {
        let values = Vec::from_iter(tile.iter().map(|value| value.extract(0, count as u32 * self.columns)));
        self.site.fields(buffers).store(self.site, start, &values);
    }

    fn last_step(&self, tile: &[Val<'k>]) -> Vec<Val<'k>> {
        if self.level.steps > 1 { self.steps(tile, 1, |_| self.level.steps - 1) } else { tile.to_vec() }
    }
}

/// What the thread at `lane` of this warp has for `values`.
fn shuffled<'k>(values: &[Val<'k>], lane: Val<'k>) -> Vec<Val<'k>> {
    let each = |value: &Val<'k>| Vec::from_iter((0..value.lanes()).map(|it| shuffle_from(value.extract(it, 1), lane)));
    values.iter().map(|value| lane.builder().pack(&each(value))).collect()
}
