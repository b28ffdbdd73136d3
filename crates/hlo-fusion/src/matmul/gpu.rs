//! The tiles of a matrix product on a GPU, and a rough count of their clocks.

use hlo_index::ceil_div;
use hlo_target::{GpuArch, Launch, Machine, MatrixInstructions};

use super::arithmetic::Arithmetic;
use super::engine::Engine;
use super::factor::Factor;
use super::major::Major;
use super::pieces::gcd;
use super::price::{Evaluations, Join, Price};
use crate::{Extents, Product, Side};

/// The most elements of a factor that a thread computes for one K block, beside its accumulators, without spilling.
const MAX_COMPUTED: i64 = 32;
const MAX_STAGES: i64 = 4;
const MAX_PERSISTENT_STAGES: i64 = 6;
/// With fewer, two products would leave some threads nothing to copy.
const MIN_SHARED_COLUMNS: i64 = 128;
const WARPGROUP_THREADS: i64 = 128;
const GROUP_ROWS: i64 = 64;
/// Below this many waves of tiles, a ragged last one may be worth splitting K for.
const FEW_WAVES: i64 = 4;
/// `wgmma` reads rows of the widest swizzle.
const WGMMA_ROW_BYTES: i64 = 128;
/// What a persistent kernel spends once, on its mbarriers, its tensor maps and its first loads.
const PERSISTENT_START_SECONDS: f64 = 1.5e-6;
/// The fewest K blocks that are worth a part of their own.
const MIN_PART_BLOCKS: i64 = 4;
/// How many times a float sum may be rounded, since its error grows with that count: before K is split for that alone,
/// and in each part once it is split.
pub(crate) const MAX_ROUNDINGS: i64 = 2048;
const MAX_PART_ROUNDINGS: i64 = 256;
/// The bytes that one multiprocessor can take from L2 in a clock.
const L2_PORT_BYTES: f64 = 64.0;

/// A block sums one tile of the result, a K block at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuTiling {
    pub engine: Engine,
    pub arithmetic: Arithmetic,
    /// The rows and the columns of a tile. Like `depth` and `warps`, they are powers of two.
    pub size: [i64; 2],
    /// The terms of one K block.
    pub depth: i64,
    pub warps: [i64; 2],
    /// How each factor is read, and laid out in shared memory.
    pub majors: [Major; 2],
    /// How many K blocks are in shared memory at once.
    pub stages: i64,
    /// If there are several, each sums its share of the K blocks into scratch memory.
    pub parts: i64,
    /// The lanes of the epilogue. Each such run of columns is neighbours in the result.
    pub lanes: u32,
    /// Whether each block takes one tile after another, with a further warpgroup that loads both factors by TMA.
    pub is_persistent: bool,
    /// In a persistent kernel, how many warpgroups take turns, each with a tile to itself, so that one multiplies during
    /// the other's epilogue: one or two.
    pub turns: i64,
    /// In a persistent kernel, how many blocks each load a share of their common right factor, by multicast: one or two.
    pub cluster: i64,
    /// How many products share the left factor: one or two. Each has an equal share of the tile's columns.
    pub products: i64,
}

impl GpuTiling {
    /// The columns of accumulators that each warp of a persistent kernel passes through shared memory at once.
    pub const STAGED_COLUMNS: i64 = 64;

    /// `wgmma` cannot transpose bytes, and a K block of them is too many for threads to compute.
    pub(super) fn has_wgmma_of_bytes(extents: Extents, factors: &[Factor; 2], machine: &Machine) -> bool {
        let is_plain =
            |it: &Factor| it.element.bits() == 8 && it.major() == Major::K && it.is_aligned(machine.vector_bytes);
        fills_warpgroups(extents, 1, machine) && factors.iter().all(is_plain)
    }

    /// Every shape that fits, with as few parts as accuracy allows and, where that leaves the GPU half idle, more.
    pub(super) fn all(
        product: &Product,
        factors: &[Factor; 2],
        arithmetic: Arithmetic,
        epilogue_bytes: i64,
        arch: GpuArch,
    ) -> Vec<Self> {
        let (extents, machine, bytes) = (product.size, arch.machine(), arithmetic.factor_bytes());
        let engine = match arithmetic.is_on_tensor_cores {
            true if bytes == 2 && fills_warpgroups(extents, bytes, &machine) => Engine::Wgmma,
            true if bytes == 1 && Self::has_wgmma_of_bytes(extents, factors, &machine) => Engine::Wgmma,
            true => Engine::Mma,
            false => Engine::Threads,
        };
        let is_computed = [0, 1].map(|side| {
            let is_held_as_stored = factors[side].element == arithmetic.factors[side];
            !(machine.has_async_copies && is_held_as_stored && factors[side].is_aligned(machine.vector_bytes / bytes))
        });
        let depth = match engine {
            Engine::Threads => (64 / bytes).max(8),
            Engine::Wgmma => WGMMA_ROW_BYTES / bytes,
            // One row of the banks, or as little as one instruction takes.
            Engine::Mma => {
                let most = if is_computed.contains(&true) { (128 / bytes).min(64) } else { 128 / bytes };
                ((extents.depth as u64).next_power_of_two() as i64).clamp(32 / bytes, most)
            }
        };
        let widest = (machine.vector_bytes / epilogue_bytes).clamp(1, 8);
        let lanes = 1 << widest.ilog2().min(product.result_run(Side::Right).trailing_zeros());
        let majors = factors.each_ref().map(Factor::major);
        let has_tma = arch.has_tma() && engine == Engine::Wgmma && is_computed == [false; 2];
        let can_persist = has_tma && factors.iter().all(Factor::is_strided);
        let shapes = engine.shapes().iter().map(|&(size, warps)| Self {
            engine,
            arithmetic,
            size,
            depth,
            warps,
            majors,
            stages: 0,
            parts: 1,
            lanes,
            is_persistent: false,
            turns: 1,
            cluster: 1,
            products: 1,
        });
        let persistent = shapes.clone().filter(|_| can_persist).flat_map(|it| it.persistent(extents));
        let shaped = shapes.chain(persistent).map(|tiling| {
            Self { stages: tiling.stages_in(arch), ..tiling }
                .in_parts(extents, tiling.parts_for_accuracy(extents, MAX_ROUNDINGS))
        });
        // A warpgroup skips the other's K blocks, so all tiles need equally many.
        let possible = shaped.filter(|it| it.fits(is_computed, arch) && (it.turns == 1 || it.parts == 1));
        let filling = possible.clone().filter(|it| it.turns == 1).filter_map(|tiling| {
            Some(tiling.in_parts(extents, tiling.parts_to_fill(extents, &machine))).filter(|it| it.parts > tiling.parts)
        });
        possible.chain(filling).collect()
    }

    /// The persistent kernels with this tile. Their two consumer warpgroups each take 64 rows, of one tile or of two.
    fn persistent(self, extents: Extents) -> impl Iterator<Item = Self> + Clone {
        let turns = 2 * GROUP_ROWS / self.size[0];
        let tiling = Self { is_persistent: true, turns, warps: [self.size[0] / 16, 1], ..self };
        // The blocks of a cluster have neighbouring tiles, one above the other.
        let has_pairs = self.size[1] >= MIN_SHARED_COLUMNS && self.counts(extents)[0] % 2 == 0;
        let is_wide = turns == 1 || self.size[1] >= MIN_SHARED_COLUMNS;
        [(1, is_wide), (2, has_pairs)].into_iter().filter(|it| it.1).map(move |(cluster, _)| Self { cluster, ..tiling })
    }

    /// The same tile, with a block of its own that copies its factors by itself.
    #[must_use]
    pub fn without_tma(self) -> Self {
        Self { is_persistent: false, turns: 1, cluster: 1, ..self }
    }

    /// The same for two products. It must be wide enough to share, and a second launch could not join both.
    pub(super) fn for_two_products(self) -> Option<Self> {
        // Filling half of a row of the banks would meet conflicts.
        let splits_rows = self.majors[1] == Major::Mn
            && self.size[1] / 2 / self.cluster * self.arithmetic.factor_bytes() < WGMMA_ROW_BYTES;
        (self.size[1] >= MIN_SHARED_COLUMNS && !splits_rows && self.parts == 1).then_some(Self { products: 2, ..self })
    }

    /// The rows or the columns that a tile has of each product.
    pub fn lines(&self, side: Side) -> i64 {
        if side == Side::Left { self.size[0] } else { self.size[1] / self.products }
    }

    /// Those that multiply.
    pub fn threads(&self) -> i64 {
        self.warps[0] * self.warps[1] * i64::from(GpuArch::WARP)
    }

    pub fn block_threads(&self) -> i64 {
        self.turns * self.threads() + if self.is_persistent { WARPGROUP_THREADS } else { 0 }
    }

    /// How many earlier K blocks may still be read from shared memory when one starts.
    pub fn lag(&self) -> i64 {
        (self.engine == Engine::Wgmma && !self.arithmetic.is_promoted()).into()
    }

    pub fn k_blocks(&self, extents: Extents) -> i64 {
        ceil_div(extents.depth, self.depth)
    }

    /// How many tiles cover the rows, and the columns.
    pub fn counts(&self, extents: Extents) -> [i64; 2] {
        [ceil_div(extents.rows, self.size[0]), ceil_div(extents.columns, self.lines(Side::Right))]
    }

    /// The launch that adds the parts, if there are several. Scratch memory holds words.
    pub fn join(&self, extents: Extents) -> Option<Join> {
        (self.parts > 1).then(|| {
            let (elements, lanes) = (extents.elements(), i64::from(self.lanes.min(GpuArch::ACCESS_BYTES / 4)));
            let threads = ((elements / lanes) as u64).next_power_of_two().min(GpuArch::BLOCK.into()) as i64;
            Join { parts: self.parts, elements, accumulator: self.arithmetic.accumulator, lanes, threads, rounds: 1 }
        })
    }

    fn tiles(&self, extents: Extents) -> i64 {
        extents.batches * self.counts(extents).iter().product::<i64>()
    }

    pub fn stage_bytes(&self) -> i64 {
        (self.size[0] + self.size[1]) * self.depth * self.arithmetic.factor_bytes()
    }

    /// What a persistent kernel keeps for its epilogue, since the stages are filling again by then.
    pub fn staging_bytes(&self) -> i64 {
        self.turns * self.size[0] * Self::STAGED_COLUMNS * self.arithmetic.accumulator.bytes() as i64
    }

    /// The accumulators take the place of the factors at the end.
    fn accumulator_bytes(&self) -> i64 {
        self.size[0] * self.size[1] * self.arithmetic.accumulator.bytes() as i64
    }

    /// Three stages in each of two blocks beat four in one, since each block hides the other's start and end.
    fn stages_in(&self, arch: GpuArch) -> i64 {
        if self.is_persistent {
            let mbarriers = 2 * size_of::<u64>() as i64;
            return MAX_PERSISTENT_STAGES.min(
                (arch.shared_bytes(1) - self.staging_bytes() - self.turns * mbarriers)
                    / (self.stage_bytes() + mbarriers),
            );
        }
        let [alone, paired] = [1, 2].map(|blocks| arch.shared_bytes(blocks) / self.stage_bytes());
        MAX_STAGES.min(if paired >= 3 { paired } else { alone })
    }

    /// With about this many `parts`, or more for accuracy. None is left without a K block.
    fn in_parts(self, extents: Extents, parts: i64) -> Self {
        let blocks = self.k_blocks(extents);
        let parts = if parts > 1 { parts.max(self.parts_for_accuracy(extents, MAX_PART_ROUNDINGS)) } else { 1 };
        Self { parts: ceil_div(blocks, ceil_div(blocks, parts)), ..self }
    }

    /// As many as fill one wave of blocks, or else as leave the last of a few waves the fullest.
    fn parts_to_fill(&self, extents: Extents, machine: &Machine) -> i64 {
        let (tiles, most) = (self.tiles(extents), self.k_blocks(extents) / MIN_PART_BLOCKS);
        let time = |parts: &i64| (ceil_div(tiles * parts, machine.cores) as f64 / *parts as f64).to_bits();
        match machine.cores / tiles {
            parts @ 2.. => parts.min(most),
            _ if tiles >= FEW_WAVES * machine.cores => 1,
            _ => (1..=FEW_WAVES.min(most)).min_by_key(time).unwrap_or(1),
        }
    }

    /// The partial results have at most a quarter as many elements as the factors, so they add little memory or traffic.
    fn parts_for_accuracy(&self, extents: Extents, roundings: i64) -> i64 {
        if self.arithmetic.accumulator.integer_bounds().is_some() {
            return 1;
        }
        // A matrix instruction takes 32 bytes of each line, and rounds once.
        let terms_at_once = if self.engine == Engine::Threads { 1 } else { 32 / self.arithmetic.factor_bytes() };
        let affordable = extents.depth / (4 * extents.rows.min(extents.columns));
        ceil_div(extents.depth / terms_at_once, roundings).min(affordable)
    }

    fn fits(&self, is_computed: [bool; 2], arch: GpuArch) -> bool {
        let most_registers = match self.engine {
            Engine::Threads if self.arithmetic.accumulator.bytes() > 4 => 32,
            _ if is_computed.contains(&true) || self.arithmetic.is_promoted() => 64,
            _ => 128,
        };
        let side_fits = |side: usize| {
            // A warp transposes bytes in words, which hold four lines each.
            let transposes_bytes = self.arithmetic.factor_bytes() == 1 && self.majors[side] == Major::Mn;
            (!transposes_bytes || self.size[side] / self.warps[side] >= 32)
                && (!is_computed[side] || self.size[side] * self.depth / self.threads() <= MAX_COMPUTED)
        };
        self.stages >= 3
            && self.accumulator_bytes() <= arch.shared_bytes(1)
            && self.accumulator_bytes() / 4 / self.threads() <= most_registers
            && side_fits(0)
            && side_fits(1)
    }

    pub(super) fn price(&self, extents: Extents, factors: &[Factor; 2], result_bytes: i64, arch: GpuArch) -> Price {
        let (machine, join, blocks) = (arch.machine(), self.join(extents), self.tiles(extents) * self.parts);
        let (area, bytes) = ((self.size[0] * self.size[1]) as f64, self.arithmetic.factor_bytes() as f64);
        let terms_in_a_clock = match self.engine {
            Engine::Threads => machine.fma_rate * 4.0 / bytes,
            Engine::Mma => 2048.0 / bytes,
            Engine::Wgmma => 4096.0 / bytes,
        };
        let promotion = if self.arithmetic.is_promoted() { area / machine.fma_rate } else { 0.0 };
        let multiply = area * self.depth as f64 / terms_in_a_clock + promotion;
        let load = (self.size[0] + self.size[1] / self.cluster) as f64 * self.depth as f64 * bytes / L2_PORT_BYTES;
        // With TMA the consumers issue no copies and meet at no barrier.
        let step = multiply + load - if self.is_persistent { multiply.min(load) / 2.0 } else { 0.0 };
        let steps = ceil_div(self.k_blocks(extents), self.parts) as f64;
        let stages = self.stages.min(self.k_blocks(extents));
        let is_alone = (stages * self.stage_bytes()).max(self.accumulator_bytes()) > arch.shared_bytes(2);
        let ends = match is_alone {
            _ if self.is_persistent => area / 32.0 + area / 10.0,
            true => area / 32.0 + area / 10.0 + machine.memory_latency_seconds * machine.hertz,
            false => area / 32.0,
        };
        // The block with the most tiles ends last.
        let (launched, start) =
            if self.is_persistent { (blocks.min(machine.cores), PERSISTENT_START_SECONDS) } else { (blocks, 0.0) };
        // Where warpgroups take turns, each has an epilogue to itself, and the other's products hide it.
        let (products, start) = (steps * step, start * self.cluster as f64);
        let (each, last) =
            if self.turns > 1 { (products.max(products / 2.0 + ends), 2.0 * ends) } else { (products + ends, 0.0) };
        let clocks = ceil_div(blocks, launched) as f64 * each + last + start * machine.hertz;
        let written = join.map_or(extents.elements() as f64 * result_bytes as f64, Join::scratch_bytes);
        let footprint = factors[0].bytes + factors[1].bytes * self.products as f64 + written;
        let launch = Launch {
            lost_bytes: 0.0,
            blocks: launched,
            threads: self.block_threads(),
            bytes: footprint,
            footprint,
            instructions: 0.0,
            core_clocks: launched as f64 * clocks,
            bytes_per_wait: ((self.stages - 1) * self.stage_bytes() / self.block_threads()) as f64,
            waits: 1.0 + steps / MAX_STAGES as f64 + start / machine.memory_latency_seconds,
        };
        let over_blocks =
            |elements: f64, lanes: i64| Evaluations { count: blocks as f64 * elements / lanes as f64, lanes };
        let prologues = [0, 1].map(|side| {
            let widest = machine.vector_bytes / self.arithmetic.factor_bytes();
            over_blocks(
                steps * (self.lines(Side::BOTH[side]) * self.depth) as f64,
                gcd(widest, factors[side].run(self.majors[side]).max(1)),
            )
        });
        Price { launch, join, prologues, epilogue: over_blocks(area / self.products as f64, self.lanes.into()) }
    }
}

/// Whether there is `wgmma`, and the product has as much as a warpgroup takes for one K block.
fn fills_warpgroups(extents: Extents, bytes: i64, machine: &Machine) -> bool {
    machine.matrix_instructions == MatrixInstructions::Wgmma
        && extents.rows.min(extents.columns) >= 64
        && extents.depth * bytes >= WGMMA_ROW_BYTES
}
