//! Shares out vectors of work that do not depend on each other.

use hlo_index::ceil_div;
use hlo_target::{Launch, Machine};

/// A block should run for this many times as long as it takes to start.
const BLOCK_STARTS: f64 = 50.0;

/// `rows` of `run` elements, in vectors that never cross the end of a row. Neighbouring threads take neighbouring vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    pub rows: i64,
    pub run: i64,
    pub lanes: i64,
    /// In each block.
    pub threads: i64,
    /// The vectors of each thread.
    pub rounds: i64,
}

/// What one vector takes, but for `footprint`, which is that of all of them. See [`Launch`].
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub instructions: f64,
    pub bytes: f64,
    pub waits: f64,
    pub footprint: f64,
}

/// A schedule, and a launch for each of its kernels.
pub(crate) type Priced<T> = (T, Vec<Launch>);

impl Spread {
    pub fn vectors(self) -> i64 {
        self.rows * ceil_div(self.run, self.lanes)
    }

    pub fn blocks(self) -> i64 {
        ceil_div(self.vectors(), self.threads * self.rounds)
    }

    /// Past every element that its threads count to.
    pub fn reach(self) -> i64 {
        (self.blocks() + 1) * self.rounds * self.threads * self.lanes
    }

    pub(super) fn choose(machine: &Machine, [rows, run, lanes]: [i64; 3], work: Work) -> (Self, Launch) {
        let vectors = rows * ceil_div(run, lanes);
        let issuing = work.instructions / (machine.issue_rate * machine.hertz);
        let seconds_each = issuing.max(work.bytes * machine.cores as f64 / machine.bandwidth(work.footprint));
        let candidates = [8, 2].into_iter().flat_map(|warps| {
            let threads = (warps * machine.warp).min(machine.block_threads).min(round_up(vectors).max(machine.warp));
            let rounds = (BLOCK_STARTS * machine.block_seconds / (seconds_each * threads as f64)).ceil() as i64;
            [1, rounds.clamp(1, ceil_div(vectors, threads).max(1))].map(|rounds| Self {
                rows,
                run,
                lanes,
                threads,
                rounds,
            })
        });
        let priced = candidates.map(|spread| (spread, spread.launch(work)));
        cheapest(priced, |(_, launch)| seconds(machine, &[*launch]))
    }

    /// A loop in which each element takes these instructions and bytes, and a vector has the lanes that suit `width` bytes.
    pub(super) fn of_loop(machine: &Machine, [rows, run]: [i64; 2], width: i64, each: [f64; 2]) -> (Self, Launch) {
        let (lanes, [instructions, bytes]) = (lanes_along(machine, [rows, run], width), each);
        let instructions = 4.0 + instructions * registers(machine, lanes, width.max(4));
        let work =
            Work { instructions, bytes: bytes * lanes as f64, waits: 1.0, footprint: bytes * (rows * run) as f64 };
        Self::choose(machine, [rows, run, lanes], work)
    }

    pub(super) fn launch(self, Work { instructions, bytes, waits, footprint }: Work) -> Launch {
        let vectors = self.vectors() as f64;
        Launch {
            blocks: self.blocks(),
            threads: self.threads,
            bytes: bytes * vectors,
            footprint,
            instructions: instructions * vectors,
            bytes_per_wait: bytes / waits,
            waits: waits * self.rounds as f64,
            ..Launch::default()
        }
    }
}

/// One access to elements of `width` bytes, or two where a core has no other threads to hide their latency.
pub(super) fn widest_lanes(machine: &Machine, width: i64) -> i64 {
    (machine.vector_bytes / width.max(4)).max(1) * if machine.resident_threads == 1 { 2 } else { 1 }
}

/// An access wider than a register has to be aligned, so its lanes divide the rows.
pub(super) fn lanes_along(machine: &Machine, [rows, run]: [i64; 2], width: i64) -> i64 {
    let (widest, is_aligned) = (widest_lanes(machine, width), machine.vector_bytes > machine.simd_bytes && rows > 1);
    widest.min(if is_aligned { 1 << run.trailing_zeros() } else { round_up(run) })
}

/// The instructions that one op on `lanes` of `width` bytes takes.
pub(super) fn registers(machine: &Machine, lanes: i64, width: i64) -> f64 {
    ceil_div(lanes * width, machine.simd_bytes) as f64
}

/// To a power of two.
pub(super) fn round_up(count: i64) -> i64 {
    (count as u64).next_power_of_two() as i64
}

/// `first`, `first * factor` and so on, up to `last`.
pub(super) fn powers(first: i64, factor: i64, last: i64) -> impl Iterator<Item = i64> + Clone {
    std::iter::successors(Some(first), move |it| it.checked_mul(factor)).take_while(move |it| *it <= last)
}

pub(super) fn seconds(machine: &Machine, launches: &[Launch]) -> f64 {
    launches.iter().map(|launch| launch.seconds(machine)).sum()
}

/// The first of them, where several cost the same.
pub(super) fn cheapest<T>(candidates: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> f64) -> T {
    let costed = candidates.into_iter().map(|it| (cost(&it), it));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("some schedule always applies").1
}

pub(super) fn fastest<T>(machine: &Machine, candidates: impl IntoIterator<Item = Priced<T>>) -> Priced<T> {
    cheapest(candidates, |(_, launches)| seconds(machine, launches))
}
