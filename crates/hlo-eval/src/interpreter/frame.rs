//! The values of one call of a function.

use std::rc::Rc;

use hlo_ir::ops::Site;
use hlo_ir::{Function, Literal, Op, OpKind, SideTable, Type, Value};

use super::holds;
use crate::datum::Datum;
use crate::error::{EvalError, Result};
use crate::liveness::LastUses;
use crate::{quantized, tensor};

pub(super) struct Frame<'a> {
    pub function: &'a Function,
    last_uses: Rc<LastUses>,
    values: SideTable<Value, Option<Datum>>,
}

impl<'a> Frame<'a> {
    pub fn new(function: &'a Function, last_uses: Rc<LastUses>) -> Self {
        Self { function, last_uses, values: SideTable::default() }
    }

    /// For a region that uses no value from outside.
    pub fn isolated(&self) -> Self {
        Self::new(self.function, self.last_uses.clone())
    }

    pub fn get(&self, value: Value) -> Datum {
        self.values[value].clone().expect("the verifier checks that a value is defined before it is used")
    }

    pub fn define(&mut self, values: impl Iterator<Item = Value>, data: Vec<Datum>) -> Result<()> {
        for (value, datum) in values.zip(data) {
            let (written, found) = (self.function.ty(value), datum.ty());
            if !holds(written, &found) {
                return Err(EvalError::new(format!("has {found} at run time, where {written} is written")));
            }
            // A splat costs nothing to make, but an op that reads all of a huge one would never finish.
            found.as_tensor().map(tensor::check_size).transpose()?;
            self.values[value] = Some(datum);
        }
        Ok(())
    }

    pub fn release_after(&mut self, op: Op) {
        self.last_uses[op].iter().for_each(|value| self.values[*value] = None);
    }

    /// The types around `op`, with the sizes that its operands turned out to have.
    pub fn site(&self, op: Op, operands: &[Literal]) -> Site {
        let mut site = Site::of(self.function, op);
        if let OpKind::Annotated(annotated) = self.function.kind(op) {
            let on_numbers = quantized::computes_on_numbers(self.function, op);
            site = site.map_types(if on_numbers { Type::expressed } else { Type::stored });
            if let Some(result) =
                operands.first().and_then(|first| tensor::bounded_result(&annotated.plain, &site, first))
            {
                site.results[0] = result;
            }
        }
        Site { operands: operands.iter().map(|operand| operand.ty().clone().into()).collect(), ..site }
    }
}
