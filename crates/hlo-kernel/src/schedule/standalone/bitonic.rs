//! Sorting on a GPU, by a bitonic network whose comparisons all point one way.
//!
//! Rows are numbered as if their length were a power of two. What lies past the end would never move, and is skipped.

use hlo_index::{Expr, Range};

use super::sorter::{Items, Keys, Sorter, choose};
use super::{Lowering, Site};
use crate::emit::Emitter;
use crate::ir::Kernel;
use crate::schedule::words::{Array, words_in};
use crate::schedule::{Grid, ceil_div};

/// The most items, and the most words, that a block holds in shared memory.
const TILE: i64 = 2048;
const TILE_WORDS: i64 = 8192;

struct Network<'a> {
    sorter: &'a Sorter,
    keys: &'a dyn Keys,
    padded: i64,
    tile: i64,
}

pub(super) fn launches(lowering: &Lowering, sorter: &Sorter, keys: &dyn Keys) -> Vec<Kernel> {
    let round_up = |count: i64| (count as u64).next_power_of_two().max(2) as i64;
    let (padded, words) = (round_up(sorter.length), sorter.fields.iter().map(|field| words_in(field.prim)).sum());
    let tile = round_up(sorter.rows * padded).min(TILE).min(TILE_WORDS / round_up(words));
    let network = Network { sorter, keys, padded, tile };
    let mut launches = vec![lowering.kernel(|site| network.in_tiles(site, 2, tile.min(padded)))];
    for size in (tile.ilog2()..padded.ilog2()).map(|bit| 2 << bit) {
        let distances = (tile.ilog2()..i64::ilog2(size)).rev().map(|bit| 1 << bit);
        launches.extend(distances.map(|distance| network.across_tiles(lowering, size, distance)));
        launches.push(lowering.kernel(|site| network.in_tiles(site, size, size)));
    }
    launches
}

impl Network<'_> {
    /// The steps that stay within a tile, of the merges that make runs of `first` items up to runs of `last`.
    fn in_tiles(&self, site: &Site, first: i64, last: i64) -> Grid {
        let (emitter, sorter, threads) = (site.emitter, self.sorter, self.tile / 2);
        let blocks = ceil_div(sorter.rows * self.padded, self.tile);
        let (start, thread) = (site.block(blocks) * self.tile, site.thread(threads as u32));
        let global = sorter.items(site);
        let shared = Items(global.0.iter().map(|array| Array::shared(emitter, array.prim, self.tile)).collect());
        let for_own_items = |work: &dyn Fn(&Expr, Expr, Expr)| {
            for local in [thread.clone(), thread.clone() + threads] {
                self.if_real(site, &(start.clone() + local.clone()), |row, position| work(&local, row, position));
            }
        };
        for_own_items(&|local, row, position| {
            let item = match first {
                2 => sorter.read(emitter, self.keys, &row, &position),
                _ => global.load(emitter, &(row * sorter.pitch + position)),
            };
            shared.store(emitter, local, &item);
        });
        emitter.k.barrier();
        // Its last value must fit too.
        emitter.number(2 * last);
        emitter.k.repeat(&[emitter.number(first), emitter.number(first.min(self.tile) / 2)], |state| {
            let (size, distance, thread) = (state[0], state[1], emitter.index(&thread));
            let low = thread + (thread & -distance);
            let high = low ^ size.eq(distance * 2).select(size - 1, distance);
            let [low, high] = [low, high].map(|local| emitter.variable(local, Range::below(self.tile)));
            self.if_real(site, &(start.clone() + high.clone()), |_, _| self.order(emitter, &shared, &low, &high));
            emitter.k.barrier();
            let next = choose(distance.eq(1), &[size * 2, size], &[size, distance >> 1]);
            let again = next[0].le(last);
            (next, again)
        });
        for_own_items(&|local, row, position| {
            global.store(emitter, &(row * sorter.pitch + position), &shared.load(emitter, local));
        });
        Grid { blocks, threads: threads as u32 }
    }

    /// One step of the merge that makes runs of `size` items. The first step pairs each item with its mirror image.
    fn across_tiles(&self, lowering: &Lowering, size: i64, distance: i64) -> Kernel {
        lowering.each(lowering.loop_over(self.sorter.rows * self.padded / 2, 1, 1), |site, pair, _| {
            let offset = pair.modulo(distance);
            let gap = if size == 2 * distance { Expr::from(size - 1) - offset.clone() * 2 } else { distance.into() };
            let high = pair.floor_div(distance) * (2 * distance) + offset + gap.clone();
            self.if_real(site, &high, |row, position| {
                let high = row * self.sorter.pitch + position;
                self.order(site.emitter, &self.sorter.items(site), &(high.clone() - gap.clone()), &high);
            });
        })
    }

    /// Gives `work` the row and the position that `number` stands for, if there is an item there.
    fn if_real(&self, site: &Site, number: &Expr, work: impl Fn(Expr, Expr)) {
        site.when_within(&number.floor_div(self.padded), Range::below(self.sorter.rows), |row| {
            let positions = Range::below(self.sorter.length);
            site.when_within(&number.modulo(self.padded), positions, |position| work(row.clone(), position));
        });
    }

    /// Two items keep the order that they first had, unless the later goes before the earlier.
    fn order(&self, emitter: &Emitter, items: &Items, low: &Expr, high: &Expr) {
        let (a, b) = (items.load(emitter, low), items.load(emitter, high));
        let is_turned = b[b.len() - 1].lt(a[a.len() - 1]);
        let must_turn = self.keys.goes_before(emitter, &choose(is_turned, &a, &b), &choose(is_turned, &b, &a));
        emitter.k.when(is_turned ^ must_turn, || {
            items.store(emitter, low, &b);
            items.store(emitter, high, &a);
        });
    }
}
