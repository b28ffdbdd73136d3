//! The register tiles, K blocks and packings that are worth weighing, and what the caches hold of them.

use hlo_index::ceil_div;

use super::{Problem, cheapest};
use crate::Side;
use crate::matmul::factor::Axis;
use crate::matmul::host::{AMX_ROWS, HostBlocking, Packing};
use crate::matmul::major::Major;
use crate::matmul::pieces::{Pieces, balanced, gcd};

/// The most steps in a K block, such that a strip of the left factor stays in L1.
const MAX_DEPTH: i64 = 256;
/// Each row of a tile may need a register for its address.
const MAX_TILE_ROWS: i64 = 12;
/// The prefetcher follows about this many streams.
const STREAMS: i64 = 16;
/// With more strips than this, a right factor that is not packed would leave the cache between them.
const MAX_STREAMED_STRIPS: i64 = 3;
/// The most K blocks in one part of a float sum, so that rounding errors do not build up.
const MAX_PART_BLOCKS: i64 = 128;

impl Problem<'_> {
    /// Each register tile that is worth weighing, with its best packing and the largest block that the caches hold.
    pub(super) fn tiles(&self) -> Vec<HostBlocking> {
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
        for (&row_run, &column_run) in row_runs.iter().flat_map(|rows| column_runs.iter().map(move |it| (rows, it))) {
            // If neither the rows nor the columns are neighbours in the result, each element is stored alone.
            let is_scattered = !is_transposed && self.product.result_run(Side::Right) == 1;
            let vectors = Pieces::new(size.columns, column_run, if is_scattered { 1 } else { self.lanes() });
            for (rows, tile_vectors) in self.register_tiles(row_run, vectors) {
                let strips = Pieces::new(size.rows, row_run, rows);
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
                // AMX loads the left factor by rows.
                all.extend(self.packings(it).filter(|it| !it.is_in_amx() || it.packing[0] != Packing::AlongMn));
            }
        }
        all
    }

    /// The rows and the vectors of each that the registers hold.
    fn register_tiles(&self, row_run: i64, vectors: Pieces) -> Vec<(i64, i64)> {
        // A complex accumulator has a register for the real part of the left factor, and one for its imaginary part.
        let each = if self.accumulator().is_complex() { 2 } else { 1 };
        let most_rows = |vectors: i64| (((self.machine.registers - each) / vectors - 1) / each).min(MAX_TILE_ROWS);
        match self.grouping {
            Some(grouping) if grouping.is_in_amx => {
                let half = balanced(row_run, AMX_ROWS).min(row_run / 2);
                vec![(if row_run > AMX_ROWS { 2 * half } else { row_run }, vectors.count().min(2))]
            }
            // The narrowest dot-product instruction has four lanes.
            Some(_) if vectors.size <= 2 => Vec::new(),
            _ => (1..=vectors.count().min(4)).map(|vectors| (balanced(row_run, most_rows(vectors)), vectors)).collect(),
        }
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
            if side == Side::Left && it.is_in_amx() {
                return Packing::AlongK { run, lanes };
            }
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
    pub(super) fn most_tiles(&self, it: &HostBlocking) -> i64 {
        let height = if it.packing[1] == Packing::None { it.strips.extent + STREAMS } else { it.steps().max(64) };
        balanced(it.tiles(), self.machine.cache_share(1) / 2 / (height * it.tile_vectors * it.lanes() * self.bytes()))
    }

    /// Accumulators that outlast a K block are kept on the stack.
    pub(super) fn most_strips(&self, it: &HostBlocking) -> i64 {
        let strip_bytes = it.strips.size * it.block[2] * it.tile_vectors * it.lanes() * self.bytes();
        let most = if it.part_blocks() > 1 { self.machine.shared_bytes / strip_bytes } else { it.strips.count() };
        balanced(it.strips.count(), most)
    }

    /// From the fewest that accuracy allows to enough for every core. None is left without a K block.
    pub(super) fn parts(&self, it: &HostBlocking) -> impl Iterator<Item = i64> + use<> {
        let blocks = it.k_blocks.count();
        // A short K block leaves room for more roundings after it.
        let most_blocks = MAX_PART_BLOCKS + MAX_DEPTH - it.steps();
        let fewest = if it.accumulator.integer_bounds().is_some() { 1 } else { ceil_div(blocks, most_blocks) };
        let filling = [self.machine.cores / 4, self.machine.cores].map(|unit| ceil_div(fewest, unit) * unit);
        [fewest].into_iter().chain(filling).map(move |parts| ceil_div(blocks, ceil_div(blocks, parts)))
    }
}

fn span(axes: &[Axis]) -> i64 {
    axes.iter().map(|axis| axis.size).product()
}
