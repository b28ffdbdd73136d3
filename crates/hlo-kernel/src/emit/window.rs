//! Reading under a sliding window, whose taps may lie on padding.

use hlo_fusion::{Contraction, Tap};
use hlo_index::{Expr, Range};
use hlo_ir::Value;

use super::Emitter;
use super::movement::{all, mask};
use crate::Val;
use crate::ir::Prim;

impl<'k> Emitter<'k> {
    /// Whether a term counts, unless it always does, and the elements that make it up.
    pub(super) fn term(
        &self,
        contraction: &Contraction,
        index: &[Expr],
        term: &[Expr],
    ) -> (Option<Val<'k>>, Vec<Val<'k>>) {
        if contraction.is_dot() {
            return (None, [0, 1].map(|operand| self.factor_of_term(contraction, operand, index, term)).into());
        }
        let (inputs, indices): (Vec<Value>, Vec<_>) = contraction.term(index, term).into_iter().unzip();
        match contraction.tap(index, term) {
            Some(tap) => self.under(&tap, &inputs),
            None => (None, inputs.iter().zip(indices).map(|(input, at)| self.exact_element(*input, &at)).collect()),
        }
    }

    /// What operand number `operand` of a dot or a convolution gives to one term.
    pub(super) fn factor_of_term(
        &self,
        contraction: &Contraction,
        operand: usize,
        index: &[Expr],
        term: &[Expr],
    ) -> Val<'k> {
        let (value, read) = contraction.term(index, term).swap_remove(operand);
        let Some(tap) = contraction.tap(index, term).filter(|_| operand == 0) else {
            return self.exact_element(value, &read);
        };
        // A convolution's padding is zeros, which do not cancel an infinite weight.
        let (is_element, pixel) = self.under(&tap, &[value]);
        mask(is_element, pixel[0], self.zero_of(value))
    }

    /// Whether `tap` lies on an element, unless it always does, and the nearest element of each of `inputs`.
    pub fn under(&self, tap: &Tap, inputs: &[Value]) -> (Option<Val<'k>>, Vec<Val<'k>>) {
        if self.element_count(inputs[0]) == 0 {
            return (Some(self.k.int(Prim::Bool, 0)), inputs.iter().map(|input| self.zero_of(*input)).collect());
        }
        let (is_inside, index) = self.confine_index(&tap.index, self.shape(inputs[0]));
        let gaps = tap.gaps.iter().filter(|gap| gap.as_constant() != Some(0));
        let is_element = all(gaps.map(|gap| self.index(gap).eq(0)).chain(is_inside));
        (is_element, inputs.iter().map(|input| self.exact_element(*input, &index)).collect())
    }

    /// Whether `index` is inside `shape`, unless it always is, and the nearest index that is.
    pub fn confine_index(&self, index: &[Expr], shape: &[i64]) -> (Option<Val<'k>>, Vec<Expr>) {
        let confined = index.iter().zip(shape).map(|(axis, size)| self.confine(axis, Range::below(*size)));
        let (conditions, index): (Vec<_>, Vec<_>) = confined.unzip();
        (all(conditions.into_iter().flatten()), index)
    }

    pub fn zero_of(&self, value: Value) -> Val<'k> {
        self.k.int(self.prim(value), 0)
    }
}
