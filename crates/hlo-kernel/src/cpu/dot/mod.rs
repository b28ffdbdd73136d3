//! A dot on the host.
//!
//! A task owns a block of the result. For each K block it packs the right factor, which then stays in L2, while strips
//! of the left one pass through L1. A finished strip goes straight to the epilogue.
//!
//! Where [pieces](hlo_fusion::Pieces) overlap, an element is computed and stored twice, with the same bits.

mod amx;
mod multiply;
mod pack;
mod task;
mod words;

use hlo_fusion::{HostBlocking, Packing};
use hlo_index::delinearize;
use hlo_tile::Dot;

use self::task::{Task, for_each_in_share, locate};
use self::words::is_biased;
use crate::ir::{AmxOp, Prim, Space};
use crate::site::{Grid, Site};

pub(crate) fn emit(site: &Site, dot: &Dot, blocking: &HostBlocking) -> Grid {
    let (emitter, grid, prim) = (site.emitter, blocking.grid(dot.size.batches), Prim::of(dot.accumulator));
    let [batches, part, down, across] =
        delinearize(&site.block(dot.blocks()), &grid).try_into().expect("it has four axes");
    let HostBlocking { strips, k_blocks, tile_vectors, block, .. } = *blocking;
    let (width, part_blocks) = (block[2] * tile_vectors * blocking.lanes(), blocking.part_blocks());
    let buffer = |len| emitter.k.buffer(Space::Shared, prim, len);
    let pack_buffer = |len| emitter.k.buffer(Space::Shared, blocking.grouping.map_or(prim, |_| Prim::U32), len);
    let offsets = blocking.grouping.is_some_and(is_biased).then(|| buffer(width));
    let packed = [(0, strips.size), (1, width)]
        .map(|(side, lines)| (blocking.packing[side] != Packing::None).then(|| pack_buffer(lines * blocking.steps())));
    let accumulators = buffer(if part_blocks > 1 { block[1] } else { 1 } * strips.size * width);
    if blocking.is_in_amx() {
        amx::configure(emitter.k, blocking);
    }
    for_each_in_share(emitter, &batches, block[0], dot.size.batches, |batch, _| {
        for_each_in_share(emitter, &part, part_blocks, k_blocks.count(), |k_block, in_part| {
            let (depth, overlap) = locate(emitter, k_blocks, &k_block);
            let (batch, across) = (batch.clone(), across.clone());
            let task = Task {
                site,
                emitter,
                dot,
                blocking,
                prim,
                batch,
                across,
                depth,
                overlap,
                packed,
                accumulators,
                offsets,
            };
            task.pack_right();
            task.sum_offsets();
            let right_exponent = task.right_exponent();
            for_each_in_share(emitter, &down, block[1], strips.count(), |strip, place| {
                let row = locate(emitter, strips, &strip).0;
                let first = if part_blocks > 1 { place * (strips.size * width) } else { 0.into() };
                task.pack_left(&row);
                let is_first = (part_blocks > 1).then(|| emitter.index(&in_part).eq(0));
                match blocking.is_in_amx() {
                    true => task.multiply_strip_in_amx(&first, is_first),
                    false => task.multiply_strip(&row, &first, is_first, right_exponent),
                }
                let is_last =
                    emitter.index(&in_part).eq(part_blocks - 1) | emitter.index(&k_block).eq(k_blocks.count() - 1);
                emitter.k.when(is_last, || task.finish_strip(&part, &row, &first));
            });
        });
    });
    if blocking.is_in_amx() {
        emitter.k.amx(AmxOp::Release);
    }
    Grid { blocks: dot.blocks(), threads: 1 }
}
