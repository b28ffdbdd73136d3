//! Gives a step 32-bit indices where they all fit, on a machine whose registers hold no more.

use hlo_index::{Atom, Expr, Range};
use hlo_target::Machine;

use super::reach::Reach;
use crate::ir::{Program, Step, Stmt};

pub(super) fn run(step: &mut Step, program: &Program, machine: &Machine) {
    let lengths = program.buffers.iter().map(|buffer| buffer.len).chain([program.scratch_words]);
    let mut fits = lengths.map(|len| len - 1).chain([step.kind.largest_counter()]).all(|it| it <= Range::I32.max);
    let mut check = |reach: &Reach, stmt: &Stmt| {
        fits &= stmt.indices().into_iter().all(|expr| is_narrow(&reach.widened(expr)));
        // A loop's counter passes its last tile by up to as many again.
        let counts = stmt.axes().iter().map(|axis| axis.reach(axis.block.range()).max.max(2 * axis.tiles()));
        fits &= counts.into_iter().all(|count| count <= Range::I32.max);
        if let Stmt::Position { var, .. } = stmt {
            fits &= Range::I32.covers(var.range);
        }
    };
    step.kind.nests().iter().for_each(|nest| Reach::new(&nest.grid).walk(&nest.body, &mut check));
    step.kind.regions().into_iter().for_each(|region| Reach::new(&[]).walk(&region.body, &mut check));
    step.index_bits = if fits && machine.simd_bytes == 4 { 32 } else { 64 };
}

/// Sums may wrap on the way, since only each dividend and the total have to fit.
fn is_narrow(expr: &Expr) -> bool {
    let fits = |range: Range| Range::I32.covers(range) && range.max - range.min.min(0) <= Range::I32.max;
    fits(expr.range())
        && expr.terms().iter().all(|(atom, _)| match atom {
            Atom::Var(var) => fits(var.range),
            Atom::FloorDiv(inner, divisor) | Atom::Mod(inner, divisor) => {
                let lifted = inner.range() + Range::new(0, if inner.range().min < 0 { *divisor } else { 0 });
                is_narrow(inner) && fits(lifted) && *divisor <= Range::I32.max
            }
        })
}
