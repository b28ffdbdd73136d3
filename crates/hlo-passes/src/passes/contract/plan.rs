//! One way to compute a contraction, with its estimated time.

use std::rc::Rc;

use hlo_analysis::Cost;
use hlo_ir::{ElementType, Scalar, Value};

use super::labels::{Label, LabelSet, Labels, has, set_of};
use super::solve::Solve;
use crate::costed::Judge;
use crate::rules::Run;

/// A tensor with one axis for each label.
pub struct Tensor {
    pub labels: Vec<Label>,
    pub step: Step,
    /// Of this step and all those before it.
    pub time: f64,
}

pub type Plan = Rc<Tensor>;

/// An operand is broadcast to any label that a step needs and it lacks.
pub enum Step {
    Leaf(Value),
    Constant(Scalar),
    /// A run of each axis, which may then have another label.
    Slice(Plan, Vec<Run>),
    /// The elements whose positions along two axes are equal. The second axis goes.
    Diagonal(Plan, [usize; 2]),
    /// Zeros before and after the axis `inner`, which becomes `outer`.
    Pad {
        source: Plan,
        inner: Label,
        outer: Label,
        low: i64,
    },
    /// Over the labels that the result lacks.
    Sum(Plan),
    Product(Plan, Plan),
    Add(Plan, Plan),
    /// The running totals along the axis that becomes `to`, without the nearest `skipped` elements.
    Scan {
        source: Plan,
        to: Label,
        is_reversed: bool,
        skipped: i64,
    },
    /// The elements at `class = index`, and zeros where there is no such class.
    Gather {
        source: Plan,
        class: Label,
        index: Plan,
    },
    /// Adds each element at `class = index`.
    Scatter {
        source: Plan,
        class: Label,
        index: Plan,
    },
    /// 1 where the index is among so many classes, and 0 elsewhere.
    InRange(Plan, i64),
    /// The labels are the batch's, then the one that replaces `from`, then the rest.
    Solve {
        solve: Solve,
        source: Plan,
        batch: usize,
        from: Label,
    },
}

impl Tensor {
    pub fn set(&self) -> LabelSet {
        set_of(&self.labels)
    }

    pub fn labels_without(&self, set: LabelSet) -> impl Iterator<Item = Label> {
        self.labels.iter().copied().filter(move |label| !has(set, *label))
    }
}

pub struct Planner<'a> {
    pub judge: &'a Judge<'a>,
    pub element: ElementType,
    pub labels: Labels,
}

impl Planner<'_> {
    pub fn leaf(&self, labels: Vec<Label>, step: Step) -> Plan {
        Rc::new(Tensor { labels, step, time: 0.0 })
    }

    /// A step that reads `operands`, and spends `flops` on each element of its result.
    pub fn step(&self, labels: Vec<Label>, step: Step, operands: &[&Plan], flops: f64) -> Plan {
        let written = self.labels.elements(set_of(&labels));
        // A slice or a gather reads no more than it writes.
        let most = if matches!(step, Step::Sum(_) | Step::Scatter { .. }) { f64::MAX } else { written };
        let read: f64 = operands.iter().map(|it| self.labels.elements(it.set()).min(most)).sum();
        let time = self.time(Cost { flops: flops * written, ..Cost::default() }, read + written);
        Rc::new(Tensor { labels, step, time: time + operands.iter().map(|it| it.time).sum::<f64>() })
    }

    /// Of one kernel that also moves so many elements.
    pub fn time(&self, arithmetic: Cost, elements: f64) -> f64 {
        self.judge.time(Cost { bytes: elements * self.element.bytes() as f64, launches: 1.0, ..arithmetic })
    }

    pub fn product_time(&self, a: LabelSet, b: LabelSet, result: LabelSet) -> f64 {
        let is_dot = a | b != result;
        let flops = self.labels.elements(a | b) * if is_dot { 2.0 } else { 1.0 };
        let matmul_flops = if is_dot && !self.element.is_integer() { flops } else { 0.0 };
        let elements = [a, b, result].map(|set| self.labels.elements(set)).iter().sum();
        self.time(Cost { flops, matmul_flops, ..Cost::default() }, elements)
    }

    /// Its labels are in the order that a dot gives them. Those that it sums over are in both operands.
    pub fn product(&self, a: Plan, b: Plan, keep: LabelSet) -> Plan {
        let (left, right) = (a.set(), b.set());
        let labels: Vec<Label> = if (left | right) & !keep == 0 {
            let (large, small) =
                if self.labels.elements(left) < self.labels.elements(right) { (&b, &a) } else { (&a, &b) };
            large.labels.iter().copied().chain(small.labels_without(large.set())).collect()
        } else {
            a.labels_without(!(right & keep)).chain(a.labels_without(right)).chain(b.labels_without(left)).collect()
        };
        let time = a.time + b.time + self.product_time(left, right, set_of(&labels));
        Rc::new(Tensor { labels, step: Step::Product(a, b), time })
    }

    pub fn sum(&self, source: Plan, keep: LabelSet) -> Plan {
        if source.set() & !keep == 0 {
            return source;
        }
        let terms = self.labels.elements(source.set() & !keep);
        self.step(source.labels_without(!keep).collect(), Step::Sum(source.clone()), &[&source], terms)
    }

    pub fn add(&self, a: Plan, b: Plan) -> Plan {
        let labels = a.labels.iter().copied().chain(b.labels_without(a.set())).collect();
        self.step(labels, Step::Add(a.clone(), b.clone()), &[&a, &b], 1.0)
    }

    /// `source` with the positions of `from` that start at `start` as the label `to`, which it may already have.
    pub fn restrict(&self, source: &Plan, from: Label, start: i64, to: Label) -> Plan {
        let Some(axis) = source.labels.iter().position(|label| *label == from).filter(|_| from != to) else {
            return source.clone();
        };
        let mut runs = Vec::from_iter(self.labels.shape(&source.labels).into_iter().map(Run::whole));
        let mut labels = source.labels.clone();
        (runs[axis], labels[axis]) = (Run::new(start, 1, self.labels.size(to)), to);
        let sliced =
            Rc::new(Tensor { labels: labels.clone(), step: Step::Slice(source.clone(), runs), time: source.time });
        let Some(other) = source.labels.iter().position(|label| *label == to) else { return sliced };
        labels.remove(axis);
        self.step(labels, Step::Diagonal(sliced.clone(), [other, axis]), &[&sliced], 32.0)
    }
}
