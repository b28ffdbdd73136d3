//! Planning a sum of products, with common factors taken out.

use hlo_eval::evaluate_scalar;
use hlo_ir::{Elementwise, Scalar, Value};

use super::labels::{Axis, Label, LabelSet, Labels, has, members, set_of};
use super::network::{Factor, Product};
use super::order::Inverse;
use super::plan::{Plan, Planner, Step};

/// A plan, or a value that was taken in and must be left as a factor after all. With no value, nothing helps.
pub type Planned = Result<Plan, Option<Value>>;

/// A product whose labels are final.
#[derive(Clone)]
pub struct Term {
    pub coefficient: Scalar,
    pub tensors: Vec<Plan>,
    pub inverses: Vec<Inverse>,
    pub masks: Vec<Mask>,
    pub summed: LabelSet,
}

impl Term {
    pub fn of(product: &Product, planner: &Planner) -> Result<Self, Option<Value>> {
        let labels: &Labels = &planner.labels;
        let (coefficient, summed) = (product.coefficient, set_of(&labels.flatten(&product.summed)));
        let mut term = Self { coefficient, tensors: Vec::new(), inverses: Vec::new(), masks: Vec::new(), summed };
        for &(ref factor, origin) in &product.factors {
            let single =
                |axis: &Axis| if let [label] = labels.flatten([axis])[..] { Ok(label) } else { Err(Some(origin)) };
            let leaf = |value: &Value, axes: &[Axis]| planner.leaf(labels.flatten(axes), Step::Leaf(*value));
            let pattern = match factor {
                Factor::Tensor(value, axes) => {
                    term.tensors.push(leaf(value, axes));
                    continue;
                }
                Factor::Inverse { solve, batch, row, column } => {
                    let (batch, row, column) =
                        (batch.iter().map(single).collect::<Result<_, _>>()?, single(row)?, single(column)?);
                    term.inverses.push(Inverse { origin, solve: *solve, batch, row, column });
                    continue;
                }
                Factor::Diagonal { a, b, offset } => Pattern::Diagonal([single(a)?, single(b)?], *offset),
                Factor::Triangle { low, high, offset } => Pattern::Triangle([single(low)?, single(high)?], *offset),
                Factor::OneHot { class, index, axes } => Pattern::OneHot(single(class)?, leaf(index, axes)),
            };
            term.masks.push(Mask { origin, pattern });
        }
        Ok(term)
    }

    /// The labels of its masks and inverses.
    pub fn structured_labels(&self) -> LabelSet {
        self.masks.iter().map(Mask::set).chain(self.inverses.iter().map(Inverse::set)).fold(0, |a, b| a | b)
    }

    pub fn labels(&self) -> LabelSet {
        self.tensors.iter().fold(self.structured_labels(), |set, tensor| set | tensor.set())
    }
}

#[derive(Clone)]
pub struct Mask {
    pub origin: Value,
    pub pattern: Pattern,
}

/// Where a mask is 1.
#[derive(Clone)]
pub enum Pattern {
    /// `first == second + offset`
    Diagonal([Label; 2], i64),
    /// `first <= second + offset`
    Triangle([Label; 2], i64),
    /// The label equals the element of the index.
    OneHot(Label, Plan),
}

impl Mask {
    pub fn set(&self) -> LabelSet {
        match &self.pattern {
            Pattern::Diagonal(labels, _) | Pattern::Triangle(labels, _) => set_of(labels),
            Pattern::OneHot(class, index) => index.set() | 1 << class,
        }
    }
}

impl Planner<'_> {
    /// The sum of `terms`. It has those labels that a term has and does not sum over.
    pub fn plan_sum(&mut self, terms: &[Term]) -> Planned {
        let plans = terms.iter().map(|term| self.plan_term(term.clone())).collect::<Result<Vec<_>, _>>()?;
        let plain = plans.into_iter().reduce(|a, b| self.add(a, b)).ok_or(None)?;
        Ok(self.factored(terms).filter(|factored| factored.time < plain.time).unwrap_or(plain))
    }

    pub fn plan_term(&mut self, mut term: Term) -> Planned {
        if !term.masks.is_empty() {
            return self.remove_mask(term);
        }
        // Summing over a label that no factor has counts its positions.
        let wide = term.coefficient.ty();
        for label in members(term.summed & !term.labels()) {
            let positions = Scalar::from_int(wide, self.labels.size(label).into());
            term.coefficient =
                evaluate_scalar(Elementwise::Multiply, &[term.coefficient, positions], wide).ok_or(None)?;
        }
        let scale = term.coefficient.convert(self.element);
        if !self.element.is_integer() && !survives(term.coefficient, scale) {
            return Err(None);
        }
        let (keep, blame) = (!term.summed, term.inverses.first().map(|inverse| inverse.origin));
        let (scale, is_one) =
            (self.leaf(Vec::new(), Step::Constant(scale)), scale == Scalar::from_int(self.element, 1));
        let elements = |set: LabelSet| self.labels.elements(set);
        let result = elements(term.labels() & keep);
        let smallest = term.tensors.iter_mut().min_by(|a, b| elements(a.set()).total_cmp(&elements(b.set())));
        match smallest {
            None => term.tensors.push(scale),
            Some(_) if is_one => {}
            Some(smallest) if elements(smallest.set()) < result => {
                *smallest = self.product(smallest.clone(), scale, !0)
            }
            Some(_) => {
                return Ok(self.product(self.contract(&term.tensors, &term.inverses, keep).ok_or(blame)?, scale, !0));
            }
        }
        self.contract(&term.tensors, &term.inverses, keep).ok_or(blame)
    }

    /// The sum, with the tensor that most terms have taken out of them.
    fn factored(&mut self, terms: &[Term]) -> Option<Plan> {
        let is_plain = |term: &&Term| term.masks.is_empty() && term.inverses.is_empty();
        let candidates =
            terms.iter().filter(is_plain).flat_map(|term| term.tensors.iter().map(|it| (it, term.summed & it.set())));
        let divided = |(factor, summed): (&Plan, LabelSet)| {
            let quotient = |term: &Term| is_plain(&term).then(|| self.divide(term, factor, summed))?;
            (Vec::from_iter(terms.iter().map(quotient)), factor.clone(), summed)
        };
        let rank = |(quotients, factor, _): &(Vec<Option<Term>>, Plan, _)| {
            (quotients.iter().flatten().count(), self.labels.elements(factor.set()) as u64)
        };
        (terms.len() > 1).then_some(())?;
        let (quotients, factor, summed) = candidates.map(divided).max_by_key(rank).filter(|it| rank(it).0 > 1)?;
        let others =
            Vec::from_iter(terms.iter().zip(&quotients).filter(|(_, it)| it.is_none()).map(|(term, _)| term.clone()));
        let inner = self.plan_sum(&Vec::from_iter(quotients.into_iter().flatten())).ok()?;
        let product = self.contract(&[factor, inner], &[], !summed)?;
        if others.is_empty() { Some(product) } else { self.plan_sum(&others).ok().map(|rest| self.add(product, rest)) }
    }

    /// `term` without `factor`, and without the sum over that factor's labels `summed`.
    fn divide(&self, term: &Term, factor: &Plan, summed: LabelSet) -> Option<Term> {
        let Step::Leaf(value) = factor.step else { return None };
        let corresponds = |(own, other): (&Label, &Label)| match has(summed, *other) {
            true => has(term.summed, *own) && self.labels.size(*own) == self.labels.size(*other),
            false => own == other && !has(term.summed, *own),
        };
        let at = term.tensors.iter().position(|tensor| {
            matches!(tensor.step, Step::Leaf(other) if other == value)
                && tensor.labels.len() == factor.labels.len()
                && tensor.labels.iter().zip(&factor.labels).all(corresponds)
        })?;
        let mut quotient = term.clone();
        let own = quotient.tensors.remove(at);
        // The term may use the factor's labels for sums of its own.
        (summed & !own.set() & (term.labels() | term.summed) == 0).then_some(())?;
        quotient.summed &= !own.set();
        let renamed =
            |label: &Label| own.labels.iter().position(|it| it == label).map_or(*label, |at| factor.labels[at]);
        for tensor in &mut quotient.tensors {
            let Step::Leaf(value) = tensor.step else { return None };
            *tensor = self.leaf(tensor.labels.iter().map(renamed).collect(), Step::Leaf(value));
        }
        Some(quotient)
    }
}

/// Whether merged scales neither overflowed nor underflowed on their way to the type of the tensors.
fn survives(wide: Scalar, narrow: Scalar) -> bool {
    let parts = |it: Scalar| {
        if it.ty().is_complex() { [it.parts().0.to_f64(), it.parts().1.to_f64()] } else { [it.to_f64(), 0.0] }
    };
    parts(wide).into_iter().zip(parts(narrow)).all(|(wide, narrow)| (wide - narrow).abs() <= wide.abs() / 128.0)
}
