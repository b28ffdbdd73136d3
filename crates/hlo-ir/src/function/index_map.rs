//! The index maps of the op table, on the values of a function.

use hlo_index::Expr;

use super::Function;
use crate::ops::{ReadSite, Source};
use crate::{Op, Value};

impl Function {
    /// Where `op`, if it only moves data between static shapes, finds the element of its result at `index`.
    ///
    /// `start` names the element of a value at an index, clamped from zero to a limit.
    pub fn sources(
        &self,
        op: Op,
        index: &[Expr],
        mut start: impl FnMut(Value, Vec<Expr>, i64) -> Expr,
    ) -> Option<Vec<Source>> {
        let (operands, shape) = (self.operands(op), |value: Value| self.tensor_type(value).shape());
        self.kind(op).sources(&mut ReadSite {
            index,
            operands: &Vec::from_iter(operands.iter().copied().map(shape)),
            result: shape(self.results(op).next()?),
            start: &mut |operand, index, limit| start(operands[operand], index, limit),
        })
    }
}
