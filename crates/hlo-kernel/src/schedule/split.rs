//! The split schedule: one launch sums parts of the terms into scratch memory, and the next joins the parts.

use hlo_fusion::{Contraction, Loop, Split};
use hlo_index::Expr;
use hlo_ir::Function;
use hlo_target::{GpuArch, Target};

use super::team::{Hero, Team};
use super::words::{Array, words_in};
use super::{Chunks, Grid, Site, ceil_div, elements};
use crate::Val;
use crate::emit::{Counters, block_rounds};
use crate::ir::Prim;

/// A task of the host adds this many rows to its partial results at a time: as many as the processor can prefetch.
const ROWS_AT_ONCE: i64 = 8;
/// Its partial results for this many columns stay in the nearest cache.
const COLUMNS_AT_ONCE: i64 = 2048;
/// With fewer elements than this, a GPU gives each a warp to join its parts.
const FEW_ELEMENTS: i64 = 1024;

pub(super) fn scratch_words(function: &Function, split: &Split, target: Target) -> i64 {
    let words = |hero| words_in(Prim::of(function.tensor_type(function.result(hero)).element()));
    let levels = levels(function, split, matches!(target, Target::Gpu(_)));
    split.heroes.iter().copied().map(words).sum::<i64>() * levels * split.parts * split.finish.elements
}

/// How many partial results each part has for one element. The host sums columns in memory, so it keeps one for each
/// size of block.
fn levels(function: &Function, split: &Split, is_gpu: bool) -> i64 {
    let heroes = split.heroes.iter().filter_map(|hero| Contraction::of(function, *hero));
    let mut sums = heroes.filter(|hero| hero.combiner().is_some_and(|combiner| combiner.is_float_sum()));
    let Some(sum) = sums.next().filter(|_| !is_gpu && split.team.is_none()) else { return 1 };
    std::iter::successors(Some(groups_in_part(sum.term_count(), split.parts)), |it| block_rounds(*it)).count() as i64
}

fn groups_in_part(terms: i64, parts: i64) -> i64 {
    ceil_div(ceil_div(terms, ROWS_AT_ONCE), parts)
}

/// The heroes, and for each its partial results: all the elements of the first part, then of the second,
/// and so on for each level.
struct Parts<'a, 'k> {
    site: &'a Site<'a, 'k>,
    heroes: Vec<Hero<'a, 'k>>,
    arrays: Vec<Array>,
    count: i64,
    levels: i64,
    elements: i64,
    terms: i64,
}

impl<'a, 'k> Parts<'a, 'k> {
    fn new(site: &'a Site<'a, 'k>, split: &Split) -> Self {
        let (heroes, buffer) =
            (Hero::all(site.emitter, &split.heroes), site.scratch.expect("a split has scratch memory"));
        let levels = levels(site.emitter.function, split, site.is_gpu);
        let (len, mut end) = (levels * split.parts * split.finish.elements, 0);
        let array = |hero: &Hero| {
            let (prim, first_word) = (hero.identity(1).prim(), end);
            end += len * words_in(prim);
            Array { buffer, first_word, len, prim }
        };
        let (arrays, terms) = (heroes.iter().map(array).collect(), heroes[0].contraction.term_count());
        Self { site, heroes, arrays, count: split.parts, levels, elements: split.finish.elements, terms }
    }

    fn identities(&self, lanes: u32) -> Vec<Val<'k>> {
        self.heroes.iter().map(|hero| hero.identity(lanes)).collect()
    }

    fn store(&self, start: &Expr, partials: &[Val<'k>]) {
        self.arrays.iter().zip(partials).for_each(|(array, partial)| array.store(self.site.emitter, start, *partial));
    }

    /// The total of the terms that `counters` name, for `lanes` elements from `start` on.
    fn sum_terms(&self, start: &Expr, lanes: u32, counters: Counters<'k>) -> Vec<Val<'k>> {
        let emitter = self.site.emitter;
        let position = start.clone() + emitter.lane(lanes);
        emitter.sum_in_blocks(counters, &Hero::combiners(&self.heroes), &self.identities(lanes), &|term, partials| {
            let pairs = self.heroes.iter().zip(partials);
            pairs.map(|(hero, partial)| hero.accumulate(&position, &term, *partial)).collect()
        })
    }

    fn load(&self, start: &Expr, lanes: u32) -> Vec<Val<'k>> {
        let emitter = self.site.emitter;
        self.arrays.iter().map(|array| array.load(emitter, &(start.clone() + emitter.lane(lanes)))).collect()
    }

    fn add_to_stored(&self, start: &Expr, sums: Vec<Val<'k>>) {
        let stored = self.heroes.iter().zip(self.load(start, sums[0].lanes()));
        self.store(start, &Vec::from_iter(stored.zip(sums).map(|((hero, stored), sum)| hero.combine(stored, sum))));
    }

    /// Joins part number `part` of the elements at `position` to one hero's partial result.
    fn add_part(&self, hero: usize, part: &Expr, position: &Expr, partial: Val<'k>) -> Val<'k> {
        let stored = self.arrays[hero].load(self.site.emitter, &(part.clone() * self.elements + position.clone()));
        self.heroes[hero].combine(partial, stored)
    }

    fn along_terms(&self, team: u32, lanes: u32) -> Grid {
        Team::for_each_row(self.site, self.elements * self.count, self.terms / self.count, team, |mut team, number| {
            let (element, part) = (number.floor_div(self.count), number.modulo(self.count));
            (team.lanes, team.part) = (lanes, (part.clone(), self.count));
            let totals = team.sum(&self.heroes, self.terms, |hero, term, partial| {
                self.heroes[hero].accumulate(&element, term, partial)
            });
            team.as_leader(|| self.store(&(part.clone() * self.elements + element.clone()), &totals));
        })
    }

    /// The parts take terms in turn, so that threads read neighbouring memory however few the elements are.
    fn along_elements_on_gpu(&self, lanes: u32) -> Grid {
        let (emitter, elements) = (self.site.emitter, self.count * self.elements);
        elements::spread(self.site, &[Loop { elements, lanes, run: elements, terms: self.terms }], |_, start, lanes| {
            let counters = Counters {
                start: emitter.index(&start.floor_div(self.elements)),
                step: self.count,
                rounds: ceil_div(self.terms, self.count),
                ..emitter.counters_below(self.terms)
            };
            self.store(&start, &self.sum_terms(&start.modulo(self.elements), lanes, counters));
        })
    }

    fn along_elements_on_host(&self, lanes: u32) -> Grid {
        let (emitter, columns) = (self.site.emitter, Chunks::of_about(COLUMNS_AT_ONCE, self.elements, lanes));
        let (blocks, groups) = (self.count * columns.count(), groups_in_part(self.terms, self.count));
        let block = self.site.block(blocks);
        let task = ColumnTask { part: block.floor_div(columns.count()), columns, chunk: block.modulo(columns.count()) };
        self.sum_groups(
            &task,
            0,
            emitter.index(&(task.part.clone() * (groups * ROWS_AT_ONCE))),
            groups,
            emitter.number(self.terms),
        );
        Grid { blocks, threads: 1 }
    }

    /// Sums at most `groups` groups of rows, from the row `first` on and before `end`, into the partial results of `level`.
    fn sum_groups(&self, task: &ColumnTask, level: i64, first: Val<'k>, groups: i64, end: Val<'k>) {
        let (emitter, end) = (self.site.emitter, (first + groups * ROWS_AT_ONCE).min(end));
        let slot =
            |level: i64, column: &Expr| (task.part.clone() + level * self.count) * self.elements + column.clone();
        let for_each_vector = |visit: &dyn Fn(Expr, u32)| task.columns.for_each_vector(self.site, &task.chunk, visit);
        let block = block_rounds(groups).filter(|_| level + 1 < self.levels);
        for_each_vector(&|column, lanes| self.store(&slot(level, &column), &self.identities(lanes)));
        emitter.k.count((first, end, block.unwrap_or(1) * ROWS_AT_ONCE), &[], |start, _| {
            let group = Counters {
                start,
                end: (start + ROWS_AT_ONCE).min(end),
                step: 1,
                rounds: ROWS_AT_ONCE,
                limit: self.terms,
            };
            block.inspect(|groups| self.sum_groups(task, level + 1, start, *groups, end));
            for_each_vector(&|column, lanes| {
                let sums = match block {
                    Some(_) => self.load(&slot(level + 1, &column), lanes),
                    None => self.sum_terms(&column, lanes, group),
                };
                self.add_to_stored(&slot(level, &column), sums);
            });
            Vec::new()
        });
    }
}

/// What one task of the host sums: a part of the rows, in one chunk of the columns.
struct ColumnTask {
    part: Expr,
    columns: Chunks,
    chunk: Expr,
}

pub(super) fn sum_parts(site: &Site, split: &Split) -> Grid {
    let parts = Parts::new(site, split);
    match split.team {
        Some(team) => parts.along_terms(team, split.lanes),
        None if site.is_gpu => parts.along_elements_on_gpu(split.lanes),
        None => parts.along_elements_on_host(split.lanes),
    }
}

pub(super) fn join_parts<'a, 'k>(site: &'a Site<'a, 'k>, split: &Split, places: &[usize]) -> Grid {
    let (emitter, parts) = (site.emitter, Parts::new(site, split));
    let finish = |totals: &[Val<'k>], start: &Expr, lanes: u32| {
        parts.heroes.iter().zip(totals).for_each(|(hero, total)| hero.conclude(*total));
        emitter.store_results(places, start, lanes, false);
    };
    if site.is_gpu && parts.elements < FEW_ELEMENTS {
        let team = if parts.count >= FEW_ELEMENTS { GpuArch::BLOCK } else { GpuArch::WARP };
        return Team::for_each_row(site, parts.elements, parts.count, team, |team, element| {
            let totals = team
                .sum(&parts.heroes, parts.count, |hero, part, partial| parts.add_part(hero, part, &element, partial));
            team.as_leader(|| finish(&totals, &element, 1));
        });
    }
    elements::spread(site, &[split.finish], |_, start, lanes| {
        let position = start.clone() + emitter.lane(lanes);
        let add_part = |part: Expr, partials: &[Val<'k>]| {
            let add = |(hero, partial): (usize, &Val<'k>)| parts.add_part(hero, &part, &position, *partial);
            partials.iter().enumerate().map(add).collect()
        };
        let (counters, combiners) = (emitter.counters_below(parts.count), Hero::combiners(&parts.heroes));
        let totals = emitter.sum_in_blocks(counters, &combiners, &parts.identities(lanes), &add_part);
        finish(&totals, &start, lanes);
    })
}
