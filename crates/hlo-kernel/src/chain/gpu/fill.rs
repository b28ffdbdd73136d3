//! The threads of a block copy a tile of a chain's factor to shared memory, or compute it.

use hlo_fusion::{ChainTiling, Major};
use hlo_index::{Expr, Range, ceil_div};
use hlo_tile::{AsyncCopy, ChainFactor};

use crate::chain::common::ChainSite;
use crate::ir::{BufferId, GpuOp, Prim};
use crate::ops::{all, mask};
use crate::tile::dot::at_index;

pub(super) struct Fill<'a> {
    pub factor: &'a ChainFactor,
    pub prim: Prim,
    pub buffer: BufferId,
    pub lines: i64,
    /// Where a line and a depth lie in the buffer.
    pub offset: &'a dyn Fn(&Expr, &Expr) -> Expr,
}

impl Fill<'_> {
    /// Starts on the lines of `batch` from `start` on. There are zeros past the last, and up to a whole instruction's depth.
    pub fn start(&self, chain_site: &ChainSite, batch: &Expr, start: &Expr) {
        let (&ChainSite { site, emitter, k, chain, .. }, ChainFactor { factor, major }) = (chain_site, self.factor);
        let (threads, axes) = (chain.tiling.block_threads(), &factor.element.compute.axes);
        let depth = ceil_div(self.factor.depth(), ChainTiling::MMA_LINES) * ChainTiling::MMA_LINES;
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
            let (mut index, is_inside) =
                ([batch.clone(), own_line, own_depth], all(has_line.into_iter().chain(has_depth)));
            let mut write = || match &factor.copy {
                Some(AsyncCopy { buffer, offset, constraints, .. }) => {
                    let holds = constraints
                        .iter()
                        .filter_map(|it| emitter.confine(&at_index(&it.expr, axes, &index), it.range).0);
                    let runs = site.program.buffer(*buffer).len / across;
                    let from = chain_site.clamp(&at_index(offset, axes, &index).floor_div(across), runs);
                    let [from, to] = [(BufferId(buffer.0), from * across), (self.buffer, (self.offset)(&line, &depth))]
                        .map(|it| k.address(it.0, emitter.index(&it.1), across).0);
                    let bytes = self.prim.bytes() * across as u32;
                    k.gpu(GpuOp::Copy { to, from, bytes }, all(holds.chain(is_inside)).as_slice(), &[]);
                }
                None => {
                    index[major.axis()] = index[major.axis()].clone() + emitter.lane(factor.lanes as u32);
                    let run = chain_site.factor(self.factor, index.clone(), factor.lanes);
                    let run = mask(is_inside, run, k.int(self.prim, 0));
                    for below in 0..down {
                        let to = (self.offset)(&(line.clone() + below), &depth);
                        emitter.store(self.buffer, &to, run.extract(below as u32, across as u32));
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
            rounds => chain_site.for_each(rounds, run),
        }
    }
}
