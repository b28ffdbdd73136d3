//! What the ops here have in common.

use hlo_index::{Expr, Range};
use hlo_ir::ops::{Compare, Direction};
use hlo_ir::{self as ir, ElementType};

use crate::build::Builder;
use crate::ir::{BufferId, Op, Value};

impl Builder<'_> {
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
