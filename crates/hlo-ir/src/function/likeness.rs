//! Telling at a glance that an op repeats another, so that work done for one serves for both.

use std::marker::PhantomData;

use super::Function;
use crate::{Id, Op};

const MOST_OPERANDS: usize = 3;

/// See [`Function::likeness`]. It holds addresses, so it borrows the function that keeps them taken.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Likeness<'a> {
    kind: usize,
    result: usize,
    /// Zero past the last.
    operands: [usize; MOST_OPERANDS],
    function: PhantomData<&'a Function>,
}

impl Function {
    /// A key that two ops share only if they differ in nothing but their values and their places.
    ///
    /// Equal ops share it when their kinds and types are clones of each other, as the parser's are. Only an op from a
    /// few tensors to one, with no regions or further attributes, has one.
    #[inline]
    pub fn likeness(&self, op: Op) -> Option<Likeness<'_>> {
        let data = &self.ops[op.index()];
        if data.extras.is_some() || data.results.len() != 1 || data.operands.len() > MOST_OPERANDS {
            return None;
        }
        let address = |value| Some(self.ty(value).as_tensor()?.address());
        let mut operands = [0; MOST_OPERANDS];
        for (place, operand) in operands.iter_mut().zip(self.operands(op)) {
            *place = address(*operand)?;
        }
        Some(Likeness { kind: data.kind.address(), result: address(self.result(op))?, operands, function: PhantomData })
    }
}
