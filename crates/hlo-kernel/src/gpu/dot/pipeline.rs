//! The loop over K, in which filling the tiles runs ahead of multiplying them.

use hlo_fusion::Engine;
use hlo_index::{Range, ceil_div};

use super::block::Block;
use super::feed::Feed;
use super::{tensor_cores, threads};
use crate::Val;
use crate::gpu::shared_tile::SharedTile;
use crate::ir::{GpuOp, Prim};

/// Runs through the K blocks of the block's part, and gives a thread's `count` accumulators.
///
/// One barrier for each K block both shows its tiles to all threads, and frees the stage that is filled next. Copies run
/// `lead` K blocks ahead. A computed factor is stored one ahead, from loads that were made one before that.
pub(super) fn accumulate<'k>(block: &Block<'_, 'k>, tiles: &[SharedTile; 2], count: usize) -> Vec<Val<'k>> {
    let (emitter, k, tiling) = (block.emitter, block.emitter.k, block.tiling);
    let (k_blocks, lag) = (tiling.k_blocks(block.dot.size), tiling.lag());
    let in_part = ceil_div(k_blocks, tiling.parts);
    let lead = if in_part <= tiling.stages { in_part } else { tiling.stages - 1 - lag };
    let (first, end) = block.k_blocks();
    let k_block = |counter: Val<'k>| emitter.variable(counter, Range::below(k_blocks));

    let feeds = Vec::from_iter(block.dot.all_factors().map(|(factor, side, product)| Feed {
        block,
        tile: &tiles[side as usize],
        factor,
        product,
    }));
    let copied = Vec::from_iter(feeds.iter().filter_map(|feed| Some((feed, feed.factor.copy.as_ref()?))));
    let computed = Vec::from_iter(feeds.iter().filter(|feed| feed.factor.copy.is_none()));
    let copy = |counter: Val<'k>| {
        if !copied.is_empty() {
            k.when(counter.lt(end), || copied.iter().for_each(|(feed, copy)| feed.copy(copy, &k_block(counter))));
            k.gpu(GpuOp::CommitCopies, &[], &[]);
        }
    };
    let load =
        |feeds: &[&Feed<'_, 'k>], counter| Vec::from_iter(feeds.iter().flat_map(|it| it.load(&k_block(counter))));
    let store = |feeds: &[&Feed<'_, 'k>], counter, loads: &[Val<'k>]| {
        let mut loads = loads.iter().copied();
        feeds.iter().for_each(|feed| feed.store(&k_block(counter), &mut loads));
    };
    let later = if in_part > 1 { &computed[..] } else { &[] };
    let multiply = match tiling.engine {
        Engine::Threads => threads::multiply,
        Engine::Mma => tensor_cores::mma,
        Engine::Wgmma => tensor_cores::wgmma,
    };

    k.count((first, first + lead, 1), &[], |counter, _| {
        copy(counter);
        Vec::new()
    });
    let (first_loads, loads) = (load(&computed, first), load(later, (first + 1).min(end - 1)));
    store(&computed, first, &first_loads);
    let zeros = vec![k.int(Prim::of(block.dot.accumulator), 0); count];
    let state = k.repeat(&[&[first], &zeros[..], &loads].concat(), |state| {
        let (counter, next, (accumulators, loads)) = (state[0], state[0] + 1, state[1..].split_at(count));
        if !copied.is_empty() {
            k.gpu(GpuOp::WaitCopies { pending: lead as u32 - 1 }, &[], &[]);
        }
        if tiling.engine == Engine::Wgmma {
            k.gpu(GpuOp::FenceProxyAsync, &[], &[]);
        }
        k.barrier();
        copy(counter + lead);
        let next_loads = load(later, (counter + 2).min(end - 1));
        k.when(next.lt(end), || store(later, next, loads));
        ([vec![next], multiply(block, tiles, &k_block(counter), accumulators), next_loads].concat(), next.lt(end))
    });
    tensor_cores::complete(block, &state[1..=count])
}
