//! How long a tiled chain takes.

use hlo_index::ceil_div;
use hlo_ir::{ElementType, Function};
use hlo_target::{GpuArch, Launch, Target};

use super::mask::Mask;
use super::tiling::ChainTiling;
use super::view::Chain;
use crate::instructions::instructions;

/// The share of its peak that a thread's own multiply-adds reach, with their factors in shared memory.
const FMA_SHARE: f64 = 0.6;
/// The share of the shorter of a warpgroup's products and its elementwise work that the other warpgroup's hide.
const HIDDEN_SHARE: f64 = 0.7;

impl ChainTiling {
    pub(crate) fn seconds(&self, function: &Function, chain: &Chain, mask: Option<&Mask>, target: Target) -> f64 {
        self.launches(function, chain, mask, target).iter().map(|it| it.seconds(&target.machine())).sum()
    }

    /// With a mask, the first looks for infinities and NaNs in the outer factors.
    pub(crate) fn launches(
        &self,
        function: &Function,
        chain: &Chain,
        mask: Option<&Mask>,
        target: Target,
    ) -> Vec<Launch> {
        let (machine, [batches, rows, columns]) = (target.machine(), chain.size);
        let (blocks, tiles) = (self.blocks(chain.size), ceil_div(columns, self.columns));
        let [depth, width] = [chain.depths(function).sum::<i64>(), chain.widths(function).sum()].map(|it| it as f64);
        // How much of a mask is false is not known, and a causal one is the commonest.
        let share = if mask.is_some() && rows > self.rows { 0.55 } else { 1.0 };
        let points = share * (blocks / self.parts * self.rows) as f64 * (tiles * self.columns) as f64;
        let makers = chain.values(function).into_iter().filter_map(|value| function.defining_op(value));
        let each = 6.0 + makers.map(|op| instructions(function, op, &machine)).sum::<f64>();
        let bytes = self.factors[0].bytes() as f64;
        let [of_rows, of_columns] =
            [rows, columns].map(|lines| batches as f64 * lines as f64 * (depth + width) * bytes);
        let passes = share * ceil_div(rows, self.rows) as f64;
        let partial = 4.0 * (batches * rows * self.parts) as f64 * (width + 2.0) * f64::from(self.parts > 1);
        let footprint = of_rows + of_columns + partial;
        let mut main =
            Launch { blocks, threads: self.block_threads(), bytes: footprint, footprint, ..Launch::default() };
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
                let rereads = machine.l2_clocks((passes - 1.0).max(0.0) * of_columns);
                let resident = (arch.shared_bytes(1) / self.shared_bytes(function, chain)).max(1);
                let in_turn = (ceil_div(blocks, machine.cores * resident) * ceil_div(tiles, self.parts)) as f64 * share;
                main.instructions = points * each;
                main.bytes_per_wait =
                    (self.stages - 1) as f64 * self.columns as f64 * (depth + width) * bytes / main.threads as f64;
                main.waits = in_turn / (self.stages - 1) as f64;
                if self.is_specialised {
                    let padded = chain.widths(function).map(|it| self.padded(it)).sum::<i64>() as f64;
                    // Under 64 columns, `wgmma` waits for shared memory.
                    let products = points * (depth * (0.5 + 32.0 / self.columns as f64).max(1.0) + padded) / 2048.0;
                    let hidden = HIDDEN_SHARE * products.min(main.instructions / machine.issue_rate);
                    // Nothing hides the first loads of a block, or the end of each `wgmma`.
                    let ends = blocks as f64 * 3.0 * machine.memory_latency_seconds * machine.hertz
                        + points / self.columns as f64;
                    main.core_clocks = (products - hidden).max(rereads / 2.0) + ends;
                } else {
                    let by_threads =
                        self.products(function, chain).filter(|it| it.1 == ElementType::F32).map(|it| it.0);
                    let wide = by_threads.sum::<i64>() as f64;
                    let narrow = depth + width - wide;
                    // Each warp reads all of a tile from shared memory, at 128 bytes in a clock.
                    let fragments = points * (narrow + depth * Self::MMA_LINES as f64 / self.columns as f64) * 2.0
                        / Self::MMA_LINES as f64;
                    let products = (points * narrow / 1024.0).max(fragments / 128.0) + rereads;
                    main.instructions += passes * of_columns + points * wide / FMA_SHARE;
                    // Few warps leave the tensor cores idle during the elementwise work.
                    main.core_clocks = products * (1.0 + 128.0 / (resident * self.threads).min(256) as f64);
                }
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
        let check = mask.is_some().then(|| pass(outer, batches * tiles, machine.warp));
        let join = (self.parts > 1).then(|| pass(partial, batches * rows, GpuArch::WARP.into()));
        check.into_iter().chain([main]).chain(join).collect()
    }
}
