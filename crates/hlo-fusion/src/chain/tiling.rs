//! How a chain is cut into blocks.

use hlo_index::ceil_div;
use hlo_ir::ElementType::{self, BF16, F16, F32, F64};
use hlo_ir::ops::ComputeType;
use hlo_ir::{Function, Op, OpKind};
use hlo_target::{GpuArch, Machine, MatrixInstructions, Target};

use super::scores::MAX_DEPTH;
use super::view::Chain;
use crate::matmul::MAX_ROUNDINGS;
use crate::shortlist::shortlist;
use crate::{Major, accumulator_type};

/// The columns of a tile on the host. Its scores, and a tile of each factor, stay in L1.
const HOST_COLUMNS: i64 = 48;
/// What a thread has for accumulators, and for the scores of a tile.
const GPU_REGISTERS: i64 = 160;
const CONSUMER_REGISTERS: i64 = 176;
const LOCKSTEP_SHAPES: [[i64; 2]; 10] =
    [[128, 64], [64, 64], [128, 32], [64, 32], [32, 64], [16, 64], [32, 32], [16, 32], [64, 16], [16, 16]];
const SPECIALISED_SHAPES: [[i64; 2]; 3] = [[128, 128], [128, 64], [128, 32]];
/// The 16-bit elements in a row of the swizzle that `wgmma` reads.
const PANEL: i64 = 64;
const PRODUCER_THREADS: i64 = 128;

/// A block has some rows, and walks the columns a tile at a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChainTiling {
    pub accumulator: ElementType,
    /// The type in which the factors of each inner product, and then of each sink, are multiplied.
    pub factors: Vec<ElementType>,
    /// Of a tile.
    pub rows: i64,
    pub columns: i64,
    /// On the host, the rows in a vector.
    pub lanes: i64,
    /// Those that multiply.
    pub threads: i64,
    /// How many tiles of columns are in a GPU's shared memory at once.
    pub stages: i64,
    /// Whether a further warpgroup loads those by TMA, for `wgmma`.
    pub is_specialised: bool,
    /// If there are several, each takes a share of the columns, and one more launch joins them.
    pub parts: i64,
}

impl ChainTiling {
    /// The rows of the host's register tile, which has vectors of the chain's rows along its other side.
    pub const HOST_SCALARS: i64 = 6;
    /// The rows of one `mma.sync`, which a warp has to itself, and its depth.
    pub const MMA_LINES: i64 = 16;

    /// `None` if the target has no such kernel.
    pub(crate) fn choose(function: &Function, chain: &Chain, target: Target) -> Option<Self> {
        Self::best(function, chain, target, 1).pop()
    }

    /// Up to `count`, of which the first is estimated to be the fastest.
    pub(crate) fn best(function: &Function, chain: &Chain, target: Target, count: usize) -> Vec<Self> {
        let ops = Vec::from_iter(chain.inner.iter().map(|it| it.0).chain(chain.sinks.iter().map(|sink| sink.op)));
        let mut types = ops.iter().map(|op| accumulator_type(function.tensor_type(function.result(*op)).element()));
        let machine = target.machine();
        match (types.next().filter(|first| types.all(|it| it == *first)), target) {
            (Some(accumulator @ (F32 | F64)), Target::Cpu(_)) => {
                Self::on_host(function, chain, accumulator, &machine).into_iter().take(count).collect()
            }
            (Some(F32), Target::Gpu(arch)) => {
                let has_tensor_cores = machine.matrix_instructions != MatrixInstructions::None;
                let factors =
                    ops.iter().map(|op| narrow_factors(function, *op).filter(|_| has_tensor_cores).unwrap_or(F32));
                let mut all = Self::on_gpu(function, chain, factors.collect(), arch);
                all.dedup();
                shortlist(all, count, |it| it.seconds(function, chain, None, target).to_bits(), |it| it.is_specialised)
            }
            _ => Vec::new(),
        }
    }

    /// The tallest comes first. An accumulator is rounded once for each tile.
    fn on_host(function: &Function, chain: &Chain, accumulator: ElementType, machine: &Machine) -> Vec<Self> {
        let [_, rows, columns] = chain.size;
        if chain.widths(function).sum::<i64>() > MAX_DEPTH || columns > MAX_ROUNDINGS * HOST_COLUMNS {
            return Vec::new();
        }
        let lanes = rows.min(machine.vector_bytes / accumulator.bytes() as i64);
        let vectors = ceil_div(rows, lanes);
        let tiling = |most: i64| Self {
            accumulator,
            factors: vec![accumulator; chain.inner.len() + chain.sinks.len()],
            rows: ceil_div(vectors, ceil_div(vectors, most)) * lanes,
            columns: HOST_COLUMNS.min(columns),
            lanes,
            threads: 1,
            stages: 1,
            is_specialised: false,
            parts: 1,
        };
        let mut all = Vec::from_iter((1..=machine.registers / (Self::HOST_SCALARS + 2)).rev().map(tiling));
        all.dedup();
        all
    }

    /// An accumulator is rounded at most once for each 16 columns.
    fn on_gpu(function: &Function, chain: &Chain, factors: Vec<ElementType>, arch: GpuArch) -> Vec<Self> {
        let [batches, all_rows, all_columns] = chain.size;
        let lockstep = |[rows, columns]: [i64; 2]| {
            let (factors, threads) = (factors.clone(), 2 * rows);
            Self {
                accumulator: F32,
                factors,
                rows,
                columns,
                lanes: 1,
                threads,
                stages: 2,
                is_specialised: false,
                parts: 1,
            }
        };
        let fits =
            |it: &Self| it.has_registers(function, chain) && it.shared_bytes(function, chain) <= arch.shared_bytes(1);
        let mut shaped = Vec::from_iter(LOCKSTEP_SHAPES.map(lockstep).into_iter().filter(fits));
        let is_narrow = lockstep([0; 2]).products(function, chain).all(|(_, element)| element != F32);
        if let Some(majors) = (arch.has_tma() && is_narrow).then(|| chain.tensor_copies(function)).flatten() {
            let has_whole_panels = |it: &Self| it.columns % PANEL == 0 || !majors.contains(&Major::Mn);
            // The tile IR may yet find that TMA cannot address a factor.
            let has_fallback = |it: &Self| it.shared_bytes(function, chain) <= arch.shared_bytes(1);
            for tiling in
                SPECIALISED_SHAPES.map(lockstep).into_iter().filter(|it| has_whole_panels(it) && has_fallback(it))
            {
                shaped.extend(
                    [4, 3, 2]
                        .map(|stages| Self { stages, is_specialised: true, ..tiling.clone() })
                        .into_iter()
                        .find(fits),
                );
            }
        }
        let (cores, fewest_parts) = (arch.machine().cores, ceil_div(all_columns, MAX_ROUNDINGS * Self::MMA_LINES));
        let in_parts = |tiling: Self| {
            let (blocks, tiles) = (batches * ceil_div(all_rows, tiling.rows), ceil_div(all_columns, tiling.columns));
            let parts = |waves: i64| ceil_div(tiles, ceil_div(tiles, (waves * cores / blocks).max(fewest_parts)));
            [0, 1, 2, 4].map(|waves| Self { parts: parts(waves), ..tiling.clone() })
        };
        shaped.into_iter().flat_map(in_parts).collect()
    }

    /// The same tiles, copied by the threads that multiply them.
    #[must_use]
    pub fn in_lockstep(&self) -> Self {
        Self { stages: 2, is_specialised: false, ..self.clone() }
    }

    pub fn blocks(&self, [batches, rows, _]: [i64; 3]) -> i64 {
        batches * ceil_div(rows, self.rows) * self.parts
    }

    pub fn block_threads(&self) -> i64 {
        self.threads + if self.is_specialised { PRODUCER_THREADS } else { 0 }
    }

    /// The elements from one line of a factor's tile to the next, in a GPU's shared memory without a swizzle. An odd
    /// number of 16-byte chunks keeps it free of bank conflicts.
    pub fn pitch(depth: i64, element_bytes: i64) -> i64 {
        ceil_div(depth, Self::MMA_LINES) * Self::MMA_LINES + 16 / element_bytes
    }

    /// The depth of a swizzled tile.
    pub fn panels(depth: i64) -> i64 {
        ceil_div(depth, PANEL) * PANEL
    }

    /// How many accumulators a row has on a GPU for a product of this `width`.
    pub fn padded(&self, width: i64) -> i64 {
        if self.is_specialised { Self::panels(width) } else { ceil_div(width, Self::MMA_LINES) * Self::MMA_LINES }
    }

    /// The depth of each inner product and then the width of each outer one, with the type of its factors.
    pub(super) fn products(
        &self,
        function: &Function,
        chain: &Chain,
    ) -> impl Iterator<Item = (i64, ElementType)> + use<> {
        let (inner, sinks) = self.factors.split_at(chain.inner.len());
        let outer = chain.sinks.iter().zip(sinks).filter(|(sink, _)| sink.combiner(function).is_none()).map(|it| it.1);
        Vec::from_iter(chain.depths(function).chain(chain.widths(function)).zip(inner.iter().chain(outer).copied()))
            .into_iter()
    }

    fn has_registers(&self, function: &Function, chain: &Chain) -> bool {
        let (inner, outer) =
            (chain.inner.len() as i64, Vec::from_iter(self.products(function, chain).skip(chain.inner.len())));
        let held = outer.iter().map(|(width, _)| self.padded(*width) / 2).sum::<i64>();
        if self.is_specialised {
            return held + (2 * inner + outer.len() as i64) * self.columns / 4 <= CONSUMER_REGISTERS;
        }
        // Each score is also held as a weight. For its own multiply-adds, a thread has all the weights of its rows.
        let weights = if outer.iter().any(|it| it.1 == F32) { 4 } else { chain.sinks.len().min(2) as i64 - 1 };
        held + (inner + weights) * self.columns / 2 <= GPU_REGISTERS
    }

    /// A swizzled kernel keeps a row of the banks for its mbarriers.
    pub(super) fn shared_bytes(&self, function: &Function, chain: &Chain) -> i64 {
        let tiles = self.products(function, chain).enumerate().map(|(number, (depth, element))| {
            let (bytes, rows) = (element.bytes() as i64, if number < chain.inner.len() { self.rows } else { 0 });
            let pitch = if self.is_specialised { Self::panels(depth) } else { Self::pitch(depth, bytes) };
            (rows + self.stages * self.columns) * pitch * bytes
        });
        tiles.sum::<i64>() + if self.is_specialised { 2 * PANEL } else { 16 }
    }
}

/// The 16-bit float that holds both factors of a dot, or that its algorithm rounds them to.
fn narrow_factors(function: &Function, op: Op) -> Option<ElementType> {
    let OpKind::DotGeneral(dot) = function.kind(op) else { return None };
    let element = |value| function.tensor_type(value).element();
    let (operands, result) = ([0, 1].map(|it| element(function.operands(op)[it])), element(function.result(op)));
    let algorithm = dot
        .algorithm
        .as_ref()
        .filter(|it| [it.lhs_component_count, it.rhs_component_count, it.num_primitive_operations] == [1; 3]);
    let is_stated = |ty: ElementType| {
        algorithm.is_some_and(|it| [it.lhs_precision_type, it.rhs_precision_type] == [ComputeType::Float(ty); 2])
    };
    [BF16, F16].into_iter().find(|ty| result == *ty || result == F32 && (operands == [*ty; 2] || is_stated(*ty)))
}
