//! A loop over a shape, whose body is not an expression of a fusion that a nest's own schedule could trace.

use hlo_index::ceil_div;
use hlo_target::{Launch, Machine};

use super::layout::Layout;
use super::nest::{Nest, NestAxis, Stages};
use super::spread::{Spread, cheapest, widest_lanes};

/// Each element has `width` bytes, and takes the instructions and the bytes of `each`.
pub(super) fn plain_loop(machine: &Machine, shape: &[i64], width: i64, each: [f64; 2]) -> Nest {
    let mut sizes = Vec::from_iter(shape.iter().copied().filter(|size| *size > 1));
    let (elements, run) = (sizes.iter().product::<i64>(), sizes.last().copied().unwrap_or(1));
    let (Spread { lanes, threads, rounds, .. }, launch) = Spread::of_loop(machine, [elements / run, run], width, each);
    let mut layouts = vec![Layout { threads, lanes, ..Layout::serial(rounds) }];
    // Threads divide their numbers to find an index. A lone one has a loop for each axis instead.
    if threads > 1 || sizes.len() < 2 {
        sizes = vec![elements];
    } else {
        layouts = loops(&sizes, widest_lanes(machine, width), rounds * lanes);
    }
    let axes = Vec::from_iter(sizes.into_iter().zip(layouts).map(|(size, layout)| NestAxis {
        size,
        is_reduced: false,
        layout,
    }));
    let blocks = axes.iter().map(|axis| axis.layout.blocks(axis.size)).product();
    let covered = axes.iter().map(|axis| (axis.layout.tiles(axis.size) * axis.layout.tile()) as f64).product::<f64>();
    let lost_bytes = machine.write_allocated((elements * width) as f64);
    let launch = Launch { blocks, lost_bytes, instructions: launch.instructions * covered / elements as f64, ..launch };
    let vector_lanes = (machine.vector_bytes / width.max(4)).max(1);
    Nest { axes, threads, vector_lanes, stages: Stages::default(), join: None, launch }
}

/// With up to `lanes` in a tile, and about `points` in a block.
fn loops(sizes: &[i64], mut lanes: i64, mut points: i64) -> Vec<Layout> {
    let layouts = sizes.iter().rev().zip((0..=u8::MAX).rev().chain(std::iter::repeat(0))).map(|(&size, rank)| {
        let padded = |lanes: &i64| (ceil_div(size, *lanes) * (lanes + 2)) as f64;
        let own = if size <= lanes { size } else { cheapest([lanes, ceil_div(lanes, 2)], padded) };
        let rounds = (points / own).clamp(1, ceil_div(size, own));
        lanes = if own < size { 1 } else { 1 << (lanes / own).ilog2() };
        points /= size;
        Layout { lanes: own, rank, ..Layout::serial(rounds) }
    });
    Vec::from_iter(layouts).into_iter().rev().collect()
}
