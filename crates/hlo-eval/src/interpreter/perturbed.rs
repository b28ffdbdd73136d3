//! Runs an op with the errors of a perturbed run.

use hlo_ir::{Literal, Op, OpKind, Trait, Type};

use super::{Frame, Interpreter};
use crate::datum::{Datum, from_tensors, into_tensors};
use crate::error::Result;

impl Interpreter<'_> {
    pub(super) fn perturbed_op(&mut self, frame: &mut Frame, op: Op, operands: Vec<Datum>) -> Result<Vec<Datum>> {
        let function = frame.function;
        let Some(perturbation) = &mut self.perturbation else { return self.plain_op(frame, op, operands) };
        let kind = function.kind(op).plain();
        if kind.callee().is_some() {
            perturbation.enter(function, op);
            let results = self.plain_op(frame, op, operands);
            self.perturbation.iter_mut().for_each(|perturbation| perturbation.leave());
            return results;
        }
        // Assertions and prints belong to the run that the user asked for.
        let is_effect = !kind.has(Trait::Terminator) && function.regions(op).is_empty();
        let gives_tokens = || function.results(op).all(|result| *function.ty(result) == Type::Token);
        if is_effect && !matches!(kind, OpKind::Unknown(_)) && gives_tokens() {
            return Ok(vec![Datum::Token; function.results(op).len()]);
        }
        let is_product = matches!(function.kind(op), OpKind::DotGeneral(_) | OpKind::Convolution(_));
        let product_type = is_product.then(|| function.ty(function.result(op)).as_static_tensor()).flatten();
        let (multiplier, error) = (perturbation.multiplier, perturbation.of(function, op));
        if error.is_none() && !is_product {
            return self.plain_op(frame, op, operands);
        }
        let mut run = |operands: Vec<Literal>| match product_type.and_then(|ty| multiplier(kind, &operands, ty)) {
            Some(product) => Ok(vec![product]),
            None => into_tensors(self.plain_op(frame, op, from_tensors(operands))?),
        };
        let results = match error {
            Some((rounding, noise)) => rounding.apply(kind, into_tensors(operands)?, noise, &mut run),
            None => run(into_tensors(operands)?),
        };
        results.map(from_tensors)
    }
}
