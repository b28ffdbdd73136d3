//! Reductions and dots. By default each lane runs through all the terms of its own element.

use hlo_fusion::{Combiner, Contraction};
use hlo_index::{Expr, Range};
use hlo_ir::{Elementwise, Op, OpKind, Region};

use super::convert::{convert, widen};
use super::{Emitter, elementwise, mask};
use crate::Val;

impl<'k> Emitter<'k> {
    pub(super) fn contract(&self, contraction: &Contraction, index: &[Expr]) -> Vec<Val<'k>> {
        let lanes = index.iter().map(|axis| self.lanes_of(axis)).max().unwrap_or(1);
        if let Some(combiner) = contraction.combiner() {
            let add = |term: &[Expr], sum| self.accumulate(contraction, combiner, index, term, sum);
            let total = self.sum_terms((&contraction.shape, &[]), combiner, self.identity(combiner, lanes), &add);
            return vec![self.conclude(contraction, combiner, total)];
        }
        let op = contraction.op();
        let initial: Vec<Val> = contraction.initial_values().iter().map(|x| self.exact_element(*x, &[])).collect();
        self.fold_terms(&contraction.shape, &[], &self.as_results(op, &initial, lanes), &|term, state| {
            let (counts, elements) = self.term(contraction, index, term);
            self.update(op, state, &elements).into_iter().zip(state).map(|(new, old)| mask(counts, new, *old)).collect()
        })
    }

    /// `elements`, converted to the types of the results of `op`.
    pub fn as_results(&self, op: Op, elements: &[Val<'k>], lanes: u32) -> Vec<Val<'k>> {
        let results = self.function.results(op);
        elements.iter().zip(results).map(|(x, result)| convert(*x, self.prim(result)).splat(lanes)).collect()
    }

    /// What the last region of `op` makes of `state` and the next `elements`.
    pub fn update(&self, op: Op, state: &[Val<'k>], elements: &[Val<'k>]) -> Vec<Val<'k>> {
        let (regions, lanes) = (self.function.regions(op), state[0].lanes());
        let arguments = [state, &self.as_results(op, elements, lanes)].concat();
        self.as_results(op, &self.call(regions[regions.len() - 1], &arguments), lanes)
    }

    /// What a partial result starts from. Narrow floats are accumulated in `F32`.
    pub fn identity(&self, combiner: Combiner, lanes: u32) -> Val<'k> {
        widen(self.k.constant(combiner.identity)).splat(lanes)
    }

    /// Joins one term of the element at `index` to a partial result.
    pub fn accumulate(
        &self,
        contraction: &Contraction,
        combiner: Combiner,
        index: &[Expr],
        term: &[Expr],
        partial: Val<'k>,
    ) -> Val<'k> {
        let prim = self.prim(self.function.result(contraction.op()));
        let (counts, elements) = self.term(contraction, index, term);
        let factors: Vec<Val> = elements.into_iter().map(|x| widen(convert(x, prim))).collect();
        let joined = match factors[..] {
            [a, b] => multiply_add(a, b, partial, true),
            _ => Self::combine(combiner, partial, factors[0]),
        };
        mask(counts, joined, partial)
    }

    pub fn combine(combiner: Combiner, a: Val<'k>, b: Val<'k>) -> Val<'k> {
        elementwise::apply(combiner.op, &[a, b])
    }

    /// The result, from the total of all terms. The initial value counts once, however the terms were shared out.
    pub fn conclude(&self, contraction: &Contraction, combiner: Combiner, total: Val<'k>) -> Val<'k> {
        let result = self.function.result(contraction.op());
        let initial =
            contraction.initial_values().iter().map(|x| convert(self.exact_element(*x, &[]), self.prim(result)));
        self.rounded(initial.fold(total, |total, initial| Self::combine(combiner, initial, total)), result)
    }

    /// One loop for each axis of `shape` that `outer` has not yet fixed.
    pub fn fold_terms(&self, shape: &[i64], outer: &[Expr], state: &[Val<'k>], step: &Step<'_, 'k>) -> Vec<Val<'k>> {
        let Some(&size) = shape.get(outer.len()) else { return step(outer, state) };
        self.k.count((self.number(0), self.number(size), 1), state, |counter, state| {
            self.fold_terms(shape, &[outer, &[self.variable(counter, Range::below(size))]].concat(), state, step)
        })
    }

    /// Runs a region on scalars. Each op is computed afresh, since what is known of it is from other arguments.
    pub fn call(&self, region: Region, arguments: &[Val<'k>]) -> Vec<Val<'k>> {
        let function = self.function;
        function.arguments(region).iter().zip(arguments).for_each(|(value, x)| self.define(*value, &[], *x));
        for op in function.ops(region) {
            if !matches!(function.kind(op), OpKind::Return(_)) && self.shape(function.result(op)).is_empty() {
                self.evaluate(op, &[]);
            }
        }
        function.returned(region).iter().map(|value| self.exact_element(*value, &[])).collect()
    }
}

/// `a * b + sum` in any widened type, rounded once if it is a float and `may_fuse`.
pub(crate) fn multiply_add<'k>(a: Val<'k>, b: Val<'k>, sum: Val<'k>, may_fuse: bool) -> Val<'k> {
    if may_fuse && sum.prim().is_float() {
        return a.fma(b, sum);
    }
    add(sum, elementwise::apply(Elementwise::Multiply, &[a, b]))
}

pub(crate) fn add<'k>(a: Val<'k>, b: Val<'k>) -> Val<'k> {
    elementwise::apply(Elementwise::Add, &[a, b])
}

/// From the index of a term and the state before it, the state after it.
type Step<'a, 'k> = dyn Fn(&[Expr], &[Val<'k>]) -> Vec<Val<'k>> + 'a;
