//! A chain on a GPU, by `mma.sync`.
//!
//! A warp has 16 rows. A thread holds two of them, with two columns in every eight, and those accumulators of an inner
//! product are already the fragments that an outer one takes. The factors along the columns are copied one tile ahead.

use hlo_index::{Expr, Range, ceil_div, delinearize};

use super::common::ChainSite;
use super::shared_factor::{MMA_LINES, SharedFactor};
use crate::Val;
use crate::ir::{GpuOp, Prim, Space};
use crate::ops::{all, mask};
use crate::site::Grid;

/// The four accumulators of 16 rows by 8 columns: two columns of a thread's upper row, and of its lower one.
type Cell<'k> = [Val<'k>; 4];

struct Block<'a, 'k> {
    site: ChainSite<'a, 'k>,
    batch: Expr,
    part: Expr,
    first_row: Expr,
    thread: Expr,
    inner: Vec<[SharedFactor<'a, 'k>; 2]>,
    /// For each sink.
    outer: Vec<Option<SharedFactor<'a, 'k>>>,
}

pub(super) fn emit(site: &ChainSite) -> Grid {
    let (chain, tiling, mut end) = (site.chain, &site.chain.tiling, 0);
    let (blocks, down) = (tiling.blocks(chain.size), ceil_div(chain.size[1], tiling.rows));
    let grid = [chain.size[0], down, tiling.parts];
    let [batch, block, part] = delinearize(&site.site.block(blocks), &grid).try_into().expect("three axes");
    let mut types = tiling.factors.iter().map(|element| Prim::of(*element));
    let inner = chain.inner.iter().zip(&mut types).map(|([rows, columns], prim)| {
        [(rows, [1, tiling.rows]), (columns, [2, tiling.columns])]
            .map(|it| SharedFactor::new(*site, it.0, prim, it.1, &mut end))
    });
    let inner = inner.collect();
    let outer = chain.sinks.iter().zip(types).map(|(sink, prim)| {
        sink.factor.as_ref().map(|factor| SharedFactor::new(*site, factor, prim, [2, tiling.columns], &mut end))
    });
    // Under a causal mask the last rows take the longest, so they start first.
    let (first_row, thread) = ((Expr::from(down - 1) - block) * tiling.rows, site.site.thread(tiling.threads as u32));
    let block = Block { site: *site, batch, part, first_row, thread, inner, outer: outer.collect() };
    block.finish(&block.walk());
    Grid { blocks, threads: tiling.threads as u32 }
}

impl<'k> Block<'_, 'k> {
    /// Gives the totals of all sinks, one after another.
    fn walk(&self) -> Vec<Val<'k>> {
        let (ChainSite { emitter, k, chain, .. }, site) = (self.site, &self.site);
        self.inner.iter().for_each(|[rows, _]| rows.fill(&0.into(), &self.batch, &self.first_row));
        let starts = chain.sinks.iter().zip(self.counts()).flat_map(|(sink, count)| vec![site.identity(sink); count]);
        let starts = Vec::from_iter(starts);
        if chain.mask.is_none() {
            return self.pass(&starts, &|tile| tile);
        }
        let rows = [0, chain.tiling.rows - 1].map(|place| site.clamp(&(self.first_row.clone() + place), chain.size[1]));
        let (vote, only) = (k.buffer(Space::Shared, Prim::U32, 1), emitter.number(0));
        k.when(k.thread(Prim::U32).eq(0), || k.store(vote, only, k.int(Prim::U32, 0), 1, false));
        // The masked tiles come in a second pass, if any row turns out to need them.
        let mut state = k.repeat(&[&starts[..], &[k.int(Prim::Bool, 0)]].concat(), |state| {
            let (&is_second, totals) = state.split_last().expect("it has the flag");
            let totals = self.pass(totals, &|from| {
                k.repeat(&[from - 1], |tile| {
                    let next = tile[0] + 1;
                    let tile = emitter.variable(next.min(chain.tiles() - 1), Range::below(chain.tiles()));
                    (vec![next], next.lt(self.tiles().1) & !(site.is_live(&self.batch, &rows, &tile) ^ is_second))
                })[0]
            });
            let needs = site.needs_masked(totals[0]) | site.needs_masked(totals[1]);
            k.barrier();
            k.when(needs & !is_second, || k.store(vote, only, k.int(Prim::U32, 1), 1, false));
            k.barrier();
            ([totals, vec![k.int(Prim::Bool, 1)]].concat(), k.load(vote, only).ne(0) & !is_second)
        });
        state.pop();
        state
    }

    /// Visits the tiles of the block's part. `next` gives the first from some tile on that is wanted, or the end.
    fn pass(&self, totals: &[Val<'k>], next: &dyn Fn(Val<'k>) -> Val<'k>) -> Vec<Val<'k>> {
        let (ChainSite { emitter, k, chain, .. }, (first, end)) = (self.site, self.tiles());
        let start = |tile: Val<'k>| emitter.variable(tile, Range::below(chain.tiles())) * chain.tiling.columns;
        let fill = |tile: Val<'k>, stage: Expr| {
            let factors = self.inner.iter().map(|[_, columns]| columns).chain(self.outer.iter().flatten());
            k.when(tile.lt(end), || factors.clone().for_each(|factor| factor.fill(&stage, &self.batch, &start(tile))));
            k.gpu(GpuOp::CommitCopies, &[], &[]);
        };
        let first = next(first);
        fill(first, 0.into());
        let totals = k.either(first.lt(end), |has_tiles| {
            let round = |state: &[Val<'k>]| {
                let (tile, stage, coming) = (state[0], emitter.variable(state[1], Range::below(2)), next(state[0] + 1));
                // One barrier shows this tile to all threads, and frees the other stage.
                k.gpu(GpuOp::WaitCopies { pending: 0 }, &[], &[]);
                k.barrier();
                fill(coming, Expr::from(1) - stage.clone());
                ([vec![coming, state[1] ^ 1], self.visit(&start(tile), &stage, &state[2..])].concat(), coming.lt(end))
            };
            if has_tiles {
                k.repeat(&[&[first, emitter.number(0)], totals].concat(), round).split_off(2)
            } else {
                totals.to_vec()
            }
        });
        k.gpu(GpuOp::WaitCopies { pending: 0 }, &[], &[]);
        totals
    }

    /// The first tile of the block's part, and its end.
    fn tiles(&self) -> (Val<'k>, Val<'k>) {
        let (all, each) = (self.site.chain.tiles(), ceil_div(self.site.chain.tiles(), self.site.chain.tiling.parts));
        let first = self.site.emitter.index(&(self.part.clone() * each));
        (first, (first + each).min(all))
    }

    fn visit(&self, first: &Expr, stage: &Expr, totals: &[Val<'k>]) -> Vec<Val<'k>> {
        let (site, sinks) = (&self.site, &self.site.chain.sinks);
        let mut terms =
            self.terms(first, &Vec::from_iter(self.inner.iter().map(|factors| self.inner_product(factors, stage))));
        let mut totals = Vec::from_iter(self.split(totals).map(<[_]>::to_vec));
        let fold = |place: usize, terms: &[Cell<'k>], row: usize| {
            let own = terms.iter().flat_map(|cell| [cell[2 * row], cell[2 * row + 1]]);
            own.reduce(|total, term| site.combine(&sinks[place], total, term)).expect("a tile has columns")
        };
        if site.chain.is_softmax {
            let maxima =
                [0, 1].map(|row| site.combine(&sinks[0], totals[0][row], self.across_row(0, fold(0, &terms[0], row))));
            let scales = [0, 1].map(|row| site.weight(totals[0][row], maxima[row]));
            let weights = |cell: &Cell<'k>| std::array::from_fn(|at| site.weight(cell[at], maxima[at / 2]));
            terms = vec![terms[0].iter().map(weights).collect(); sinks.len()];
            totals[0] = maxima.to_vec();
            for sums in &mut totals[1..] {
                let each = if sums.len() == 2 { 1 } else { 2 };
                sums.iter_mut().enumerate().for_each(|(at, sum)| *sum = *sum * scales[at / each % 2]);
            }
        }
        for (place, totals) in totals.iter_mut().enumerate().skip(site.chain.is_softmax.into()) {
            match &self.outer[place] {
                Some(factor) => {
                    let weights =
                        terms[place].iter().map(|cell| cell.map(|weight| weight * site.headroom(place).recip()));
                    self.outer_product(factor, stage, &Vec::from_iter(weights), totals);
                }
                None => (0..2).for_each(|row| {
                    totals[row] = site.combine(&sinks[place], totals[row], fold(place, &terms[place], row))
                }),
            }
        }
        totals.concat()
    }

    fn inner_product(&self, [rows, columns]: &[SharedFactor<'_, 'k>; 2], stage: &Expr) -> Vec<Cell<'k>> {
        let mut cells = vec![[self.site.k.float(Prim::F32, 0.0); 4]; self.site.chain.tiling.columns as usize / 8];
        for depth in (0..rows.slices()).map(|slice| Expr::from(slice * MMA_LINES)) {
            let left = rows.fragments(&0.into(), [self.thread.floor_div(32) * MMA_LINES, depth.clone()], true, false);
            for (pair, line) in cells.chunks_mut(2).zip(0..) {
                let right = columns.fragments(stage, [(line * MMA_LINES).into(), depth.clone()], false, false);
                pair.iter_mut().zip(right.chunks(2)).for_each(|(cell, right)| self.mma(rows.prim, &left, right, cell));
            }
        }
        cells
    }

    fn outer_product(&self, factor: &SharedFactor<'_, 'k>, stage: &Expr, weights: &[Cell<'k>], totals: &mut [Val<'k>]) {
        for (pair, line) in weights.chunks(2).zip(0..) {
            let word = |two: &[Val<'k>]| self.site.k.pack(two).convert(factor.prim).regroup(Prim::U32);
            let left = Vec::from_iter(pair.as_flattened().chunks(2).map(word));
            for (cells, slice) in totals.chunks_mut(8).zip(0..) {
                let right = factor.fragments(stage, [line, slice].map(|it| (it * MMA_LINES).into()), true, true);
                cells
                    .chunks_mut(4)
                    .zip(right.chunks(2))
                    .for_each(|(cell, right)| self.mma(factor.prim, &left, right, cell));
            }
        }
    }

    fn mma(&self, prim: Prim, left: &[Val<'k>], right: &[Val<'k>], sums: &mut [Val<'k>]) {
        let next =
            self.site.k.gpu(GpuOp::Mma { factors: [prim; 2] }, &[left, right, sums].concat(), &[sums[0].ty(); 4]);
        sums.copy_from_slice(&next);
    }

    /// For each thing that the chain's region yields, its cells. Past the last column they leave a sink as it is.
    fn terms(&self, first: &Expr, sums: &[Vec<Cell<'k>>]) -> Vec<Vec<Cell<'k>>> {
        let ChainSite { site, emitter, chain, .. } = self.site;
        let mut terms = vec![sums[0].clone(); chain.terms.yields.len()];
        for (cell, at) in (0..sums[0].len()).flat_map(|cell| (0..4).map(move |at| (cell, at))) {
            let column = first.clone() + self.pair() + (8 * cell + at % 2) as i64;
            let (is_inside, column) = emitter.confine(&column, Range::below(chain.size[2]));
            let index = [self.batch.clone(), self.site.clamp(&self.row(at / 2), chain.size[1]), column];
            let found = site.run(&chain.terms, &index, &Vec::from_iter(sums.iter().map(|sums| sums[cell][at])));
            for ((terms, term), sink) in terms.iter_mut().zip(found).zip(&chain.sinks) {
                terms[cell][at] = mask(is_inside, term, self.site.identity(sink));
            }
        }
        terms
    }

    fn finish(&self, totals: &[Val<'k>]) {
        let (ChainSite { site, emitter, k, chain, .. }, totals) = (self.site, Vec::from_iter(self.split(totals)));
        for half in 0..2 {
            let (has_row, row) = emitter.confine(&self.row(half), Range::below(chain.size[1]));
            let whole = Vec::from_iter(
                (0..totals.len())
                    .map(|place| self.outer[place].is_none().then(|| self.across_row(place, totals[place][half]))),
            );
            let softmax = chain.is_softmax.then(|| [0, 1].map(|place| whole[place].expect("it is a reduction")));
            for (place, sink) in chain.sinks.iter().enumerate() {
                let lanes = 2 - sink.width() % 2;
                let store = |number: Expr, total: Val<'k>| {
                    let (has_number, run) =
                        emitter.confine(&number.floor_div(lanes), Range::below(sink.width() / lanes));
                    let write = || match chain.partials {
                        Some(partials) => {
                            let at = self.site.partial_at([&self.batch, &row, &self.part], place) + run.clone() * lanes;
                            site.memory(partials).store(emitter, &at, total);
                        }
                        None => {
                            let index =
                                [self.batch.clone(), row.clone(), run.clone() * lanes + emitter.lane(lanes as u32)];
                            self.site.store(place, index, total, softmax);
                        }
                    };
                    all(has_row.into_iter().chain(has_number)).map_or_else(write, |is_inside| k.when(is_inside, write));
                };
                whole[place].into_iter().for_each(|total| store(self.pair(), total));
                for (cell, number) in
                    totals[place].chunks(4).zip((0..sink.width()).step_by(8)).filter(|_| whole[place].is_none())
                {
                    for (run, lane) in cell[2 * half..][..2].chunks(lanes as usize).zip(0..) {
                        store(self.pair() + (number + lane), k.pack(run));
                    }
                }
            }
        }
    }

    /// Combines what the four threads of a row have for the sink at `place`.
    fn across_row(&self, place: usize, own: Val<'k>) -> Val<'k> {
        [1, 2]
            .into_iter()
            .fold(own, |total, bit| self.site.combine(&self.site.chain.sinks[place], total, total.shuffle_xor(bit)))
    }

    /// How many totals a thread has for each sink: one for each of its rows, or the cells of a product.
    fn counts(&self) -> impl Iterator<Item = usize> {
        self.outer.iter().map(|factor| factor.as_ref().map_or(2, |factor| 8 * factor.slices() as usize))
    }

    fn split<'t>(&self, mut totals: &'t [Val<'k>]) -> impl Iterator<Item = &'t [Val<'k>]> {
        self.counts().filter_map(move |count| totals.split_off(..count))
    }

    /// This thread's upper row, or its lower one.
    fn row(&self, half: usize) -> Expr {
        self.first_row.clone()
            + self.thread.floor_div(32) * MMA_LINES
            + self.thread.modulo(32).floor_div(4)
            + 8 * half as i64
    }

    /// The first of this thread's two columns in each cell.
    fn pair(&self) -> Expr {
        self.thread.modulo(4) * 2
    }
}
