//! Makes accesses whole vectors without a mask. The last tile of a lone thread overlaps the one before it, and among
//! many threads those past the end skip theirs. Results too large for the caches are streamed, in aligned tiles.

use hlo_index::{Atom, Expr};
use hlo_target::Machine;

use crate::ir::{Axis, Edge, Nest, Op, Program, Space, Stmt};

pub(super) fn run(nest: &mut Nest, program: &Program, machine: &Machine) {
    let (mut axes, mut atoms, mut stored_bytes) = (Vec::<Axis>::new(), Vec::new(), 0);
    let mut is_in_place = false;
    Stmt::walk(&nest.body, &mut |stmt| {
        is_in_place |=
            matches!(stmt, Stmt::Let(_, Op::Load { buffer, .. }) if program.buffer(*buffer).space == Space::Result);
        axes.extend(stmt.axes().iter().cloned());
        atoms.extend(stmt.indices().into_iter().flat_map(Expr::terms).map(|(atom, _)| atom.clone()));
        if let Stmt::Store { buffer, .. } = stmt {
            let buffer = program.buffer(*buffer);
            stored_bytes += if buffer.space == Space::Result { buffer.len * buffer.element.bytes() as i64 } else { 0 };
        }
    });
    // The operands pass through the cache as well.
    let streams = machine.has_streaming_stores && !is_in_place && 3 * stored_bytes >= 2 * machine.caches[2].bytes;
    let keeps_alignment = streams && axes.len() == 1;
    // In place, a tile that overlaps would read what the one before it has written.
    let may_overlap = machine.warp == 1 && !keeps_alignment && !is_in_place;
    Stmt::walk_mut(&mut nest.body, &mut |stmt| {
        if let Stmt::Store { buffer, is_streaming, .. } = stmt {
            *is_streaming = streams && program.buffer(*buffer).space == Space::Result;
        }
        if let Stmt::For { axes, body } = stmt {
            // A shuffle or a barrier needs every thread.
            let mut is_alone = true;
            Stmt::walk(body, &mut |inner| is_alone &= inner.axes().iter().all(|axis| axis.layout.threads == 1));
            let ragged =
                axes.iter_mut().filter(|axis| axis.layout.threads > 1 && axis.size() % axis.layout.tile() != 0);
            ragged.filter(|axis| is_alone && axis.has_whole_vectors()).for_each(|axis| axis.edge = Edge::Skip);
        }
        for axis in stmt.axes_mut().iter_mut().filter(|_| may_overlap) {
            if axis.size() % axis.layout.tile() != 0
                && axis.layout.tile() < axis.size()
                && axis.skew == 0.into()
                && !atoms.iter().any(|atom| divides_tiles(atom, axis))
            {
                axis.edge = Edge::Overlap;
            }
        }
    });
}

/// Whether `atom` divides the axis by a factor of its tile. That is the same in every tile, unless one has moved.
fn divides_tiles(atom: &Atom, axis: &Axis) -> bool {
    let (Atom::FloorDiv(dividend, divisor) | Atom::Mod(dividend, divisor)) = atom else { return false };
    axis.layout.tile() % divisor == 0 && dividend.mentions(&|var| var == axis.var)
}
