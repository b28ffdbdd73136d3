//! The loop over the depth, in which filling the tiles runs ahead of multiplying them.

use hlo_fusion::Engine;
use hlo_index::{Range, ceil_div};

use super::feed::Feed;
use super::shared_tile::Tile;
use super::{Block, tensor_cores, threads};
use crate::Val;
use crate::ir::{GpuOp, Prim};

/// Runs through the steps of the block's part, and gives a thread's `count` sums.
///
/// One barrier for each step both shows that step's tiles to all threads, and frees the stage that is filled next.
/// Copies run `lead` steps ahead. A computed factor is stored one step ahead, from loads that were made a step before.
pub(super) fn sum<'k>(block: &Block<'_, 'k>, tiles: &[Tile; 2], count: usize) -> Vec<Val<'k>> {
    let (emitter, k, tiling) = (block.emitter, block.emitter.k, block.tiling);
    let (all_steps, lag) = (tiling.k_blocks(block.product.size), tiling.engine.lag());
    let steps = ceil_div(all_steps, tiling.parts);
    let lead = if steps <= tiling.stages { steps } else { tiling.stages - 1 - lag };
    let first = emitter.index(&(block.part.clone() * steps));
    let end = if tiling.parts == 1 { emitter.number(steps) } else { (first + steps).min(all_steps) };
    // The counters' last values must fit too.
    emitter.number(all_steps + steps + tiling.stages);
    let step = |counter: Val<'k>| emitter.variable(counter, Range::below(all_steps));

    let (copied, computed): (Vec<Feed>, Vec<Feed>) =
        tiles.iter().map(|tile| Feed::new(block, tile)).partition(|feed| feed.is_copied);
    let copy = |counter: Val<'k>| {
        k.when(counter.lt(end), || copied.iter().for_each(|feed| feed.copy(&step(counter))));
        if !copied.is_empty() {
            k.gpu(GpuOp::CommitCopies, &[], &[]);
        }
    };
    let later = if steps > 1 { &computed[..] } else { &[] };
    let load = |counter: Val<'k>| {
        emitter.loads_of(|| later.iter().for_each(|feed| _ = feed.runs(&step(counter.min(end - 1)))))
    };
    let multiply = match tiling.engine {
        Engine::Threads => threads::multiply,
        Engine::Mma => tensor_cores::multiply_in_warps,
        Engine::Wgmma => tensor_cores::multiply_in_groups,
    };

    k.count((first, first + lead, 1), &[], |counter, _| {
        copy(counter);
        Vec::new()
    });
    let (zeros, loads) = (vec![k.int(Prim::of(tiling.arithmetic.accumulator), 0); count], load(first + 1));
    computed.iter().for_each(|feed| feed.store(&step(first)));
    let state = k.repeat(&[&[first], &zeros[..], &loads].concat(), |state| {
        let (counter, next, (sums, loads)) = (state[0], state[0] + 1, state[1..].split_at(count));
        if !copied.is_empty() {
            k.gpu(GpuOp::WaitCopies { pending: lead as u32 - 1 }, &[], &[]);
        }
        if tiling.engine == Engine::Wgmma {
            k.gpu(GpuOp::FenceProxyAsync, &[], &[]);
        }
        k.barrier();
        copy(counter + lead);
        let next_loads = load(counter + 2);
        k.when(next.lt(end), || emitter.with_loads(loads, || later.iter().for_each(|feed| feed.store(&step(next)))));
        ([vec![next], multiply(block, tiles, &step(counter), sums), next_loads].concat(), next.lt(end))
    });
    let sums = &state[1..=count];
    if lag == 0 { sums.to_vec() } else { k.gpu(GpuOp::WaitWgmma, sums, &vec![sums[0].ty(); count]) }
}
