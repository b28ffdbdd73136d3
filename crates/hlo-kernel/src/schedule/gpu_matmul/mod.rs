//! A matrix product on a GPU.
//!
//! A block sums one tile of the result. At each step of the depth, a [feed] for each factor fills a [`Tile`] of shared
//! memory some steps ahead, while an engine multiplies the tiles of this step. The sums then pass through shared memory,
//! so that the results are computed in whole rows, whichever thread summed them.

mod epilogue;
mod feed;
mod pipeline;
mod shared_tile;
mod tensor_cores;
mod threads;

use hlo_fusion::{Engine, GpuTiling, Product, Side};
use hlo_index::{Expr, Range, delinearize};
use hlo_target::GpuArch;

use self::shared_tile::Tile;
use super::{Grid, Site};
use crate::emit::Emitter;

/// Blocks go down this many tiles before they go across, so that those that run together share factors in the L2 cache.
const BAND_TILES: i64 = 16;

/// One block's share of the product.
struct Block<'a, 'k> {
    site: &'a Site<'a, 'k>,
    emitter: &'a Emitter<'k>,
    product: &'a Product,
    tiling: &'a GpuTiling,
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

pub(super) fn emit<'a, 'k>(
    site: &'a Site<'a, 'k>,
    product: &'a Product,
    tiling: &'a GpuTiling,
    places: &[usize],
) -> Grid {
    let (block, blocks) = Block::new(site, product, tiling);
    let tiles = Tile::pair(&block, tiling.majors);
    let share = if tiling.engine == Engine::Threads { threads::share } else { tensor_cores::share }(&block, &tiles);
    let sums = pipeline::sum(&block, &tiles, share.lines[0].len() * share.lines[1].len());
    epilogue::finish(&block, &share, &sums, places);
    Grid { blocks, threads: tiling.threads() as u32 }
}

impl<'a, 'k> Block<'a, 'k> {
    fn new(site: &'a Site<'a, 'k>, product: &'a Product, tiling: &'a GpuTiling) -> (Self, i64) {
        let (emitter, [down, across]) = (site.emitter, tiling.counts(product.size));
        let grid = [product.size.batches, tiling.parts, down * across];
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
}

/// The first `count` lines of the thread numbered `member`, when `members` threads take turns at runs of `run` lines.
fn dealt(first: &Expr, count: i64, (member, members): (&Expr, i64), run: i64) -> Vec<Expr> {
    (0..count).map(|line| first.clone() + member.clone() * run + (line / run * members * run + line % run)).collect()
}
