//! Which addresses are taken at which times.

use std::ops::Range;

/// In order, and neither overlapping nor adjacent.
type Addresses = Vec<Range<u128>>;

/// A segment tree over time, so that a query reads a few short lists however many buffers are live.
pub(crate) struct Occupancy {
    leaves: usize,
    /// By node: what is taken for the whole of its time.
    throughout: Vec<Addresses>,
    /// By node: what is first taken within its time.
    starting: Vec<Addresses>,
}

impl Occupancy {
    pub fn new(times: usize) -> Self {
        let leaves = times.next_power_of_two();
        Self { leaves, throughout: vec![Vec::new(); 2 * leaves], starting: vec![Vec::new(); 2 * leaves] }
    }

    pub fn take(&mut self, time: Range<usize>, addresses: Range<u128>) {
        if !addresses.is_empty() {
            self.above(time.start).for_each(|node| insert(&mut self.starting[node], addresses.clone()));
            self.tiling(time).into_iter().for_each(|node| insert(&mut self.throughout[node], addresses.clone()));
        }
    }

    /// The first address at which `size` bytes are free for all of `time`. It is zero or the end of what is taken.
    pub fn lowest_free(&self, time: Range<usize>, size: u128) -> u128 {
        let older = self.above(time.start).flat_map(|node| &self.throughout[node]);
        let mut taken =
            Vec::from_iter(older.chain(self.tiling(time).into_iter().flat_map(|node| &self.starting[node])));
        taken.sort_by_key(|addresses| addresses.start);
        let mut free = 0;
        for addresses in taken {
            if free + size <= addresses.start {
                break;
            }
            free = addresses.end.max(free);
        }
        free
    }

    /// The nodes whose time includes `moment`.
    fn above(&self, moment: usize) -> impl Iterator<Item = usize> + use<> {
        std::iter::successors(Some(self.leaves + moment), |node| (*node > 1).then_some(node / 2))
    }

    /// The fewest nodes whose times make up `time`.
    fn tiling(&self, time: Range<usize>) -> Vec<usize> {
        let (mut low, mut high, mut nodes) = (self.leaves + time.start, self.leaves + time.end, Vec::new());
        while low < high {
            nodes.extend((low % 2 == 1).then_some(low));
            nodes.extend((high % 2 == 1).then_some(high - 1));
            (low, high) = (low.div_ceil(2), high / 2);
        }
        nodes
    }
}

fn insert(all: &mut Addresses, new: Range<u128>) {
    let met = all.partition_point(|old| old.end < new.start)..all.partition_point(|old| old.start <= new.end);
    let joined = all[met.clone()].iter().fold(new, |hull, old| hull.start.min(old.start)..hull.end.max(old.end));
    all.splice(met, [joined]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_lowest_free_address_is_found(buffers in prop::collection::vec((0..20usize, 1..12usize, 1..9u128), 0..40)) {
            let (mut occupancy, mut placed) = (Occupancy::new(31), Vec::<(Range<usize>, Range<u128>)>::new());
            for (start, length, size) in buffers {
                let time = start..start + length;
                let rivals = Vec::from_iter(placed.iter().filter(|(it, _)| it.start < time.end && time.start < it.end));
                let expected = (0..).find(|at| rivals.iter().all(|(_, it)| it.end <= *at || at + size <= it.start));
                let address = occupancy.lowest_free(time.clone(), size);
                prop_assert_eq!(Some(address), expected);
                occupancy.take(time.clone(), address..address + size);
                placed.push((time, address..address + size));
            }
        }
    }
}
