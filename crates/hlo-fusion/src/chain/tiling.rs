//! How a chain is cut into blocks, and how long that takes.

use hlo_index::ceil_div;
use hlo_ir::ElementType::{self, BF16, F16, F32, F64};
use hlo_ir::ops::ComputeType;
use hlo_ir::{Function, Op, OpKind};
use hlo_target::{GpuArch, Launch, MatrixInstructions, Target};

use super::scores::MAX_DEPTH;
use super::view::Chain;
use crate::instructions::instructions;
use crate::matmul::MAX_ROUNDINGS;
use crate::{Product, accumulator_type};

/// The columns of a tile on the host. Its scores, and a tile of each factor, stay in L1.
const HOST_COLUMNS: i64 = 48;
/// What a thread has for accumulators, and for the scores of a tile.
const GPU_REGISTERS: i64 = 160;

/// A block has some rows, and walks the columns a tile at a time.
#[derive(Clone, Debug)]
pub struct ChainTiling {
    pub accumulator: ElementType,
    /// The type in which the factors of each inner product, and then of each sink, are multiplied.
    pub factors: Vec<ElementType>,
    /// Of a tile.
    pub rows: i64,
    pub columns: i64,
    /// On the host, the rows in a vector.
    pub lanes: i64,
    pub threads: i64,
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
        let ops = Vec::from_iter(chain.inner.iter().map(|it| it.0).chain(chain.sinks.iter().map(|sink| sink.op)));
        let mut types = ops.iter().map(|op| accumulator_type(function.tensor_type(function.result(*op)).element()));
        let accumulator = types.next().filter(|first| types.all(|it| it == *first) && [F32, F64].contains(first))?;
        let ([batches, rows, columns], machine) = (chain.size, target.machine());
        // An accumulator is rounded once for each tile on the host, and for each `mma.sync` on a GPU.
        let Target::Gpu(arch) = target else {
            let lanes = rows.min(machine.vector_bytes / accumulator.bytes() as i64);
            let (vectors, most) = (ceil_div(rows, lanes), machine.registers / (Self::HOST_SCALARS + 2));
            let (rows, columns) = (ceil_div(vectors, ceil_div(vectors, most)) * lanes, HOST_COLUMNS.min(columns));
            let tiling =
                Self { accumulator, factors: vec![accumulator; ops.len()], rows, columns, lanes, threads: 1, parts: 1 };
            let fits =
                chain.widths(function).sum::<i64>() <= MAX_DEPTH && chain.size[2] <= MAX_ROUNDINGS * HOST_COLUMNS;
            return fits.then_some(tiling);
        };
        let factor = |op: &Op| if function.regions(*op).is_empty() { narrow_factors(function, *op) } else { Some(F32) };
        let factors = ops.iter().map(factor).collect::<Option<Vec<_>>>()?;
        (accumulator == F32 && machine.matrix_instructions != MatrixInstructions::None).then_some(())?;
        let held =
            chain.widths(function).map(|width| ceil_div(width, Self::MMA_LINES) * Self::MMA_LINES / 2).sum::<i64>();
        let shapes =
            [[128, 64], [64, 64], [128, 32], [64, 32], [32, 64], [16, 64], [32, 32], [16, 32], [64, 16], [16, 16]];
        let fewest_parts = ceil_div(columns, MAX_ROUNDINGS * Self::MMA_LINES);
        let tilings = shapes.into_iter().flat_map(|[tile_rows, tile_columns]| {
            let (blocks, tiles) = (batches * ceil_div(rows, tile_rows), ceil_div(columns, tile_columns));
            let parts = [0, 1, 2, 4]
                .map(|waves| ceil_div(tiles, ceil_div(tiles, (waves * machine.cores / blocks).max(fewest_parts))));
            let tiling = Self {
                accumulator,
                factors: factors.clone(),
                rows: tile_rows,
                columns: tile_columns,
                lanes: 1,
                threads: 2 * tile_rows,
                parts: 1,
            };
            parts.map(|parts| Self { parts, ..tiling.clone() })
        });
        let fits = |it: &Self| {
            // Each score is also held as a weight, and each tensor that it is computed from may have a copy.
            let scores = (chain.inner.len() as i64 + chain.sinks.len().min(2) as i64 - 1) * it.columns / 2;
            held + scores <= GPU_REGISTERS && it.shared_bytes(function, chain) <= arch.shared_bytes(1)
        };
        let seconds =
            |it: &Self| it.launches(function, chain, false, target).iter().map(|it| it.seconds(&machine)).sum::<f64>();
        tilings.filter(fits).min_by_key(|it| seconds(it).to_bits())
    }

    pub fn blocks(&self, [batches, rows, _]: [i64; 3]) -> i64 {
        batches * ceil_div(rows, self.rows) * self.parts
    }

    /// The elements from one line of a factor's tile to the next, in a GPU's shared memory. An odd number of 16-byte
    /// chunks keeps `ldmatrix` free of bank conflicts.
    pub fn pitch(depth: i64) -> i64 {
        ceil_div(depth, Self::MMA_LINES) * Self::MMA_LINES + 8
    }

    /// The factors along the columns have two stages.
    fn shared_bytes(&self, function: &Function, chain: &Chain) -> i64 {
        let depths = chain.depths(function).map(Self::pitch).sum::<i64>();
        2 * (self.rows * depths + 2 * self.columns * (depths + chain.widths(function).map(Self::pitch).sum::<i64>()))
    }

    /// With a mask, the first looks for infinities and NaNs in the outer factors.
    pub(crate) fn launches(&self, function: &Function, chain: &Chain, has_mask: bool, target: Target) -> Vec<Launch> {
        let (machine, [batches, rows, columns]) = (target.machine(), chain.size);
        let (blocks, tiles) = (self.blocks(chain.size), ceil_div(columns, self.columns));
        let [depth, width] = [chain.depths(function).sum::<i64>(), chain.widths(function).sum()].map(|it| it as f64);
        // How much of a mask is false is not known, and a causal one is the commonest.
        let share = if has_mask && rows > self.rows { 0.55 } else { 1.0 };
        let points = share * (blocks / self.parts * self.rows) as f64 * (tiles * self.columns) as f64;
        let makers = chain.values(function).into_iter().filter_map(|value| function.defining_op(value));
        let each = 6.0 + makers.map(|op| instructions(function, op, &machine)).sum::<f64>();
        let bytes = self.factors[0].bytes() as f64;
        let [of_rows, of_columns] =
            [rows, columns].map(|lines| batches as f64 * lines as f64 * (depth + width) * bytes);
        let passes = share * ceil_div(rows, self.rows) as f64;
        let partial = 4.0 * (batches * rows * self.parts) as f64 * (width + 2.0) * f64::from(self.parts > 1);
        let footprint = of_rows + of_columns + partial;
        let mut main = Launch { blocks, threads: self.threads, bytes: footprint, footprint, ..Launch::default() };
        match target {
            Target::Cpu(_) => {
                // A multiply-add has a latency of four clocks, and each factor along the columns is packed again.
                let vectors = (self.rows / self.lanes) as f64;
                let rate = machine.fma_rate.min(Self::HOST_SCALARS as f64 * vectors / 4.0)
                    / if machine.has_fma { 1.1 } else { 2.2 };
                main.instructions = points / self.lanes as f64 * ((depth + width) * machine.issue_rate / rate + each);
                // What lies along the rows is transposed, an element at a time.
                main.core_clocks = machine.l2_clocks(2.0 * passes * of_columns + 4.0 * of_rows) + 2.0 * of_rows / bytes;
            }
            Target::Gpu(arch) => {
                // Each warp reads all of a tile from shared memory, at 128 bytes in a clock.
                let fragments = points * (depth + width + depth * Self::MMA_LINES as f64 / self.columns as f64) * 2.0
                    / Self::MMA_LINES as f64;
                main.instructions = points * each + passes * of_columns;
                main.core_clocks = (points * (depth + width) / 1024.0).max(fragments / 128.0)
                    + machine.l2_clocks((passes - 1.0).max(0.0) * of_columns);
                main.bytes_per_wait = self.columns as f64 * (depth + width) * bytes / self.threads as f64;
                let resident = (arch.shared_bytes(1) / self.shared_bytes(function, chain)).max(1);
                main.waits = (ceil_div(blocks, machine.cores * resident) * ceil_div(tiles, self.parts)) as f64 * share;
                // Few warps leave the tensor cores idle during the elementwise work.
                main.core_clocks *= 1.0 + 128.0 / (resident * self.threads).min(256) as f64;
            }
        }
        let pass = |bytes: f64, blocks: i64, threads: i64| Launch {
            blocks,
            threads,
            bytes,
            footprint: bytes,
            bytes_per_wait: 16.0,
            ..Launch::default()
        };
        let outer = of_columns * width / (depth + width);
        let check = has_mask.then(|| pass(outer, batches * tiles, machine.warp));
        let join = (self.parts > 1).then(|| pass(partial, batches * rows, GpuArch::WARP.into()));
        check.into_iter().chain([main]).chain(join).collect()
    }
}

impl Chain {
    /// Of the inner products.
    pub fn depths(&self, function: &Function) -> impl Iterator<Item = i64> {
        self.inner.iter().filter_map(|(op, _)| Some(Product::of(function, *op)?.size.depth))
    }

    /// Of the outer products.
    fn widths(&self, function: &Function) -> impl Iterator<Item = i64> {
        self.sinks.iter().filter(|sink| sink.combiner(function).is_none()).map(|sink| self.width(function, *sink))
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
