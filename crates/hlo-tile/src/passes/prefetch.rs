//! Pipelines rows. Memory would be idle during a second pass over a row, so that pass fetches the next one.

use hlo_target::Machine;

use crate::ir::{Nest, Op, Program, Stmt};

pub(super) fn run(nest: &mut Nest, program: &Program, machine: &Machine) {
    // Other threads keep memory busy, where there are any.
    let ([Stmt::For { axes: rows, body }], 1) = (&mut nest.body[..], machine.resident_threads) else { return };
    let Some(row) = rows.iter().rfind(|axis| axis.layout.rounds > 1) else { return };
    let is_pass = |stmt: &&mut Stmt| stmt.axes().iter().any(|axis| axis.layout.rounds > 1);
    let mut passes = body.iter_mut().filter(is_pass);
    let (Some(first), Some(second)) = (passes.next(), passes.next()) else { return };
    let vars = Vec::from_iter(first.axes().iter().map(|axis| axis.var));
    if !second.axes().iter().map(|axis| axis.var).eq(vars.iter().copied()) {
        return;
    }
    let is_axis = |var| vars.contains(&var) || rows.iter().any(|axis| axis.var == var);
    let ahead = first.bodies()[0].iter().filter_map(|stmt| {
        let Stmt::Let(_, Op::Load { buffer, offset }) = stmt else { return None };
        let declared = program.buffer(*buffer);
        let is_far = declared.len * declared.element.bytes() as i64 > machine.cache_share(1);
        let moves = offset.mentions(&|var| var == row.var) && offset.mentions(&|var| vars.contains(&var));
        let step = |var| if var == row.var { row.layout.tile() } else { 0 };
        let offset = offset.substitute(&mut |var| hlo_index::Expr::from(var) + step(var));
        (is_far && moves && !offset.mentions(&|var| !is_axis(var)))
            .then_some(Stmt::Prefetch { buffer: *buffer, offset })
    });
    let ahead = Vec::from_iter(ahead);
    second.bodies_mut().swap_remove(0).splice(0..0, ahead);
}
