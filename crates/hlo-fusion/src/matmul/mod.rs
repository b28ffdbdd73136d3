//! The tiled schedule of a dot or a convolution, and its price. Start at [`Matmul::choose`].

mod arithmetic;
mod engine;
mod factor;
mod gpu;
mod grouping;
mod host;
mod host_cost;
mod major;
mod pieces;
mod price;
mod strided;

use hlo_ir::{ElementType, FpMode, Function, Op};
use hlo_target::{Launch, Machine, Target};

pub use self::arithmetic::Arithmetic;
pub use self::engine::Engine;
use self::factor::Factor;
pub use self::gpu::GpuTiling;
pub use self::grouping::Grouping;
pub use self::host::{HostBlocking, Packing};
pub use self::major::Major;
pub use self::pieces::Pieces;
use self::price::Price;
pub use self::price::{Evaluations, Join};
pub use self::strided::{Strided, StridedAxis};
use crate::{Product, Side};

/// A product that is summed a tile at a time. Its epilogue runs on the accumulators, so it may read the product only at
/// the position of the result that it computes.
#[derive(Clone, Debug)]
pub struct Matmul {
    /// With the rows and the columns that `tiling` speaks of.
    pub product: Product,
    pub tiling: Tiling,
    /// With split-K, the second launch, which adds the parts in order and runs the epilogue.
    pub join: Option<Join>,
    /// They count no arithmetic of a prologue or an epilogue, and of memory only the largest source of each factor and
    /// one result of the product's type.
    pub launches: Vec<Launch>,
    /// For each of the op's two operands, how often its prologue runs in the first launch.
    pub prologues: [Evaluations; 2],
    /// How often the epilogue runs, in the last launch.
    pub epilogue: Evaluations,
}

#[derive(Clone, Debug)]
pub enum Tiling {
    Host(HostBlocking),
    Gpu(GpuTiling),
}

/// What a product's schedule depends on, beside the op.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub function: &'a Function,
    /// Whether an op is computed in the same kernel. Any other value is read from memory.
    pub is_fused: &'a dyn Fn(Op) -> bool,
    /// Of the widest element that the epilogue loads or stores at every position.
    pub epilogue_bytes: i64,
    pub target: Target,
    pub fp: FpMode,
}

impl Matmul {
    /// The fastest tiling of `op`, however thin it is. `None` if it is no product, or the target cannot tile its type.
    pub fn choose(around: Surroundings, op: Op) -> Option<Self> {
        let product = Product::of(around.function, op)?;
        let factors = Side::BOTH.map(|side| Factor::of(around.function, around.is_fused, &product, side));
        let result = around.function.tensor_type(around.function.result(op)).element();
        if matches!(around.target, Target::Cpu(_)) {
            return (result != ElementType::Bool).then(|| Self::on_host(&product, &factors, result, around.target));
        }
        let machine = around.target.machine();
        let all = Self::all_on_gpu(around, &product, &factors).into_iter();
        // Where latency hides the difference, the block with the least to do.
        let cost = |it: &Self| [it.seconds(&machine), it.launches[0].core_clocks / it.launches[0].blocks as f64];
        all.min_by_key(|it| cost(it).map(f64::to_bits))
    }

    /// Every tiling of `op` that [`Self::choose`] weighs on a GPU.
    pub fn gpu_candidates(around: Surroundings, op: Op) -> Vec<Self> {
        let Some(product) = Product::of(around.function, op) else { return Vec::new() };
        let factors = Side::BOTH.map(|side| Factor::of(around.function, around.is_fused, &product, side));
        Self::all_on_gpu(around, &product, &factors)
    }

    /// Such a kernel needs its own launch, so it cannot be inlined in a loop's.
    pub fn is_persistent(&self) -> bool {
        matches!(self.tiling, Tiling::Gpu(tiling) if tiling.is_persistent)
    }

    pub fn seconds(&self, machine: &Machine) -> f64 {
        self.launches.iter().map(|launch| launch.seconds(machine)).sum()
    }

    fn on_host(product: &Product, factors: &[Factor; 2], result: ElementType, target: Target) -> Self {
        let (product, blocking, price) = host_cost::choose(product, factors, result, target);
        Self::new(product, Tiling::Host(blocking), price)
    }

    fn all_on_gpu(around: Surroundings, product: &Product, factors: &[Factor; 2]) -> Vec<Self> {
        let Target::Gpu(arch) = around.target else { return Vec::new() };
        let takes_fp8 = GpuTiling::has_wgmma_of_bytes(product.size, factors, &arch.machine());
        let arithmetic = Arithmetic::of(around.function, product, around.fp, &arch.machine(), takes_fp8);
        let result_bytes = around.function.tensor_type(around.function.result(product.op)).element().bytes() as i64;
        let priced = |tiling: GpuTiling| {
            Self::new(product.clone(), Tiling::Gpu(tiling), tiling.price(product.size, factors, result_bytes, arch))
        };
        GpuTiling::all(product, factors, arithmetic, around.epilogue_bytes, arch).into_iter().map(priced).collect()
    }

    fn new(product: Product, tiling: Tiling, Price { launch, join, prologues, epilogue }: Price) -> Self {
        Self {
            launches: [launch].into_iter().chain(join.map(Join::launch)).collect(),
            prologues: [0, 1].map(|operand| prologues[operand ^ product.operand(Side::Left)]),
            epilogue: join.map_or(epilogue, |join| Evaluations { count: join.vectors() as f64, lanes: join.lanes }),
            product,
            tiling,
            join,
        }
    }
}
