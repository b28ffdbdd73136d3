//! Sorts and `top_k`: a bitonic network on tiles in shared memory, and then passes that join the tiles of a row.

use hlo_index::ceil_div;
use hlo_target::{Launch, Machine};

use super::spread::{Priced, Spread, Work, fastest, powers, registers, round_up};

/// The instructions that find a pair of items, and loop.
const PAIR_INSTRUCTIONS: f64 = 8.0;

/// An *item* is what an element is ordered by, and the position that it had. Items move in vectors of `lanes`.
#[derive(Clone, Debug)]
pub struct Sort {
    pub rows: i64,
    pub length: i64,
    /// How many items at the start of each row have to be right.
    pub wanted: i64,
    pub lanes: i64,
    /// The bits of the one integer that holds a rank above a position, if they fit in one.
    pub packed_bits: Option<u32>,
    /// The first reads the keys, and the last writes the results.
    pub passes: Vec<SortPass>,
}

/// All lengths count vectors.
#[derive(Clone, Copy, Debug)]
pub enum SortPass {
    Network(Network),
    /// One step, between tiles, of the bitonic merge that makes runs of `size`.
    Exchange {
        size: i64,
        distance: i64,
        spread: Spread,
    },
    /// Joins `ways` sorted runs: each item finds its place by a binary search in the others.
    Merge {
        run: i64,
        ways: i64,
        spread: Spread,
    },
}

/// A block sorts `span` vectors of each of `rows` rows.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    /// Of a row, as this pass finds it.
    pub length: i64,
    pub rows: i64,
    pub span: i64,
    pub threads: i64,
    /// The length of the runs that are sorted already. `None` if each span is bitonic, as exchanges leave it.
    pub run: Option<i64>,
    /// A merge keeps only so much of its run, and the next pass sees only that.
    pub kept: i64,
}

impl Sort {
    /// The vectors of a row. Steps within vectors take them in pairs.
    pub fn pitch(&self) -> i64 {
        vectors_in(self.length, self.lanes)
    }
}

fn vectors_in(length: i64, lanes: i64) -> i64 {
    if lanes > 1 { 2 * ceil_div(length, 2 * lanes) } else { length }
}

impl Network {
    pub fn spans(self) -> i64 {
        ceil_div(self.length, self.span)
    }

    /// Of a row, as this pass leaves it.
    pub fn length_after(self) -> i64 {
        self.length / self.span * self.kept + (self.length % self.span).min(self.kept)
    }
}

/// What a sort's schedule depends on.
#[derive(Clone, Copy)]
pub(super) struct Items {
    pub rows: i64,
    pub length: i64,
    pub wanted: i64,
    pub order: Order,
    /// The bytes of one element, over all operands and over all results.
    pub operand_bytes: i64,
    pub result_bytes: i64,
}

#[derive(Clone, Copy)]
pub(super) enum Order {
    /// That of an unsigned integer of so many bits.
    Rank(u32),
    /// It may contradict itself, as `<` does on NaN.
    Comparator { key_bytes: i64, instructions: f64 },
}

impl Items {
    pub fn schedule(self, machine: &Machine) -> Priced<Sort> {
        let (padded, bytes) = (round_up(self.length).max(2), self.item_bytes());
        // Lanes pay only where one instruction works on several.
        let widest_field = self.packed_bits().map_or(if bytes < 12 { 4 } else { 8 }, |_| bytes);
        let lanes = (machine.simd_bytes / widest_field).clamp(1, padded / 2);
        let room = machine.shared_bytes.min(machine.cache_share(1) / 2) / (bytes * lanes);
        let largest = (1 << room.max(2).ilog2()).min(round_up(self.rows) * padded / lanes);
        let may_search = lanes == 1 && matches!(self.order, Order::Rank(_));
        let tiles = powers((largest / 64).max(2), 2, largest);
        let ways = |tile: i64| [1, 2, 4, 8].into_iter().filter(move |ways| *ways == 1 || may_search && tile < padded);
        let candidates = tiles.flat_map(|tile| ways(tile).map(move |ways| self.passes(machine, lanes, tile, ways)));
        let (passes, launches) = fastest(machine, candidates);
        let Self { rows, length, wanted, .. } = self;
        (Sort { rows, length, wanted, lanes, packed_bits: self.packed_bits(), passes }, launches)
    }

    fn packed_bits(self) -> Option<u32> {
        let Order::Rank(bits) = self.order else { return None };
        [32, 64].into_iter().find(|all| bits + round_up(self.length).max(2).ilog2() <= *all)
    }

    fn item_bytes(self) -> i64 {
        let position = if self.length < 1 << 30 { 4 } else { 8 };
        match (self.packed_bits(), self.order) {
            (Some(bits), _) => i64::from(bits / 8),
            (None, Order::Rank(_)) => 8 + position,
            (None, Order::Comparator { key_bytes, .. }) => key_bytes + position,
        }
    }

    /// Putting two vectors in order.
    fn ordering(self, machine: &Machine, lanes: i64) -> f64 {
        let moves = registers(machine, lanes, self.item_bytes());
        match self.order {
            _ if self.packed_bits().is_some() => 2.0 * moves,
            Order::Rank(_) => 4.0 * moves,
            Order::Comparator { instructions, .. } => 4.0 * moves + (instructions + 3.0) * registers(machine, lanes, 4),
        }
    }

    /// Tiles are joined by merges of so many `ways`, or by exchanges if that is one.
    fn passes(self, machine: &Machine, lanes: i64, tile: i64, ways: i64) -> Priced<Vec<SortPass>> {
        let length = vectors_in(self.length, lanes);
        let (padded, kept) = (round_up(length).max(2), round_up(ceil_div(self.wanted, lanes)));
        let network = |length: i64, run: Option<i64>, kept: i64| {
            let span = round_up(length).clamp(2, tile);
            let rows = (tile / span).min(round_up(self.rows));
            let threads = (rows * span / 2).min(machine.block_threads / 2).max(1);
            Network { length, rows, span, threads, run, kept: kept.min(span) }
        };
        let selects = 2 * kept <= tile || padded <= tile;
        let mut networks = vec![network(length, Some(1), if selects { kept } else { tile })];
        while let Some(last) = networks.last().filter(|last| selects && last.spans() > 1) {
            networks.push(network(last.length_after(), Some(kept), kept));
        }
        let in_tiles = |it: Network| (SortPass::Network(it), self.network_launch(machine, lanes, it));
        let mut passes = Vec::from_iter(networks.into_iter().map(in_tiles));
        let (bytes, ordering) = ((lanes * self.item_bytes()) as f64, self.ordering(machine, lanes));
        let footprint = 2.0 * bytes * (self.rows * length) as f64;
        let mut run = if selects { padded } else { tile };
        while run < length && ways > 1 {
            let (ways, probes) = (ways.min(ceil_div(length, run)), f64::from(run.ilog2() + 1));
            let instructions = (ways - 1) as f64 * probes * (PAIR_INSTRUCTIONS + 2.0 * ordering);
            let work = Work { instructions, bytes: (ways + 1) as f64 * bytes, waits: probes / 2.0, footprint };
            let (spread, launch) = Spread::choose(machine, [self.rows, length, 1], work);
            passes.push((SortPass::Merge { run, ways, spread }, launch));
            run *= ways;
        }
        for size in powers(2 * run, 2, padded).filter(|_| ways == 1) {
            let work =
                Work { instructions: 2.0 * PAIR_INSTRUCTIONS + ordering, bytes: 4.0 * bytes, waits: 1.0, footprint };
            let (spread, launch) = Spread::choose(machine, [self.rows, padded / 2, 1], work);
            let distances = powers(2, 2, size / tile).map(|share| size / share);
            passes.extend(distances.map(|distance| (SortPass::Exchange { size, distance, spread }, launch)));
            passes.push(in_tiles(network(length, None, tile)));
        }
        let (passes, mut launches): Priced<Vec<_>> = passes.into_iter().unzip();
        let (elements, written) = ((self.rows * self.length) as f64, (self.rows * self.wanted) as f64);
        launches[0].bytes += elements * self.operand_bytes as f64;
        let last = &mut launches[passes.len() - 1];
        last.bytes += written * self.result_bytes as f64;
        last.instructions += written * PAIR_INSTRUCTIONS;
        (passes, launches)
    }

    fn network_launch(self, machine: &Machine, lanes: i64, network: Network) -> Launch {
        let Network { length, rows, span, threads, run, kept } = network;
        let (bytes, moves) = (lanes * self.item_bytes(), registers(machine, lanes, self.item_bytes()));
        let (ordering, depth) = (self.ordering(machine, lanes), f64::from(lanes.ilog2()));
        // Shared memory serves one warp in a clock, and the second cache half as much as the first.
        let spills = rows * span * bytes > machine.cache_share(0);
        let access = (machine.issue_rate / machine.warp as f64 / 2.0).max(1.0) * if spills { 2.0 } else { 1.0 };
        let step = PAIR_INSTRUCTIONS + 4.0 * moves * access + ordering;
        let merge = |size: i64| {
            let share = (kept as f64 / size as f64).min(1.0);
            let after_first = f64::from((size / 2).min(kept).ilog2()) * step + 2.0 * depth * (ordering + moves);
            ((2.0 * share).min(1.0) * step + share * after_first) / 2.0
        };
        let is_first = run == Some(1);
        let each = powers(run.map_or(span, |run| 2 * run), 2, span).map(merge).sum::<f64>()
            + if is_first { 8.0 * moves + depth * (depth + 1.0) / 2.0 * (ordering + moves) } else { step };
        let (vectors, blocks) = ((self.rows * length) as f64, ceil_div(self.rows, rows) * network.spans());
        let staged = if is_first { 0 } else { length } + if network.spans() > 1 { network.length_after() } else { 0 };
        let rounds = (rows * span / threads) as f64;
        Launch {
            blocks,
            threads,
            bytes: (self.rows * staged * bytes) as f64,
            footprint: vectors * (2 * bytes + lanes * self.operand_bytes) as f64,
            // A pair that lies past the end is still looked at.
            instructions: each * (0.75 * vectors + 0.25 * (blocks * rows * span) as f64),
            bytes_per_wait: 2.0 * bytes as f64,
            waits: rounds + each / step / 8.0,
            ..Launch::default()
        }
    }
}
