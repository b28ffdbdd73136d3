//! What a sort moves: vectors of items, each some keys and the position that they had, and how two are put in order.

use hlo_index::{Expr, Range};
use hlo_tile::Sort;

use super::spread::{choose, permute, splat};
use crate::Val;
use crate::ir::Prim;
use crate::site::Site;

/// A vector for each field.
pub(super) type Vector<'k> = Vec<Val<'k>>;

pub(super) struct Items<'a, 'k> {
    pub site: &'a Site<'a, 'k>,
    pub sort: &'a Sort,
}

impl<'k> Items<'_, 'k> {
    pub fn lanes(&self) -> u32 {
        self.sort.schedule.lanes as u32
    }

    /// Vector number `vector` of an unsorted row. Past the end of the row, it has items that stay last.
    pub fn read(&self, row: &Expr, vector: &Expr) -> Vector<'k> {
        let (emitter, hlo_fusion::Sort { length, lanes, .. }) = (self.site.emitter, &self.sort.schedule);
        let at = |vector: &Expr| vector.clone() * *lanes + emitter.lane(self.lanes());
        let keys_at =
            |position: Expr| splat(&self.site.run(&self.sort.keys, &[row.clone(), position], &[]), self.lanes());
        let (is_whole, whole) = emitter.confine(vector, Range::below((length / lanes).max(1)));
        let is_whole = if length < lanes {
            emitter.k.int(Prim::Bool, 0)
        } else {
            is_whole.unwrap_or(emitter.k.int(Prim::Bool, 1))
        };
        let mut keys = emitter.k.either(is_whole, |is_whole| {
            if is_whole {
                return keys_at(at(&whole));
            }
            let (is_inside, nearest) = emitter.confine(&at(vector), Range::below(*length));
            let keys = keys_at(nearest);
            match is_inside.filter(|_| self.sort.comparator.is_none()) {
                Some(is_inside) => vec![is_inside.select(keys[0], -1)],
                None => keys,
            }
        });
        let prim = Prim::of(self.sort.fields[self.sort.fields.len() - 1]);
        let position = emitter.index(&at(vector)).convert(prim).splat(self.lanes());
        if self.sort.schedule.packed_bits.is_some() {
            return vec![keys[0].convert(prim) << self.position_bits() | position];
        }
        keys.push(position);
        keys
    }

    /// Stores the results for `item`, a single one, which goes to `place` of its row.
    pub fn write(&self, row: &Expr, place: &Expr, item: &[Val<'k>]) {
        let position = match self.sort.schedule.packed_bits {
            Some(_) => item[0] & ((1 << self.position_bits()) - 1),
            None => item[item.len() - 1],
        };
        let position = self.site.position(position, self.sort.schedule.length);
        self.site.run(&self.sort.write, &[row.clone(), place.clone(), position], &[]);
    }

    fn position_bits(&self) -> i64 {
        (self.sort.schedule.length as u64).next_power_of_two().max(2).ilog2().into()
    }

    /// Whether `b`, which lies after `a`, belongs before it. Equal keys keep the order that they first had.
    pub fn is_out_of_order(&self, a: &[Val<'k>], b: &[Val<'k>]) -> Val<'k> {
        let last = a.len() - 1;
        let was_before = b[last].lt(a[last]);
        let Some(comparator) = &self.sort.comparator else {
            return if last == 0 { was_before } else { b[0].lt(a[0]) | b[0].eq(a[0]) & was_before };
        };
        let [later, earlier] = [(a, b), (b, a)].map(|(x, y)| choose(was_before, &x[..last], &y[..last]));
        let turns = was_before ^ self.site.run(comparator, &[], &[later, earlier].concat())[0];
        if self.lanes() > 1 { turns & b[last].lt(self.sort.schedule.length) } else { turns }
    }

    pub fn order(&self, a: &[Val<'k>], b: &[Val<'k>]) -> [Vector<'k>; 2] {
        if self.sort.schedule.packed_bits.is_some() {
            return [vec![a[0].min(b[0])], vec![a[0].max(b[0])]];
        }
        let turns = self.is_out_of_order(a, b);
        [choose(turns, b, a), choose(turns, a, b)]
    }

    pub fn reversed(&self, vector: &[Val<'k>]) -> Vector<'k> {
        permute(&[vector], (0..self.lanes()).rev().map(|lane| (0, lane)))
    }

    /// Sorts two vectors as one run.
    pub fn sort_pair(&self, pair: [Vector<'k>; 2]) -> [Vector<'k>; 2] {
        let merge = |size: u32| [size - 1].into_iter().chain(halvings(size / 2));
        self.steps(pair, (0..=self.lanes().ilog2()).flat_map(|place| merge(2 << place)))
    }

    /// Sorts each of two vectors that are bitonic.
    pub fn finish_pair(&self, pair: [Vector<'k>; 2]) -> [Vector<'k>; 2] {
        self.steps(pair, halvings(self.lanes()))
    }

    /// Each step orders the items whose numbers differ by a mask. It gathers the lower of each two in one vector, so
    /// that every lane does work, and only the last step puts the items back.
    fn steps(&self, mut pair: [Vector<'k>; 2], masks: impl Iterator<Item = u32>) -> [Vector<'k>; 2] {
        let lanes = self.lanes();
        let mut places = Vec::from_iter((0..2 * lanes).map(|item| ((item / lanes) as usize, item % lanes)));
        let gather = |pair: &[Vector<'k>; 2], places: &[(usize, u32)], items: &[u32]| {
            permute(&[&pair[0], &pair[1]], items.iter().map(|item| places[*item as usize]))
        };
        for mask in masks {
            let lower = Vec::from_iter((0..2 * lanes).filter(|item| *item < item ^ mask));
            let sides = [lower.clone(), lower.iter().map(|item| item ^ mask).collect()];
            pair = self.order(&gather(&pair, &places, &sides[0]), &gather(&pair, &places, &sides[1]));
            for (side, items) in sides.iter().enumerate() {
                items.iter().zip(0..).for_each(|(item, lane)| places[*item as usize] = (side, lane));
            }
        }
        [0, lanes].map(|first| gather(&pair, &places, &Vec::from_iter(first..first + lanes)))
    }
}

/// Half of `size`, a quarter, and so on down to one.
fn halvings(size: u32) -> impl Iterator<Item = u32> {
    (0..size.ilog2()).rev().map(|place| 1 << place)
}
