//! The values that indices take in all lanes, masked ones included.

use hlo_index::{Expr, Range, Var};
use rustc_hash::FxHashMap;

use crate::ir::Stmt;

pub(super) struct Reach(FxHashMap<u32, Range>);

impl Reach {
    /// `grid` has the ranges of the block's digits.
    pub fn new(grid: &[Var]) -> Self {
        Self(grid.iter().map(|var| (var.id, var.range)).collect())
    }

    /// `expr`, over variables whose ranges are what they reach.
    pub fn widened(&self, expr: &Expr) -> Expr {
        expr.substitute(&mut |var| Var { range: self.0.get(&var.id).copied().unwrap_or(var.range), ..var }.into())
    }

    /// Visits each statement, once its own axes are known.
    pub fn walk(&mut self, body: &[Stmt], visit: &mut impl FnMut(&Self, &Stmt)) {
        for stmt in body {
            for axis in stmt.axes() {
                self.0.insert(axis.var.id, axis.reach(self.widened(&axis.block).range()));
            }
            if let Stmt::Choose { position, arms, .. } = stmt {
                let reach = self.widened(position).range();
                self.0.extend(arms.iter().map(|arm| (arm.var.id, reach + Range::exactly(-arm.start))));
            }
            visit(self, stmt);
            stmt.bodies().into_iter().for_each(|inner| self.walk(inner, visit));
        }
    }
}
