//! The cheapest order in which to multiply factors: exact for a few, and greedy for more.

use std::rc::Rc;

use hlo_analysis::Cost;
use hlo_ir::Value;

use super::labels::{Label, LabelSet, has, set_of};
use super::plan::{Plan, Planner, Step, Tensor};
use super::solve::Solve;

/// Trying every order takes 3^n steps.
const MAX_EXACT: usize = 8;

/// The inverse of a triangular matrix.
#[derive(Clone)]
pub struct Inverse {
    pub origin: Value,
    pub solve: Solve,
    pub batch: Vec<Label>,
    pub row: Label,
    pub column: Label,
}

impl Inverse {
    pub fn set(&self) -> LabelSet {
        set_of(&self.batch) | set_of(&[self.row, self.column])
    }
}

#[derive(Clone)]
enum Operand<'a> {
    Tensor(Plan),
    Inverse(&'a Inverse),
}

impl Operand<'_> {
    fn set(&self) -> LabelSet {
        match self {
            Self::Tensor(plan) => plan.set(),
            Self::Inverse(inverse) => inverse.set(),
        }
    }

    fn plan(self) -> Option<Plan> {
        if let Self::Tensor(plan) = self { Some(plan) } else { None }
    }
}

impl Planner<'_> {
    /// The product of the operands, summed over all labels but `keep`. `None` if an inverse has nothing to solve for.
    pub fn contract(&self, tensors: &[Plan], inverses: &[Inverse], keep: LabelSet) -> Option<Plan> {
        let mut operands =
            Vec::from_iter(tensors.iter().cloned().map(Operand::Tensor).chain(inverses.iter().map(Operand::Inverse)));
        for at in 0..tensors.len() {
            operands[at] = Operand::Tensor(self.sum(tensors[at].clone(), needed(&operands, [at; 2], keep)));
        }
        if operands.len() <= MAX_EXACT {
            return self.cheapest_order(&operands, keep);
        }
        let growth = |a: LabelSet, b: LabelSet, result: LabelSet| {
            self.labels.elements(result) - self.labels.elements(a) - self.labels.elements(b)
        };
        let by_time = self.greedy_order(operands.clone(), keep, |a, b, result| self.product_time(a, b, result));
        by_time.into_iter().chain(self.greedy_order(operands, keep, growth)).min_by(|a, b| a.time.total_cmp(&b.time))
    }

    fn cheapest_order(&self, operands: &[Operand], keep: LabelSet) -> Option<Plan> {
        let all = (1usize << operands.len()) - 1;
        let mut labels = vec![0; all + 1];
        (1..=all).for_each(|subset| {
            labels[subset] = labels[subset & (subset - 1)] | operands[subset.trailing_zeros() as usize].set()
        });
        let mut best: Vec<Option<Operand>> = vec![None; all + 1];
        for subset in 1..=all {
            if subset.is_power_of_two() {
                best[subset] = Some(operands[subset.trailing_zeros() as usize].clone());
                continue;
            }
            let keep = keep | labels[all & !subset];
            let halves = std::iter::successors(Some(subset), |half| Some(half.checked_sub(1)? & subset));
            let pairs = halves.filter(|half| *half != 0 && *half < subset & !half);
            let pairs = pairs.filter_map(|half| Some((best[half].as_ref()?, best[subset & !half].as_ref()?)));
            let timed = pairs.filter_map(|(a, b)| Some((self.joined_time(a, b, keep)?, a, b)));
            let cheapest = timed.min_by(|a, b| a.0.total_cmp(&b.0)).and_then(|(_, a, b)| self.join(a, b, keep));
            best[subset] = cheapest.map(Operand::Tensor);
        }
        best.pop()??.plan()
    }

    fn greedy_order(
        &self,
        mut operands: Vec<Operand>,
        keep: LabelSet,
        rank: impl Fn(LabelSet, LabelSet, LabelSet) -> f64,
    ) -> Option<Plan> {
        while operands.len() > 1 {
            let pairs = (0..operands.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
            let ranked = pairs.filter_map(|pair| {
                let ([a, b], keep) = (pair.map(|at| &operands[at]), needed(&operands, pair, keep));
                let time = self.joined_time(a, b, keep)?;
                // An outer product is the last resort.
                Some(((a.set() & b.set() == 0, rank(a.set(), b.set(), (a.set() | b.set()) & keep), time), pair, keep))
            });
            let (_, [first, second], keep) =
                ranked.min_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal))?;
            operands[first] = Operand::Tensor(self.join(&operands[first], &operands[second], keep)?);
            operands.remove(second);
        }
        operands.pop()?.plan()
    }

    fn joined_time(&self, a: &Operand, b: &Operand, keep: LabelSet) -> Option<f64> {
        match (a, b) {
            (Operand::Tensor(a), Operand::Tensor(b)) => {
                Some(a.time + b.time + self.product_time(a.set(), b.set(), (a.set() | b.set()) & keep))
            }
            _ => Some(self.join(a, b, keep)?.time),
        }
    }

    fn join(&self, a: &Operand, b: &Operand, keep: LabelSet) -> Option<Plan> {
        match (a, b) {
            (Operand::Tensor(a), Operand::Tensor(b)) => Some(self.product(a.clone(), b.clone(), keep)),
            (Operand::Inverse(inverse), Operand::Tensor(source))
            | (Operand::Tensor(source), Operand::Inverse(inverse)) => {
                Some(self.sum(self.solve(inverse, source, keep)?, keep))
            }
            _ => None,
        }
    }

    fn solve(&self, inverse: &Inverse, source: &Plan, keep: LabelSet) -> Option<Plan> {
        let (solve, from, to) = match [inverse.row, inverse.column].map(|label| has(source.set(), label)) {
            [false, true] => (inverse.solve, inverse.column, inverse.row),
            [true, false] => (inverse.solve.transposed(), inverse.row, inverse.column),
            _ => return None,
        };
        (!has(keep, from)).then_some(())?;
        let labels =
            Vec::from_iter(inverse.batch.iter().copied().chain([to]).chain(source.labels_without(inverse.set())));
        let elements = self.labels.elements(set_of(&labels));
        let arithmetic = Cost { flops: elements * self.labels.size(from) as f64, ..Cost::default() };
        let time = source.time + self.time(arithmetic, 2.0 * elements + self.labels.elements(inverse.set()));
        let step = Step::Solve { solve, source: source.clone(), batch: inverse.batch.len(), from };
        Some(Rc::new(Tensor { labels, step, time }))
    }
}

/// The labels that are still needed once the operands at `pair` are joined.
fn needed(operands: &[Operand], pair: [usize; 2], keep: LabelSet) -> LabelSet {
    operands.iter().enumerate().filter(|(at, _)| !pair.contains(at)).fold(keep, |set, (_, other)| set | other.set())
}
