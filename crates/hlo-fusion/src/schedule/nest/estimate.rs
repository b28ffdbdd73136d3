//! What a tiling of a nest moves and computes.

use hlo_index::ceil_div;
use hlo_target::{Launch, Machine};
use smallvec::SmallVec;

use super::space::{Access, Axes, DIVISION, Space};
use super::tilings::{STREAMS, Tiling};
use crate::schedule::Layout;

/// In instructions: a round of a loop, the wait for an addition, and the start of a thread.
const ROUND: f64 = 3.0;
const LATENCY: f64 = 7.0;
const START: f64 = 12.0;
/// A load at a computed offset, and the address and the issue of any access on a GPU.
const GATHER: f64 = 3.0;
const ACCESS: f64 = 6.0;
/// A GPU's L1 serves one line of this many bytes in a clock.
const REQUEST_BYTES: i64 = 128;
/// Until a prefetcher has caught up with a run of memory, about as much time is lost as these bytes take.
const RUN_START_BYTES: f64 = 400.0;
/// The same for the run that one block of a GPU asks its memory for.
const BURST_START_BYTES: f64 = 16.0;
const PAGE_BYTES: i64 = 4096;
const WAYS: i64 = 8;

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
            let vectors = it.vectors(work.axes) + it.broadcast(work.axes) / work.code;
            // The ops of one vector wait for each other, and a lone thread overlaps only so many rounds.
            let waiting =
                if machine.resident_threads == 1 { (work.code / 100.0).min(0.8) / it.vectors(work.axes) } else { 0.0 };
            instructions += work.instructions * vectors * (1.0 + waiting) * it.runs(work.axes, work.passes);
            code += work.code * vectors * it.copies(work.passes);
        }
        let footprint = it.traffic(|a, b| a.buffer == b.buffer, |_| 1.0);
        // Only accesses that keep in step find the lines of each other.
        let is_alike = |a: &Access, b: &Access| a.buffer == b.buffer && a.strides == b.strides;
        for access in &space.accesses {
            let each = it.access_instructions(access);
            instructions += each * access.count * it.runs(access.axes(), access.passes);
            code += each.min(4.0 * it.points(access.axes()) as f64) * it.copies(access.passes);
        }
        let traffic = |factor: &dyn Fn(&Access) -> f64| {
            it.traffic(is_alike, |access| it.times_read(access, footprint) * factor(access))
        };
        let (bytes, with_waste) = (traffic(&|_| 1.0), traffic(&|access| it.waste(access)));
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
            lost_bytes: with_waste - bytes,
            footprint: footprint + scratch_bytes,
            instructions: instructions + START * (blocks * tiling.threads) as f64,
            bytes_per_wait: loads
                .map(|access| (it.points(access.axes()) * access.element_bytes) as f64)
                .sum::<f64>()
                .max(4.0 * tiling.points() as f64),
            waits: it.rounds as f64 * it.copies(space.stages.passes.len().max(1) as u32) * serial.sqrt(),
            ..Launch::default()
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

struct Tiled<'a> {
    space: &'a Space,
    tiling: &'a Tiling,
    machine: &'a Machine,
    /// How many lanes one instruction computes.
    simd: i64,
    /// One thread's, over all reduced axes.
    rounds: i64,
    /// How often some thread starts on a tile of the kept axes.
    rows: f64,
}

/// Runs of memory that lie apart.
#[derive(Clone, Copy)]
struct Runs {
    count: i64,
    /// In elements: the length of each, and how many of those are wanted.
    extent: i64,
    used: i64,
}

impl<'a> Tiled<'a> {
    fn new(space: &'a Space, tiling: &'a Tiling, machine: &'a Machine) -> Self {
        let simd = if machine.warp == 1 { tiling.vector_lanes } else { 1 };
        let mut it = Self { space, tiling, machine, simd, rounds: 1, rows: 1.0 };
        it.rounds = it.product(space.reduced, |_, layout| layout.rounds);
        it.rows = it.product(!space.reduced, |size, layout| layout.tiles(size)) as f64
            * it.product(space.reduced, |size, layout| layout.blocks(size)) as f64
            * tiling.threads as f64;
        it
    }

    fn product(&self, axes: Axes, of: impl Fn(i64, Layout) -> i64) -> i64 {
        let each = self.space.sizes.iter().zip(&self.tiling.layouts).enumerate();
        each.filter(|(axis, _)| axes >> axis & 1 == 1)
            .fold(1, |all, (_, (size, it))| all.saturating_mul(of(*size, *it)))
    }

    fn points(&self, axes: Axes) -> i64 {
        self.product(axes, |_, layout| layout.lanes * layout.repeats)
    }

    fn vectors(&self, axes: Axes) -> f64 {
        ceil_div(self.points(axes), self.simd) as f64
    }

    /// The permutes that repeat a value over `axes` along the others.
    fn broadcast(&self, axes: Axes) -> f64 {
        let is_partial = self.simd > 1 && self.points(axes) > 1 && self.points(!axes) > 1;
        if is_partial { self.vectors(!0) } else { 0.0 }
    }

    /// Passes without a loop find what the earlier ones computed still in registers.
    fn copies(&self, passes: u32) -> f64 {
        if self.rounds > 1 { passes.into() } else { 1.0 }
    }

    fn runs(&self, axes: Axes, passes: u32) -> f64 {
        if axes & self.space.reduced != 0 {
            return self.rows * self.rounds as f64 * self.copies(passes);
        }
        // It is hoisted out of the loops inside the last one that it depends on.
        let inner = !self.space.reduced & !0 << (Axes::BITS - axes.leading_zeros());
        self.rows / self.product(inner, |_, layout| layout.rounds) as f64
    }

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

    /// The runs that `access` covers over so many positions of each axis. Shorter gaps than `gap` do not part them.
    fn cover(&self, access: &Access, gap: i64, digits: impl Fn(usize, Layout) -> [(i64, i64); 2]) -> Runs {
        let mut steps = SmallVec::<[(i64, i64); 8]>::new();
        for (axis, layout) in self.tiling.layouts.iter().enumerate().filter(|(axis, _)| access.axes() >> axis & 1 == 1)
        {
            let stride = match access.gathered >> axis & 1 {
                1 => access.len,
                _ => access.strides[axis].abs().max(1),
            };
            let counted = digits(axis, *layout).into_iter().filter(|(count, _)| *count > 1);
            steps.extend(counted.map(|(count, step)| (stride.saturating_mul(step), count.min(self.space.sizes[axis]))));
        }
        steps.sort_unstable();
        steps.into_iter().fold(Runs { count: 1, extent: 1, used: 1 }, |runs, (stride, count)| {
            match runs.count == 1 && stride <= runs.extent + gap {
                true => Runs {
                    extent: runs.extent.saturating_add(stride.saturating_mul(count - 1)),
                    used: runs.used * count,
                    ..runs
                },
                false => Runs { count: runs.count * count, ..runs },
            }
        })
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
        moves * each + permutes + bases + divisions + if access.is_store { 0.0 } else { self.broadcast(access.axes()) }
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

    /// The bytes that all accesses touch, each times its `factor`. Neighbours that `share` read no byte twice.
    fn traffic(&self, share: fn(&Access, &Access) -> bool, factor: impl Fn(&Access) -> f64) -> f64 {
        let of_buffer = |accesses: &[Access]| {
            let each = accesses.iter().map(|access| (self.touched_bytes(access), factor(access)));
            let (touched, weighted) = each.fold((0.0, 0.0), |sums, it| (sums.0 + it.0, sums.1 + it.0 * it.1));
            weighted * ((accesses[0].len * accesses[0].element_bytes) as f64 / touched).min(1.0)
        };
        self.space.accesses.chunk_by(share).map(of_buffer).sum()
    }

    fn touched_bytes(&self, access: &Access) -> f64 {
        let line = self.machine.line_bytes / access.element_bytes;
        let runs = self.cover(access, line, |axis, _| [(self.space.sizes[axis], 1), (1, 1)]);
        runs.count as f64 * (runs.extent as f64 * access.count).max(line as f64) * access.element_bytes as f64
    }

    /// The loops of a block, from the innermost.
    fn loops(&self) -> impl Iterator<Item = usize> {
        let (axes, space) = ((0..self.space.sizes.len()).rev(), self.space);
        axes.clone().filter(|it| space.is_reduced(*it)).chain(axes.filter(|it| !space.is_reduced(*it)))
    }

    /// How often the buffer comes from the level that holds `footprint`, since too much lies between two reads of it.
    fn times_read(&self, access: &Access, footprint: f64) -> f64 {
        let (machine, layouts) = (self.machine, &self.tiling.layouts);
        let Some(cache) = machine.caches.iter().rfind(|cache| (cache.bytes as f64) < footprint) else { return 1.0 };
        let mut bytes = (self.product(access.axes(), |_, it| it.tile()) * access.element_bytes) as f64 * access.count;
        let (mut times, mut passes) = (1.0, self.copies(access.passes));
        let at_once = self
            .product(!0, |size, it| it.blocks(size))
            .min(machine.cores * machine.resident_threads / self.tiling.threads);
        let in_block = self.loops().map(|axis| (axis, layouts[axis].rounds, at_once as f64));
        let across_blocks =
            (0..layouts.len()).rev().map(|axis| (axis, layouts[axis].blocks(self.space.sizes[axis]), 1.0));
        for (axis, trips, sharers) in in_block.chain(across_blocks) {
            let is_evicted = bytes.min((access.len * access.element_bytes) as f64) * sharers > cache.bytes as f64;
            if !self.space.is_reduced(axis) || sharers == 1.0 && layouts[axis].rounds == 1 {
                times *= if is_evicted { std::mem::replace(&mut passes, 1.0) } else { 1.0 };
                passes = 1.0;
            }
            match access.axes() >> axis & 1 {
                1 => bytes *= trips as f64,
                _ if is_evicted => times *= trips as f64,
                _ => {}
            }
        }
        times * if bytes > cache.bytes as f64 { passes } else { 1.0 }
    }

    /// By what factor short runs slow the memory down.
    fn waste(&self, access: &Access) -> f64 {
        let (machine, bytes) = (self.machine, access.element_bytes as f64);
        if access.len * access.element_bytes <= machine.cache_share(1) {
            return 1.0;
        }
        let over = |loops: Axes| {
            let count = |axis: usize, it: Layout| it.tile() * if loops >> axis & 1 == 1 { it.rounds } else { 1 };
            self.cover(access, machine.line_bytes / access.element_bytes, |axis, it| [(count(axis, it), 1), (1, 1)])
        };
        let run_bytes = |runs: Runs| runs.extent as f64 * access.count.max(1.0) * bytes;
        let (in_block, line) = (run_bytes(over(!0)), machine.line_bytes as f64);
        let partial_lines = if in_block % line == 0.0 { 1.0 } else { (in_block + 0.75 * line) / in_block };
        if machine.bytes_in_flight > 0 || access.gathered != 0 {
            return if access.gathered == 0 {
                partial_lines * (1.0 + BURST_START_BYTES / run_bytes(over(0)))
            } else {
                1.5
            };
        }
        // Rows that lie whole pages apart compete for one set of a cache.
        let is_aliased =
            access.strides.iter().any(|stride| *stride != 0 && stride * access.element_bytes % PAGE_BYTES == 0);
        let (mut loops, mut followed, mut streams) = (0, over(0), 1);
        for axis in self.loops() {
            if followed.count > STREAMS || followed.count > WAYS && is_aliased && run_bytes(followed) < line {
                break;
            }
            loops |= 1 << axis;
            // Rows that are read side by side stay streams of their own, although they adjoin.
            let runs = over(loops);
            if runs.extent > followed.extent && runs.extent * access.element_bytes > PAGE_BYTES {
                streams = streams.max(followed.count);
            }
            followed = runs;
        }
        let refetches = if is_aliased { (line / run_bytes(followed)).max(1.0) } else { 1.0 };
        let crowding = (streams - 1) as f64 / (2 * STREAMS) as f64;
        partial_lines * refetches * (1.0 + (RUN_START_BYTES / run_bytes(followed)).min(2.0) + crowding)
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
