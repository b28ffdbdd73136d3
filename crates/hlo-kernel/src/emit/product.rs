//! The two ends of a matrix product: its factors, with what is fused before them, and what follows its sums.

use hlo_fusion::{Contraction, Product, Side};
use hlo_index::Expr;

use super::convert::{convert, widen};
use super::{Emitter, Source};
use crate::Val;
use crate::ir::Prim;

impl<'k> Emitter<'k> {
    /// The element of `side` at a batch, a line and a depth that are all in range, in its operand's type.
    pub fn factor(&self, product: &Product, side: Side, at: [&Expr; 3]) -> Val<'k> {
        let (contraction, (element, term)) =
            (Contraction::of(self.function, product.op).expect("a product is one"), product.locate(side, at));
        self.factor_of_term(&contraction, product.operand(side), &element, &term)
    }

    /// The type in which the terms are summed.
    pub fn accumulator_type(&self, product: &Product) -> Prim {
        self.prim(self.function.result(product.op)).widened()
    }

    /// A factor in the type of the sums. It passes through the type of the result, as the specification has it.
    pub fn as_summand(&self, product: &Product, factor: Val<'k>) -> Val<'k> {
        widen(convert(factor, self.prim(self.function.result(product.op))))
    }

    /// Makes the loads that [`Self::run_epilogue`] will need for `lanes` elements, which then finds them made.
    pub fn load_for_sums(&self, product: &Product, places: &[usize], start: &Expr, lanes: u32) {
        let (result, position) = (self.function.result(product.op), start.clone() + self.lane(lanes));
        self.supply(result, Source::Element(self.zero_of(result)));
        self.loads_of(|| places.iter().for_each(|place| _ = self.element_at(self.results()[*place], &position)));
    }

    /// Computes and writes the results at `places` from `sums`, which are those from the position `start` on.
    pub fn run_epilogue(&self, product: &Product, places: &[usize], start: &Expr, sums: Val<'k>) {
        let result = self.function.result(product.op);
        self.supply(result, Source::Element(self.rounded(convert(sums, self.accumulator_type(product)), result)));
        self.store_results(places, start, sums.lanes(), false);
    }
}
