//! Scatters: four ways to keep updates of one element from meeting.

use hlo_index::ceil_div;
use hlo_target::{Launch, Machine};

use super::sort::{Items, Order, Sort};
use super::spread::{Priced, Spread, Work, fastest, lanes_along, powers, registers, round_up, widest_lanes};
use crate::updates::UpdateShape;

/// Reading a start, testing it, and looping.
const SLICE_INSTRUCTIONS: f64 = 12.0;
/// What an atomic takes in global memory, and a branch that cannot be predicted.
const ATOMIC_INSTRUCTIONS: f64 = 40.0;
const BRANCH_INSTRUCTIONS: f64 = 16.0;
/// How many atomics reach one address in the time of a wait for memory.
const ATOMICS_PER_WAIT: f64 = 400.0;
/// With so many copies, a lone thread seldom waits for its own last update of an element.
const CHAINS: i64 = 4;
/// The slices that are wanted are the bits of a word.
const MAX_LOOKAHEAD: i64 = 32;
/// How far past the end of a run a prefetcher reads.
const PREFETCHED_BYTES: i64 = 400;
/// The most vectors of a slice that one thread holds.
const SLICE_VECTORS: i64 = 4;

#[derive(Clone, Debug)]
pub struct Scatter {
    pub shape: UpdateShape,
    pub method: ScatterMethod,
    /// How many slots a thread that walks finds at once, as a vector. A load may have to wait for the address of each
    /// store before it, and that is then at hand.
    pub lookahead: i64,
}

#[derive(Clone, Debug)]
pub enum ScatterMethod {
    /// A thread walks all the slices of its owner in order, and applies those that fall in its band of the slots.
    Walk { bands: i64, spread: Spread },
    /// Each of `copies` starts from the identity, and takes a share of the slices. Each join then folds the copies into
    /// as many as it has rows, and the last into the result.
    Private { copies: i64, fill: Spread, spread: Spread, joins: Vec<Spread> },
    /// In any order. A block first gathers its updates in so many `shared` copies of the result, unless that is zero.
    Atomic { shared: i64, spread: Spread },
    /// The slices are sorted by slot, and the threads of the first in each slot apply them all.
    Sorted { sort: Sort, spread: Spread },
}

/// What a scatter's schedule depends on.
#[derive(Clone, Copy)]
pub(super) struct Collisions {
    pub shape: UpdateShape,
    /// Of one element of the results, of the updates that are in memory, and of the starts of a slice.
    pub bytes: i64,
    pub update_bytes: i64,
    pub start_bytes: i64,
    pub body_instructions: f64,
    /// Whether the body is associative and commutative, with an identity.
    pub commutes: bool,
    pub has_atomics: bool,
}

impl Collisions {
    /// `order` is the machine by which the order of the updates is chosen.
    pub fn schedule(self, machine: &Machine, order: &Machine) -> Priced<Scatter> {
        let (method, launches) = match self.fastest(order) {
            (ScatterMethod::Walk { .. }, _) => self.walks(machine),
            other => other,
        };
        (Scatter { shape: self.shape, method, lookahead: self.lookahead(machine) }, launches)
    }

    fn walks(self, machine: &Machine) -> Priced<ScatterMethod> {
        let most = if self.shape.steps > 1 { self.shape.slots.min(machine.cores) } else { 1 };
        fastest(machine, powers(1, 2, most).chain([most]).map(|bands| self.walk(machine, bands)))
    }

    fn lookahead(self, machine: &Machine) -> i64 {
        let lanes = (machine.simd_bytes / 4).pow(2).min(MAX_LOOKAHEAD);
        if self.shape.steps >= lanes { lanes } else { 1 }
    }

    /// For each slice.
    fn finding(self, machine: &Machine) -> f64 {
        match self.lookahead(machine) {
            1 => SLICE_INSTRUCTIONS,
            lanes => (SLICE_INSTRUCTIONS * registers(machine, lanes, 4) + 2.0 * BRANCH_INSTRUCTIONS) / lanes as f64,
        }
    }

    fn fastest(self, machine: &Machine) -> Priced<ScatterMethod> {
        let (UpdateShape { steps, elements, .. }, threads) = (self.shape, machine.cores * machine.resident_threads);
        let mut candidates = vec![self.walks(machine)];
        if steps > 1 {
            // The copies take no more memory than the updates would.
            let most = (self.shape.slices() * self.shape.run / elements).min(threads).min(steps);
            let copies = powers(machine.warp.max(2), 2, if self.commutes { most } else { 0 });
            candidates.extend(copies.map(|copies| self.private(machine, copies)));
            let room = machine.shared_bytes.min(machine.cache_share(1)) / (elements * self.bytes);
            let shared = [0, (1 << room.max(1).ilog2()).min(machine.warp.max(CHAINS)).min(room)];
            candidates.extend(shared.into_iter().filter(|_| self.has_atomics).map(|it| self.atomic(machine, it)));
            candidates.push(self.sorted(machine));
        }
        fastest(machine, candidates)
    }

    /// A lone thread takes much of a slice at once, since it pays for each start that it reads.
    fn lanes(self, machine: &Machine) -> i64 {
        let (run, widest) = (self.shape.run, widest_lanes(machine, self.bytes));
        match machine.warp {
            1 => ceil_div(run, ceil_div(run, SLICE_VECTORS * widest)),
            _ => lanes_along(machine, [self.shape.slices(), run], self.bytes).min(run),
        }
    }

    /// Applying `count` vectors, one after another, to results of which a core touches `touched` bytes.
    fn applying(self, machine: &Machine, count: f64, touched: i64) -> Work {
        let (lanes, UpdateShape { run, elements, .. }) = (self.lanes(machine), self.shape);
        let moves = registers(machine, lanes, self.bytes) + f64::from(lanes.count_ones() - 1);
        let lines = ceil_div(lanes * self.bytes, machine.line_bytes) * machine.line_bytes;
        let missed = if touched > machine.cache_share(1) { lines } else { 0 };
        let starts = self.start_bytes as f64 / ceil_div(run, lanes) as f64;
        Work {
            instructions: count
                * (self.finding(machine) + SLICE_INSTRUCTIONS / 2.0 + moves * (2.0 + self.body_instructions)),
            bytes: count * ((lanes * self.update_bytes + missed) as f64 + starts),
            waits: 2.0 * count,
            footprint: (self.shape.slices() * (run * self.update_bytes + self.start_bytes) + elements * self.bytes)
                as f64,
        }
    }

    fn walk(self, machine: &Machine, bands: i64) -> Priced<ScatterMethod> {
        let UpdateShape { owners, steps, run, elements, .. } = self.shape;
        let mut work = self.applying(machine, steps as f64 / bands as f64, elements * self.bytes / bands);
        let skipped = (steps - steps / bands) as f64;
        work.instructions += skipped * self.finding(machine);
        work.bytes += skipped * self.start_bytes as f64;
        work.waits += skipped;
        let (spread, mut launch) = Spread::choose(machine, [bands * owners, run, self.lanes(machine)], work);
        // A prefetcher runs on into the slices that are skipped.
        let prefetched = if machine.bytes_in_flight == 0 { (run * self.update_bytes).min(PREFETCHED_BYTES) } else { 0 };
        launch.lost_bytes += skipped * (bands * owners * prefetched) as f64;
        (ScatterMethod::Walk { bands, spread }, vec![launch])
    }

    fn private(self, machine: &Machine, copies: i64) -> Priced<ScatterMethod> {
        let (UpdateShape { owners, steps, run, elements, .. }, bytes) = (self.shape, self.bytes as f64);
        let (fill, first) = Spread::of_loop(machine, [1, copies * elements], self.bytes, [1.0, bytes]);
        let work = self.applying(
            machine,
            ceil_div(steps, copies) as f64,
            ceil_div(copies, machine.cores) * elements * self.bytes,
        );
        let (spread, second) = Spread::choose(machine, [owners * copies, run, self.lanes(machine)], work);
        let join = |from: i64, to: i64| {
            let (lanes, each) = (lanes_along(machine, [from, elements], self.bytes), (from / to + 1) as f64);
            let instructions = each * (2.0 + 2.0 * registers(machine, lanes, self.bytes));
            let footprint = (from * elements) as f64 * bytes;
            let work = Work { instructions, bytes: each * lanes as f64 * bytes, waits: each, footprint };
            Spread::choose(machine, [to, elements, lanes], work)
        };
        let chains = [1, 2, 3].map(|levels: u32| {
            let left = |level: u32| copies >> (copies.ilog2() * level / levels);
            (0..levels).map(|level| join(left(level), left(level + 1))).unzip()
        });
        let (joins, last) = fastest(machine, chains.into_iter().take(copies.ilog2() as usize));
        (ScatterMethod::Private { copies, fill, spread, joins }, [vec![first, second], last].concat())
    }

    fn atomic(self, machine: &Machine, shared: i64) -> Priced<ScatterMethod> {
        let (UpdateShape { run, slots, elements, .. }, slices) = (self.shape, self.shape.slices());
        let [rows, run, lanes] = match run {
            1 => [1, slices, lanes_along(machine, [1, slices], self.start_bytes).min(machine.vector_bytes / 4)],
            _ => [slices, run, lanes_along(machine, [slices, run], self.bytes).min(run)],
        };
        let bytes =
            (lanes * self.update_bytes) as f64 + (self.start_bytes * slices * lanes) as f64 / (rows * run) as f64;
        let each = if shared > 0 { 6.0 } else { ATOMIC_INSTRUCTIONS };
        let footprint = self.applying(machine, 1.0, 0).footprint;
        let work = Work { instructions: SLICE_INSTRUCTIONS + each * lanes as f64, bytes, waits: 1.0, footprint };
        let (spread, launch) = Spread::choose(machine, [rows, run, lanes], work);
        if shared == 0 {
            let waits = launch.waits.max((slices / slots) as f64 / ATOMICS_PER_WAIT);
            return (ScatterMethod::Atomic { shared, spread }, vec![Launch { waits, ..launch }]);
        }
        let candidates = powers(spread.rounds, 2, ceil_div(spread.vectors(), spread.threads)).map(|rounds| {
            let spread = Spread { rounds, ..spread };
            let (mut launch, blocks) = (spread.launch(work), spread.blocks() as f64);
            launch.instructions += blocks * elements as f64 * (ATOMIC_INSTRUCTIONS + 4.0 * shared as f64);
            launch.waits += blocks / ATOMICS_PER_WAIT;
            (ScatterMethod::Atomic { shared, spread }, vec![launch])
        });
        fastest(machine, candidates)
    }

    fn sorted(self, machine: &Machine) -> Priced<ScatterMethod> {
        let (UpdateShape { run, slots, .. }, slices) = (self.shape, self.shape.slices());
        let (order, operand_bytes) = (Order::Rank(round_up(slots + 1).ilog2()), self.start_bytes);
        let items = Items { rows: 1, length: slices, wanted: slices, order, operand_bytes, result_bytes: 8 };
        let (sort, mut launches) = items.schedule(machine);
        let mut work = self.applying(machine, 1.0, i64::MAX);
        work.instructions += BRANCH_INSTRUCTIONS;
        let (spread, launch) = Spread::choose(machine, [slices, run, self.lanes(machine)], work);
        // Some slot has at least its share of the slices, and usually several times that.
        let longest = (4 * ceil_div(slices, slots)).min(slices) as f64;
        launches.push(Launch { waits: launch.waits + 2.0 * longest, ..launch });
        (ScatterMethod::Sorted { sort, spread }, launches)
    }
}
