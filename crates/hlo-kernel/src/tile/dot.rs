//! Running the regions of a dot.

use hlo_index::{Expr, Var};
use hlo_tile::{Dot, Staged};

use crate::Val;
use crate::site::Site;

impl<'k> Site<'_, 'k> {
    /// Makes the loads of `staged`, and gives at once what it yields.
    pub(crate) fn run_staged(&self, staged: &Staged, index: &[Expr], arguments: &[Val<'k>]) -> Vec<Val<'k>> {
        self.run(&staged.compute, index, &[arguments, &self.run(&staged.loads, index, &[])].concat())
    }
}

/// `expr`, which is over `axes`, at `index`.
pub(crate) fn at_index(expr: &Expr, axes: &[Var], index: &[Expr]) -> Expr {
    expr.substitute(&mut |var| index[axes.iter().position(|axis| *axis == var).expect("it is an axis")].clone())
}

/// The index of the epilogue for one element of one `part`.
pub(crate) fn epilogue_index(dot: &Dot, part: &Expr, element: [Expr; 3]) -> [Expr; 2] {
    [part.clone(), at_index(&dot.position, &dot.axes, &element)]
}
