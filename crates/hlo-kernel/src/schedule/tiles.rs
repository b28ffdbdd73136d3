//! The tile schedule: a transpose is computed in the order of its operand, kept, and read in the order of its result.

use hlo_fusion::Tiles;
use hlo_index::{Expr, Range, delinearize, linearize};
use hlo_target::GpuArch;

use super::words::{Array, words_in};
use super::{Chunks, Grid, Site, ceil_div};
use crate::emit::{Source, exact};

/// The side of a tile on the host: long enough for the processor to prefetch along, and small enough to stay in cache.
const HOST_SIDE: i64 = 128;
/// The side of a square of words that the host turns in registers.
const SQUARE: i64 = 8;

pub(super) fn emit(site: &Site, tiles: &Tiles, places: &[usize]) -> Grid {
    if site.is_gpu { on_gpu(site, tiles, places) } else { on_host(site, tiles, places) }
}

/// The tile of one block, which has `across` along the operands' rows and `along` along the results'.
struct Tile<'a, 'k> {
    site: &'a Site<'a, 'k>,
    tiles: &'a Tiles,
    /// Its index among all tiles.
    index: Vec<Expr>,
    arrays: Vec<Array>,
}

impl<'a, 'k> Tile<'a, 'k> {
    /// `counts` are of tiles along the two turned axes.
    fn new(site: &'a Site<'a, 'k>, tiles: &'a Tiles, counts: [i64; 2], len: i64) -> (Self, i64) {
        let grid = [tiles.shape[0], counts[0], tiles.shape[2], counts[1]];
        let blocks = grid.iter().product();
        let arrays =
            tiles.heroes.iter().map(|hero| Array::shared(site.emitter, site.emitter.prim(*hero), len)).collect();
        (Self { site, tiles, index: delinearize(&site.block(blocks), &grid), arrays }, blocks)
    }

    fn position(&self, across: Expr, along: Expr) -> Expr {
        linearize(&[self.index[0].clone(), across, self.index[2].clone(), along], &self.tiles.shape)
    }

    fn fill(&self, position: &Expr, slot: &Expr, lanes: u32) {
        let emitter = self.site.emitter;
        for (hero, array) in self.tiles.heroes.iter().zip(&self.arrays) {
            array.store(emitter, slot, exact(emitter.element_at(*hero, position), array.prim).splat(lanes));
        }
    }

    fn supply(&self, slots: &Expr) {
        let emitter = self.site.emitter;
        for (hero, array) in self.tiles.heroes.iter().zip(&self.arrays) {
            emitter.supply(*hero, Source::Element(array.load(emitter, slots)));
        }
    }
}

fn on_gpu(site: &Site, tiles: &Tiles, places: &[usize]) -> Grid {
    let (emitter, side) = (site.emitter, Tiles::GPU_SIDE);
    let (pitch, sizes) = (Tiles::GPU_PITCH, [tiles.shape[1], tiles.shape[3]]);
    let (tile, blocks) = Tile::new(site, tiles, sizes.map(|size| ceil_div(size, side)), side * pitch);
    let thread = site.thread(GpuArch::BLOCK);
    let (lane, warp) = (thread.modulo(side), thread.floor_div(side));
    let lines = || (0..side).step_by((GpuArch::BLOCK / GpuArch::WARP) as usize).map(|first| warp.clone() + first);
    let locate = |across: &Expr, along: &Expr| {
        let (is_across, across) =
            emitter.confine(&(tile.index[1].clone() * side + across.clone()), Range::below(sizes[0]));
        let (is_along, along) =
            emitter.confine(&(tile.index[3].clone() * side + along.clone()), Range::below(sizes[1]));
        (is_across.into_iter().chain(is_along).reduce(|a, b| a & b), tile.position(across, along))
    };
    for line in lines() {
        tile.fill(&locate(&lane, &line).1, &(line * pitch + lane.clone()), 1);
    }
    emitter.k.barrier();
    for line in lines() {
        let (is_inside, position) = locate(&line, &lane);
        tile.supply(&(lane.clone() * pitch + line));
        let store = || emitter.store_results(places, &position, 1, false);
        is_inside.map_or_else(store, |is_inside| emitter.k.when(is_inside, store));
    }
    Grid { blocks, threads: GpuArch::BLOCK }
}

fn on_host(site: &Site, tiles: &Tiles, places: &[usize]) -> Grid {
    let emitter = site.emitter;
    let [across, along] = [tiles.shape[1], tiles.shape[3]].map(|size| Chunks::of_about(HOST_SIDE, size, tiles.lanes));
    // The last tile also holds the leftovers. An odd count of cache lines spreads a column over all of the cache.
    let sides = [across, along].map(|chunks| chunks.step() + chunks.size % i64::from(chunks.lanes));
    let pitch = (ceil_div(sides[0].max(sides[1]), 16) | 1) * 16;
    let (tile, blocks) = Tile::new(site, tiles, [across.count(), along.count()], pitch * pitch);
    let (first_across, first_along) = (tile.index[1].clone() * across.step(), tile.index[3].clone() * along.step());
    along.for_each_position(site, &tile.index[3], |line| {
        across.for_each_vector(site, &tile.index[1], |start, lanes| {
            let slot = (line.clone() - first_along.clone()) * pitch + start.clone() - first_across.clone();
            tile.fill(&tile.position(start + emitter.lane(lanes), line.clone()), &slot, lanes);
        });
    });
    tile.arrays.iter().for_each(|array| turn(site, array, sides, pitch));
    across.for_each_position(site, &tile.index[1], |line| {
        along.for_each_vector(site, &tile.index[3], |start, lanes| {
            let slot = (line.clone() - first_across.clone()) * pitch + start.clone() - first_along.clone();
            tile.supply(&(slot + emitter.lane(lanes)));
            emitter.store_results(places, &tile.position(line.clone(), start), lanes, site.streams(places));
        });
    });
    if site.streams(places) {
        emitter.k.fence();
    }
    Grid { blocks, threads: 1 }
}

/// Transposes a rectangle with these `sides` in place, by swapping small squares that are turned in registers. That is
/// faster than to gather each column.
fn turn(site: &Site, array: &Array, sides: [i64; 2], pitch: i64) {
    let emitter = site.emitter;
    let [few, many] = [sides[0].min(sides[1]), sides[0].max(sides[1])].map(|side| ceil_div(side, SQUARE));
    let rows = |corner: &Expr| Vec::from_iter((0..SQUARE).map(|row| corner.clone() + row * pitch));
    let load = |row: &Expr| emitter.load(array.buffer, &(row.clone() + emitter.lane(SQUARE as u32)));
    site.for_each_in_chunk(0.into(), few, few, |near| {
        emitter.k.count((emitter.index(&near), emitter.number(many), 1), &[], |far, _| {
            let far = emitter.variable(far, Range::below(many));
            for plane in 0..words_in(array.prim) {
                let squares = [(&near, &far), (&far, &near)]
                    .map(|(down, right)| rows(&((down.clone() * pitch + right.clone()) * SQUARE + plane * array.len)));
                let turned = squares.each_ref().map(|rows| emitter.k.transpose(rows.iter().map(load).collect()));
                for (row, words) in squares.iter().rev().flatten().zip(turned.concat()) {
                    emitter.store(array.buffer, row, words);
                }
            }
            Vec::new()
        });
    });
}
