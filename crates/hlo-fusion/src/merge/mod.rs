//! Joins the fusions of a region into ones with several roots, from its first op to its last.
//!
//! A fusion joins one that it reads, which saves storing a value, or one that reads the same large value. Last of all,
//! small fusions that nothing reads share a launch.

mod frame;
mod graph;

use hlo_ir::{Function, Op, OpKind, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use self::frame::{Frame, Kind};
use self::graph::Graph;
use crate::cone::Cone;
use crate::partition::Fusion;
use crate::reads::{MAX_WEIGHT, element_count};
use crate::{Contraction, Remark};

/// Up to this many elements, a GPU spends longer on launching a loop than on running it.
const SMALL: i64 = 1 << 18;

pub(crate) enum Step {
    Fusion { ops: Vec<Op>, inputs: Vec<Value>, results: Vec<Value> },
    Other(Op),
}

impl Step {
    pub fn as_other(&self) -> Option<Op> {
        if let Self::Other(op) = self { Some(*op) } else { None }
    }
}

/// What the region will hold, in an order in which it can run.
pub(crate) fn merge(function: &Function, region: Region, fusions: Vec<Fusion>) -> (Vec<Step>, Vec<Remark>) {
    let mut merger = Merger {
        function,
        graph: Graph::default(),
        groups: Vec::new(),
        places: function.ops(region).zip(0..).collect(),
        makers: FxHashMap::default(),
        last_readers: FxHashMap::default(),
        refusals: Vec::new(),
    };
    let absorbed: FxHashSet<Op> = fusions.iter().flat_map(|fusion| fusion.ops.iter().copied()).collect();
    let mut by_root: FxHashMap<Op, Fusion> = fusions.into_iter().map(|it| (it.ops[it.ops.len() - 1], it)).collect();
    let needed = needed_in_memory(function, region, &absorbed, &by_root);
    let mut last_other = None;
    for op in function.ops(region) {
        match by_root.remove(&op) {
            Some(fusion) => merger.add_fusion(fusion),
            None if needed.contains(&op) => merger.add_other(op, &mut last_other),
            None => {}
        }
    }
    merger.share_launches();
    (merger.steps(), merger.remarks())
}

/// The ops that stay as they are. A reshape or a constant may stay although some fusions have a copy.
fn needed_in_memory(
    function: &Function,
    region: Region,
    absorbed: &FxHashSet<Op>,
    roots: &FxHashMap<Op, Fusion>,
) -> FxHashSet<Op> {
    let (mut needed, mut read) = (FxHashSet::default(), FxHashSet::default());
    for op in std::iter::successors(function.last_op(region), |op| function.previous_op(*op)) {
        if let Some(fusion) = roots.get(&op) {
            read.extend(function.free_values(&fusion.ops));
        } else if !absorbed.contains(&op) || function.results(op).any(|result| read.contains(&result)) {
            read.extend(function.free_values(&[op]));
            needed.insert(op);
        }
    }
    needed
}

#[derive(Default)]
struct Group {
    /// In program order.
    ops: Vec<Op>,
    /// Empty for an op that is left alone.
    roots: Vec<Op>,
    /// `None` for a group that joins no other.
    frame: Option<Frame>,
    weight: usize,
}

struct Merger<'a> {
    function: &'a Function,
    graph: Graph,
    groups: Vec<Group>,
    places: FxHashMap<Op, usize>,
    /// The node that puts each value in memory.
    makers: FxHashMap<Value, usize>,
    last_readers: FxHashMap<Value, usize>,
    /// A value, the root of a fusion that reads it, and why the two did not join.
    refusals: Vec<(Value, Op, &'static str)>,
}

impl Merger<'_> {
    fn add(&mut self, group: Group, inputs: &[Value], after: Option<usize>) -> usize {
        let node = self.graph.add(inputs.iter().filter_map(|input| self.makers.get(input).copied()).chain(after));
        self.makers.extend(self.function.results(group.ops[group.ops.len() - 1]).map(|result| (result, node)));
        self.groups.push(group);
        node
    }

    /// Such ops keep their order, since they may have effects.
    fn add_other(&mut self, op: Op, last_other: &mut Option<usize>) {
        let (group, inputs) = (Group { ops: vec![op], ..Group::default() }, self.function.free_values(&[op]));
        if matches!(self.function.kind(op), OpKind::Constant(_) | OpKind::Reshape(_)) {
            self.add(group, &inputs, None);
        } else {
            *last_other = Some(self.add(group, &inputs, *last_other));
        }
    }

    fn add_fusion(&mut self, Fusion { ops, weight }: Fusion) {
        let (function, root) = (self.function, ops[ops.len() - 1]);
        let (frame, inputs) = (Frame::of(Cone::of(function, &ops), root), function.free_values(&ops));
        let weight = weight + function.results(root).len();
        let node = self.add(Group { ops, roots: vec![root], frame, weight }, &inputs, None);
        let mut by_gain = inputs;
        by_gain
            .sort_by_key(|input| std::cmp::Reverse((element_count(function, *input), self.makers.get(input).copied())));
        for input in &by_gain {
            if let Some(maker) = self
                .makers
                .get(input)
                .copied()
                .filter(|maker| !self.groups[self.graph.group_of(*maker)].roots.is_empty())
                && let Err(reason) = self.try_join(maker, node)
            {
                self.refusals.push((*input, root, reason));
            }
        }
        let work = frame.filter(|frame| frame.kind != Kind::Heavy).map(|frame| frame.rows * frame.terms());
        for input in by_gain.into_iter().filter(|input| Some(element_count(function, *input)) == work) {
            if let Some(sibling) = self.last_readers.insert(input, node) {
                _ = self.try_join(sibling, node);
            }
        }
    }

    fn try_join(&mut self, this: usize, that: usize) -> Result<(), &'static str> {
        let (this, that) = (self.graph.group_of(this), self.graph.group_of(that));
        if this == that {
            return Ok(());
        }
        let (function, a, b) = (self.function, &self.groups[this], &self.groups[that]);
        let frame = a.frame.zip(b.frame).and_then(|(a, b)| a.shared_with(b)).ok_or("their loops differ")?;
        // Each reduction may walk the whole fusion again.
        let passes =
            1 + a.roots.iter().chain(&b.roots).filter(|root| Contraction::of(function, **root).is_some()).count();
        if a.weight + b.weight > MAX_WEIGHT.min(4 * MAX_WEIGHT / passes) {
            return Err("the kernel would be too large");
        }
        if self.graph.may_lie_between(this, that) || self.graph.may_lie_between(that, this) {
            return Err("other work has to run between them");
        }
        for (source, reader, edge) in [(a, b, (this, that)), (b, a, (that, this))] {
            let is_inside = |op: Op| source.roots.contains(&op) && !reader.ops.contains(&op);
            if self.graph.dependents(edge.0).contains(&edge.1)
                && !frame.keeps_reads_local(Cone::of(function, &reader.ops), &reader.roots, is_inside)
            {
                return Err("its elements would be computed more than once");
            }
        }
        self.join(this, that, Some(frame));
        Ok(())
    }

    fn join(&mut self, this: usize, that: usize, frame: Option<Frame>) {
        let (earlier, later) = (this.min(that), this.max(that));
        self.graph.join(earlier, later);
        let (other, group) = (std::mem::take(&mut self.groups[later]), &mut self.groups[earlier]);
        (group.frame, group.weight) = (frame, group.weight + other.weight);
        for (ours, theirs) in [(&mut group.ops, other.ops), (&mut group.roots, other.roots)] {
            ours.extend(theirs);
            ours.sort_by_key(|op| self.places[op]);
            ours.dedup();
        }
    }

    /// Sorting puts like with like, so that the launches of repeated layers come out equal and are compiled once.
    fn share_launches(&mut self) {
        let terminator = self.groups.len().saturating_sub(1);
        let is_candidate = |(node, group): &(usize, &Group)| {
            let is_plain = group.roots.iter().all(|root| Contraction::of(self.function, *root).is_none());
            let is_final = self.graph.dependents(*node).iter().all(|dependent| *dependent == terminator);
            is_plain && is_final && group.frame.is_some_and(|frame| frame.rows <= SMALL)
        };
        let candidates = self.groups.iter().enumerate().filter(is_candidate);
        let mut candidates: Vec<_> =
            candidates.map(|(node, group)| (group.frame.map(|it| it.rows), group.weight, node)).collect();
        candidates.sort_unstable();
        let mut open = None;
        for (_, weight, node) in candidates {
            match open.map(|open| self.graph.group_of(open)) {
                Some(open) if self.groups[open].weight + weight <= MAX_WEIGHT => self.join(open, node, None),
                _ => open = Some(node),
            }
        }
    }

    fn steps(&self) -> Vec<Step> {
        let (function, order) = (self.function, self.graph.order());
        let inputs: Vec<Vec<Value>> =
            order.iter().map(|group| function.free_values(&self.groups[*group].ops)).collect();
        let stored: FxHashSet<Value> = inputs.iter().flatten().copied().collect();
        let step = |(group, inputs): (usize, Vec<Value>)| {
            let Group { ops, roots, .. } = &self.groups[group];
            // An unused root is kept too: erasing it is the job of another pass.
            let is_result = |value: &Value| stored.contains(value) || function.uses(*value).is_empty();
            let results = roots.iter().flat_map(|root| function.results(*root)).filter(is_result).collect();
            if roots.is_empty() { Step::Other(ops[0]) } else { Step::Fusion { ops: ops.clone(), inputs, results } }
        };
        order.into_iter().zip(inputs).map(step).collect()
    }

    fn remarks(&self) -> Vec<Remark> {
        let function = self.function;
        let group = |value: Value| self.graph.group_of(self.makers[&value]);
        let standing = self.refusals.iter().filter(|(value, root, _)| group(*value) != group(function.result(*root)));
        let remark = |(value, root, reason): &(Value, Op, &str)| {
            let producer = function.defining_op(*value)?;
            let [producer_name, reader_name] = [producer, *root].map(|op| function.kind(op).name());
            let message = format!("`{producer_name}` is not fused with the `{reader_name}` that needs it: {reason}");
            Some(Remark { location: function.op_location(producer).clone(), message })
        };
        standing.filter_map(remark).collect()
    }
}
