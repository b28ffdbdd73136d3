//! A dot on a GPU.
//!
//! A block sums one tile of the result. A [feed] for each factor fills a [`SharedTile`] some K blocks ahead, while an
//! engine multiplies the tiles of this one. The accumulators then pass through shared memory, so that the epilogue runs
//! on whole rows, whichever thread summed them. The [persistent] kernel shares the tiles, the engine and the epilogue.

mod block;
mod epilogue;
mod feed;
mod persistent;
mod pipeline;
mod tensor_cores;
mod threads;

use hlo_fusion::{Engine, GpuTiling};
use hlo_tile::Dot;

use self::block::Block;
use super::shared_tile::SharedTile;
use crate::site::{Grid, Site};

pub(crate) fn emit<'a, 'k>(site: &'a Site<'a, 'k>, dot: &'a Dot, tiling: &'a GpuTiling) -> Grid {
    if tiling.is_persistent {
        return persistent::emit(site, dot, tiling);
    }
    let block = Block::new(site, dot, tiling, &site.block(dot.blocks()), site.thread(tiling.threads() as u32));
    let tiles = SharedTile::pair(site.emitter.k, dot, tiling);
    let fragment =
        if tiling.engine == Engine::Threads { threads::fragment } else { tensor_cores::fragment }(&block, &tiles);
    let accumulators = pipeline::accumulate(&block, &tiles, fragment.count());
    epilogue::finish(&block, &fragment, &accumulators);
    Grid { blocks: dot.blocks(), threads: tiling.threads() as u32 }
}
