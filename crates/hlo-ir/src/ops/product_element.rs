//! The element type in which a dot or a convolution multiplies and sums.

use super::ComputeType;
use crate::ElementType::{self, C64, C128, F32, F64};
use crate::{Function, Op, OpKind};

/// It is `result`, unless that would round a float among the `factors`. As in XLA, only the sum is then converted.
pub fn product_element(factors: &[ElementType], result: ElementType) -> ElementType {
    let is_held = |factor: &ElementType| {
        let Some(format) = factor.real_part().float_format() else { return true };
        let holds_parts = result.real_part().float_format().is_some_and(|ours| ours.holds(format));
        holds_parts && (result.is_complex() || !factor.is_complex())
    };
    let any = |test: fn(&ElementType) -> bool| test(&result) || factors.iter().any(test);
    match (any(|it| it.is_complex()), any(|it| it.real_part() == F64)) {
        _ if factors.iter().all(is_held) => result,
        (true, true) => C128,
        (true, false) => C64,
        (false, true) => F64,
        (false, false) => F32,
    }
}

impl Function {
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
