//! A chain on a GPU.
//!
//! A warp has 16 rows. A thread holds two of them, with two columns in every eight, and those accumulators of an inner
//! product are already the fragments that an outer one takes. A kernel is [lockstep] or [specialised].

mod fill;
mod lockstep;
mod shared_factor;
mod specialised;

use hlo_fusion::ChainTiling;
use hlo_index::{Expr, Range, ceil_div, delinearize};

use super::common::ChainSite;
use crate::Val;
use crate::ir::Prim;
use crate::ops::{all, mask};
use crate::site::Grid;

const MMA_LINES: i64 = ChainTiling::MMA_LINES;

/// The four accumulators of 16 rows by 8 columns: two columns of a thread's upper row, and of its lower one.
type Cell<'k> = [Val<'k>; 4];
/// Gives the first tile from some tile on that a pass wants, or the end.
type Next<'a, 'k> = &'a dyn Fn(Val<'k>) -> Val<'k>;

/// Multiplies the tiles of a stage.
trait Products<'k> {
    fn inner(&self, number: usize, stage: &Expr) -> Vec<Cell<'k>>;

    /// Adds to the `totals` of the sink at `place`.
    fn outer(&self, place: usize, stage: &Expr, weights: &[Cell<'k>], totals: &mut [Val<'k>]);
}

#[derive(Clone)]
struct Block<'a, 'k> {
    site: ChainSite<'a, 'k>,
    batch: Expr,
    part: Expr,
    first_row: Expr,
    thread: Expr,
}

pub(super) fn emit(site: &ChainSite) -> Grid {
    let (chain, tiling) = (site.chain, &site.chain.tiling);
    let (blocks, down) = (tiling.blocks(chain.size), ceil_div(chain.size[1], tiling.rows));
    let grid = [chain.size[0], down, tiling.parts];
    let [batch, block, part] = delinearize(&site.site.block(blocks), &grid).try_into().expect("three axes");
    // Under a causal mask the last rows take the longest, so they start first.
    let (first_row, threads) = ((Expr::from(down - 1) - block) * tiling.rows, tiling.block_threads() as u32);
    let block = Block { site: *site, batch, part, first_row, thread: site.site.thread(threads) };
    if tiling.is_specialised {
        specialised::emit(&block)
    } else {
        lockstep::emit(&block)
    }
    Grid { blocks, threads }
}

/// `weights` as the left factor of tensor cores: four words for each 16 columns.
fn fragments<'k>(weights: &[Cell<'k>], prim: Prim) -> Vec<Val<'k>> {
    weights.as_flattened().chunks(2).map(|two| two[0].builder().pack(two).convert(prim).regroup(Prim::U32)).collect()
}

impl<'k> Block<'_, 'k> {
    /// Where the totals of all sinks start, one after another.
    fn identities(&self) -> Vec<Val<'k>> {
        let sinks = self.site.chain.sinks.iter().zip(self.counts());
        sinks.flat_map(|(sink, count)| vec![self.site.identity(sink); count]).collect()
    }

    /// Folds `pass` over the tiles that a mask leaves, and then over the others if any row turns out to need them.
    /// `vote` tells that from the state, for the whole block, and is told whether it follows the first pass.
    fn walk(
        &self,
        state: &[Val<'k>],
        pass: &dyn Fn(&[Val<'k>], Next<'_, 'k>) -> Vec<Val<'k>>,
        vote: &dyn Fn(&[Val<'k>], Val<'k>) -> Val<'k>,
    ) -> Vec<Val<'k>> {
        let (ChainSite { emitter, k, chain, .. }, site) = (self.site, &self.site);
        if chain.mask.is_none() {
            return pass(state, &|tile| tile);
        }
        let rows = [0, chain.tiling.rows - 1].map(|place| site.clamp(&(self.first_row.clone() + place), chain.size[1]));
        let mut state = k.repeat(&[state, &[k.int(Prim::Bool, 1)]].concat(), |state| {
            let (&is_first, state) = state.split_last().expect("it has the flag");
            let state = pass(state, &|from| {
                k.repeat(&[from - 1], |tile| {
                    let next = tile[0] + 1;
                    let tile = emitter.variable(next.min(chain.tiles() - 1), Range::below(chain.tiles()));
                    (vec![next], next.lt(self.tiles().1) & (site.is_live(&self.batch, &rows, &tile) ^ is_first))
                })[0]
            });
            let goes_on = vote(&state, is_first) & is_first;
            ([state, vec![k.int(Prim::Bool, 0)]].concat(), goes_on)
        });
        state.pop();
        state
    }

    fn needs_masked(&self, totals: &[Val<'k>]) -> Val<'k> {
        self.site.needs_masked(totals[0]) | self.site.needs_masked(totals[1])
    }

    /// Folds `work` over the tiles of a pass from `first` on. It is given each with the one that follows it.
    fn each_tile(
        &self,
        first: Val<'k>,
        next: Next<'_, 'k>,
        state: &[Val<'k>],
        work: impl Fn([Val<'k>; 2], &[Val<'k>]) -> Vec<Val<'k>>,
    ) -> Vec<Val<'k>> {
        let (k, end) = (self.site.k, self.tiles().1);
        let round = |state: &[Val<'k>]| {
            let coming = next(state[0] + 1);
            ([vec![coming], work([state[0], coming], &state[1..])].concat(), coming.lt(end))
        };
        k.either(first.lt(end), |has_tiles| match has_tiles {
            true => k.repeat(&[&[first], state].concat(), round).split_off(1),
            false => state.to_vec(),
        })
    }

    /// The first tile of the block's part, and its end.
    fn tiles(&self) -> (Val<'k>, Val<'k>) {
        let (all, each) = (self.site.chain.tiles(), ceil_div(self.site.chain.tiles(), self.site.chain.tiling.parts));
        let first = self.site.emitter.index(&(self.part.clone() * each));
        (first, (first + each).min(all))
    }

    fn first_column(&self, tile: Val<'k>) -> Expr {
        self.site.emitter.variable(tile, Range::below(self.site.chain.tiles())) * self.site.chain.tiling.columns
    }

    fn visit(&self, products: &impl Products<'k>, tile: Val<'k>, stage: &Expr, totals: &[Val<'k>]) -> Vec<Val<'k>> {
        let (site, sinks) = (&self.site, &self.site.chain.sinks);
        let sums = Vec::from_iter((0..site.chain.inner.len()).map(|number| products.inner(number, stage)));
        let mut terms = self.terms(&self.first_column(tile), &sums);
        // The weights come divided by this, at no cost.
        let divisor = (0..sinks.len()).map(|place| site.headroom(place)).fold(1.0, f64::max);
        let mut totals = Vec::from_iter(self.split(totals).map(<[_]>::to_vec));
        let fold = |place: usize, terms: &[Cell<'k>], row: usize| {
            let own = terms.iter().flat_map(|cell| [cell[2 * row], cell[2 * row + 1]]);
            own.reduce(|total, term| site.combine(&sinks[place], total, term)).expect("a tile has columns")
        };
        if site.chain.is_softmax {
            let maxima =
                [0, 1].map(|row| site.combine(&sinks[0], totals[0][row], self.across_row(0, fold(0, &terms[0], row))));
            let scales = [0, 1].map(|row| site.weight(totals[0][row], maxima[row]));
            let weights =
                |cell: &Cell<'k>| std::array::from_fn(|at| site.divided_weight(cell[at], maxima[at / 2], divisor));
            terms = vec![terms[0].iter().map(weights).collect(); sinks.len()];
            totals[0] = maxima.to_vec();
            for sums in &mut totals[1..] {
                let each = if sums.len() == 2 { 1 } else { 2 };
                sums.iter_mut().enumerate().for_each(|(at, sum)| *sum = *sum * scales[at / each % 2]);
            }
        }
        for (place, totals) in totals.iter_mut().enumerate().skip(site.chain.is_softmax.into()) {
            if sinks[place].factor.is_some() {
                let weights = terms[place].iter().map(|cell| cell.map(|it| it * (divisor / site.headroom(place))));
                products.outer(place, stage, &Vec::from_iter(weights), totals);
            } else {
                for (row, total) in totals.iter_mut().enumerate() {
                    *total = site.combine(&sinks[place], *total, fold(place, &terms[place], row) * divisor);
                }
            }
        }
        totals.concat()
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
            let whole =
                Vec::from_iter((0..totals.len()).map(|place| {
                    chain.sinks[place].factor.is_none().then(|| self.across_row(place, totals[place][half]))
                }));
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
        let (sinks, tiling) = (&self.site.chain.sinks, &self.site.chain.tiling);
        sinks.iter().map(|sink| sink.factor.as_ref().map_or(2, |factor| tiling.padded(factor.depth()) as usize / 2))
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
