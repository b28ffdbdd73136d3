//! A tile of a chain's factor in a GPU's shared memory: a padded row of depths for each line.

use hlo_fusion::ChainTiling;
use hlo_index::{Expr, ceil_div};
use hlo_tile::ChainFactor;

use super::fill::Fill;
use super::{Cell, MMA_LINES};
use crate::Val;
use crate::chain::common::ChainSite;
use crate::gpu::WORD;
use crate::ir::{BufferId, GpuOp, Prim, Space};

/// The depths that a thread loads at once for its own multiply-adds.
const DEPTHS: i64 = 4;

/// Which operand of `mma.sync` a tile is loaded as.
#[derive(Clone, Copy, PartialEq)]
enum MmaOperand {
    /// Its second fragment has the next 8 lines.
    Left,
    /// Its second fragment has the next 8 depths.
    Right,
    /// The lines are the terms of the product, and its second fragment has the next 8.
    TransposedRight,
}

pub(super) struct SharedFactor<'a, 'k> {
    site: ChainSite<'a, 'k>,
    factor: &'a ChainFactor,
    prim: Prim,
    buffer: BufferId,
    first: i64,
    pitch: i64,
    /// Of one stage.
    lines: i64,
}

impl<'a, 'k> SharedFactor<'a, 'k> {
    /// It starts at the byte `end` of the arena, and moves that on.
    pub fn new(
        site: ChainSite<'a, 'k>,
        factor: &'a ChainFactor,
        prim: Prim,
        [stages, lines]: [i64; 2],
        end: &mut i64,
    ) -> Self {
        let bytes = i64::from(prim.bytes());
        let (first, pitch) = (*end / bytes, ChainTiling::pitch(factor.depth(), bytes));
        *end += stages * lines * pitch * bytes;
        Self { site, factor, prim, buffer: site.k.buffer(Space::Arena, prim, *end / bytes), first, pitch, lines }
    }

    /// Starts to fill a stage with the lines of `batch` from `start` on.
    pub fn fill(&self, stage: &Expr, batch: &Expr, start: &Expr) {
        let &Self { factor, prim, buffer, lines, .. } = self;
        let offset = |line: &Expr, depth: &Expr| self.offset(stage, line, depth);
        Fill { factor, prim, buffer, lines, offset: &offset }.start(&self.site, batch, start);
    }

    /// The cells of the inner product of `rows` with a stage of this.
    pub fn inner_product(&self, rows: &Self, stage: &Expr) -> Vec<Cell<'k>> {
        let mut cells = vec![[self.site.k.float(Prim::F32, 0.0); 4]; self.lines as usize / 8];
        let first_row = self.thread().floor_div(32) * MMA_LINES;
        if self.prim == Prim::F32 {
            return self.inner_by_threads(rows, first_row, stage, &cells);
        }
        for depth in (0..ceil_div(self.factor.depth(), MMA_LINES)).map(|slice| Expr::from(slice * MMA_LINES)) {
            let left = rows.fragments(&0.into(), [first_row.clone(), depth.clone()], MmaOperand::Left);
            for (pair, line) in cells.chunks_mut(2).zip(0..) {
                let right = self.fragments(stage, [(line * MMA_LINES).into(), depth.clone()], MmaOperand::Right);
                pair.iter_mut().zip(right.chunks(2)).for_each(|(cell, right)| self.mma(&left, right, cell));
            }
        }
        cells
    }

    /// Adds to `totals` the product of `weights` with a stage of this.
    pub fn outer_product(&self, stage: &Expr, weights: &[Cell<'k>], totals: &mut [Val<'k>]) {
        if self.prim == Prim::F32 {
            return self.outer_by_threads(stage, weights, totals);
        }
        for (left, line) in super::fragments(weights, self.prim).chunks(4).zip(0..) {
            for (cells, slice) in totals.chunks_mut(8).zip(0..) {
                let right =
                    self.fragments(stage, [line, slice].map(|it| (it * MMA_LINES).into()), MmaOperand::TransposedRight);
                cells.chunks_mut(4).zip(right.chunks(2)).for_each(|(cell, right)| self.mma(left, right, cell));
            }
        }
    }

    fn inner_by_threads(&self, rows: &Self, first_row: Expr, stage: &Expr, zeros: &[Cell<'k>]) -> Vec<Cell<'k>> {
        let (rounds, thread) = (ceil_div(self.factor.depth(), DEPTHS), self.thread());
        let (row, column) = (first_row + thread.modulo(32).floor_div(4), thread.modulo(4) * 2);
        let sums = self.site.fold((self.site.emitter.number(rounds), rounds), zeros.as_flattened(), |round, sums| {
            let depth = round * DEPTHS;
            let left = [0, 8].map(|below| rows.load(&0.into(), &(row.clone() + below), &depth, DEPTHS));
            let add = |(&sum, at): (&Val<'k>, i64)| {
                let right = self.load(stage, &(column.clone() + (at / 4 * 8 + at % 2)), &depth, DEPTHS);
                left[at as usize / 2 % 2].iter().zip(right).fold(sum, |sum, (left, right)| left.fma(right, sum))
            };
            sums.iter().zip(0..).map(add).collect()
        });
        sums.as_chunks().0.to_vec()
    }

    /// Each tile is summed from zero, so that a total is rounded once for each.
    fn outer_by_threads(&self, stage: &Expr, weights: &[Cell<'k>], totals: &mut [Val<'k>]) {
        let (k, pair) = (self.site.k, self.thread().modulo(4) * 2);
        // The four threads of a row each have a quarter of its weights.
        let of_column = |column: usize| {
            let owner = (k.thread(Prim::U32) & 28) | (column % 8 / 2) as i64;
            [0, 2].map(|row| weights[column / 8][row + column % 2].shuffle(owner))
        };
        let weights = Vec::from_iter((0..8 * weights.len()).map(of_column));
        for (cell, first) in totals.chunks_mut(4).zip((0..self.factor.depth()).step_by(8)) {
            let sums = weights.iter().zip(0..).fold([k.float(Prim::F32, 0.0); 4], |sums, (weights, line)| {
                let right = self.load(stage, &Expr::from(line), &(pair.clone() + first), 2);
                std::array::from_fn(|at| weights[at / 2].fma(right[at % 2], sums[at]))
            });
            cell.iter_mut().zip(sums).for_each(|(total, sum)| *total = *total + sum);
        }
    }

    fn load(&self, stage: &Expr, line: &Expr, depth: &Expr, lanes: i64) -> Vec<Val<'k>> {
        let run = self
            .site
            .emitter
            .load(self.buffer, &(self.offset(stage, line, depth) + self.site.emitter.lane(lanes as u32)));
        (0..lanes as u32).map(|lane| run.extract(lane, 1)).collect()
    }

    fn mma(&self, left: &[Val<'k>], right: &[Val<'k>], sums: &mut [Val<'k>]) {
        let op = GpuOp::Mma { factors: [self.prim; 2] };
        sums.copy_from_slice(&self.site.k.gpu(op, &[left, right, sums].concat(), &[sums[0].ty(); 4]));
    }

    /// The four fragments of 16 lines by 16 depths.
    fn fragments(&self, stage: &Expr, [line, depth]: [Expr; 2], operand: MmaOperand) -> Vec<Val<'k>> {
        let (ChainSite { emitter, k, .. }, lane) = (self.site, self.thread().modulo(32));
        let (low, high) = (lane.floor_div(8).modulo(2) * 8, lane.floor_div(16) * 8);
        let (down, across) = if operand == MmaOperand::Right { (high, low) } else { (low, high) };
        let is_transposed = operand == MmaOperand::TransposedRight;
        let at = self.offset(stage, &(line + down + lane.modulo(8)), &(depth + across));
        k.gpu(GpuOp::LdMatrix { row: k.address(self.buffer, emitter.index(&at), 8).0, is_transposed }, &[], &[WORD; 4])
    }

    fn thread(&self) -> Expr {
        self.site.site.thread(self.site.chain.tiling.threads as u32)
    }

    fn offset(&self, stage: &Expr, line: &Expr, depth: &Expr) -> Expr {
        (stage.clone() * self.lines + line.clone()) * self.pitch + depth.clone() + self.first
    }
}
