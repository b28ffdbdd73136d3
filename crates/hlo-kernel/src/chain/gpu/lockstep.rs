//! A chain in which all warps copy the factors one tile ahead, and multiply them by `mma.sync`, or in `f32` by themselves.

use hlo_index::{Expr, Range};

use super::shared_factor::SharedFactor;
use super::{Block, Cell, Next, Products};
use crate::Val;
use crate::chain::common::ChainSite;
use crate::ir::{GpuOp, Prim, Space};

struct Lockstep<'a, 'k> {
    block: &'a Block<'a, 'k>,
    inner: Vec<[SharedFactor<'a, 'k>; 2]>,
    /// For each sink.
    outer: Vec<Option<SharedFactor<'a, 'k>>>,
}

pub(super) fn emit<'a, 'k>(block: &'a Block<'a, 'k>) {
    let (site @ ChainSite { emitter, k, chain, .. }, tiling, mut end) = (block.site, &block.site.chain.tiling, 0);
    let mut types = tiling.factors.iter().map(|element| Prim::of(*element));
    let inner = Vec::from_iter(chain.inner.iter().zip(&mut types).map(|([rows, columns], prim)| {
        let both = [(rows, [1, tiling.rows]), (columns, [tiling.stages, tiling.columns])];
        both.map(|it| SharedFactor::new(site, it.0, prim, it.1, &mut end))
    }));
    let outer = chain.sinks.iter().zip(types).map(|(sink, prim)| {
        sink.factor.as_ref().map(|it| SharedFactor::new(site, it, prim, [tiling.stages, tiling.columns], &mut end))
    });
    let this = Lockstep { block, inner, outer: outer.collect() };
    this.inner.iter().for_each(|[rows, _]| rows.fill(&0.into(), &block.batch, &block.first_row));
    let (flag, only) = (k.buffer(Space::Shared, Prim::U32, 1), emitter.number(0));
    if chain.mask.is_some() {
        k.when(k.thread(Prim::U32).eq(0), || k.store(flag, only, k.int(Prim::U32, 0), 1));
    }
    let vote = |totals: &[Val<'k>], is_first: Val<'k>| {
        k.barrier();
        k.when(block.needs_masked(totals) & is_first, || k.store(flag, only, k.int(Prim::U32, 1), 1));
        k.barrier();
        k.load(flag, only).ne(0)
    };
    block.finish(&block.walk(&block.identities(), &|totals, next| this.pass(totals, next), &vote));
}

impl<'k> Lockstep<'_, 'k> {
    fn pass(&self, totals: &[Val<'k>], next: Next<'_, 'k>) -> Vec<Val<'k>> {
        let (ChainSite { site, emitter, k, .. }, block, (first, end)) =
            (self.block.site, self.block, self.block.tiles());
        let of_copies = |op: GpuOp| _ = site.machine.has_async_copies.then(|| k.gpu(op, &[], &[]));
        let fill = |tile: Val<'k>, stage: Expr| {
            let factors = self.inner.iter().map(|[_, columns]| columns).chain(self.outer.iter().flatten());
            k.when(tile.lt(end), || {
                factors.clone().for_each(|it| it.fill(&stage, &block.batch, &block.first_column(tile)))
            });
            of_copies(GpuOp::CommitCopies);
        };
        let first = next(first);
        fill(first, 0.into());
        let state = block.each_tile(first, next, &[&[emitter.number(0)], totals].concat(), |[tile, coming], state| {
            let stage = emitter.variable(state[0], Range::below(2));
            // One barrier shows this tile to all threads, and frees the other stage.
            of_copies(GpuOp::WaitCopies { pending: 0 });
            k.barrier();
            fill(coming, Expr::from(1) - stage.clone());
            [vec![state[0] ^ 1], block.visit(self, tile, &stage, &state[1..])].concat()
        });
        of_copies(GpuOp::WaitCopies { pending: 0 });
        state[1..].to_vec()
    }
}

impl<'k> Products<'k> for Lockstep<'_, 'k> {
    fn inner(&self, number: usize, stage: &Expr) -> Vec<Cell<'k>> {
        let [rows, columns] = &self.inner[number];
        columns.inner_product(rows, stage)
    }

    fn outer(&self, place: usize, stage: &Expr, weights: &[Cell<'k>], totals: &mut [Val<'k>]) {
        self.outer[place].iter().for_each(|factor| factor.outer_product(stage, weights, totals));
    }
}
