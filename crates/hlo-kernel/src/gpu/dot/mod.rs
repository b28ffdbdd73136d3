//! A dot on a GPU.
//!
//! A block sums one tile of the result. A [feed] for each factor fills a [`SharedTile`] some K blocks ahead, while an
//! engine multiplies the tiles of this one. The accumulators then pass through shared memory, so that the epilogue runs
//! on whole rows, whichever thread summed them.

mod block;
mod epilogue;
mod feed;
mod pipeline;
mod shared_tile;
mod tensor_cores;
mod threads;

use hlo_fusion::{Engine, GpuTiling};
use hlo_tile::Dot;

use self::block::Block;
use self::shared_tile::SharedTile;
use crate::site::{Grid, Site};

pub(crate) fn emit<'a, 'k>(site: &'a Site<'a, 'k>, dot: &'a Dot, tiling: &'a GpuTiling) -> Grid {
    let block = Block::new(site, dot, tiling);
    let tiles = SharedTile::pair(&block);
    let fragment =
        if tiling.engine == Engine::Threads { threads::fragment } else { tensor_cores::fragment }(&block, &tiles);
    let accumulators = pipeline::accumulate(&block, &tiles, fragment.lines[0].len() * fragment.lines[1].len());
    epilogue::finish(&block, &fragment, &accumulators);
    Grid { blocks: dot.blocks(), threads: tiling.threads() as u32 }
}
