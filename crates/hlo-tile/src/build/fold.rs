//! Reductions, dots, windows and convolutions, as folds over their terms.

use hlo_fusion::Contraction;
use hlo_index::{Constraint, Expr};
use hlo_ir as ir;

use super::Builder;
use crate::ir::{Axis, Combiner, Fold, Reduce, Stmt, Value};

impl Builder<'_> {
    /// Each lane runs through all the terms of its own element.
    pub(super) fn contract(&mut self, contraction: &Contraction, index: &[Expr]) -> Vec<Value> {
        let initial = self.initial_values(contraction);
        if contraction.term_count() == 0 {
            return if initial.is_empty() { vec![self.zero(self.function.result(contraction.op()))] } else { initial };
        }
        let axes = Vec::from_iter(contraction.shape.iter().map(|size| Axis::serial(self.var(*size))));
        let term = Vec::from_iter(axes.iter().map(|axis| Expr::from(axis.var)));
        let (body, fold) = self.scoped(|builder| Fold { initial, ..builder.fold(contraction, index, &term) });
        let (results, axes) = (fold.results.clone(), axes.into_iter().filter(|axis| axis.size() > 1).collect());
        self.push(Stmt::Reduce(Reduce { axes, body, folds: vec![fold] }));
        results
    }

    /// Writes one term of the element at `index`. The fold has no initial values yet.
    pub(crate) fn fold(&mut self, contraction: &Contraction, index: &[Expr], term: &[Expr]) -> Fold {
        let types = Vec::from_iter(self.function.results(contraction.op()).map(|result| self.element_type(result)));
        let (elements, mask) = if contraction.is_dot() {
            ([0, 1].map(|operand| self.factor(contraction, operand, index, term)).into(), None)
        } else {
            let inputs = contraction.term(index, term);
            let elements = Vec::from_iter(inputs.iter().map(|(input, at)| self.element_near(*input, at)));
            (elements, self.mask(self.tap_constraints(contraction, inputs[0].0, index, term)))
        };
        // Each term is first converted to the type of its result, as the specification has it.
        let terms = elements.into_iter().zip(types.iter().cycle()).map(|(it, ty)| self.convert(it, *ty)).collect();
        let results = types.iter().map(|element| self.value(*element)).collect();
        Fold { combiner: self.combiner(contraction), terms, mask, initial: Vec::new(), results }
    }

    pub fn combiner(&mut self, contraction: &Contraction) -> Combiner {
        match contraction.combiner() {
            Some(hlo_fusion::Combiner { op, identity }) => Combiner::Op { op, identity },
            None => Combiner::Region(self.body(self.function.regions(contraction.op())[0])),
        }
    }

    /// In the types of the results.
    pub fn initial_values(&mut self, contraction: &Contraction) -> Vec<Value> {
        let pairs = contraction.initial_values().iter().zip(self.function.results(contraction.op()));
        Vec::from_iter(pairs.map(|(initial, result)| {
            let element = self.element(*initial, &[]);
            self.convert(element, self.element_type(result))
        }))
    }

    /// What operand number `operand` of a dot or a convolution gives to one term, in its own type.
    pub fn factor(&mut self, contraction: &Contraction, operand: usize, index: &[Expr], term: &[Expr]) -> Value {
        let (value, read) = contraction.term(index, term).swap_remove(operand);
        let element = self.element_near(value, &read);
        let mut constraints = if operand == 0 { self.tap_constraints(contraction, value, index, term) } else { vec![] };
        constraints.retain(|constraint| !constraint.always_holds());
        if constraints.is_empty() {
            return element;
        }
        // A convolution's padding is zeros, which do not cancel an infinite weight.
        let zero = self.zero(value);
        self.masked(constraints, element, zero)
    }

    fn tap_constraints(&self, of: &Contraction, input: ir::Value, index: &[Expr], term: &[Expr]) -> Vec<Constraint> {
        of.tap(index, term).map(|tap| tap.constraints(self.shape(input))).unwrap_or_default()
    }
}
