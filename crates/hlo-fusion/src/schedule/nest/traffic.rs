//! The bytes that a tiling moves through memory, and what the order of its accesses loses.

use super::space::{Access, Axes};
use super::tiled::{Runs, Tiled};
use super::tilings::STREAMS;
use crate::schedule::Layout;

/// Until a prefetcher has caught up with a run of memory, about as much time is lost as these bytes take.
const RUN_START_BYTES: f64 = 400.0;
/// The same for the run that one block of a GPU asks its memory for.
const BURST_START_BYTES: f64 = 16.0;
/// A line that two cores write at once takes about as long as these many others.
const CONTENDED_STORE: f64 = 24.0;
const PAGE_BYTES: i64 = 4096;
const WAYS: i64 = 8;

impl Tiled<'_> {
    /// The bytes that all accesses touch, each times its `factor`. Neighbours that `share` read no byte twice.
    pub(super) fn traffic(&self, share: fn(&Access, &Access) -> bool, factor: impl Fn(&Access) -> f64) -> f64 {
        let of_buffer = |accesses: &[Access]| {
            let each = accesses.iter().map(|access| (self.touched_bytes(access), factor(access)));
            let (touched, weighted) = each.fold((0.0, 0.0), |sums, it| (sums.0 + it.0, sums.1 + it.0 * it.1));
            weighted * ((accesses[0].len * accesses[0].element_bytes) as f64 / touched).min(1.0)
        };
        self.space.accesses.chunk_by(share).map(of_buffer).sum()
    }

    fn touched_bytes(&self, access: &Access) -> f64 {
        let line = self.machine.line_bytes / access.element_bytes;
        let runs = self.cover(access, line, |axis, _| [(self.space.sizes[axis], 1), (1, 1)]);
        runs.count as f64 * (runs.extent as f64 * access.count).max(line as f64) * access.element_bytes as f64
    }

    pub(super) fn stored_bytes(&self) -> f64 {
        let stores = self.space.accesses.iter().filter(|access| access.is_store);
        stores.map(|access| self.touched_bytes(access)).sum()
    }

    /// The loops of a block, from the innermost.
    fn loops(&self) -> impl Iterator<Item = usize> {
        let (axes, space) = ((0..self.space.sizes.len()).rev(), self.space);
        axes.clone().filter(|it| space.is_reduced(*it)).chain(axes.filter(|it| !space.is_reduced(*it)))
    }

    /// The loops of a block and then those over the blocks, from the innermost: the axis, the trips, and whether in a block.
    fn trip_counts(&self) -> impl Iterator<Item = (usize, i64, bool)> {
        let (layouts, sizes) = (&self.tiling.layouts, &self.space.sizes);
        let in_block = self.loops().map(|axis| (axis, layouts[axis].rounds, true));
        in_block.chain((0..layouts.len()).rev().map(|axis| (axis, layouts[axis].blocks(sizes[axis]), false)))
    }

    /// How often the buffer comes from the level that holds `footprint`, since too much lies between two reads of it.
    pub(super) fn times_read(&self, access: &Access, footprint: f64) -> f64 {
        let (machine, layouts) = (self.machine, &self.tiling.layouts);
        let Some(cache) = machine.caches.iter().rfind(|cache| (cache.bytes as f64) < footprint) else { return 1.0 };
        let (mut bytes, mut times, mut passes) = (self.tile_bytes(access), 1.0, self.copies(access.passes));
        let at_once = self
            .product(!0, |size, it| it.blocks(size))
            .min(machine.cores * machine.resident_threads / self.tiling.threads);
        for (axis, trips, is_in_block) in self.trip_counts() {
            let sharers = if is_in_block { at_once as f64 } else { 1.0 };
            let is_evicted = bytes.min((access.len * access.element_bytes) as f64) * sharers > cache.bytes as f64;
            if !self.space.is_reduced(axis) || sharers == 1.0 && layouts[axis].rounds == 1 {
                times *= if is_evicted { std::mem::replace(&mut passes, 1.0) } else { 1.0 };
                passes = 1.0;
            }
            match access.axes() >> axis & 1 {
                1 => bytes *= trips as f64,
                _ if is_evicted => times *= trips as f64,
                _ => {}
            }
        }
        times * if bytes > cache.bytes as f64 { passes } else { 1.0 }
    }

    /// How often a lone thread reads a broadcast buffer again from L2, since L1 cannot hold what lies between two reads.
    pub(super) fn rereads_from_l2(&self, access: &Access) -> f64 {
        let (whole, room) = ((access.len * access.element_bytes) as f64, self.machine.cache_share(0) as f64);
        if self.machine.resident_threads > 1 || whole <= room {
            return 0.0;
        }
        let (mut bytes, mut times) = (self.tile_bytes(access), 1.0);
        for (axis, trips, _) in self.trip_counts() {
            match access.axes() >> axis & 1 {
                1 => bytes *= trips as f64,
                _ if bytes > room => times *= trips as f64,
                _ => {}
            }
        }
        times - 1.0
    }

    fn tile_bytes(&self, access: &Access) -> f64 {
        (self.product(access.axes(), |_, it| it.tile()) * access.element_bytes) as f64 * access.count
    }

    /// In instructions, what L2 takes to bring back the lines of which one tile's `runs` use a part, if L1 cannot keep
    /// them until the rest is wanted.
    pub(super) fn refetching(&self, access: &Access, runs: Runs) -> f64 {
        let (machine, line) = (self.machine, self.machine.line_bytes);
        let run_bytes = runs.extent * access.element_bytes;
        if runs.count == 1 || 2 * run_bytes > line || access.divided | access.gathered != 0 {
            return 0.0;
        }
        let innermost = self.loops().find(|axis| self.tiling.layouts[*axis].rounds > 1);
        let count = |axis: usize, it: Layout| it.tile() * if Some(axis) == innermost { it.rounds } else { 1 };
        let live = self.cover(access, line / access.element_bytes, |axis, it| [(count(axis, it), 1), (1, 1)]);
        // Rows that lie a multiple of a power of two apart use only some of the sets.
        let apart = access.strides.iter().filter(|stride| stride.abs() > live.extent);
        let alignment = apart.map(|stride| (stride * access.element_bytes).trailing_zeros()).min().unwrap_or(0);
        let room = machine.cache_share(0) / (1 << alignment.min(PAGE_BYTES.ilog2())).max(line);
        if live.count <= room || live.extent * access.element_bytes >= line && runs.count <= room {
            return 0.0;
        }
        let clocks = machine.l2_clocks(line as f64);
        runs.count as f64 * clocks * machine.issue_rate * (1.0 - run_bytes as f64 / line as f64)
    }

    /// By what factor a store slows down where the last tile of an axis overlaps one of another block.
    pub(super) fn contention(&self, access: &Access) -> f64 {
        if self.simd == 1 || !access.is_store {
            return 1.0;
        }
        let shared = |(axis, (size, it)): (usize, (&i64, &Layout))| {
            let tiles = it.tiles(*size);
            let is_alone = tiles > 1 && (tiles - 1) % it.rounds == 0 && !self.space.is_reduced(axis);
            if is_alone { (tiles * it.tile() - size) as f64 / *size as f64 } else { 0.0 }
        };
        1.0 + CONTENDED_STORE * self.space.sizes.iter().zip(&self.tiling.layouts).enumerate().map(shared).sum::<f64>()
    }

    /// By what factor short runs slow the memory down.
    pub(super) fn waste(&self, access: &Access) -> f64 {
        let (machine, bytes) = (self.machine, access.element_bytes as f64);
        if access.len * access.element_bytes <= machine.cache_share(1) {
            return 1.0;
        }
        let over = |loops: Axes| {
            let count = |axis: usize, it: Layout| it.tile() * if loops >> axis & 1 == 1 { it.rounds } else { 1 };
            self.cover(access, machine.line_bytes / access.element_bytes, |axis, it| [(count(axis, it), 1), (1, 1)])
        };
        let run_bytes = |runs: Runs| runs.extent as f64 * access.count.max(1.0) * bytes;
        let (in_block, line) = (run_bytes(over(!0)), machine.line_bytes as f64);
        let partial_lines = if in_block % line == 0.0 { 1.0 } else { 1.0 + 0.75 * line / in_block.max(line) };
        if machine.bytes_in_flight > 0 || access.gathered != 0 {
            return if access.gathered == 0 {
                partial_lines * (1.0 + BURST_START_BYTES / run_bytes(over(0)))
            } else {
                1.5
            };
        }
        // Rows that lie whole pages apart compete for one set of a cache.
        let is_aliased =
            access.strides.iter().any(|stride| *stride != 0 && stride * access.element_bytes % PAGE_BYTES == 0);
        let (mut loops, mut followed, mut streams) = (0, over(0), 1);
        // A long serial reduction down the rows leaves each of them after one tile.
        if access.count > STREAMS as f64 && (access.term_stride - followed.extent) as f64 * bytes > line {
            return partial_lines * (1.0 + (RUN_START_BYTES / (followed.extent as f64 * bytes)).min(3.0));
        }
        for axis in self.loops() {
            if followed.count > STREAMS || followed.count > WAYS && is_aliased && run_bytes(followed) < line {
                break;
            }
            loops |= 1 << axis;
            // Rows that are read side by side stay streams of their own, although they adjoin.
            let runs = over(loops);
            if runs.extent > followed.extent && runs.extent * access.element_bytes > PAGE_BYTES {
                streams = streams.max(followed.count);
            }
            followed = runs;
        }
        let refetches = if is_aliased { (line / run_bytes(followed)).max(1.0) } else { 1.0 };
        let crowding = (streams - 1) as f64 / (2 * STREAMS) as f64;
        partial_lines * refetches * (1.0 + (RUN_START_BYTES / run_bytes(followed)).min(2.0) + crowding)
    }
}
