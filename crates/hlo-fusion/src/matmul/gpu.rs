//! The tiles of a matrix product on a GPU, and a rough count of their clocks.

use hlo_index::ceil_div;
use hlo_target::{GpuArch, Launch, Machine, MatrixInstructions};

use super::arithmetic::Arithmetic;
use super::engine::Engine;
use super::factor::{Factor, Major};
use super::pieces::gcd;
use super::price::{Evaluations, Join, Price};
use crate::{Extents, Product, Side};

/// The most elements of a factor that a thread computes for one K block, beside its accumulators, without spilling.
const MAX_COMPUTED: i64 = 32;
const MAX_STAGES: i64 = 4;
/// The fewest K blocks that are worth a part of their own.
const MIN_PART_BLOCKS: i64 = 4;
/// How many times a float sum may be rounded, since its error grows with that count: before K is split for that alone,
/// and in each part once it is split.
const MAX_ROUNDINGS: i64 = 2048;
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
}

impl GpuTiling {
    /// Every shape that fits, with as few parts as accuracy allows and, where that leaves the GPU half idle, more.
    pub(super) fn all(
        product: &Product,
        factors: &[Factor; 2],
        arithmetic: Arithmetic,
        epilogue_bytes: i64,
        arch: GpuArch,
    ) -> Vec<Self> {
        let (extents, machine, bytes) = (product.size, arch.machine(), arithmetic.factor_bytes());
        let fills_groups = extents.rows >= 64 && extents.columns >= 64 && extents.depth >= 64;
        let has_wgmma = machine.matrix_instructions == MatrixInstructions::Wgmma;
        let engine = match arithmetic.is_on_tensor_cores {
            true if has_wgmma && bytes == 2 && fills_groups => Engine::Wgmma,
            true => Engine::Mma,
            false => Engine::Threads,
        };
        let is_computed = [0, 1].map(|side| {
            let is_held_as_stored = factors[side].element == arithmetic.factors[side];
            !(machine.has_async_copies && is_held_as_stored && factors[side].is_aligned(machine.vector_bytes / bytes))
        });
        let depth = match engine {
            Engine::Threads => (64 / bytes).max(8),
            // One row of the banks, or as little as one instruction takes.
            _ => {
                let most = if is_computed.contains(&true) { (128 / bytes).min(64) } else { 128 / bytes };
                ((extents.depth as u64).next_power_of_two() as i64).clamp(32 / bytes, most)
            }
        };
        let widest = (machine.vector_bytes / epilogue_bytes).clamp(1, 8);
        let lanes = 1 << widest.ilog2().min(product.result_run(Side::Right).trailing_zeros());
        let majors = factors.each_ref().map(Factor::major);
        let shaped = engine.shapes().iter().map(|&(size, warps)| {
            let tiling = Self { engine, arithmetic, size, depth, warps, majors, stages: 0, parts: 1, lanes };
            Self { stages: tiling.stages_in(arch), ..tiling }
                .in_parts(extents, tiling.parts_for_accuracy(extents, MAX_ROUNDINGS))
        });
        let possible = shaped.filter(|tiling| tiling.fits(is_computed, arch));
        let filling = possible.clone().filter_map(|tiling| {
            Some(tiling.in_parts(extents, tiling.parts_to_fill(extents, &machine))).filter(|it| it.parts > tiling.parts)
        });
        possible.chain(filling).collect()
    }

    pub fn threads(&self) -> i64 {
        self.warps[0] * self.warps[1] * i64::from(GpuArch::WARP)
    }

    pub fn k_blocks(&self, extents: Extents) -> i64 {
        ceil_div(extents.depth, self.depth)
    }

    /// How many tiles cover the rows, and the columns.
    pub fn counts(&self, extents: Extents) -> [i64; 2] {
        [ceil_div(extents.rows, self.size[0]), ceil_div(extents.columns, self.size[1])]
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

    fn stage_bytes(&self) -> i64 {
        (self.size[0] + self.size[1]) * self.depth * self.arithmetic.factor_bytes()
    }

    /// The accumulators take the place of the factors at the end.
    fn accumulator_bytes(&self) -> i64 {
        self.size[0] * self.size[1] * self.arithmetic.accumulator.bytes() as i64
    }

    /// Three stages in each of two blocks beat four in one, since each block hides the other's start and end.
    fn stages_in(&self, arch: GpuArch) -> i64 {
        let [alone, paired] = [1, 2].map(|blocks| arch.shared_bytes(blocks) / self.stage_bytes());
        MAX_STAGES.min(if paired >= 3 { paired } else { alone })
    }

    /// With about this many `parts`, or more for accuracy. None is left without a K block.
    fn in_parts(self, extents: Extents, parts: i64) -> Self {
        let blocks = self.k_blocks(extents);
        let parts = if parts > 1 { parts.max(self.parts_for_accuracy(extents, MAX_PART_ROUNDINGS)) } else { 1 };
        Self { parts: ceil_div(blocks, ceil_div(blocks, parts)), ..self }
    }

    fn parts_to_fill(&self, extents: Extents, machine: &Machine) -> i64 {
        (machine.cores / self.tiles(extents)).min(self.k_blocks(extents) / MIN_PART_BLOCKS)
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
            _ if is_computed.contains(&true) => 64,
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
            Engine::Wgmma => 2048.0,
        };
        let step = area * self.depth as f64 / terms_in_a_clock + self.stage_bytes() as f64 / L2_PORT_BYTES;
        let steps = ceil_div(self.k_blocks(extents), self.parts) as f64;
        let stages = self.stages.min(self.k_blocks(extents));
        let is_alone = (stages * self.stage_bytes()).max(self.accumulator_bytes()) > arch.shared_bytes(2);
        let ends =
            area / 32.0 + if is_alone { machine.memory_latency_seconds * machine.hertz + area / 10.0 } else { 0.0 };
        let written = join.map_or(extents.elements() as f64 * result_bytes as f64, Join::scratch_bytes);
        let footprint = factors[0].bytes + factors[1].bytes + written;
        let launch = Launch {
            lost_bytes: 0.0,
            blocks,
            threads: self.threads(),
            bytes: footprint,
            footprint,
            instructions: 0.0,
            core_clocks: blocks as f64 * (steps * step + ends),
            bytes_per_wait: ((self.stages - 1) * self.stage_bytes() / self.threads()) as f64,
            waits: 1.0 + steps / MAX_STAGES as f64,
        };
        let over_blocks =
            |elements: f64, lanes: i64| Evaluations { count: blocks as f64 * elements / lanes as f64, lanes };
        let prologues = [0, 1].map(|side| {
            let widest = machine.vector_bytes / self.arithmetic.factor_bytes();
            over_blocks(
                steps * (self.size[side] * self.depth) as f64,
                gcd(widest, factors[side].run(self.majors[side]).max(1)),
            )
        });
        Price { launch, join, prologues, epilogue: over_blocks(area, self.lanes.into()) }
    }
}
