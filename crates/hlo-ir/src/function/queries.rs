//! What the op table says of an op in its function.

use super::Function;
use crate::ElementType::{self, F64};
use crate::ops::{ComputeType, Site, product_element};
use crate::{Elementwise, Op, OpKind, Region};

impl Site {
    pub fn of(function: &Function, op: Op) -> Self {
        Self {
            operands: function.operands(op).iter().map(|operand| function.ty(*operand).clone()).collect(),
            results: function.results(op).map(|result| function.ty(result).clone()).collect(),
            regions: function.regions(op).iter().map(|region| function.region_type(*region)).collect(),
        }
    }
}

impl Function {
    /// Whether `op` is a reduction whose initial values are not all of rank 0.
    pub(crate) fn has_shaped_accumulator(&self, op: Op) -> bool {
        let initial_values = || &self.operands(op)[self.operands(op).len() / 2..];
        matches!(self.kind(op), OpKind::Reduce(_) | OpKind::ReduceWindow(_))
            && initial_values().iter().any(|value| self.ty(*value).as_tensor().is_some_and(|ty| ty.rank() > 0))
    }

    /// The op of a region that only applies it to its two arguments, in order, and returns the result.
    pub fn combiner(&self, region: Region) -> Option<Elementwise> {
        let is_plain = matches!(self.kind(self.first_op(region)?), OpKind::Elementwise(_));
        self.written_combiner(region).filter(|_| is_plain)
    }

    /// Like [`Self::combiner`], even if the op is on annotated tensors.
    pub fn written_combiner(&self, region: Region) -> Option<Elementwise> {
        let op = self.first_op(region)?;
        let OpKind::Elementwise(combiner) = self.kind(op).plain() else { return None };
        let is_whole_body = self.next_op(op) == self.last_op(region) && self.returned(region) == [self.result(op)];
        (is_whole_body && combiner.arity() == 2 && self.operands(op) == self.arguments(region)).then_some(*combiner)
    }

    /// What a `dot_general` or a `convolution` must compute in, where the type of its result will not do.
    pub fn wider_product_element(&self, op: Op) -> Option<ElementType> {
        let algorithm = match self.kind(op) {
            OpKind::DotGeneral(dot) => dot.algorithm.as_ref(),
            OpKind::Convolution(_) => None,
            _ => return None,
        };
        let operands = self.operands(op);
        let [lhs, rhs, result] = [operands[0], operands[1], self.result(op)].map(|it| self.tensor_type(it).element());
        let element = product_element(&[lhs, rhs], result);
        // Floats are summed in `f32` at least, which meets any other algorithm.
        let wants_f64 = algorithm.is_some_and(|it| it.accumulation_type == ComputeType::Float(F64));
        let element =
            if wants_f64 && element.real_part().is_float() { product_element(&[F64], element) } else { element };
        (element != result).then_some(element)
    }
}
