//! Peels for alignment: moves the tiles of each row back to the last aligned address, so that odd rows keep wide accesses.
//!
//! The first vector of a row is then partly masked, as the last is.

use hlo_index::Expr;

use crate::ir::{Axis, Nest, Program, Stmt};

pub(super) fn run(nest: &mut Nest, program: &Program) {
    let (mut axes, mut accesses) = (Vec::new(), Vec::new());
    Stmt::walk(&nest.body, &mut |stmt| {
        axes.extend(stmt.axes().iter().cloned());
        accesses.extend(stmt.access().map(|(buffer, offset)| (program.buffer(buffer).len, offset.clone())));
    });
    let Some(place) = axes.iter().position(|axis| axis.layout.has_slack) else { return };
    let (axis, outer) = (&axes[place], &axes[..place]);
    // The largest buffer that runs along the axis decides.
    accesses.sort_by_key(|(len, _)| -len);
    let Some(skew) = accesses.iter().find_map(|(_, offset)| misalignment(offset, axis, outer)) else { return };
    Stmt::walk_mut(&mut nest.body, &mut |stmt| {
        stmt.axes_mut().iter_mut().filter(|it| it.var == axis.var).for_each(|it| it.skew = skew.clone());
    });
}

/// How far past an aligned address the row of `offset` starts, if that is the same in every lane.
fn misalignment(offset: &Expr, axis: &Axis, outer: &[Axis]) -> Option<Expr> {
    let start = offset.clone() - axis.var;
    let is_uniform = |var| outer.iter().any(|it| it.var == var && it.layout.lanes * it.layout.repeats == 1);
    (!start.mentions(&|var| !is_uniform(var))).then(|| start.modulo(axis.layout.lanes))
}
