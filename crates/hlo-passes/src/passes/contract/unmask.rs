//! Sums against a mask, done with no mask: by a slice, a scan, a gather or a scatter.

use super::labels::{Label, has, set_of};
use super::plan::{Plan, Planner, Step};
use super::terms::{Pattern, Planned, Term};

/// What finding a place costs, for each element moved.
const INDEXING_FLOPS: f64 = 4.0;
const SCAN_FLOPS: f64 = 8.0;

impl Planner<'_> {
    /// A mask that stays would turn a select into a multiply, so each must go.
    pub fn remove_mask(&mut self, term: Term) -> Planned {
        for (at, mask) in term.masks.iter().enumerate() {
            let mut rest = term.clone();
            rest.masks.remove(at);
            let planned = match mask.pattern.clone() {
                Pattern::Diagonal(labels, offset) => self.along_diagonal(rest, labels, offset),
                Pattern::Triangle(labels, offset) => self.as_scan(rest, labels, offset),
                Pattern::OneHot(class, index) if has(term.summed, class) => self.as_gather(rest, class, index),
                Pattern::OneHot(class, index) => self.as_scatter(rest, class, index),
            };
            if let Some(planned) = planned {
                return planned;
            }
        }
        Err(term.masks.first().map(|mask| mask.origin))
    }

    /// Both labels become one, which runs along the part of the diagonal that exists.
    fn along_diagonal(&mut self, mut term: Term, [a, b]: [Label; 2], offset: i64) -> Option<Planned> {
        let start = offset.checked_neg()?.max(0);
        let length = self.labels.size(b).min(self.labels.size(a).checked_sub(offset)?).checked_sub(start)?;
        let mut sides = [(a, start + offset), (b, start)];
        sides.sort_by_key(|(label, _)| has(term.summed, *label));
        let [(outer, low), (inner, _)] = sides;
        (a != b && length > 0 && has(term.summed, inner)).then_some(())?;
        let merged = if length == self.labels.size(outer) { outer } else { self.labels.fresh(length)? };
        for (label, start) in sides {
            self.restrict_term(&mut term, label, start, merged)?;
        }
        let is_summed = has(term.summed, outer);
        term.summed = term.summed & !set_of(&[a, b]) | if is_summed { 1 << merged } else { 0 };
        Some(self.plan_term(term).map(|source| {
            if is_summed || merged == outer {
                return source;
            }
            let labels = replaced(&source, merged, outer);
            self.step(labels, Step::Pad { source: source.clone(), inner: merged, outer, low }, &[&source], 1.0)
        }))
    }

    fn restrict_term(&self, term: &mut Term, from: Label, start: i64, to: Label) -> Option<()> {
        let is_whole = self.labels.size(from) == self.labels.size(to);
        term.tensors.iter_mut().for_each(|tensor| *tensor = self.restrict(tensor, from, start, to));
        for inverse in term.inverses.iter_mut().filter(|inverse| from != to && has(inverse.set(), from)) {
            (is_whole && !has(inverse.set(), to)).then_some(())?;
            let labels = inverse.batch.iter_mut().chain([&mut inverse.row, &mut inverse.column]);
            labels.filter(|label| **label == from).for_each(|label| *label = to);
        }
        for mask in &mut term.masks {
            match &mut mask.pattern {
                Pattern::Diagonal(labels, offset) | Pattern::Triangle(labels, offset) => {
                    for (label, sign) in labels.iter_mut().zip([-1, 1]).filter(|(label, _)| **label == from) {
                        (*label, *offset) = (to, offset.checked_add(sign * start)?);
                    }
                }
                Pattern::OneHot(class, index) => {
                    if *class == from {
                        *class = (start == 0).then_some(to)?;
                    }
                    *index = self.restrict(index, from, start, to);
                }
            }
        }
        Some(())
    }

    fn as_scan(&mut self, term: Term, [low, high]: [Label; 2], offset: i64) -> Option<Planned> {
        let size = self.labels.size(low);
        (low != high && size == self.labels.size(high) && (1 - size..=0).contains(&offset)).then_some(())?;
        let (from, to, is_reversed) = [(low, high, false), (high, low, true)].into_iter().find(|&(from, to, _)| {
            let mut along = term.tensors.iter().filter(|tensor| has(tensor.set(), from)).peekable();
            has(term.summed & !term.structured_labels(), from)
                && along.peek().is_some()
                && along.all(|it| !has(it.set(), to))
        })?;
        let (along, tensors): (Vec<Plan>, _) = term.tensors.iter().cloned().partition(|tensor| has(tensor.set(), from));
        let mut rest = Term { tensors, ..term };
        let source = self.contract(&along, &[], rest.labels() | !rest.summed | 1 << from)?;
        let consumed = along.iter().fold(0, |set, tensor| set | tensor.set()) & !source.set() | 1 << from;
        rest.summed &= !consumed;
        let step = Step::Scan { source: source.clone(), to, is_reversed, skipped: -offset };
        rest.tensors.push(self.step(replaced(&source, from, to), step, &[&source], SCAN_FLOPS));
        Some(self.plan_term(rest))
    }

    fn as_gather(&mut self, mut term: Term, class: Label, index: Plan) -> Option<Planned> {
        (!has(term.structured_labels() | index.set(), class)).then_some(())?;
        if !has(term.labels(), class) {
            let step = Step::InRange(index.clone(), self.labels.size(class));
            term.tensors.push(self.step(index.labels.clone(), step, &[&index], 2.0));
        }
        for source in term.tensors.iter_mut().filter(|tensor| has(tensor.set(), class)) {
            let labels = index.labels.iter().copied().chain(source.labels_without(index.set() | 1 << class)).collect();
            let step = Step::Gather { source: source.clone(), class, index: index.clone() };
            *source = self.step(labels, step, &[source, &index], INDEXING_FLOPS);
        }
        term.summed &= !(1 << class);
        Some(self.plan_term(term))
    }

    fn as_scatter(&mut self, mut term: Term, class: Label, index: Plan) -> Option<Planned> {
        let summed = term.summed & index.set();
        (summed != 0 && !has(term.labels() | index.set(), class)).then_some(())?;
        term.summed &= !summed;
        Some(self.plan_term(term).map(|source| {
            let batch = index.labels_without(summed);
            let labels = Vec::from_iter(batch.chain([class]).chain(source.labels_without(index.set())));
            let updates = self.labels.elements(source.set() | index.set()) / self.labels.elements(set_of(&labels));
            let step = Step::Scatter { source: source.clone(), class, index: index.clone() };
            self.step(labels, step, &[&source, &index], INDEXING_FLOPS * updates)
        }))
    }
}

/// The labels of `source` with `new` in the place of `old`, or after them.
fn replaced(source: &Plan, old: Label, new: Label) -> Vec<Label> {
    let kept = source.labels.iter().map(|label| if *label == old { new } else { *label });
    kept.chain((!has(source.set(), old)).then_some(new)).collect()
}
