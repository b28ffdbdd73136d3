//! Peels the first and the last blocks off a nest, if only they have masked lanes that pass the ends of a buffer.
//!
//! The blocks between them then load and store whole vectors, without a test.

use hlo_index::Range;

use super::reach::Reach;
use crate::ir::{Edge, Nest, Program, Stmt};

pub(super) fn run(nest: Nest, program: &Program) -> Vec<Nest> {
    let Some(Range { min, max }) = nest.grid.first().map(|digit| digit.range) else { return vec![nest] };
    let mut has_masked_lanes = false;
    Stmt::walk(&nest.body, &mut |stmt| {
        let masked = stmt.axes().iter().filter(|axis| axis.edge == Edge::Mask && axis.layout.lanes > 1);
        has_masked_lanes |= masked.into_iter().any(|axis| axis.size() % axis.layout.lanes != 0);
    });
    if !has_masked_lanes {
        return vec![nest];
    }
    let part = |range: Range| {
        let mut part = nest.clone();
        part.grid[0].range = range;
        part
    };
    let interiors = [(min, max), (min, max - 1), (min + 1, max - 1)].map(|(min, max)| Range::new(min, max));
    let interiors = interiors.into_iter().filter(|range| range.min <= range.max);
    let interior = interiors.min_by_key(|range| guarded_accesses(&part(*range), program)).expect("it has a block");
    let ranges = [Range::new(min, interior.min - 1), interior, Range::new(interior.max + 1, max)];
    ranges.into_iter().filter(|range| range.min <= range.max).map(part).collect()
}

fn guarded_accesses(nest: &Nest, program: &Program) -> usize {
    let mut count = 0;
    Reach::new(&nest.grid).walk(&nest.body, &mut |reach, stmt| {
        if let Some((buffer, offset)) = stmt.access() {
            count += usize::from(!Range::below(program.buffer(buffer).len).covers(reach.widened(offset).range()));
        }
    });
    count
}
