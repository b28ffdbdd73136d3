//! A tile of a chain's factor in a GPU's shared memory: a padded row of depths for each line.

use hlo_fusion::{ChainTiling, Major};
use hlo_index::{Expr, Range, ceil_div};
use hlo_tile::{AsyncCopy, ChainFactor};

use super::common::ChainSite;
use crate::Val;
use crate::ir::{BufferId, GpuOp, Prim, Space, Type};
use crate::ops::{all, mask};
use crate::tile::dot::at_index;

pub(super) const MMA_LINES: i64 = ChainTiling::MMA_LINES;
const WORD: Type = Type { prim: Prim::U32, lanes: 1 };

pub(super) struct SharedFactor<'a, 'k> {
    site: ChainSite<'a, 'k>,
    factor: &'a ChainFactor,
    pub prim: Prim,
    buffer: BufferId,
    first: i64,
    /// Of one stage.
    lines: i64,
}

impl<'a, 'k> SharedFactor<'a, 'k> {
    /// It starts at the element `end` of the arena, and moves that on.
    pub fn new(
        site: ChainSite<'a, 'k>,
        factor: &'a ChainFactor,
        prim: Prim,
        [stages, lines]: [i64; 2],
        end: &mut i64,
    ) -> Self {
        let first = *end;
        *end += stages * lines * ChainTiling::pitch(factor.depth());
        Self { site, factor, prim, buffer: site.k.buffer(Space::Arena, prim, *end), first, lines }
    }

    /// How many instructions its depth takes. It is padded with zeros.
    pub fn slices(&self) -> i64 {
        ceil_div(self.factor.depth(), MMA_LINES)
    }

    /// Starts to fill a stage with the lines of `batch` from `start` on, and with zeros past the last.
    pub fn fill(&self, stage: &Expr, batch: &Expr, start: &Expr) {
        let (ChainSite { site, emitter, k, chain, .. }, ChainFactor { factor, major }) = (self.site, self.factor);
        let (threads, depth, axes) = (chain.tiling.threads, self.slices() * MMA_LINES, &factor.element.compute.axes);
        let [down, across] = if *major == Major::K { [1, factor.lanes] } else { [factor.lanes, 1] };
        let (runs, in_row) =
            (self.lines * depth / factor.lanes, if *major == Major::K { depth } else { self.lines } / factor.lanes);
        let run = |round: Expr| {
            let (is_own, number) =
                emitter.confine(&(round * threads + site.thread(threads as u32)), Range::below(runs));
            let (row, along) = (number.floor_div(in_row), number.modulo(in_row) * factor.lanes);
            let (line, depth) = if *major == Major::K { (row, along) } else { (along, row) };
            let confined = |position: Expr, axis: usize, lanes: i64| {
                let (is_inside, run) =
                    emitter.confine(&position.floor_div(lanes), Range::below((axes[axis].range.max + 1) / lanes));
                (is_inside, run * lanes)
            };
            let ((has_line, own_line), (has_depth, own_depth)) =
                (confined(start.clone() + line.clone(), 1, down), confined(depth.clone(), 2, across));
            let (mut index, to, is_inside) = (
                [batch.clone(), own_line, own_depth],
                self.offset(stage, &line, &depth),
                all(has_line.into_iter().chain(has_depth)),
            );
            let mut write = || match &factor.copy {
                Some(AsyncCopy { buffer, offset, constraints, .. }) => {
                    let holds = constraints
                        .iter()
                        .filter_map(|it| emitter.confine(&at_index(&it.expr, axes, &index), it.range).0);
                    let from = self.site.clamp(
                        &at_index(offset, axes, &index).floor_div(across),
                        site.program.buffer(*buffer).len / across,
                    );
                    let [from, to] = [(BufferId(buffer.0), from * across), (self.buffer, to.clone())]
                        .map(|it| k.address(it.0, emitter.index(&it.1), across).0);
                    k.gpu(
                        GpuOp::Copy { to, from, bytes: 2 * across as u32 },
                        all(holds.chain(is_inside)).as_slice(),
                        &[],
                    );
                }
                None => {
                    index[major.axis()] = index[major.axis()].clone() + emitter.lane(factor.lanes as u32);
                    let run = mask(
                        is_inside,
                        self.site.factor(self.factor, index.clone(), factor.lanes),
                        k.int(self.prim, 0),
                    );
                    for line in 0..down {
                        let to = to.clone() + line * ChainTiling::pitch(self.factor.depth());
                        emitter.store(self.buffer, &to, run.extract(line as u32, across as u32));
                    }
                }
            };
            match is_own {
                Some(is_own) => k.when(is_own, write),
                None => write(),
            }
        };
        match ceil_div(runs, threads) {
            rounds @ ..=8 => (0..rounds).for_each(|round| run(round.into())),
            rounds => self.site.for_each(rounds, run),
        }
    }

    /// The four fragments of 16 lines by 16 depths. If `lines_first`, the second has the next 8 lines, and otherwise the
    /// next 8 depths. With `is_transposed`, the lines are the terms of the product.
    pub fn fragments(
        &self,
        stage: &Expr,
        [line, depth]: [Expr; 2],
        lines_first: bool,
        is_transposed: bool,
    ) -> Vec<Val<'k>> {
        let ChainSite { site, emitter, k, chain, .. } = self.site;
        let lane = site.thread(chain.tiling.threads as u32).modulo(32);
        let (low, high) = (lane.floor_div(8).modulo(2) * 8, lane.floor_div(16) * 8);
        let (down, across) = if lines_first { (low, high) } else { (high, low) };
        let at = self.offset(stage, &(line + down + lane.modulo(8)), &(depth + across));
        k.gpu(GpuOp::LdMatrix { row: k.address(self.buffer, emitter.index(&at), 8).0, is_transposed }, &[], &[WORD; 4])
    }

    fn offset(&self, stage: &Expr, line: &Expr, depth: &Expr) -> Expr {
        (stage.clone() * self.lines + line.clone()) * ChainTiling::pitch(self.factor.depth())
            + depth.clone()
            + self.first
    }
}
