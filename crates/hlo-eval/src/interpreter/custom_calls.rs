//! The custom calls that need more than their operands: another function, or the caller's ear.

use hlo_ir::ops::CustomCall;
use hlo_ir::{Function, Literal, Op, Position, Type};

use super::{Frame, Interpreter};
use crate::custom_call;
use crate::datum::{Datum, from_tensors, into_tensors};
use crate::error::{EvalError, Result};
use crate::liveness::last_uses;

impl Interpreter<'_> {
    pub(super) fn custom_call(
        &mut self,
        frame: &Frame,
        op: Op,
        call: &CustomCall,
        operands: Vec<Datum>,
    ) -> Result<Vec<Datum>> {
        match call.size_operands().and_then(|count| operands.len().checked_sub(count)) {
            Some(first_size) => self.sized_call(frame, op, call, into_tensors(operands)?, first_size),
            None if call.is_python_callback() => self.python_callback(frame.function, op, operands),
            None => custom_call::run(frame.function, op, call, operands),
        }
    }

    /// Runs the static op that the sizes among `operands` make of the call.
    fn sized_call(
        &mut self,
        frame: &Frame,
        op: Op,
        call: &CustomCall,
        mut operands: Vec<Literal>,
        first_size: usize,
    ) -> Result<Vec<Datum>> {
        let (function, site, sizes) = (frame.function, frame.site(op, &operands), operands.split_off(first_size));
        let fixed = call.with_sizes(self.module, function.op_attributes(op), &site, &sizes)?;
        let mut alone = Function::new(function.name().clone());
        let body = alone.body();
        let arguments = Vec::from_iter(operands.iter().map(|it| alone.add_argument(body, it.ty().clone().into())));
        let new = fixed.build(self.module, &mut alone, &arguments).at(function.op_location(op));
        let new = alone.insert(Position::EndOf(body), new);
        alone.finish(&Vec::from_iter(alone.results(new)));
        self.region(&mut Frame::new(&alone, last_uses(&alone).into()), body, from_tensors(operands))
    }

    /// A callback that returns nothing, such as `jax.debug.print`, cannot change the results, so it is only shown.
    fn python_callback(&mut self, function: &Function, op: Op, operands: Vec<Datum>) -> Result<Vec<Datum>> {
        if function.results(op).any(|result| *function.ty(result) != Type::Token) {
            return Err(EvalError::new("reaches a Python callback, and needs its results: only JAX can run that"));
        }
        let values = Vec::from_iter(operands.into_iter().filter_map(|operand| operand.into_tensor().ok()));
        (self.print)(function.op_location(op), &values);
        Ok(vec![Datum::Token; function.results(op).len()])
    }
}
