//! Makes the accesses of a lone thread whole vectors: a last tile overlaps the one before it, and needs no masked
//! access. Results too large for the caches are streamed instead, which takes aligned tiles.

use hlo_target::Machine;

use crate::ir::{Axis, Edge, Nest, Program, Space, Stmt};

pub(super) fn run(nest: &mut Nest, program: &Program, machine: &Machine) {
    let (mut axes, mut stored_bytes) = (Vec::<Axis>::new(), 0);
    Stmt::walk(&nest.body, &mut |stmt| {
        axes.extend(stmt.axes().iter().cloned());
        if let Stmt::Store { buffer, .. } = stmt {
            let buffer = program.buffer(*buffer);
            stored_bytes += if buffer.space == Space::Result { buffer.len * buffer.element.bytes() as i64 } else { 0 };
        }
    });
    // The operands pass through the cache as well.
    let streams = machine.has_streaming_stores && 3 * stored_bytes >= 2 * machine.caches[2].bytes;
    let keeps_alignment = streams && axes.len() == 1;
    Stmt::walk_mut(&mut nest.body, &mut |stmt| {
        if let Stmt::Store { buffer, is_streaming, .. } = stmt {
            *is_streaming = streams && program.buffer(*buffer).space == Space::Result;
        }
        for axis in stmt.axes_mut().iter_mut().filter(|_| machine.warp == 1 && !keeps_alignment) {
            if axis.size() % axis.layout.tile() != 0 && axis.layout.tile() < axis.size() && axis.skew == 0.into() {
                axis.edge = Edge::Overlap;
            }
        }
    });
}
