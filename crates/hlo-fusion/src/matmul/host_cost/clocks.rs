//! What a blocking takes: clocks to pack, to multiply and to write, and the traffic of its launch.

use hlo_index::ceil_div;
use hlo_target::Launch;

use super::{Problem, TASK_CLOCKS};
use crate::matmul::factor::Factor;
use crate::matmul::host::{HostBlocking, Packing};
use crate::matmul::major::Major;
use crate::matmul::pieces::Pieces;
use crate::matmul::price::{Evaluations, Join, Price};
use crate::{Product, Side};

/// The clocks of one batch, over all of K.
pub(super) struct Clocks {
    multiply: f64,
    /// To pack all of each factor once.
    pack: [f64; 2],
    /// To write all results once.
    write: f64,
}

impl Clocks {
    pub(super) fn total(&self, blocking: &HostBlocking, product: &Product) -> f64 {
        let [_, parts, down, across] = blocking.grid(1).map(|count| count as f64);
        product.size.batches as f64 * (self.multiply + self.pack[0] * across + self.pack[1] * down + self.write * parts)
    }
}

impl Problem<'_> {
    /// To pack one step of one strip of the left factor, or of one vector of the right one.
    pub(super) fn pack_clocks(&self, it: &HostBlocking, side: Side, packing: Packing) -> f64 {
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

    pub(super) fn clocks(&self, it: &HostBlocking) -> Clocks {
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
        if it.is_in_amx() {
            // An instruction takes 16 clocks and has a latency of 52, and a row of a tile from L2 takes two.
            let [tile_rows, steps] = it.amx_shape().map(|size| size as f64);
            step = (16.0 * vectors * rows / tile_rows).max(52.0).max(2.0 * vectors * steps) / steps;
            loop_start = 100.0;
        }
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

    pub(super) fn price(&self, it: &HostBlocking, clocks: &Clocks) -> Price {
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
