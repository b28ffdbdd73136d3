//! Choosing a [`HostBlocking`] by a count of clocks: first the register tile and the packing, then the tasks.

use hlo_index::ceil_div;
use hlo_ir::ElementType;
use hlo_target::{Launch, Machine, Target};

use super::factor::{Axis, Factor, Major};
use super::grouping::Grouping;
use super::host::{HostBlocking, Packing};
use super::pieces::{Pieces, balanced, gcd};
use super::price::{Evaluations, Join, Price};
use crate::{Product, Side, accumulator_type};

/// The most steps in a K block, such that a strip of the left factor stays in L1.
const MAX_DEPTH: i64 = 256;
/// The most K blocks in one part of a float sum, so that rounding errors do not build up.
const MAX_PART_BLOCKS: i64 = 128;
/// Each row of a tile may need a register for its address.
const MAX_TILE_ROWS: i64 = 12;
/// The prefetcher follows about this many streams.
const STREAMS: i64 = 16;
/// With more strips than this, a right factor that is not packed would leave the cache between them.
const MAX_STREAMED_STRIPS: i64 = 3;
/// What a task should take at least, in clocks, to hide the cost of handing it out.
const TASK_CLOCKS: f64 = 20_000.0;

/// Gives the product with the better of its two factors in the lanes.
pub(super) fn choose(
    product: &Product,
    [left, right]: &[Factor; 2],
    result: ElementType,
    target: Target,
) -> (Product, HostBlocking, Price) {
    let (reference, swapped) = (target.reference_machine(), product.swapped());
    let problems = [(product, [left, right]), (&swapped, [right, left])].into_iter().flat_map(|(product, factors)| {
        let grouping = Grouping::of(factors.map(|it| it.narrowest), result, reference.dot_instructions);
        let plain = Problem { product, factors, result, grouping: None, machine: &reference };
        [plain].into_iter().chain(grouping.map(|_| Problem { grouping, ..plain }))
    });
    let problems = Vec::from_iter(problems);
    let tiled = problems.iter().flat_map(|problem| problem.tiles().into_iter().map(move |it| (problem, it)));
    let (problem, mut blocking) = cheapest(tiled, |(problem, it)| problem.clocks(it).total(it, problem.product));
    // The parts fix the order of the sum, so they do not depend on the cores at hand.
    blocking.parts = cheapest(problem.parts(&blocking), |parts| {
        // With fewer cores than the reference has, parts are only a cost.
        problem.tasks(&blocking, *parts).1 * (1.0 + 0.05 * f64::from(parts.ilog2()))
    });
    let problem = Problem { machine: &target.machine(), ..*problem };
    blocking.block = problem.tasks(&blocking, blocking.parts).0;
    let price = problem.price(&blocking, &problem.clocks(&blocking));
    (problem.product.clone(), blocking, price)
}

fn cheapest<T>(all: impl IntoIterator<Item = T>, mut cost: impl FnMut(&T) -> f64) -> T {
    all.into_iter().map(|it| (cost(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate").1
}

#[derive(Clone, Copy)]
struct Problem<'a> {
    product: &'a Product,
    factors: [&'a Factor; 2],
    result: ElementType,
    grouping: Option<Grouping>,
    machine: &'a Machine,
}

/// The clocks of one batch, over all of K.
struct Clocks {
    multiply: f64,
    /// To pack all of each factor once.
    pack: [f64; 2],
    /// To write all results once.
    write: f64,
}

impl Clocks {
    fn total(&self, blocking: &HostBlocking, product: &Product) -> f64 {
        let [_, parts, down, across] = blocking.grid(1).map(|count| count as f64);
        product.size.batches as f64 * (self.multiply + self.pack[0] * across + self.pack[1] * down + self.write * parts)
    }
}

impl Problem<'_> {
    fn accumulator(&self) -> ElementType {
        self.grouping.map_or(accumulator_type(self.result), Grouping::accumulator)
    }

    fn group(&self) -> i64 {
        self.grouping.map_or(1, Grouping::size)
    }

    fn bytes(&self) -> i64 {
        self.accumulator().bytes().max(4) as i64
    }

    fn lanes(&self) -> i64 {
        self.machine.simd_bytes / self.bytes()
    }

    /// Each register tile that is worth weighing, with its best packing and the largest block that the caches hold.
    fn tiles(&self) -> Vec<HostBlocking> {
        let (size, mut all) = (self.product.size, Vec::new());
        let [row_runs, column_runs] = Side::BOTH.map(|side| {
            let dense = self.factors[side as usize].lines.last().map_or(1, |axis| axis.size);
            let in_result = self.product.result_run(side);
            let mut runs =
                if in_result > 1 { vec![in_result, gcd(dense, in_result)] } else { vec![size.lines(side), dense] };
            runs.dedup();
            runs
        });
        let is_transposed = self.product.result_run(Side::Left) > 1;
        let [packed, streamed] = [false, true].map(|is_streamed| self.k_blocks(is_streamed));
        let (k_blocks, mut k_shape) = packed;
        let innermost = k_shape.last_mut().expect("a K block has an axis");
        if *innermost % self.group() != 0 {
            return all;
        }
        *innermost /= self.group();
        // A complex accumulator has a register for the real part of the left factor, and one for its imaginary part.
        let registers = if self.accumulator().is_complex() { 2 } else { 1 };
        for (&row_run, &column_run) in row_runs.iter().flat_map(|rows| column_runs.iter().map(move |it| (rows, it))) {
            // If neither the rows nor the columns are neighbours in the result, each element is stored alone.
            let is_scattered = !is_transposed && self.product.result_run(Side::Right) == 1;
            let vectors = Pieces::new(size.columns, column_run, if is_scattered { 1 } else { self.lanes() });
            // The narrowest dot-product instruction has four lanes.
            for tile_vectors in (1..=vectors.count().min(4)).filter(|_| self.grouping.is_none() || vectors.size > 2) {
                let most_rows =
                    (((self.machine.registers - registers) / tile_vectors - 1) / registers).min(MAX_TILE_ROWS);
                let strips = Pieces::new(size.rows, row_run, balanced(row_run, most_rows));
                let it = HostBlocking {
                    accumulator: self.accumulator(),
                    has_fma: self.machine.has_fma,
                    grouping: self.grouping,
                    strips,
                    vectors,
                    tile_vectors,
                    k_blocks,
                    k_shape: k_shape.clone(),
                    packing: [Packing::AlongMn; 2],
                    is_transposed,
                    block: [1; 3],
                    parts: 1,
                };
                let can_stream = self.grouping.is_none() && self.factors[1].major() == Major::Mn;
                if can_stream && strips.count() <= MAX_STREAMED_STRIPS {
                    let ((k_blocks, k_shape), packing) = (streamed.clone(), [Packing::AlongMn, Packing::None]);
                    all.extend(self.packings(HostBlocking { k_blocks, k_shape, packing, ..it.clone() }));
                }
                all.extend(self.packings(it));
            }
        }
        all
    }

    /// `it` with the best way to pack each factor that it packs; and if it can be, with the left factor read in place.
    fn packings(&self, mut it: HostBlocking) -> impl Iterator<Item = HostBlocking> + use<> {
        let best = |side: Side| {
            let (dense, k_blocks) = (self.factors[side as usize].run(Major::K).max(1), it.k_blocks);
            let run = if dense % k_blocks.run == 0 { k_blocks.size } else { gcd(dense, k_blocks.size) };
            if run % self.group() != 0 {
                return Packing::AlongMn;
            }
            let run = run / self.group();
            let lanes = run.min(if side == Side::Left { self.lanes() } else { it.lanes() });
            cheapest([Packing::AlongMn, Packing::AlongK { run, lanes }], |way| self.pack_clocks(&it, side, *way))
        };
        it.packing = [best(Side::Left), if it.packing[1] == Packing::None { Packing::None } else { best(Side::Right) }];
        it.block[2] = self.most_tiles(&it);
        it.block[1] = self.most_strips(&it);
        let left = self.factors[0];
        let is_plain = it.grouping.is_none() && left.is_view && left.element == it.accumulator && !left.is_masked();
        is_plain.then(|| HostBlocking { packing: [Packing::None, it.packing[1]], ..it.clone() }).into_iter().chain([it])
    }

    /// A K block is whole inner axes and a share of the next. If the right factor `is_streamed` from memory without
    /// packing, it has no more streams than are prefetched.
    fn k_blocks(&self, is_streamed: bool) -> (Pieces, Vec<i64>) {
        let (depth, right) = (self.product.size.depth, self.factors[1]);
        let spans = |axes: &[Axis]| -> Vec<i64> { (0..axes.len()).map(|at| span(&axes[at..])).collect() };
        let mut seams = [spans(&self.factors[0].terms), spans(&right.terms), vec![depth]].concat();
        seams.sort_unstable();
        let is_far = |inner: i64| {
            let axis = (0..right.terms.len()).rfind(|at| span(&right.terms[*at..]) > inner).map(|at| right.terms[at]);
            axis.is_some_and(|axis| right.is_far(&axis))
        };
        let is_streamed = is_streamed && right.bytes > self.machine.cache_share(1) as f64;
        let (mut shape, mut inner, mut streams) = (Vec::new(), 1, STREAMS);
        for run in seams {
            if run == inner || run % inner != 0 {
                continue;
            }
            let (size, is_limited) = (run / inner, is_streamed && is_far(inner));
            let (most, vector) = (MAX_DEPTH * self.group(), self.lanes() * self.group());
            let share = balanced(size, (most / inner).min(if is_limited { streams } else { most }));
            // Whole vectors, for a factor that is packed along K, and in any case whole words.
            let share = match size.min(ceil_div(share, vector) * vector) {
                _ if inner > 1 || is_limited => share,
                whole if whole % self.group() == 0 => whole,
                _ => size.min(ceil_div(size, 2 * self.group()) * self.group()),
            };
            shape.insert(0, share);
            if share < size {
                return (Pieces::new(depth, run, share * inner), shape);
            }
            (inner, streams) = (run, if is_limited { streams / size } else { streams });
        }
        (Pieces::new(depth, depth, depth), if shape.is_empty() { vec![1] } else { shape })
    }

    /// A packed block of the right factor takes half of L2. If it is not packed, the accumulators do.
    fn most_tiles(&self, it: &HostBlocking) -> i64 {
        let height = if it.packing[1] == Packing::None { it.strips.extent + STREAMS } else { it.steps().max(64) };
        balanced(it.tiles(), self.machine.cache_share(1) / 2 / (height * it.tile_vectors * it.lanes() * self.bytes()))
    }

    /// Accumulators that outlast a K block are kept on the stack.
    fn most_strips(&self, it: &HostBlocking) -> i64 {
        let strip_bytes = it.strips.size * it.block[2] * it.tile_vectors * it.lanes() * self.bytes();
        let most = if it.part_blocks() > 1 { self.machine.shared_bytes / strip_bytes } else { it.strips.count() };
        balanced(it.strips.count(), most)
    }

    /// From the fewest that accuracy allows to enough for every core. None is left without a K block.
    fn parts(&self, it: &HostBlocking) -> impl Iterator<Item = i64> + use<> {
        let blocks = it.k_blocks.count();
        // A short K block leaves room for more roundings after it.
        let most_blocks = MAX_PART_BLOCKS + MAX_DEPTH - it.steps();
        let fewest = if it.accumulator.integer_bounds().is_some() { 1 } else { ceil_div(blocks, most_blocks) };
        let filling = [self.machine.cores / 4, self.machine.cores].map(|unit| ceil_div(fewest, unit) * unit);
        [fewest].into_iter().chain(filling).map(move |parts| ceil_div(blocks, ceil_div(blocks, parts)))
    }

    /// The best block, and its time. Cores seldom keep in step, so part of a task is added for the one that ends last.
    fn tasks(&self, blocking: &HostBlocking, parts: i64) -> ([i64; 3], f64) {
        let (mut it, cores, batches) =
            (HostBlocking { parts, ..blocking.clone() }, self.machine.cores, self.product.size.batches);
        let (clocks, widest) = (self.clocks(&it), self.most_tiles(&it));
        let batches_each = (TASK_CLOCKS * batches as f64 / clocks.total(&it, self.product)) as i64;
        // About as many blocks as there must be, or more, to make whole rounds of tasks.
        let shares = |total: i64, most: i64, others: i64| {
            let (fewest, round) = (ceil_div(total, most), cores / gcd(cores, others));
            let counts = [1, 2, round, 2 * round, 4 * round].map(|unit| ceil_div(fewest, unit) * unit);
            counts.map(|count| ceil_div(total, count))
        };
        let mut best = (it.block, f64::INFINITY);
        for tiles in shares(it.tiles(), widest, batches * parts) {
            it.block = [batches_each.min(batches / (4 * cores)).max(1), 1, tiles];
            let others = batches * parts * ceil_div(it.tiles(), tiles);
            for strips in shares(it.strips.count(), self.most_strips(&it), others) {
                it.block[1] = strips;
                let price = self.price(&it, &clocks);
                let seconds = price.seconds(self.machine) * (1.0 + 0.1 / ceil_div(price.launch.blocks, cores) as f64);
                if seconds < best.1 {
                    best = (it.block, seconds);
                }
            }
        }
        best
    }

    /// To pack one step of one strip of the left factor, or of one vector of the right one.
    fn pack_clocks(&self, it: &HostBlocking, side: Side, packing: Packing) -> f64 {
        let (factor, pieces) = (self.factors[side as usize], if side == Side::Left { it.strips } else { it.vectors });
        let masking = if factor.is_masked() { 3.0 } else { 0.0 };
        match packing {
            Packing::None => 0.0,
            Packing::AlongMn => self.group() as f64 * (0.5 + masking + self.load_clocks(factor, pieces)),
            Packing::AlongK { run, lanes } => {
                let terms = Pieces::new(run, run, lanes);
                let load = f64::from(terms.size.count_ones()) + masking + 0.5;
                let transpose = if side == Side::Left { 0 } else { it.lanes() * i64::from(it.lanes().ilog2()) / 2 };
                (pieces.size as f64 * load + transpose as f64 + 2.0) * terms.count() as f64 / run as f64
            }
        }
    }

    /// Nothing hides the wait for memory while one batch is packed, least of all across many streams.
    fn stall_clocks(&self, side: Side, packing: Packing) -> f64 {
        let (factor, machine) = (self.factors[side as usize], self.machine);
        let bytes_in_a_clock = machine.bandwidth(factor.bytes) / machine.hertz / machine.cores as f64;
        let share = match packing {
            _ if side == Side::Left => 0.0,
            Packing::None => 0.0,
            Packing::AlongMn if factor.terms.last().is_some_and(|axis| factor.is_far(axis)) => 1.5,
            _ => 0.5,
        };
        share * factor.bytes / self.product.size.batches as f64 / bytes_in_a_clock
    }

    /// To read one term of a piece of `factor` into a vector.
    fn load_clocks(&self, factor: &Factor, pieces: Pieces) -> f64 {
        match factor.lines.last() {
            _ if factor.run(Major::Mn) % pieces.run == 0 => f64::from(pieces.size.count_ones()),
            Some(axis) if axis.size % pieces.run == 0 && !axis.is_masked => pieces.size as f64,
            _ => 3.0 * pieces.size as f64,
        }
    }

    fn clocks(&self, it: &HostBlocking) -> Clocks {
        let (rows, vectors, rate) = (it.strips.size as f64, it.tile_vectors as f64, self.machine.fma_rate);
        let (left, depth) = (self.factors[0], (self.product.size.depth / self.group()) as f64);
        let arithmetic = match it.accumulator {
            _ if self.group() == 4 => 1.0,
            ty if ty.is_complex() => 4.0 - 2.0 * f64::from(it.has_fma),
            ty if ty.is_float() && it.has_fma => 1.0,
            _ => 2.0,
        };
        let right_load = match it.packing[1] {
            Packing::None if self.factors[1].element == it.accumulator => self.load_clocks(self.factors[1], it.vectors),
            Packing::None => self.load_clocks(self.factors[1], it.vectors) + 1.0,
            _ => 0.5,
        };
        // A multiplication has a latency of four clocks.
        let busiest = (rows * vectors * arithmetic / rate).max(rows / rate + vectors * right_load).max(4.0);
        let mut step = busiest + 0.1 * (rows + vectors);
        let mut loop_start = 4.0;
        if it.packing[0] == Packing::None {
            let is_even = left.lines.last().is_none_or(|axis| axis.size % it.strips.run == 0);
            let is_far = left.terms.last().is_some_and(|axis| left.is_far(axis));
            step += if is_even { 0.0 } else { 0.1 * rows } + if is_far { 1.0 } else { 0.2 };
            loop_start += if is_even { 0.0 } else { rows };
        }
        let innermost = if it.packing.contains(&Packing::None) { it.k_shape.iter().max() } else { None };
        let innermost = *innermost.unwrap_or(&it.steps()) as f64;
        let tile = depth * (step + loop_start / innermost) + it.k_blocks.count() as f64 * (rows * vectors + 16.0);
        let counts = [it.strips.count() as f64, it.tiles() as f64 * vectors];
        let packed_depth = (it.k_blocks.count() * it.steps()) as f64;
        let pack = |side: Side| {
            let packing = it.packing[side as usize];
            counts[side as usize] * packed_depth * self.pack_clocks(it, side, packing)
                + self.stall_clocks(side, packing)
        };
        let written = self.epilogue(it);
        let write = f64::from(written.lanes.count_ones()) + 1.0 + if it.is_transposed { 0.7 * rows } else { 0.0 };
        Clocks {
            multiply: counts[0] * it.tiles() as f64 * tile,
            pack: Side::BOTH.map(pack),
            write: written.count * write,
        }
    }

    /// For one batch.
    fn epilogue(&self, it: &HostBlocking) -> Evaluations {
        let (each, lanes) =
            if it.is_transposed { (it.vectors.size, it.strips.size) } else { (it.strips.size, it.vectors.size) };
        Evaluations { count: it.strips.count() as f64 * it.vectors.count() as f64 * each as f64, lanes }
    }

    fn price(&self, it: &HostBlocking, clocks: &Clocks) -> Price {
        let (size, grid) = (self.product.size, it.grid(self.product.size.batches));
        let (elements, batches, [_, _, down, across]) =
            (size.elements(), size.batches as f64, grid.map(|it| it as f64));
        let join = (it.parts > 1).then(|| {
            let (lanes, rounds) = (self.lanes(), ceil_div(TASK_CLOCKS as i64 / 4, it.parts));
            Join { parts: it.parts, elements, accumulator: it.accumulator, lanes, threads: 1, rounds }
        });
        let written = join.map_or(elements as f64 * self.result.bytes() as f64, Join::scratch_bytes);
        let [left, right] = self.factors.map(|factor| factor.bytes);
        // A short piece of a long row ends before the prefetcher has caught up.
        let row_bytes = it.block[2] * it.tile_vectors * it.lanes() * self.factors[1].element.bytes() as i64;
        let is_cut = across > 1.0 && self.factors[1].major() == Major::Mn;
        let waste = if is_cut { 1.0 + 256.0 / row_bytes as f64 } else { 1.0 };
        // What several tasks read comes from a cache after the first time, if it fits there.
        let footprint = left + right + written;
        let again = |bytes: f64| bytes * self.machine.bandwidth(footprint) / self.machine.bandwidth(bytes);
        let launch = Launch {
            blocks: grid.iter().product(),
            threads: 1,
            bytes: left + again(left) * (across - 1.0) + (right + again(right) * (down - 1.0)) * waste + written,
            lost_bytes: self.machine.write_allocated(written),
            footprint,
            instructions: clocks.total(it, self.product) * self.machine.issue_rate,
            ..Launch::default()
        };
        let prologue = |pieces: Pieces, packing: Packing, times: f64| {
            let lanes = if let Packing::AlongK { lanes, .. } = packing { lanes * it.group() } else { pieces.size };
            let elements = batches * (pieces.count() * pieces.size) as f64 * size.depth as f64 * times;
            Evaluations { count: elements / lanes as f64, lanes }
        };
        let rereads = if it.packing[1] == Packing::None { it.strips.count() as f64 } else { down };
        let prologues = [prologue(it.strips, it.packing[0], across), prologue(it.vectors, it.packing[1], rereads)];
        let epilogue = self.epilogue(it);
        Price { launch, join, prologues, epilogue: Evaluations { count: batches * epilogue.count, ..epilogue } }
    }
}

fn span(axes: &[Axis]) -> i64 {
    axes.iter().map(|axis| axis.size).product()
}
