//! What a tiling of a nest computes, and with its [traffic](super::traffic), how long it takes.

use hlo_index::ceil_div;
use hlo_target::{Launch, Machine};

use super::space::{Access, DIVISION, Space};
use super::tiled::{Runs, Tiled};
use super::tilings::Tiling;

/// In instructions: a round of a loop, the wait for an addition, and the start of a thread.
const ROUND: f64 = 3.0;
const LATENCY: f64 = 7.0;
const START: f64 = 12.0;
/// A load at a computed offset, and the address and the issue of any access on a GPU.
const GATHER: f64 = 3.0;
const ACCESS: f64 = 6.0;
/// A GPU's L1 serves one line of this many bytes in a clock.
const REQUEST_BYTES: i64 = 128;

pub(super) struct Estimate {
    pub launch: Launch,
    /// The instructions that are written.
    pub code: f64,
    pub parts: i64,
    scratch_bytes: f64,
    /// What threads take from each other: registers for larger tiles, and L1 for split sectors.
    crowding: f64,
    fits: bool,
}

impl Estimate {
    pub fn new(space: &Space, tiling: &Tiling, machine: &Machine) -> Self {
        let it = Tiled::new(space, tiling, machine);
        let (mut instructions, mut code) = it.reductions();
        for work in &space.work {
            let passes = if tiling.caches_rows(space) { work.passes_with_cache } else { work.passes };
            let vectors = it.vectors(work.axes) + it.broadcast(work.axes) / work.code;
            // The ops of one vector wait for each other, and a lone thread overlaps only so many rounds.
            let waiting = work.instructions * vectors * (work.code / 100.0).min(0.8) / it.vectors(work.axes)
                + work.serial_terms * (LATENCY - 2.0 * vectors).max(0.0);
            let each = work.instructions * vectors + if machine.resident_threads == 1 { waiting } else { 0.0 };
            instructions += each * it.runs(work.axes | work.repeated_over, passes);
            code += work.code * vectors * it.copies(passes);
        }
        let footprint = it.traffic(|a, b| a.buffer == b.buffer, |_| 1.0);
        // Only accesses that keep in step find the lines of each other.
        let is_alike = |a: &Access, b: &Access| {
            a.buffer == b.buffer && a.strides.iter().zip(&b.strides).all(|(a, b)| a == b || *a == 0 || *b == 0)
        };
        for access in &space.accesses {
            let each = it.access_instructions(access);
            instructions += each * access.count * it.runs(access.axes() | access.repeated_over, access.passes);
            code += each.min(4.0 * it.points(access.axes()) as f64) * it.copies(access.passes);
        }
        // A tile that lies across a seam computes the pieces on both sides, under masks.
        instructions += 4.0 * code * it.share_across_seams() * it.runs(space.all(), 1);
        let traffic = |factor: &dyn Fn(&Access) -> f64| {
            it.traffic(is_alike, |access| it.times_read(access, footprint) * factor(access))
        };
        let (bytes, with_waste) =
            (traffic(&|_| 1.0), traffic(&|access| it.waste(access) * it.contention(access) * access.fetches));
        // Every tiling is priced, and few have rereads.
        let has_rereads = space.accesses.iter().any(|access| it.rereads_from_l2(access) > 0.0);
        let reread_bytes = if has_rereads { it.traffic(is_alike, |access| it.rereads_from_l2(access)) } else { 0.0 };
        let (blocks, parts) =
            (it.product(!0, |size, layout| layout.blocks(size)), it.product(space.reduced, |size, it| it.blocks(size)));
        let words: i64 = space.accumulators.iter().map(|accumulator| accumulator.words).sum();
        let kept = it.product(!space.reduced, |size, _| size);
        let scratch_bytes = if parts > 1 { 4.0 * (words * parts) as f64 * kept as f64 } else { 0.0 };
        let loads = space.accesses.iter().filter(|access| {
            !access.is_store && 4 * access.len * access.element_bytes > footprint as i64 / space.accesses.len() as i64
        });
        let serial = space.accesses.iter().map(|access| access.count).fold(1.0, f64::max);
        let launch = Launch {
            blocks,
            threads: tiling.threads,
            bytes: bytes + scratch_bytes,
            lost_bytes: with_waste - bytes + machine.write_allocated(it.stored_bytes()),
            footprint: footprint + scratch_bytes,
            instructions: instructions + START * blocks as f64 * tiling.threads as f64,
            core_clocks: machine.l2_clocks(reread_bytes),
            bytes_per_wait: loads
                .map(|access| (it.points(access.axes()) * access.element_bytes) as f64)
                .sum::<f64>()
                .max(4.0 * tiling.points() as f64),
            waits: it.rounds as f64 * it.copies(space.stages.passes.len().max(1) as u32) * serial.sqrt(),
        };
        let mut whole = space.accesses.iter().filter(|access| access.axes() == space.all());
        let crowding = match machine.warp {
            1 => 1.0,
            _ if whole.any(|access| it.splits_sectors(access)) => 1.1,
            _ => 1.0 + 0.002 * (tiling.points() - tiling.vector_lanes).max(0) as f64,
        };
        Self { launch, code, parts, scratch_bytes, crowding, fits: it.fits(words) }
    }

    /// With about what it takes to join the parts.
    pub fn seconds(&self, machine: &Machine) -> f64 {
        let join = machine.launch_seconds + 2.0 * self.scratch_bytes / machine.bandwidth(self.launch.footprint);
        let seconds = self.launch.seconds(machine) * self.crowding
            + if self.parts > 1 { join + machine.memory_latency_seconds } else { 0.0 };
        if self.fits { seconds } else { f64::INFINITY }
    }
}

impl Tiled<'_> {
    /// The instructions of the loops and of the accumulators: those that are run, and those that are written.
    fn reductions(&self) -> (f64, f64) {
        let (space, vectors, kept) = (self.space, self.vectors(!0), self.vectors(!self.space.reduced));
        let steps = |count: i64| f64::from((count as u64).next_power_of_two().ilog2());
        let (lanes, threads) = (self.points(space.reduced), self.product(space.reduced, |_, layout| layout.threads));
        let is_ragged = self.product(space.reduced, |size, layout| 1 + i64::from(size % layout.tile() != 0)) > 1;
        let (mut each_round, mut each_row, mut chain) = (0.0, 0.0, 0.0f64);
        for accumulator in &space.accumulators {
            let own =
                accumulator.instructions + if accumulator.is_ordered { 2.0 * accumulator.words as f64 } else { 0.0 };
            let permutes = if self.simd > 1 { 2.0 * accumulator.words as f64 } else { 0.0 };
            let tree = (own + permutes) * (vectors - kept + if self.simd > 1 { steps(lanes) } else { 0.0 });
            let shuffles = (own + 4.0 * accumulator.words as f64) * kept * steps(threads);
            each_round += match accumulator.is_ordered {
                true => tree + own * kept,
                false => (own + f64::from(u8::from(is_ragged))) * vectors,
            };
            each_row += shuffles + if accumulator.is_ordered { 0.0 } else { tree };
            chain = chain.max(LATENCY * own.sqrt());
        }
        let passes = space.stages.passes.len().max(1) as f64;
        let (registers, is_alone) = (self.machine.registers as f64, self.machine.resident_threads == 1);
        let spills = 2.0 * (vectors * space.accumulators.len() as f64 / passes - 0.75 * registers).max(0.0);
        // A lone thread waits for each accumulator, and for each step of a tree, unless it has other work.
        let others: f64 = space.work.iter().map(|work| work.instructions * self.vectors(work.axes)).sum();
        let stall = if is_alone { (chain - each_round - others - vectors).max(0.0) } else { 0.0 };
        let barrier = if threads > self.machine.warp { 30.0 } else { 0.0 };
        let row = each_row + passes * (barrier + ROUND + if is_alone { 0.5 * chain * steps(lanes) } else { 0.0 });
        let round = each_round + spills + stall + if self.rounds > 1 { passes * ROUND } else { 0.0 };
        (self.rows * (row + self.rounds as f64 * round), each_row + each_round)
    }

    /// For one thread's tile.
    fn access_instructions(&self, access: &Access) -> f64 {
        let (layouts, sizes, width) = (&self.tiling.layouts, &self.space.sizes, self.tiling.vector_lanes);
        let (points, vectors) = (self.points(access.axes()) as f64, self.vectors(access.axes()));
        let is_computed = |axis: &usize| {
            let (layout, is_divided) = (layouts[*axis], access.divided >> axis & 1 == 1);
            layout.lanes > 1 && is_divided && layout.lanes < sizes[*axis] && access.period % layout.lanes != 0
        };
        let divisions = if access.divided == 0 { 0.0 } else { DIVISION };
        let runs = match (0..sizes.len()).any(|axis| is_computed(&axis)) {
            true => return (GATHER + 1.0) * points + divisions * vectors,
            false => self.cover(access, if access.is_store { 0 } else { width / 2 }, |_, it| {
                [(it.lanes, 1), (it.repeats, it.lanes * it.threads)]
            }),
        };
        let bases = if self.points(access.gathered) > 1 { GATHER * self.points(access.gathered) as f64 } else { 0.0 };
        let (lanes, whole) = (self.aligned_lanes(access, runs), width.min(1 << runs.extent.ilog2()));
        if self.simd == 1 {
            let request = self.request(access, lanes);
            let lines = request.count * ceil_div(request.extent * access.element_bytes, REQUEST_BYTES);
            let each = ACCESS + self.machine.issue_rate / self.machine.warp as f64 * lines as f64;
            return (runs.count * ceil_div(runs.extent, lanes)) as f64 * each + bases + divisions;
        }
        // An unaligned vector spans two lines, and a store takes the place of two loads.
        let moves = (runs.count * ceil_div(runs.extent, whole)) as f64;
        let each = if lanes < whole { 1.5 } else { 1.0 } * if access.is_store { 2.0 } else { 1.0 };
        let fastest = (0..sizes.len())
            .filter(|it| layouts[*it].lanes > 1 && access.axes() >> it & 1 == 1)
            .max_by_key(|it| layouts[*it].rank);
        let permutes = match fastest {
            None => 0.0,
            Some(axis) if access.strides[axis] != 1 || access.divided != 0 => {
                moves.max(vectors)
                    * (runs.count.min(width).max(2) as f64).log2().min(if whole == 1 { 2.0 } else { 4.0 })
            }
            Some(_) if runs.used == runs.extent && (runs.extent % width == 0 || runs.count == 1) => {
                f64::from(u8::from(runs.extent % width != 0))
            }
            Some(_) => moves.max(vectors) * (moves / vectors).max(2.0).log2(),
        };
        let repeating = if access.is_store { 0.0 } else { self.broadcast(access.axes()) };
        moves * each + permutes + bases + divisions + repeating + self.refetching(access, runs)
    }

    /// What a warp asks for in one instruction, with vectors of `lanes`.
    fn request(&self, access: &Access, lanes: i64) -> Runs {
        let warp = self.machine.warp;
        self.cover(access, REQUEST_BYTES / access.element_bytes, |axis, it| {
            let own = if access.strides[axis].abs() == 1 { it.lanes.min(lanes) } else { 1 };
            let neighbours = it.threads.min(warp / it.thread_stride.min(warp));
            [(own, 1), (neighbours, it.lanes * if it.is_ordered { it.rounds } else { 1 })]
        })
    }

    /// Whether a warp takes only parts of sectors, and counts on L1 to keep the rest for another.
    fn splits_sectors(&self, access: &Access) -> bool {
        let request = self.request(access, i64::MAX);
        request.count > 1 && request.used * access.element_bytes < self.machine.line_bytes
    }

    /// The widest vector that is aligned in each of `runs`, in every tile.
    fn aligned_lanes(&self, access: &Access, runs: Runs) -> i64 {
        let layouts = self.tiling.layouts.iter().zip(&self.space.sizes).zip(&access.strides);
        if layouts.clone().any(|((layout, _), stride)| layout.has_slack && *stride == 1) {
            return if access.axes() == self.space.all() { self.tiling.vector_lanes } else { 1 };
        }
        let steps = layouts.filter(|((layout, size), stride)| layout.lanes < **size || stride.abs() >= runs.extent);
        let bits = steps.fold(runs.extent.max(1) as u64, |bits, ((layout, _), stride)| {
            bits | stride.wrapping_mul(if stride.abs() >= runs.extent { 1 } else { layout.lanes }) as u64
        });
        self.tiling.vector_lanes.min(1 << bits.trailing_zeros().min(16))
    }

    /// Whether the warps of a block have room to exchange their accumulators, in each copy that peeling makes of the nest.
    fn fits(&self, words: i64) -> bool {
        let (kept, warp) = (self.points(!self.space.reduced), self.machine.warp);
        let reduced = self.tiling.layouts.iter().enumerate().filter(|(axis, _)| self.space.is_reduced(*axis));
        let bits = reduced.fold(0, |bits, (_, layout)| bits | layout.thread_bits());
        let slots = self.tiling.threads >> (bits & (warp - 1)).count_ones();
        let arrays = (words + self.space.accumulators.len() as i64) * kept;
        let loaded = self.space.accesses.iter().filter(|access| !access.is_store && access.axes() == self.space.all());
        let held: i64 = loaded.map(|access| self.tiling.points() * ceil_div(access.element_bytes, 4)).sum();
        let summed =
            words * self.points(if self.space.is_ordered() || self.rounds == 1 { !self.space.reduced } else { !0 });
        // A third of a thread's registers are left for arithmetic. A smaller block has more of them.
        let registers = self.machine.registers * (self.machine.block_threads / self.tiling.threads).min(3) * 2 / 3;
        let has_registers =
            warp == 1 || held.min(3 * self.tiling.points()) + summed <= registers || self.tiling.points() == 1;
        has_registers && (bits < warp || 3 * arrays * (4 * slots).max(64) <= self.machine.shared_bytes)
    }
}
