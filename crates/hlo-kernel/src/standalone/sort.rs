//! The passes of a sort. Its bitonic network has comparisons that all point one way.
//!
//! Rows are numbered as if their length were a power of two. What lies past the end would never move, and is skipped.

use hlo_fusion::{Network, SortPass, Spread};
use hlo_index::{Expr, Range, ceil_div};
use hlo_tile::Sort;

use super::items::{Items, Vector};
use super::spread::{Fields, choose};
use crate::Val;
use crate::ir::Prim;
use crate::site::{Grid, Site};
use crate::tile::Memory;

/// Pass `number`.
pub(crate) fn emit(site: &Site, sort: &Sort, number: usize) -> Grid {
    let passes = &sort.schedule.passes;
    // An exchange works in place.
    let written = passes[..number].iter().filter(|pass| !matches!(pass, SortPass::Exchange { .. })).count();
    let copy = |turn: usize| site.fields(&sort.copies[turn % 2]);
    let (from, is_last) = ((written > 0).then(|| copy(written - 1)), number + 1 == passes.len());
    let pass = Pass { site, items: Items { site, sort }, from, to: (!is_last).then(|| copy(written)) };
    match passes[number] {
        SortPass::Network(network) => pass.network(network),
        SortPass::Exchange { size, distance, spread } => pass.exchange(size, distance, spread),
        SortPass::Merge { run, ways, spread } => pass.merge(run, ways, spread),
    }
}

struct Pass<'a, 'k> {
    site: &'a Site<'a, 'k>,
    items: Items<'a, 'k>,
    /// The first pass has none to read, and the last none to write.
    from: Option<Fields>,
    to: Option<Fields>,
}

impl<'k> Pass<'_, 'k> {
    fn start(&self, row: &Expr, vector: &Expr) -> Expr {
        let schedule = &self.items.sort.schedule;
        (row.clone() * schedule.pitch() + vector.clone()) * schedule.lanes
    }

    fn load(&self, row: &Expr, vector: &Expr) -> Vector<'k> {
        match &self.from {
            Some(from) => from.load(self.site, &self.start(row, vector), self.items.lanes()),
            None => self.items.read(row, vector),
        }
    }

    fn network(&self, network: Network) -> Grid {
        let (site, items, Network { length, rows, span, threads, kept, .. }) = (self.site, &self.items, network);
        let hlo_fusion::Sort { rows: all_rows, lanes, wanted, .. } = items.sort.schedule;
        let (k, blocks) = (site.emitter.k, ceil_div(all_rows, rows) * network.spans());
        let (first_row, which) =
            (site.block(blocks).floor_div(network.spans()) * rows, site.block(blocks).modulo(network.spans()));
        let declare = |field: &_| Memory::shared(k, Prim::of(*field), rows * span * lanes);
        let shared = Fields(items.sort.fields.iter().map(declare).collect());
        // Gives `work` each number below `each` of each row, with its row in the tile and in all, and its place below `end`.
        let each_in_rows = |each: i64, end: i64, work: &dyn Fn(Expr, Expr, Expr, Expr)| {
            site.each_in_block(rows * each, threads, |number| {
                let (local_row, along) = (number.floor_div(each), number.modulo(each));
                site.when_within(&(first_row.clone() + local_row.clone()), Range::below(all_rows), |row| {
                    site.when_within(&(which.clone() * each + along.clone()), Range::below(end), |place| {
                        work(along.clone(), local_row.clone() * span, row.clone(), place);
                    });
                });
            });
        };
        let sorts_pairs = self.from.is_none() && lanes > 1;
        if sorts_pairs {
            each_in_rows(span / 2, length / 2, &|pair, local, row, place| {
                let sorted = items.sort_pair([0, 1].map(|side| self.load(&row, &(place.clone() * 2 + side))));
                for (vector, side) in sorted.iter().zip(0..) {
                    shared.store(site, &((local.clone() + pair.clone() * 2 + side) * lanes), vector);
                }
            });
        } else {
            each_in_rows(span, length, &|along, local, row, place| {
                shared.store(site, &((local + along) * lanes), &self.load(&row, &place));
            });
        }
        k.barrier();
        let first_size = if sorts_pairs { 4 } else { network.run.map_or(span, |run| 2 * run) };
        if first_size <= span {
            self.steps(network, first_size, &shared, &|local| {
                let (row, place) =
                    (first_row.clone() + local.floor_div(span), which.clone() * span + local.modulo(span));
                let inside = [(row, all_rows), (place, length)].into_iter().filter(|(at, end)| at.range().max >= *end);
                inside.fold(k.int(Prim::Bool, 1), |all, (at, end)| all & site.emitter.index(&at).lt(end))
            });
        }
        match &self.to {
            Some(to) => each_in_rows(kept, network.length_after(), &|along, local, row, place| {
                to.store(
                    site,
                    &self.start(&row, &place),
                    &shared.load(site, &((local + along) * lanes), items.lanes()),
                );
            }),
            None => each_in_rows((span * lanes).min(wanted), wanted, &|along, local, row, place| {
                items.write(&row, &place, &shared.load(site, &(local * lanes + along), 1));
            }),
        }
        Grid { blocks, threads: threads as u32 }
    }

    /// The merges that make runs of `first_size` vectors, up to those that make a span.
    fn steps(&self, network: Network, first_size: i64, shared: &Fields, is_real: &dyn Fn(&Expr) -> Val<'k>) {
        let (site, emitter, Network { rows, span, threads, kept, .. }) = (self.site, self.site.emitter, network);
        emitter.k.repeat(&[first_size, (first_size / 2).min(kept)].map(|it| emitter.number(it)), |state| {
            let (size, distance) = (state[0], state[1]);
            // A merge starts by pairing each vector with its mirror image.
            let mirrors =
                if network.run.is_some() { distance.eq((size >> 1).min(kept)) } else { emitter.k.int(Prim::Bool, 0) };
            let partner = mirrors.select((size >> 1) + distance - 1, distance);
            // Only so much of each run takes part.
            let width = mirrors.select(distance * 2, size.min(kept));
            let pairs = if kept < span {
                emitter.number(rows * span / 2) / (size / width)
            } else {
                emitter.number(rows * span / 2)
            };
            emitter.k.count((emitter.index(&site.thread(threads as u32)), pairs, threads), &[], |pair, _| {
                let low = pair + (pair & -distance);
                let low = if kept < span { (low & -width) * (size / width) + (low & (width - 1)) } else { low };
                let [low, high] = [low, low ^ partner].map(|local| site.position(local, rows * span));
                emitter.k.when(is_real(&high), || {
                    let starts = [&low, &high].map(|local| local.clone() * i64::from(self.items.lanes()));
                    self.order(shared, &starts, mirrors, distance.eq(1));
                });
                Vec::new()
            });
            emitter.k.barrier();
            let next = choose(distance.eq(1), &[size * 2, size.min(kept)], &[size, distance >> 1]);
            let again = next[0].le(span);
            (next, again)
        });
    }

    /// Orders the two vectors at `starts`. The step that `ends` a merge goes on within each of them.
    fn order(&self, memory: &Fields, starts: &[Expr; 2], mirrors: Val<'k>, ends: Val<'k>) {
        let (site, items, k) = (self.site, &self.items, self.site.emitter.k);
        let [low, high] = starts.each_ref().map(|start| memory.load(site, start, items.lanes()));
        let store = |pair: &[Vector<'k>; 2]| starts.iter().zip(pair).for_each(|(at, it)| memory.store(site, at, it));
        if items.lanes() == 1 {
            return k.when(items.is_out_of_order(&low, &high), || store(&[high.clone(), low.clone()]));
        }
        let facing =
            |vector: &[Val<'k>]| k.either(mirrors, |it| if it { items.reversed(vector) } else { vector.to_vec() });
        let [low, high] = items.order(&low, &facing(&high));
        let pair = [low, facing(&high)];
        k.either(ends, |ends| {
            store(&if ends { items.finish_pair(pair.clone()) } else { pair.clone() });
            Vec::new()
        });
    }

    fn exchange(&self, size: i64, distance: i64, spread: Spread) -> Grid {
        let (site, mirrors) = (self.site, size == 2 * distance);
        site.each_vector(spread, |row, pair, _| {
            let (offset, known) = (pair.modulo(distance), |it: bool| site.emitter.k.int(Prim::Bool, it.into()));
            let low = pair.floor_div(distance) * (2 * distance) + offset.clone();
            let high = low.clone() + if mirrors { Expr::from(size - 1) - offset * 2 } else { distance.into() };
            site.when_within(&high, Range::below(self.items.sort.schedule.pitch()), |high| {
                let starts = [self.start(&row, &low), self.start(&row, &high)];
                self.order(self.from.as_ref().expect("a network comes first"), &starts, known(mirrors), known(false));
            });
        })
    }

    fn merge(&self, run: i64, ways: i64, spread: Spread) -> Grid {
        let (site, emitter, length) = (self.site, self.site.emitter, spread.run);
        site.each_vector(spread, |row, place, _| {
            let (item, group) = (self.load(&row, &place), place.floor_div(run * ways) * (run * ways));
            let others =
                Vec::from_iter((1..ways).map(|way| group.clone() + (place.floor_div(run) + way).modulo(ways) * run));
            // How many of each other run go before the item. The searches advance together, so their loads overlap.
            let start = [vec![emitter.number(run)], vec![emitter.number(0); others.len()]].concat();
            let found = emitter.k.repeat(&start, |state| {
                let counts = others.iter().zip(&state[1..]).map(|(first, count)| {
                    let (more, first) = (*count + state[0], emitter.index(first));
                    let probe = site.position((first + more - 1).min(length - 1), length);
                    let is_before = self.items.is_out_of_order(&item, &self.load(&row, &probe));
                    (is_before & more.le(run) & (first + more).le(length)).select(more, *count)
                });
                ([state[0] >> 1].into_iter().chain(counts).collect(), state[0].gt(1))
            });
            let own = emitter.index(&(group + place.modulo(run)));
            let place = site.position(found[1..].iter().fold(own, |sum, count| sum + *count), length);
            match &self.to {
                Some(to) => to.store(site, &self.start(&row, &place), &item),
                None => site.when_within(&place, Range::below(self.items.sort.schedule.wanted), |it| {
                    self.items.write(&row, &it, &item)
                }),
            }
        })
    }
}
