//! Plain loops, and what the ops here have in common.

use hlo_fusion::{Layout, Spread};
use hlo_index::{Expr, Range, ceil_div};
use hlo_ir::ops::{Compare, Direction};
use hlo_ir::{self as ir, ElementType};

use crate::build::Builder;
use crate::ir::{Axis, BufferId, Nest, Op, Stmt, Value};

impl Builder<'_> {
    /// A nest in which `fill` writes what is done at a row-major position. That may be done twice.
    pub(super) fn each(&mut self, spread: Spread, fill: impl FnOnce(&mut Self, Expr)) -> Nest {
        let Spread { rows, run, lanes, threads, rounds } = spread;
        let along = |rounds: i64| Layout { threads, lanes, ..Layout::serial(rounds) };
        let in_row = rounds.min(ceil_div(run, lanes * threads));
        let layouts = match rows == 1 || run % lanes == 0 {
            true => vec![(rows * run, along(rounds))],
            false => vec![(rows, Layout::serial(rounds / in_row)), (run, along(in_row))],
        };
        let grid = Vec::from_iter(layouts.iter().map(|(size, layout)| self.var(layout.blocks(*size))));
        let digits = layouts.iter().zip(&grid);
        let axes =
            Vec::from_iter(digits.map(|(&(size, layout), block)| Axis::new(self.var(size), layout, (*block).into())));
        let position = axes.iter().fold(Expr::from(0), |outer, axis| outer * axis.size() + axis.var);
        let (body, ()) = self.scoped(|builder| fill(builder, position));
        Nest { grid, threads, vector_lanes: lanes, body: vec![Stmt::For { axes, body }] }
    }

    /// The elements of `values` at `index`, in the types of the results of `op`.
    pub(super) fn as_results(&mut self, op: ir::Op, values: &[ir::Value], index: &[Expr]) -> Vec<Value> {
        Vec::from_iter(values.iter().zip(self.function.results(op)).map(|(value, result)| {
            let element = self.element(*value, index);
            self.convert(element, self.element_type(result))
        }))
    }

    pub(super) fn compare(&mut self, comparison_direction: Direction, integers: [Value; 2]) -> Value {
        self.op(Op::Compare(Compare { comparison_direction, compare_type: None }, integers), ElementType::Bool)
    }

    pub(super) fn result_buffers(&self) -> Vec<BufferId> {
        (0..self.results().len()).map(|place| self.result_buffer(place)).collect()
    }
}

/// The narrowest type that holds the positions up to `count`, and -1.
pub(super) fn position_type(count: i64) -> ElementType {
    if count <= Range::I32.max { ElementType::I32 } else { ElementType::I64 }
}
