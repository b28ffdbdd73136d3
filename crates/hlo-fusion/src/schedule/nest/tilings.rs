//! The tilings of a nest that are worth pricing. Lanes, and then threads, are dealt to the axes in the order of memory.

use hlo_index::ceil_div;
use hlo_target::Machine;
use smallvec::SmallVec;

use super::space::{Access, Space};
use crate::schedule::Layout;

/// The most vectors in a tile of a lone thread, and the most elements in that of one among many.
const MAX_VECTORS: i64 = 16;
const MAX_ELEMENTS: i64 = 32;
/// The threads of a block that no reduction needs more in.
const BLOCK_THREADS: i64 = 256;
/// About how many positions of light work a lone thread takes on at once: enough to hide the cost of handing them out.
const TASK_POINTS: i64 = 1 << 15;
/// How many rows a processor's prefetcher follows at once.
pub(super) const STREAMS: i64 = 32;

#[derive(Clone, PartialEq)]
pub(super) struct Tiling {
    pub layouts: SmallVec<[Layout; 4]>,
    pub threads: i64,
    pub vector_lanes: i64,
}

/// Axes, from the one that varies fastest.
type Order = SmallVec<[usize; 6]>;

pub(super) fn all(space: &Space, machine: &Machine) -> Vec<Tiling> {
    let largest = space.accesses.iter().map(|access| access.len).max().unwrap_or(1);
    let streamed = space.accesses.iter().filter(|access| machine.warp == 1 || 4 * access.len > largest);
    let widest = streamed.map(|access| access.element_bytes).fold(1, i64::max).max(machine.simd_bytes / 16).min(16);
    let vector_lanes = (machine.vector_bytes / widest.max(if machine.warp == 1 { 4 } else { 2 })).max(1);
    let none = Tiling { layouts: space.sizes.iter().map(|_| Layout::serial(1)).collect(), threads: 1, vector_lanes };
    let orders = orders(space);
    // A block of one thread leaves the rest of its warp idle, so on a GPU it is the last resort.
    let mut tiles = Vec::from_iter((machine.warp == 1).then(|| none.clone()));
    let mut offer = |tile: Tiling| tiles.extend(Some(tile).filter(|it| it.keeps_order(space) && !tiles.contains(it)));
    match machine.warp {
        1 => tiles_of_vectors(space, &none, &orders, &mut offer),
        _ => tiles_of_threads(space, &none, &orders, machine, &mut offer),
    }
    if tiles.is_empty() {
        tiles.push(none);
    }
    tiles.into_iter().flat_map(|tile| tile.in_blocks(space, &orders, machine)).collect()
}

/// The orders in which the largest buffers lie.
fn orders(space: &Space) -> Vec<Order> {
    let order = |access: &Access| {
        let mut order = Order::from_iter((0..space.sizes.len()).rev());
        order.sort_by_key(|axis| (access.strides[*axis] == 0, access.strides[*axis].abs()));
        order
    };
    let mut accesses = Vec::from_iter(&space.accesses);
    accesses.sort_by_key(|access| (std::cmp::Reverse(access.len), !access.is_store));
    let mut orders: Vec<Order> = Vec::new();
    for order in accesses.into_iter().map(order).filter(|order| !order.is_empty()) {
        orders.extend((orders.len() < 3 && !orders.contains(&order)).then_some(order));
    }
    orders
}

fn tiles_of_vectors(space: &Space, none: &Tiling, orders: &[Order], offer: &mut impl FnMut(Tiling)) {
    let (width, axes) = (none.vector_lanes, 0..space.sizes.len());
    for order in orders {
        let kept = Order::from_iter(order.iter().copied().filter(|axis| !space.is_reduced(*axis)));
        for lanes in (0..=MAX_VECTORS.ilog2()).map(|power| width << power) {
            [&order[..], &order[..1], &kept].into_iter().for_each(|order| offer(none.with_lanes(space, order, lanes)));
        }
        // A transpose is square, and a tile of several rows reads once what they share.
        for lanes in [width, 2 * width, 4 * width] {
            let row = none.with_lanes(space, order, lanes);
            for other in orders.iter().filter(|other| other[0] != order[0] && lanes == width) {
                [width / 2, width].into_iter().for_each(|lanes| offer(row.with_lanes(space, other, lanes)));
            }
            let shares = |axis: &usize| space.accesses.iter().any(|it| it.len > width && it.axes() >> axis & 1 == 0);
            axes.clone()
                .filter(|it| !space.is_reduced(*it))
                .filter(shares)
                .for_each(|axis| offer(row.with_lanes(space, &[axis], 4)));
        }
    }
    for axis in axes {
        [width, 2 * width].into_iter().for_each(|lanes| offer(none.with_lanes(space, &[axis], lanes)));
    }
}

fn tiles_of_threads(space: &Space, none: &Tiling, orders: &[Order], machine: &Machine, offer: &mut impl FnMut(Tiling)) {
    let width = none.vector_lanes;
    let aligned = |axis: usize| width.min(1 << space.sizes[axis].trailing_zeros());
    // A warp that read fewer neighbours than these would waste part of a sector.
    let sector_lanes = width * machine.line_bytes / machine.vector_bytes;
    let last_loop = (0..space.sizes.len()).max_by_key(|axis| space.is_reduced(*axis));
    for order in orders {
        let (first, size) = (order[0], space.sizes[order[0]]);
        let with = |tile: &Tiling, axis: usize, lanes: i64| tile.with_lanes(space, &[axis], lanes);
        let mut vectors = vec![(none.clone(), order.clone()), (with(none, first, aligned(first)), order.clone())];
        if size % width != 0 && size > 4 * width && Some(first) == last_loop {
            let mut wide = with(none, first, width);
            wide.layouts[first].has_slack = order.len() > 1 && !space.is_ordered();
            vectors.push((wide, order.clone()));
        } else if size % width != 0 && size * width <= MAX_ELEMENTS && order.len() > 1 {
            // Together, a few short rows are whole vectors.
            vectors.push((with(&with(none, first, size), order[1], width / aligned(first)), order.clone()));
        }
        if space.is_ordered() {
            // Neighbouring threads are far apart, so each takes whole sectors.
            vectors.push((with(none, first, 4 * width), order.clone()));
        }
        for second in orders.iter().map(|other| other[0]).filter(|second| *second != first) {
            let rest = order.iter().copied().filter(|axis| ![first, second].contains(axis));
            let square = with(&vectors[1].0, second, aligned(second));
            vectors.push((square, [first, second].into_iter().chain(rest).collect()));
        }
        vectors.dedup();
        for (tile, order) in vectors {
            let most = (tile.layouts[first].tiles(size) as u64).next_power_of_two().min(machine.block_threads as u64);
            let counts = (0..=most.ilog2())
                .map(|power| 1 << power)
                .filter(|it| *it == most as i64 || it * tile.layouts[first].lanes >= sector_lanes);
            for threads in counts.filter(|threads| *threads <= BLOCK_THREADS || space.is_reduced(first)) {
                let along = tile.with_threads(space, &[first], threads);
                let kept = Order::from_iter(order[1..].iter().copied().filter(|axis| !space.is_reduced(*axis)));
                let block = if space.is_reduced(first) { BLOCK_THREADS / 2 } else { BLOCK_THREADS };
                for rest in [&order[1..], &kept] {
                    let tile = along.with_threads(space, rest, block / threads);
                    let is_whole = tile.layouts.iter().zip(&space.sizes).all(|(layout, size)| layout.tiles(*size) == 1);
                    if tile.threads >= machine.warp || is_whole || rest.len() < order.len() - 1 {
                        tile.with_repeats(space, &order).into_iter().chain([tile]).for_each(&mut *offer);
                    }
                }
            }
        }
    }
}

impl Tiling {
    /// With up to `lanes` times as many, on the axes of `order`. Each is taken whole before the next has any.
    fn with_lanes(&self, space: &Space, order: &[usize], lanes: i64) -> Self {
        let (mut tile, mut room) = (self.clone(), lanes);
        for &axis in order {
            let (size, points) = (space.sizes[axis], tile.points());
            let rank = u8::MAX - tile.layouts.iter().filter(|layout| layout.lanes > 1).count() as u8;
            let layout = &mut tile.layouts[axis];
            if layout.lanes == 1 && room > 1 {
                // Equal tiles overlap least, so those that cannot be whole vectors may have any size.
                let is_whole_vectors = room == lanes || points * room % self.vector_lanes == 0;
                let unit = if points == 1 {
                    self.vector_lanes.min(room)
                } else if is_whole_vectors {
                    room
                } else {
                    1
                };
                let even = ceil_div(ceil_div(size, ceil_div(size, room)), unit) * unit;
                (layout.lanes, layout.rank) = (even.min(size).min(room), rank);
            }
            room /= layout.lanes;
            if layout.lanes < size {
                break;
            }
        }
        tile
    }

    /// With up to `threads` times as many, on the axes of `order`.
    fn with_threads(&self, space: &Space, order: &[usize], threads: i64) -> Self {
        let (mut tile, mut room) = (self.clone(), threads.max(1));
        for &axis in order {
            let layout = &mut tile.layouts[axis];
            let count = ((layout.tiles(space.sizes[axis]) as u64).next_power_of_two() as i64).min(room);
            (layout.threads, layout.thread_stride) = (count, if count > 1 { tile.threads } else { 1 });
            layout.is_ordered = count > 1 && space.is_reduced(axis) && space.is_ordered();
            (tile.threads, room) = (tile.threads * count, room / count);
        }
        tile
    }

    /// With a whole row in registers, if it fits, and otherwise with a few loads in flight.
    fn with_repeats(&self, space: &Space, order: &[usize]) -> Option<Self> {
        let tiles = |axis: usize| self.layouts[axis].tiles(space.sizes[axis]);
        // A row is moved into alignment as a whole, so a thread has just one.
        let may_repeat = |axis: usize| self.layouts[axis].has_slack || !self.layouts.iter().any(|it| it.has_slack);
        let is_open =
            |axis: &usize| tiles(*axis) > 1 && (space.reduced == 0 || space.is_reduced(*axis)) && may_repeat(*axis);
        let (axis, room) = (order.iter().copied().find(is_open)?, MAX_ELEMENTS / self.points());
        let mut tile = self.clone();
        tile.layouts[axis].repeats = if tiles(axis) <= room.min(MAX_VECTORS) { tiles(axis) } else { room.min(4) };
        (room > 1 && !space.is_ordered()).then_some(tile)
    }

    /// Whether a lone thread loops over one row at a time, so that a pass can leave values in the cache for the next.
    pub fn caches_rows(&self, space: &Space) -> bool {
        let mut layouts = self.layouts.iter().enumerate();
        self.threads == 1
            && layouts.clone().all(|(axis, layout)| space.is_reduced(axis) || layout.tile() == 1)
            && layouts.any(|(axis, layout)| space.is_reduced(axis) && layout.rounds > 1)
    }

    /// The elements of one thread's tile.
    pub fn points(&self) -> i64 {
        self.layouts.iter().map(|layout| layout.lanes * layout.repeats).product()
    }

    /// Whether each thread, and each of its tiles, has a stretch of terms that must stay in order.
    fn keeps_order(&self, space: &Space) -> bool {
        let reduced = Order::from_iter((0..space.sizes.len()).filter(|axis| space.is_reduced(*axis)));
        let is_plain = |(place, axis): (usize, &usize)| {
            let layout = self.layouts[*axis];
            (layout.lanes == 1 || place + 1 == reduced.len()) && (layout.threads == 1 || place == 0)
        };
        !space.is_ordered() || reduced.iter().enumerate().all(is_plain)
    }

    /// With its reductions whole, and in as many parts as fill the machine.
    fn in_blocks(mut self, space: &Space, orders: &[Order], machine: &Machine) -> Vec<Self> {
        // Shuffles take a whole warp.
        if self.layouts.iter().enumerate().any(|(axis, layout)| space.is_reduced(axis) && layout.threads > 1) {
            self.threads = self.threads.max(machine.warp);
        }
        let tiles = |reduced: bool| {
            let axes = (0..space.sizes.len()).filter(|axis| space.is_reduced(*axis) == reduced);
            axes.map(|axis| self.layouts[axis].tiles(space.sizes[axis])).product::<i64>()
        };
        let filling = machine.cores * (machine.resident_threads / self.threads).max(4) / tiles(false);
        // A lone thread that adds few rows at a time reads each of them in order.
        let by_streams = if machine.warp == 1 && tiles(false) > 1 { 2 * tiles(true) / STREAMS } else { 1 };
        let mut counts = vec![1];
        for parts in [filling / 4, filling, by_streams].map(|parts| parts.min(tiles(true))) {
            counts.extend((parts > 1 && space.may_split && !counts.contains(&parts)).then_some(parts));
        }
        counts.into_iter().map(|parts| self.in_parts(space, parts).in_tasks(space, orders, machine)).collect()
    }

    fn in_parts(&self, space: &Space, mut parts: i64) -> Self {
        let mut tiling = self.clone();
        for (axis, layout) in tiling.layouts.iter_mut().enumerate().filter(|(axis, _)| space.is_reduced(*axis)) {
            let tiles = layout.tiles(space.sizes[axis]);
            layout.rounds = ceil_div(tiles, parts.min(tiles));
            parts = if space.is_ordered() { 1 } else { (parts / tiles).max(1) };
        }
        tiling
    }

    /// A lone thread takes many tiles of the kept axes, along which each large buffer has a long run.
    fn in_tasks(mut self, space: &Space, orders: &[Order], machine: &Machine) -> Self {
        if machine.warp > 1 {
            return self;
        }
        let heaviness = (space.work.iter().map(|work| work.instructions).sum::<f64>() / 16.0).max(1.0) as i64;
        let points = self.layouts.iter().fold(heaviness, |points, it| points.saturating_mul(it.tile() * it.rounds));
        let total = space.sizes.iter().fold(heaviness, |total, size| total.saturating_mul(*size));
        // Several tasks for each core even out their ends.
        let budget = match total {
            ..=TASK_POINTS => 2 * TASK_POINTS,
            _ => (total / (4 * machine.cores)).clamp(TASK_POINTS / 4, TASK_POINTS),
        };
        let mut room = (budget / points).max(1);
        let others = orders.iter().skip(1).map(|order| (order[0], room.isqrt()));
        for (axis, most) in Vec::from_iter(others.chain((0..space.sizes.len()).rev().map(|axis| (axis, i64::MAX)))) {
            let layout = &mut self.layouts[axis];
            if !space.is_reduced(axis) {
                let (tiles, room_with_own) = (layout.tiles(space.sizes[axis]), room * layout.rounds);
                layout.rounds = ceil_div(tiles, ceil_div(tiles, room_with_own.min(most)));
                room = room_with_own / layout.rounds;
            }
        }
        self
    }
}
