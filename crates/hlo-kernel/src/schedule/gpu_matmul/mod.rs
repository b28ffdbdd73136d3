//! A matrix product on a GPU.
//!
//! A block sums one tile of the result. At each step of the depth, a [`Feed`] for each factor fills a [`Tile`] of shared
//! memory some steps ahead, while an engine multiplies the tiles of this step. The sums then pass through shared memory,
//! so that the results are computed in whole rows, whichever thread summed them.

mod epilogue;
mod feed;
mod tensor_cores;
mod threads;
mod tile;

use hlo_fusion::{Engine, GpuArch, Matmul, Product, Side, Tiling};
use hlo_index::{Expr, Range, delinearize};

pub(super) use self::epilogue::{join_parts, scratch_words};
use self::feed::Feed;
use self::tile::Tile;
use super::{Grid, Site, ceil_div};
use crate::Val;
use crate::emit::Emitter;
use crate::ir::{GpuOp, Prim};

/// Blocks go down this many tiles before they go across, so that those that run together share factors in the L2 cache.
const BAND_TILES: i64 = 16;

/// One block's share of the product.
struct Block<'a, 'k> {
    site: &'a Site<'a, 'k>,
    emitter: &'a Emitter<'k>,
    product: &'a Product,
    tiling: &'a Tiling,
    batch: Expr,
    /// The first row and column of its tile.
    origin: [Expr; 2],
    part: Expr,
    thread: Expr,
}

/// The rows and the columns of the tile whose sums a thread holds, row by row.
struct Share {
    lines: [Vec<Expr>; 2],
    /// How many rows lie between those of neighbouring threads.
    row_stride: i64,
}

pub(super) fn emit<'a, 'k>(site: &'a Site<'a, 'k>, matmul: &'a Matmul, tiling: &'a Tiling, places: &[usize]) -> Grid {
    let (block, blocks) = Block::new(site, &matmul.product, tiling);
    let tiles = Tile::pair(&block, matmul.grains);
    let share = if tiling.engine == Engine::Threads { threads::share } else { tensor_cores::share }(&block, &tiles);
    let sums = block.sum(&tiles, share.lines[0].len() * share.lines[1].len());
    epilogue::finish(&block, &share, &sums, places);
    Grid { blocks, threads: tiling.threads() as u32 }
}

impl<'a, 'k> Block<'a, 'k> {
    fn new(site: &'a Site<'a, 'k>, product: &'a Product, tiling: &'a Tiling) -> (Self, i64) {
        let (emitter, [down, across]) = (site.emitter, tiling.counts(product));
        let grid = [product.batches, tiling.parts, down * across];
        let blocks = grid.iter().product();
        let [batch, part, tile] = delinearize(&site.block(blocks), &grid).try_into().expect("it has three axes");
        let band = BAND_TILES.min(down);
        let (top, within) = (tile.floor_div(band * across) * band, tile.modulo(band * across));
        // The last band may be lower.
        let height = if down % band == 0 {
            emitter.number(band)
        } else {
            (emitter.number(down) - emitter.index(&top)).min(band)
        };
        let within = emitter.index(&within);
        let row = emitter.variable(emitter.index(&top) + within % height, Range::below(down));
        let column = emitter.variable(within / height, Range::below(across));
        let (origin, thread) = ([row * tiling.size[0], column * tiling.size[1]], site.thread(tiling.threads() as u32));
        (Self { site, emitter, product, tiling, batch, origin, part, thread }, blocks)
    }

    /// This thread's number in its warp.
    fn member(&self) -> Expr {
        self.thread.modulo(GpuArch::WARP.into())
    }

    /// The first line of `side` that this thread's warp multiplies, and how many it does.
    fn warp_lines(&self, side: Side) -> (Expr, i64) {
        let (warp, warps) = (self.thread.floor_div(GpuArch::WARP.into()), self.tiling.warps);
        let place = if side == Side::Left { warp.modulo(warps[0]) } else { warp.floor_div(warps[0]) };
        let count = self.tiling.size[side as usize] / warps[side as usize];
        (place * count, count)
    }

    /// Runs through the steps of this block's part, and gives a thread's `count` sums.
    ///
    /// One barrier for each step both shows that step's tiles to all threads, and frees the stage that is filled next.
    fn sum(&self, tiles: &[Tile; 2], count: usize) -> Vec<Val<'k>> {
        let (emitter, k, tiling) = (self.emitter, self.emitter.k, self.tiling);
        let (all_steps, lag) = (tiling.steps(self.product), tiling.engine.lag());
        let steps = ceil_div(all_steps, tiling.parts);
        let first = emitter.index(&(self.part.clone() * steps));
        let end = if tiling.parts == 1 { emitter.number(steps) } else { (first + steps).min(all_steps) };
        // The counters' last values must fit too.
        emitter.number(all_steps + steps + tiling.stages);
        let step = |counter: Val<'k>| emitter.variable(counter, Range::below(all_steps));
        let (copied, computed): (Vec<Feed>, Vec<Feed>) =
            tiles.iter().map(|tile| Feed::new(self, tile)).partition(|feed| feed.is_copied);
        let lead = if steps <= tiling.stages { steps } else { tiling.stages - 1 - lag };
        let copy = |counter: Val<'k>| {
            k.when(counter.lt(end), || copied.iter().for_each(|feed| feed.copy(&step(counter))));
            k.gpu(GpuOp::CommitCopies, &[], &[]);
        };
        let fetch = |counter: Val<'k>| {
            let step = step(counter.min(end - 1));
            if steps == 1 {
                Vec::new()
            } else {
                emitter.loads_of(|| computed.iter().for_each(|feed| feed.touch(&step)))
            }
        };
        let store = |counter: Val<'k>| computed.iter().for_each(|feed| feed.store(&step(counter)));

        if !copied.is_empty() {
            k.count((first, first + lead, 1), &[], |counter, _| {
                copy(counter);
                Vec::new()
            });
        }
        store(first);
        let zeros = vec![k.int(Prim::of(tiling.arithmetic.sum), 0); count];
        let state = k.repeat(&[&[first], &zeros[..], &fetch(first + 1)].concat(), |state| {
            let (counter, (sums, loads)) = (state[0], state[1..].split_at(count));
            if !copied.is_empty() {
                k.gpu(GpuOp::AwaitCopies { pending: lead as u32 - 1 }, &[], &[]);
            }
            if tiling.engine == Engine::WarpGroups {
                k.gpu(GpuOp::Publish, &[], &[]);
            }
            k.barrier();
            if !copied.is_empty() {
                copy(counter + lead);
            }
            if steps > 1 && !computed.is_empty() {
                k.when((counter + 1).lt(end), || emitter.with_loads(loads, || store(counter + 1)));
            }
            let loads = fetch(counter + 2);
            let multiply = match tiling.engine {
                Engine::Threads => threads::multiply,
                Engine::Warps => tensor_cores::multiply_in_warps,
                Engine::WarpGroups => tensor_cores::multiply_in_groups,
            };
            ([vec![counter + 1], multiply(self, tiles, &step(counter), sums), loads].concat(), (counter + 1).lt(end))
        });
        let sums = &state[1..=count];
        if lag == 0 { sums.to_vec() } else { k.gpu(GpuOp::AwaitGroup, sums, &vec![sums[0].ty(); count]) }
    }
}

/// The first `count` lines of the thread numbered `member`, when `members` threads take turns at runs of `run` lines.
fn dealt(first: &Expr, count: i64, (member, members): (&Expr, i64), run: i64) -> Vec<Expr> {
    (0..count).map(|line| first.clone() + member.clone() * run + (line / run * members * run + line % run)).collect()
}
