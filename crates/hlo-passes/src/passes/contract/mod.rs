//! Networks of dots, multiplies, sums and movements, computed in their cheapest order.
//!
//! [`network`] reads the ops behind a value as a sum of einsums. [`terms`], [`unmask`] and [`order`] plan it, and
//! [`emit`] writes the plan. Here we choose how much to read: a shared product or a sum may be better left as it is.

mod emit;
mod labels;
mod masks;
mod network;
mod order;
mod plan;
mod roots;
mod solve;
mod structured;
mod terms;
mod twins;
mod unmask;

use hlo_ir::ops::Precision;
use hlo_ir::{ElementType, FpMode, Function, Op, Position, Value};

use self::emit::Emitter;
use self::labels::{Label, Labels};
use self::network::{Reach, Reading};
use self::plan::{Plan, Planner};
use self::roots::{adds_related_dots, is_dot, reads_repeats};
use self::terms::Term;
use crate::costed::{CostedRewrite, Draft, Judge, costed_rewrites};
use crate::rewrite::is_sum;
use crate::rules::Node;

costed_rewrites! {
    /// A network of dots, multiplies and sums is computed in its cheapest order.
    ///
    /// Identity, diagonal, one-hot and triangular matrices and zero padding are never made, and an inverse is applied by
    /// a solve. For floats it takes `--fp=fast`.
    CONTRACTION_ORDER = "contraction_order";
    /// A dot reads a tensor once where it read copies of it, as attention with grouped heads does.
    DOT_OF_REPEATS = "dot_of_repeats";
    /// A dot that is an earlier one with its operands swapped is the transpose of that one.
    TRANSPOSED_TWIN = "transposed_twin";
}

/// The most choices of one network that are tried both ways.
const MAX_CHOICES: usize = 8;

pub fn run(function: &mut Function, judge: &Judge) {
    let ops = Vec::from_iter(function.walk(function.body()));
    twins::merge(function, &Vec::from_iter(ops.iter().copied().filter(|op| is_dot(function, *op))), judge);
    let mut pending = ops;
    while let Some(root) = pending.pop() {
        let checkpoint = function.checkpoint();
        if !function.is_erased(root) && rewrite(function, root, judge) {
            // A network too large to be read at once goes on behind the new ops.
            pending.extend(function.ops_since(checkpoint).into_iter().filter(|op| is_dot(function, *op)).take(1));
        }
    }
}

fn rewrite(function: &mut Function, root: Op, judge: &Judge) -> bool {
    let element = function.results(root).next().and_then(|it| Some(function.ty(it).as_static_tensor()?.element()));
    let Some(element) = element.filter(|it| it.is_integer() || it.bits() >= 16) else { return false };
    if reads_repeats(function, root)
        && attempt(function, root, Reach::Movements, judge, &DOT_OF_REPEATS, FpMode::Strict).is_ok()
    {
        return true;
    }
    let needs = if element.is_integer() { FpMode::Strict } else { FpMode::Fast };
    let is_root = || is_dot(function, root) || is_sum(function, root) || adds_related_dots(function, root);
    // In f16 another order overflows on ordinary data: a sum of 4,096 values near 20 does.
    if element == ElementType::F16 || !judge.allows(&CONTRACTION_ORDER, needs) || !is_root() {
        return false;
    }
    match attempt(function, root, Reach::Shared, judge, &CONTRACTION_ORDER, needs) {
        Err(Refusal::WithPartners) => attempt(function, root, Reach::Private, judge, &CONTRACTION_ORDER, needs).is_ok(),
        outcome => outcome.is_ok(),
    }
}

enum Refusal {
    Alone,
    /// The root may yet gain without them.
    WithPartners,
}

fn attempt(
    function: &mut Function,
    root: Op,
    reach: Reach,
    judge: &Judge,
    rewrite: &CostedRewrite,
    needs: FpMode,
) -> Result<(), Refusal> {
    let first =
        best(function, root, reach, judge).filter(|it| judge.pays(it.saved, it.plan.time)).ok_or(Refusal::Alone)?;
    let mut candidates = vec![first];
    for partner in candidates[0].partners.clone() {
        if candidates.iter().all(|candidate| !candidate.opened.contains(&partner)) {
            candidates.extend(best(function, partner, reach, judge));
        }
    }
    let refusal = if candidates[0].partners.is_empty() { Refusal::Alone } else { Refusal::WithPartners };
    let mut draft = Draft::new(function, root);
    let is_written = candidates.iter().all(|candidate| candidate.write(&mut draft, reach).is_some());
    (is_written && judge.settle(draft, rewrite, needs)).then_some(()).ok_or(refusal)
}

struct Candidate {
    root: Op,
    plan: Plan,
    labels: Labels,
    result: Vec<Label>,
    element: ElementType,
    precision: Precision,
    /// The time of the ops that it replaces.
    saved: f64,
    opened: Vec<Op>,
    optional: Vec<Value>,
    partners: Vec<Op>,
}

/// Starts from reading all that it can, and then leaves each choice out in turn.
fn best(function: &Function, root: Op, reach: Reach, judge: &Judge) -> Option<Candidate> {
    let mut closed = Vec::new();
    let mut best = Candidate::closing(function, root, reach, &mut closed, judge)?;
    let choices = Vec::from_iter(best.optional.iter().copied().take(MAX_CHOICES));
    let singly = choices.iter().map(std::slice::from_ref);
    for values in singly.chain((choices.len() > 1).then_some(&choices[..])) {
        let mut trial = [&closed[..], values].concat();
        if values.iter().any(|value| best.optional.contains(value))
            && let Some(other) = Candidate::closing(function, root, reach, &mut trial, judge)
            && other.saved - other.plan.time >= best.saved - best.plan.time
        {
            (best, closed) = (other, trial);
        }
    }
    Some(best)
}

impl Candidate {
    /// Adds to `closed` the values whose structure turns out to be of no use.
    fn closing(function: &Function, root: Op, reach: Reach, closed: &mut Vec<Value>, judge: &Judge) -> Option<Self> {
        for _ in 0..MAX_CHOICES {
            match Self::of(function, root, reach, closed, judge) {
                Ok(candidate) => return Some(candidate),
                Err(blamed) => closed.push(blamed?),
            }
        }
        None
    }

    fn of(function: &Function, root: Op, reach: Reach, closed: &[Value], judge: &Judge) -> Result<Self, Option<Value>> {
        let element = Node::of(function, root).ok_or(None)?.ty.element();
        let (reading, products, axes) = Reading::of(function, root, reach, closed).ok_or(None)?;
        let Reading { labels, opened, optional, saved, partners, precision, .. } = reading;
        let mut planner = Planner { judge, element, labels };
        let terms: Vec<Term> = products.iter().map(|product| Term::of(product, &planner)).collect::<Result<_, _>>()?;
        // Summing one operand first would round otherwise, and a dot that sums nothing still adds a zero.
        let stays_dot = |term: &Term| term.summed != 0 && term.tensors.iter().all(|it| term.summed & !it.set() == 0);
        if reach == Reach::Movements && !terms.iter().all(stays_dot) {
            return Err(None);
        }
        let plan = planner.plan_sum(&terms)?;
        // Multiplies and sums were exact to the last bit of their type, which a dot by default is not.
        let precision = precision.unwrap_or(Precision::Highest);
        let (result, saved, labels) = (planner.labels.flatten(&axes), judge.time(saved), planner.labels);
        Ok(Self { root, plan, labels, result, element, precision, saved, opened, optional, partners })
    }

    fn write(&self, draft: &mut Draft, reach: Reach) -> Option<()> {
        draft.move_to(Position::Before(self.root), self.root);
        let Self { labels, element, precision, .. } = self;
        let needs_dot = reach == Reach::Movements;
        let mut emitter = Emitter { draft, labels, element: *element, precision: *precision, needs_dot };
        let value = emitter.emit_as(&self.plan, &self.result)?;
        let old = draft.function().result(self.root);
        let new = draft.reshape(value, draft.ty(old).shape());
        draft.replace(old, new);
        Some(())
    }
}
