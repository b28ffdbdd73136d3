//! The total that a scan carries along a line.
//!
//! A long sum is carried in twice the precision of its elements. Unlike a sum in blocks, it then never falls where the
//! terms are not negative, which a search in a cumulative distribution relies on.

use hlo_fusion::Combiner;

use crate::Val;
use crate::emit::{Emitter, convert};
use crate::ir::Prim;

/// Up to this many terms, the error of a plain sum stays in the last bits.
const SHORT_SUM: i64 = 32;

#[derive(Clone, Copy)]
pub(super) struct Carry {
    combiner: Combiner,
    /// The type of the terms, and of the totals that are read.
    prim: Prim,
    is_precise: bool,
}

impl Carry {
    pub fn new(combiner: Combiner, prim: Prim, terms: i64) -> Self {
        Self { combiner, prim, is_precise: combiner.is_float_sum() && terms > SHORT_SUM }
    }

    /// The state before any term: the total, and for a precise sum of `F64` its rounding error.
    pub fn start<'k>(self, emitter: &Emitter<'k>, lanes: u32) -> Vec<Val<'k>> {
        let is_compensated = self.is_precise && self.sum_type() == self.prim;
        vec![convert(emitter.identity(self.combiner, lanes), self.sum_type()); 1 + usize::from(is_compensated)]
    }

    pub fn add<'k>(self, state: &[Val<'k>], term: Val<'k>) -> Vec<Val<'k>> {
        let term = convert(term, self.sum_type());
        let sum = Emitter::combine(self.combiner, state[0], term);
        let Some(error) = state.get(1) else { return vec![sum] };
        // Knuth's two-sum.
        let error = by_parts([state[0], term, sum, *error], |[before, term, sum, error]| {
            let taken = sum - before;
            error + ((before - (sum - taken)) + (term - taken))
        });
        vec![sum, error]
    }

    pub fn total<'k>(self, state: &[Val<'k>]) -> Val<'k> {
        match *state {
            // The error is NaN once the sum is infinite, and adding a zero could change a zero's sign.
            [sum, error] => by_parts([sum, error], |[sum, error]| error.abs().gt(0).select(sum + error, sum)),
            _ => convert(state[0], self.prim),
        }
    }

    fn sum_type(self) -> Prim {
        match self.prim {
            Prim::F32 if self.is_precise => Prim::F64,
            Prim::C64 if self.is_precise => Prim::C128,
            prim => prim,
        }
    }
}

fn by_parts<'k, const N: usize>(operands: [Val<'k>; N], compute: impl Fn([Val<'k>; N]) -> Val<'k>) -> Val<'k> {
    if !operands[0].prim().is_complex() {
        return compute(operands);
    }
    let part = |part: usize| compute(operands.map(|operand| operand.parts()[part]));
    part(0).with_imaginary(part(1))
}
