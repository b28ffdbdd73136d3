//! A chain on Hopper. A producer thread loads the factors along the columns by TMA, and two warpgroups multiply them by
//! `wgmma`. Those meet at no barrier, so one has the tensor cores while the other computes its weights.

use hlo_fusion::{ChainTiling, Major, Side};
use hlo_index::{Expr, ceil_div};
use hlo_tile::ChainFactor;

use super::fill::Fill;
use super::{Block, Cell, MMA_LINES, Next, Products};
use crate::Val;
use crate::chain::common::ChainSite;
use crate::gpu::ring::{Cursor, Ring, Signal, specialise};
use crate::gpu::shared_tile::SharedTile;
use crate::ir::{GpuOp, Prim, Space};

struct Specialised<'a, 'k> {
    block: &'a Block<'a, 'k>,
    /// For each inner product.
    rows: &'a [SharedTile],
    /// Each tensor once, though a gradient has some as a factor of both an inner and an outer product.
    columns: &'a [(&'a ChainFactor, SharedTile)],
    ring: &'a Ring<'a, 'k>,
}

pub(super) fn emit<'a, 'k>(block: &'a Block<'a, 'k>) {
    let (site @ ChainSite { emitter, k, chain, .. }, tiling, mut end) = (block.site, &block.site.chain.tiling, 0);
    let mut tile = |side: Side, factor: &ChainFactor, major: Major, [stages, lines]: [i64; 2]| {
        let prim = Prim::of(site.site.program.ty(factor.factor.element.compute.yields[0]));
        SharedTile::new(k, side, (prim, major), [stages, lines, ChainTiling::panels(factor.depth())], &mut end)
    };
    let rows = Vec::from_iter(chain.inner.iter().map(|[rows, _]| tile(Side::Left, rows, Major::K, [1, tiling.rows])));
    let mut columns = Vec::<(&ChainFactor, SharedTile)>::new();
    for factor in chain.column_factors() {
        if !columns.iter().any(|(known, _)| known.is_copied_like(factor)) {
            columns.push((factor, tile(Side::Right, factor, factor.major, [tiling.stages, tiling.columns])));
        }
    }
    for ([factor, _], tile) in chain.inner.iter().zip(&rows) {
        let offset = |line: &Expr, depth: &Expr| tile.offset(emitter, &0.into(), line, depth);
        let fill = Fill { factor, prim: tile.prim, buffer: tile.buffer, lines: tiling.rows, offset: &offset };
        fill.start(&site, &block.batch, &block.first_row);
    }
    k.gpu(GpuOp::CommitCopies, &[], &[]);
    k.gpu(GpuOp::WaitCopies { pending: 0 }, &[], &[]);

    // The consumers release the one stage of `ballot` when they have voted on a second pass.
    let [ring, ballot] = [tiling.stages, 1].map(|stages| Ring::new(emitter, stages, [tiling.threads, 1], &mut end));
    let (flag, at) = (k.buffer(Space::Arena, Prim::U32, end / 4 + 1), emitter.number(end / 4));
    k.when(k.thread(Prim::U32).eq(0), || k.store(flag, at, k.int(Prim::U32, 0), 1));
    let outcome = || {
        ballot.wait(Signal::Empty, ballot.start());
        k.load(flag, at).ne(0)
    };
    let (start, rows, columns, ring) = (ring.start(), &rows[..], &columns[..], &ring);
    let consume = |thread: Expr| {
        let block = &Block { thread, ..block.clone() };
        let this = Specialised { block, rows, columns, ring };
        let vote = |totals: &[Val<'k>], is_first: Val<'k>| {
            k.when(block.needs_masked(totals) & is_first, || k.store(flag, at, k.int(Prim::U32, 1), 1));
            k.gpu(GpuOp::SyncWarp, &[], &[]);
            ballot.release(emitter.number(0), Some(is_first));
            outcome()
        };
        let state = [block.identities(), vec![start.stage, start.parity]].concat();
        block.finish(&block.walk(&state, &|state, next| this.consume(state, next), &vote));
    };
    let produce = || {
        let this = Specialised { block, rows, columns, ring };
        block.walk(&[start.stage, start.parity], &|state, next| this.produce(state, next), &|_, _| outcome());
    };
    specialise(emitter, tiling.threads, consume, produce);
}

impl<'k> Specialised<'_, 'k> {
    fn produce(&self, state: &[Val<'k>], next: Next<'_, 'k>) -> Vec<Val<'k>> {
        let Self { block, columns, ring, .. } = self;
        self.each_stage(state, next, |tile, cursor, _| {
            ring.acquire(cursor, columns.iter().map(|(_, tile)| tile.stage_bytes()).sum());
            for (factor, shared) in *columns {
                let corner = [block.batch.clone(), block.first_column(tile), 0.into()];
                ring.load(cursor, shared, (0.into(), block.site.chain.tiling.columns, 1), &factor.factor, corner);
            }
            Vec::new()
        })
    }

    fn consume(&self, state: &[Val<'k>], next: Next<'_, 'k>) -> Vec<Val<'k>> {
        self.each_stage(state, next, |tile, cursor, totals| {
            self.ring.wait(Signal::Full, cursor);
            let totals = self.block.visit(self, tile, &self.ring.stage(cursor), totals);
            self.ring.release(cursor.stage, None);
            totals
        })
    }

    /// Both roles take the same tiles in the same order, so they agree on the stage of each. `state` ends with a cursor.
    fn each_stage(
        &self,
        state: &[Val<'k>],
        next: Next<'_, 'k>,
        work: impl Fn(Val<'k>, Cursor<'k>, &[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        self.block.each_tile(next(self.block.tiles().0), next, state, |[tile, _], state| {
            let (totals, &[stage, parity]) = state.split_last_chunk().expect("it has a cursor");
            let (totals, next) =
                (work(tile, Cursor { stage, parity }, totals), self.ring.advance(Cursor { stage, parity }));
            [totals, vec![next.stage, next.parity]].concat()
        })
    }

    fn tile_of(&self, factor: &ChainFactor) -> &SharedTile {
        &self.columns.iter().find(|(known, _)| known.is_copied_like(factor)).expect("each has a tile").1
    }
}

impl<'k> Products<'k> for Specialised<'_, 'k> {
    fn inner(&self, number: usize, stage: &Expr) -> Vec<Cell<'k>> {
        let ChainSite { emitter, k, chain, .. } = self.block.site;
        let (factor, first_row) = (&chain.inner[number][1], self.block.thread.floor_div(128) * (4 * MMA_LINES));
        let slice = |slice: i64| {
            let [left, right] =
                [(&self.rows[number], 0.into(), first_row.clone()), (self.tile_of(factor), stage.clone(), 0.into())];
            [left, right]
                .map(|(tile, stage, line)| tile.matrix(emitter, &stage, [line, (slice * MMA_LINES).into()], Major::K))
        };
        let products = (0..ceil_div(factor.depth(), MMA_LINES)).map(slice).collect();
        let types = vec![k.float(Prim::F32, 0.0).ty(); chain.tiling.columns as usize / 2];
        k.gpu(GpuOp::Wgmma { products }, &[], &types).as_chunks().0.to_vec()
    }

    fn outer(&self, place: usize, stage: &Expr, weights: &[Cell<'k>], totals: &mut [Val<'k>]) {
        let ChainSite { emitter, k, chain, .. } = self.block.site;
        let tile = self.tile_of(chain.sinks[place].factor.as_ref().expect("it is a product"));
        let slices = (0..chain.tiling.columns).step_by(MMA_LINES as usize);
        let rights = slices.map(|line| tile.matrix(emitter, stage, [line.into(), 0.into()], Major::Mn)).collect();
        let operands = [super::fragments(weights, tile.prim), totals.to_vec()].concat();
        totals.copy_from_slice(&k.gpu(
            GpuOp::WgmmaOfFragments { rights },
            &operands,
            &vec![totals[0].ty(); totals.len()],
        ));
    }
}
