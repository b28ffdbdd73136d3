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

use hlo_ir::{ElementType, FpMode, Function, Op, OpKind};
use hlo_target::{Launch, Machine, Target};

pub use self::arithmetic::Arithmetic;
pub use self::engine::Engine;
use self::factor::Factor;
pub use self::gpu::GpuTiling;
pub(crate) use self::gpu::MAX_ROUNDINGS;
pub use self::grouping::Grouping;
pub use self::host::{HostBlocking, Packing};
pub use self::major::Major;
pub use self::pieces::Pieces;
use self::price::Price;
pub use self::price::{Evaluations, Join};
pub use self::strided::{Strided, StridedAxis};
use crate::shortlist::shortlist;
use crate::{Product, Side};

/// A product that is summed a tile at a time. Its epilogue runs on the accumulators, so it may read the product only at
/// the position of the result that it computes.
#[derive(Clone, Debug)]
pub struct Matmul {
    /// With the rows and the columns that `tiling` speaks of.
    pub product: Product,
    /// A second product with the same left factor, which the same tiles sum.
    pub twin: Option<Product>,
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
        Self::best(around, op, 1).pop()
    }

    /// Up to `count`, from the one that [`Self::choose`] gives.
    pub(crate) fn best(around: Surroundings, op: Op, count: usize) -> Vec<Self> {
        let Target::Cpu(_) = around.target else {
            return Self::fastest(Self::gpu_candidates(around, op), &around.target.machine(), count);
        };
        let result = around.function.tensor_type(around.function.result(op)).element();
        let Some(product) = Product::of(around.function, op).filter(|_| result != ElementType::Bool) else {
            return Vec::new();
        };
        let factors = Side::BOTH.map(|side| Factor::of(around.function, around.is_fused, &product, side));
        let best = host_cost::best(&product, &factors, result, around.target, count).into_iter();
        best.map(|(product, blocking, price)| Self::new(product, Tiling::Host(blocking), price)).collect()
    }

    /// Every tiling on a GPU of two dots that differ only in their right operands.
    pub fn twin_candidates(around: Surroundings, [op, twin]: [Op; 2]) -> Vec<Self> {
        let (function, is_on_gpu) = (around.function, matches!(around.target, Target::Gpu(_)));
        let traits = |op: Op| {
            let operands = function.operands(op);
            let is_dot = matches!(function.kind(op), OpKind::DotGeneral(_));
            is_dot.then(|| (function.kind(op), operands[0], function.ty(operands[1]), function.ty(function.result(op))))
        };
        let is_pair = is_on_gpu && traits(op).is_some_and(|it| Some(it) == traits(twin));
        let products = Product::of(function, op).zip(Product::of(function, twin));
        let Some((product, twin)) = products.filter(|_| is_pair) else { return Vec::new() };
        let factor = |product: &Product, side| Factor::of(function, around.is_fused, product, side);
        let factors = Side::BOTH.map(|side| factor(&product, side));
        match factors[1].is_read_like(&factor(&twin, Side::Right), around.target.machine().vector_bytes) {
            true => Self::all_on_gpu(around, &product, &factors, Some(&twin)),
            false => Vec::new(),
        }
    }

    pub(crate) fn fastest(all: Vec<Self>, machine: &Machine, count: usize) -> Vec<Self> {
        // Where latency hides the difference, the block with the least to do.
        let cost = |it: &Self| [it.seconds(machine), it.launches[0].core_clocks / it.launches[0].blocks as f64];
        shortlist(all, count, |it| cost(it).map(f64::to_bits), Self::is_persistent)
    }

    /// Every tiling of `op` that [`Self::choose`] weighs on a GPU.
    pub fn gpu_candidates(around: Surroundings, op: Op) -> Vec<Self> {
        let Some(product) = Product::of(around.function, op) else { return Vec::new() };
        let factors = Side::BOTH.map(|side| Factor::of(around.function, around.is_fused, &product, side));
        Self::all_on_gpu(around, &product, &factors, None)
    }

    pub fn products(&self) -> impl Iterator<Item = &Product> {
        [&self.product].into_iter().chain(&self.twin)
    }

    pub(crate) fn is_persistent(&self) -> bool {
        matches!(self.tiling, Tiling::Gpu(tiling) if tiling.is_persistent)
    }

    pub fn seconds(&self, machine: &Machine) -> f64 {
        self.launches.iter().map(|launch| launch.seconds(machine)).sum()
    }

    fn all_on_gpu(around: Surroundings, product: &Product, factors: &[Factor; 2], twin: Option<&Product>) -> Vec<Self> {
        let Target::Gpu(arch) = around.target else { return Vec::new() };
        let takes_fp8 = GpuTiling::has_wgmma_of_bytes(product.size, factors, &arch.machine());
        let arithmetic = Arithmetic::of(around.function, product, around.fp, &arch.machine(), takes_fp8);
        let result_bytes = around.function.tensor_type(around.function.result(product.op)).element().bytes() as i64;
        let priced = |tiling: GpuTiling| {
            let price = tiling.price(product.size, factors, result_bytes, arch);
            Self { twin: twin.cloned(), ..Self::new(product.clone(), Tiling::Gpu(tiling), price) }
        };
        let all = GpuTiling::all(product, factors, arithmetic, around.epilogue_bytes, arch).into_iter();
        all.filter_map(|it| if twin.is_some() { it.for_two_products() } else { Some(it) }).map(priced).collect()
    }

    fn new(product: Product, tiling: Tiling, Price { launch, join, prologues, epilogue }: Price) -> Self {
        Self {
            launches: [launch].into_iter().chain(join.map(Join::launch)).collect(),
            prologues: [0, 1].map(|operand| prologues[operand ^ product.operand(Side::Left)]),
            epilogue: join.map_or(epilogue, |join| Evaluations { count: join.vectors() as f64, lanes: join.lanes }),
            product,
            twin: None,
            tiling,
            join,
        }
    }
}
