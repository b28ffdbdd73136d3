//! Choosing the tiles of a matrix product on a GPU: the shape that a rough count of clocks finds fastest.

mod arithmetic;
mod engine;

use hlo_index::{Expr, ceil_div};
use hlo_ir::{FpMode, Function, OpKind};

pub use self::arithmetic::Arithmetic;
pub use self::engine::Engine;
use super::{Grain, Matmul, Work, lanes_dividing};
use crate::cone::Cone;
use crate::reads::{Read, Variables, element_count};
use crate::{Product, Side};
use hlo_target::{GpuArch, Target};

/// The most elements of a factor that a thread computes for one step, beside its sums, without spilling.
const MAX_COMPUTED: i64 = 32;
const MAX_STAGES: i64 = 4;
/// The fewest steps that are worth a part of their own.
const MIN_PART_STEPS: i64 = 4;
/// How many times a float sum may be rounded in one part. Its error grows with that count.
const MAX_PART_ROUNDINGS: i64 = 2048;

/// In a clock, the bytes that one multiprocessor gets from the L2 cache, and that all get from memory.
const CACHE_BYTES: f64 = 64.0;
const MEMORY_BYTES: f64 = 2000.0;
/// In clocks: the least time of a step, a wait for memory, and a launch.
const STEP_CLOCKS: f64 = 250.0;
const LATENCY_CLOCKS: f64 = 1000.0;
const LAUNCH_CLOCKS: f64 = 5000.0;

/// A block sums one tile of the result, a step of the depth at a time.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub engine: Engine,
    pub arithmetic: Arithmetic,
    /// The rows and the columns of a tile. Like `depth` and `warps`, they are powers of two.
    pub size: [i64; 2],
    /// The terms of one step.
    pub depth: i64,
    pub warps: [i64; 2],
    /// How many steps' factors are in shared memory at once.
    pub stages: i64,
    /// If there are several, each sums its share of the steps into scratch memory, and a second launch joins them.
    pub parts: i64,
    /// The lanes in which the results are computed.
    pub lanes: u32,
}

impl Tiling {
    pub fn of(function: &Function, matmul: &Matmul, arch: GpuArch, fp: FpMode) -> Self {
        let cost = |tiling: &Self| tiling.clocks(&matmul.product, arch);
        let all = Self::all(function, matmul, arch, fp).into_iter();
        all.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("each engine has a shape that always fits")
    }

    /// Every shape that fits, with as few parts as accuracy allows and, where that leaves the GPU half idle, more.
    pub fn all(function: &Function, matmul: &Matmul, arch: GpuArch, fp: FpMode) -> Vec<Self> {
        let (product, arithmetic) = (&matmul.product, Arithmetic::of(function, &matmul.product, fp));
        let fills_groups = product.rows >= 64 && product.columns >= 64 && product.depth >= 64;
        let engine = match arithmetic.is_on_tensor_cores {
            true if arch == GpuArch::Sm90a && arithmetic.factor_bytes() == 2 && fills_groups => Engine::WarpGroups,
            true => Engine::Warps,
            false => Engine::Threads,
        };
        let is_computed = [Side::Left, Side::Right].map(|side| !is_plain(function, matmul, side, arithmetic));
        let depth = match engine {
            Engine::Threads => (64 / arithmetic.factor_bytes()).max(8),
            // One row of the banks, or as little as one instruction takes.
            _ => {
                let [least, most] = [32, 128].map(|bytes| bytes / arithmetic.factor_bytes());
                let most = if is_computed.contains(&true) { most.min(64) } else { most };
                ((product.depth as u64).next_power_of_two() as i64).clamp(least, most)
            }
        };
        let results = function.returned(function.body()).to_vec();
        let work = Work { cone: Cone::of(function, &[]), results, target: Target::Gpu(arch) };
        let lanes = lanes_dividing(work.lanes(element_count(function, function.result(product.op))), product.columns);
        let shaped = engine.shapes().iter().map(|&(size, warps)| {
            let tiling = Self { engine, arithmetic, size, depth, warps, stages: 0, parts: 1, lanes };
            Self { stages: tiling.stages_in(arch), ..tiling }.in_parts(product, tiling.parts_for_accuracy(product))
        });
        let possible = shaped.filter(|tiling| tiling.fits(matmul, is_computed, arch));
        let filling = possible.clone().filter_map(|tiling| {
            Some(tiling.in_parts(product, tiling.parts_to_fill(product, arch))).filter(|it| it.parts > tiling.parts)
        });
        possible.chain(filling).collect()
    }

    pub fn threads(&self) -> i64 {
        self.warps[0] * self.warps[1] * i64::from(GpuArch::WARP)
    }

    pub fn steps(&self, product: &Product) -> i64 {
        ceil_div(product.depth, self.depth)
    }

    /// How many tiles cover the rows, and the columns.
    pub fn counts(&self, product: &Product) -> [i64; 2] {
        [ceil_div(product.rows, self.size[0]), ceil_div(product.columns, self.size[1])]
    }

    fn tiles(&self, product: &Product) -> i64 {
        product.batches * self.counts(product).iter().product::<i64>()
    }

    fn stage_bytes(&self) -> i64 {
        (self.size[0] + self.size[1]) * self.depth * self.arithmetic.factor_bytes()
    }

    /// The sums take the place of the factors at the end.
    fn sum_bytes(&self) -> i64 {
        self.size[0] * self.size[1] * self.arithmetic.sum.bytes() as i64
    }

    /// Three stages in each of two blocks beat four in one, since each block hides the other's start and end.
    fn stages_in(&self, arch: GpuArch) -> i64 {
        let [alone, paired] = [1, 2].map(|blocks| arch.shared_bytes(blocks) / self.stage_bytes());
        MAX_STAGES.min(if paired >= 3 { paired } else { alone })
    }

    /// With about this many `parts`, of which none is left without a step.
    fn in_parts(self, product: &Product, parts: i64) -> Self {
        let steps = self.steps(product);
        Self { parts: ceil_div(steps, ceil_div(steps, parts.max(1))), ..self }
    }

    fn parts_to_fill(&self, product: &Product, arch: GpuArch) -> i64 {
        (arch.machine().cores / self.tiles(product)).min(self.steps(product) / MIN_PART_STEPS)
    }

    /// The parts' sums have at most a quarter as many elements as the factors, so they add little memory or traffic.
    fn parts_for_accuracy(&self, product: &Product) -> i64 {
        if self.arithmetic.sum.integer_bounds().is_some() {
            return 1;
        }
        // A matrix instruction takes 32 bytes of each line, and rounds once.
        let terms_at_once = if self.engine == Engine::Threads { 1 } else { 32 / self.arithmetic.factor_bytes() };
        let affordable = product.depth / (4 * product.rows.min(product.columns));
        ceil_div(product.depth / terms_at_once, MAX_PART_ROUNDINGS).min(affordable)
    }

    fn fits(&self, matmul: &Matmul, is_computed: [bool; 2], arch: GpuArch) -> bool {
        let sum_words = self.sum_bytes() / 4 / self.threads();
        let most_sum_words = match self.engine {
            Engine::Threads if self.arithmetic.sum.bytes() > 4 => 32,
            _ if is_computed.contains(&true) => 64,
            _ => 128,
        };
        let side_fits = |side: usize| {
            // A warp turns bytes in words, which hold four lines each.
            let turns_bytes = self.arithmetic.factor_bytes() == 1 && matmul.grains[side] == Grain::Lines;
            (!turns_bytes || self.size[side] / self.warps[side] >= 32)
                && (!is_computed[side] || self.size[side] * self.depth / self.threads() <= MAX_COMPUTED)
        };
        self.stages >= 3
            && self.sum_bytes() <= arch.shared_bytes(1)
            && sum_words <= most_sum_words
            && side_fits(0)
            && side_fits(1)
    }

    fn clocks(&self, product: &Product, arch: GpuArch) -> f64 {
        let (area, bytes) = ((self.size[0] * self.size[1]) as f64, self.arithmetic.factor_bytes() as f64);
        let terms_in_a_clock = match self.engine {
            Engine::Threads => 512.0 / bytes,
            Engine::Warps => 2048.0 / bytes,
            Engine::WarpGroups => 2048.0,
        };
        let step = area * self.depth as f64 / terms_in_a_clock + self.stage_bytes() as f64 / CACHE_BYTES;
        let steps = ceil_div(self.steps(product), self.parts) as f64;
        let is_alone =
            (self.stages.min(self.steps(product)) * self.stage_bytes()).max(self.sum_bytes()) > arch.shared_bytes(2);
        let ends = if is_alone { LATENCY_CLOCKS + area / 8.0 } else { 0.0 };
        let waves = ceil_div(self.tiles(product) * self.parts, arch.machine().cores) as f64;
        let scratch_bytes = (self.parts * self.tiles(product)) as f64 * self.sum_bytes() as f64;
        let join = if self.parts > 1 { LAUNCH_CLOCKS + 2.0 * scratch_bytes / MEMORY_BYTES } else { 0.0 };
        (waves * (steps * step + ends)).max(steps * STEP_CLOCKS) + join
    }
}

/// A product with one row or column is left to the row schedule if its terms are neighbours in memory.
pub(super) fn is_worth_tiling(function: &Function, product: &Product, grain: impl Fn(Side) -> Grain) -> bool {
    let (wide, thin) =
        if product.rows > product.columns { (Side::Left, Side::Right) } else { (Side::Right, Side::Left) };
    let (long, short) = (product.lines(wide), product.lines(thin));
    if short >= 8 {
        return product.depth >= 8 && long * short >= 256;
    }
    // The thin side of a convolution is a small group, whose neighbours in memory are other groups.
    let is_dot = matches!(function.kind(product.op), OpKind::DotGeneral(_));
    is_dot && product.depth >= 128 && long >= 32 && (short > 1 || grain(wide) == Grain::Lines)
}

/// Whether `side` lies in an argument as it is held, in aligned runs that a copy can move.
fn is_plain(function: &Function, matmul: &Matmul, side: Side, arithmetic: Arithmetic) -> bool {
    let (product, mut variables) = (&matmul.product, Variables::default());
    let (lanes, mut sizes) =
        (i64::from(GpuArch::ACCESS_BYTES) / arithmetic.factor_bytes(), [product.lines(side), product.depth]);
    let along = usize::from(matmul.grains[side as usize] == Grain::Depth);
    if sizes[along] % lanes != 0 {
        return false;
    }
    sizes[along] /= lanes;
    let (mut at, lane) = (sizes.map(|size| variables.below(size)), variables.below(lanes));
    at[along] = at[along].clone() * lanes + lane.clone();
    let (mut value, Read { mut index, count }) =
        product.read(function, side, [&variables.below(product.batches), &at[0], &at[1]]);
    let shape = |value| function.tensor_type(value).shape();
    while let Some(op) = function.defining_op(value) {
        let Some(&operand) = function.operands(op).first() else { return false };
        let is_view = crate::role(function, op).is_ok_and(|role| role == crate::Role::View);
        let Some(read) = is_view.then(|| function.kind(op).reads(&index, shape(operand), shape(value))).flatten()
        else {
            return false;
        };
        (value, index) = (operand, read);
    }
    let start: Expr = Read { index, count }.position(function, value) - lane.clone();
    function.tensor_type(value).element() == arithmetic.factors[side as usize]
        && start.known_divisor() % lanes == 0
        && !start.mentions(&|var| Expr::from(var) == lane)
}
