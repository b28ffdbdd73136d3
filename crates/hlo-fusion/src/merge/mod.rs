//! Joins the fusions of a region into ones with several roots, in the order of the time that each join saves.
//!
//! A fusion joins one that it reads, which saves storing a value, or one that reads the same large value. Last of all,
//! small fusions that nothing reads share a launch.
//! Memory then decides which large values are computed twice, and the order of the launches.

mod graph;
mod order;
mod prices;
mod recompute;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hlo_ir::{Function, Op, OpKind, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use self::graph::Graph;
pub(crate) use self::prices::Prices;
use crate::in_place::{InPlace, aliases};
use crate::partition::Part;
use crate::reads::{MAX_WEIGHT, element_count};
use crate::{Contraction, Product, Remark, Role, role};

/// A join that did not pay may do so once its neighbours have joined. It is tried this many times.
const ROUNDS: usize = 3;
/// A join also saves memory and compiling, so it wins a near tie.
const JOIN_BONUS: f64 = 1.03;
const CYCLE: &str = "other work has to run between them";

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
pub(crate) fn merge(
    function: &Function,
    region: Region,
    fusions: Vec<Part>,
    in_place: &InPlace,
    prices: &Prices,
) -> (Vec<Step>, Vec<Remark>) {
    let mut merger = Merger {
        function,
        graph: Graph::default(),
        groups: Vec::new(),
        parts: FxHashMap::default(),
        places: function.ops(region).zip(0..).collect(),
        makers: FxHashMap::default(),
        last_readers: FxHashMap::default(),
        in_place,
        prices,
        pairs: Vec::new(),
        readers: FxHashMap::default(),
    };
    let absorbed: FxHashSet<Op> = fusions.iter().flat_map(|fusion| fusion.ops.iter().copied()).collect();
    let mut by_root: FxHashMap<Op, Part> = fusions.into_iter().map(|it| (it.ops[it.ops.len() - 1], it)).collect();
    let needed = needed_in_memory(function, region, &absorbed, &by_root);
    let mut last_other = None;
    for op in function.ops(region) {
        match by_root.remove(&op) {
            Some(fusion) => merger.add_fusion(fusion),
            None if needed.contains(&op) => merger.add_other(op, &mut last_other),
            None => {}
        }
    }
    merger.join_by_time_saved();
    merger.recompute_large_values();
    merger.share_launches();
    (merger.steps(), merger.remarks())
}

/// The ops that stay as they are. A reshape or a constant may stay although some fusions have a copy.
fn needed_in_memory(
    function: &Function,
    region: Region,
    absorbed: &FxHashSet<Op>,
    roots: &FxHashMap<Op, Part>,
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

#[derive(Clone, Default)]
struct Group {
    /// In program order.
    ops: Vec<Op>,
    /// Empty for an op that is left alone.
    roots: Vec<Op>,
    /// Whether it may join others, which an op with launches of its own does not.
    is_open: bool,
    /// Whether it writes a slice in place. As part of a loop over the whole tensor, it would not.
    is_update: bool,
    weight: usize,
}

struct Merger<'a> {
    function: &'a Function,
    graph: Graph,
    groups: Vec<Group>,
    /// The ops that each root had before any join.
    parts: FxHashMap<Op, Vec<Op>>,
    places: FxHashMap<Op, usize>,
    /// The node that puts each value in memory.
    makers: FxHashMap<Value, usize>,
    last_readers: FxHashMap<Value, usize>,
    /// The nodes that read each value from memory.
    readers: FxHashMap<Value, Vec<usize>>,
    in_place: &'a InPlace,
    prices: &'a Prices,
    pairs: Vec<Pair>,
}

/// Two nodes whose groups might join.
struct Pair {
    nodes: [usize; 2],
    /// If the second reads the first: that value, and the second's root.
    edge: Option<(Value, Op)>,
    /// The weights of the groups when they were last weighed, which every join changes, and what came of that.
    verdict: Option<([usize; 2], Result<f64, &'static str>)>,
}

impl Merger<'_> {
    fn add(&mut self, group: Group, inputs: &[Value], after: Option<usize>) -> usize {
        let (function, last) = (self.function, group.ops[group.ops.len() - 1]);
        let overwritten = self.in_place.targets(last).iter().flat_map(|target| aliases(function, *target));
        let readers = overwritten.filter_map(|value| self.readers.get(&value)).flatten().copied();
        let makers = inputs.iter().filter_map(|input| self.makers.get(input).copied());
        let node = self.graph.add(makers.chain(after).chain(readers));
        self.makers.extend(function.results(last).map(|result| (result, node)));
        self.groups.push(group);
        inputs.iter().for_each(|input| self.readers.entry(*input).or_default().push(node));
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

    fn add_fusion(&mut self, Part { ops, weight }: Part) {
        let (function, root) = (self.function, ops[ops.len() - 1]);
        let (inputs, weight) = (function.free_values(&ops), weight + function.results(root).len());
        let elements = element_count(function, function.result(root));
        let is_open = elements > 0 && role(function, root).is_ok_and(|role| role != Role::Standalone);
        let is_update = is_open && !self.in_place.targets(root).is_empty();
        self.parts.insert(root, ops.clone());
        let node = self.add(Group { ops, roots: vec![root], is_open, is_update, weight }, &inputs, None);
        let points = elements.saturating_mul(Contraction::of(function, root).map_or(1, |it| it.term_count()));
        for input in inputs {
            if let Some(&maker) = self.makers.get(&input).filter(|maker| !self.groups[**maker].roots.is_empty()) {
                self.pairs.push(Pair { nodes: [maker, node], edge: Some((input, root)), verdict: None });
            }
            if is_open && element_count(function, input) == points {
                let sibling = self.last_readers.insert(input, node);
                self.pairs.extend(sibling.map(|sibling| Pair { nodes: [sibling, node], edge: None, verdict: None }));
            }
        }
    }

    fn join_by_time_saved(&mut self) {
        for round in 0..ROUNDS {
            // Positive floats are ordered as their bits are.
            let entry = |pair: usize, saved: f64| (saved.to_bits(), Reverse(pair));
            // A factor waits, since it may save more once the reductions that it reads have joined each other.
            let is_factor = |pair: &Pair| pair.edge.is_some_and(|(_, root)| Product::of(self.function, root).is_some());
            let due = Vec::from_iter((0..self.pairs.len()).filter(|pair| round > 0 || !is_factor(&self.pairs[*pair])));
            let weighed = due.into_iter().filter_map(|pair| Some(entry(pair, self.weigh(pair)?)));
            let mut queue = BinaryHeap::from_iter(weighed);
            while let Some((promised, Reverse(pair))) = queue.pop() {
                let Some(saved) = self.weigh(pair) else { continue };
                let [this, that] = self.pairs[pair].nodes.map(|node| self.graph.group_of(node));
                if saved < f64::from_bits(promised) / 2.0 {
                    queue.push(entry(pair, saved));
                } else if self.has_work_between(this, that) {
                    self.pairs[pair].verdict.iter_mut().for_each(|verdict| verdict.1 = Err(CYCLE));
                } else {
                    self.join(this, that);
                }
            }
        }
    }

    /// The seconds that joining the groups of a pair saves, if it does.
    fn weigh(&mut self, pair: usize) -> Option<f64> {
        let [this, that] = self.pairs[pair].nodes.map(|node| self.graph.group_of(node));
        let weights = [this, that].map(|group| self.groups[group].weight);
        let known = self.pairs[pair].verdict.filter(|(then, verdict)| *then == weights && *verdict != Err(CYCLE));
        let verdict = (this != that).then(|| known.map_or_else(|| self.time_saved(this, that), |known| known.1))?;
        self.pairs[pair].verdict = Some((weights, verdict));
        verdict.ok()
    }

    fn time_saved(&self, this: usize, that: usize) -> Result<f64, &'static str> {
        let (a, b) = (&self.groups[this], &self.groups[that]);
        if !(a.is_open && b.is_open) {
            return Err("one of them has launches of its own");
        }
        if a.is_update || b.is_update {
            return Err("one of them updates a tensor in place");
        }
        // Each reduction may walk the whole fusion again.
        let is_pass = |root: &&Op| Contraction::of(self.function, **root).is_some();
        let passes = 1 + a.roots.iter().chain(&b.roots).filter(is_pass).count();
        if a.weight + b.weight > MAX_WEIGHT.min(4 * MAX_WEIGHT / passes) {
            return Err("the kernel would be too large");
        }
        if self.has_work_between(this, that) {
            return Err(CYCLE);
        }
        let together = self.seconds(&[this, that])?;
        let saved = JOIN_BONUS * (self.seconds(&[this])? + self.seconds(&[that])?) - together;
        if saved > 0.0 { Ok(saved) } else { Err("one kernel would take longer than two") }
    }

    fn has_work_between(&self, this: usize, that: usize) -> bool {
        self.graph.may_lie_between(this, that) || self.graph.may_lie_between(that, this)
    }

    /// What `groups` take as one fusion.
    fn seconds(&self, groups: &[usize]) -> Result<f64, &'static str> {
        let ordered =
            |of: fn(&Group) -> &[Op]| self.in_order(groups.iter().flat_map(|it| of(&self.groups[*it])).copied());
        let is_stored = |value: &Value| {
            let readers = self.readers.get(value).map_or(&[][..], Vec::as_slice);
            readers.is_empty() || readers.iter().any(|node| !groups.contains(&self.graph.group_of(*node)))
        };
        let roots = ordered(|group| &group.roots).into_iter();
        let results = Vec::from_iter(roots.flat_map(|root| self.function.results(root)).filter(is_stored));
        self.prices.seconds(self.function, &ordered(|group| &group.ops), &results)
    }

    fn in_order(&self, ops: impl Iterator<Item = Op>) -> Vec<Op> {
        let mut ops = Vec::from_iter(ops);
        ops.sort_by_cached_key(|op| self.places[op]);
        ops.dedup();
        ops
    }

    fn join(&mut self, this: usize, that: usize) {
        let (earlier, later) = (this.min(that), this.max(that));
        self.graph.join(earlier, later);
        let [a, b] = [earlier, later].map(|group| std::mem::take(&mut self.groups[group]));
        let (ops, roots) =
            (self.in_order(a.ops.into_iter().chain(b.ops)), self.in_order(a.roots.into_iter().chain(b.roots)));
        self.groups[earlier] =
            Group { ops, roots, is_open: true, is_update: a.is_update || b.is_update, weight: a.weight + b.weight };
    }

    /// Sorting puts like with like, so that the launches of repeated layers come out equal and are compiled once.
    fn share_launches(&mut self) {
        let (function, terminator) = (self.function, self.groups.len().saturating_sub(1));
        let machine = self.prices.target.machine();
        let launch_seconds = machine.parallel_launch_seconds();
        let is_candidate = |(node, group): &(usize, &Group)| {
            let is_plain = group.is_open && group.roots.iter().all(|root| Contraction::of(function, *root).is_none());
            let is_final = self.graph.dependents(*node).iter().all(|dependent| *dependent == terminator);
            let update_bytes = || function.tensor_type(function.operands(group.roots[0])[1]).byte_size().unwrap_or(0);
            let seconds = || match group.is_update {
                true => Ok(launch_seconds + 2.0 * update_bytes() as f64 / machine.memory_bytes_per_second),
                false => self.seconds(&[*node]),
            };
            is_plain && is_final && seconds().is_ok_and(|seconds| seconds <= 3.0 * launch_seconds)
        };
        let candidates = self.groups.iter().enumerate().filter(is_candidate);
        let elements = |group: &Group| element_count(function, function.result(group.roots[0]));
        let mut candidates = Vec::from_iter(candidates.map(|(node, group)| (elements(group), group.weight, node)));
        candidates.sort_unstable();
        let mut open = None;
        for (_, weight, node) in candidates {
            match open.map(|open| self.graph.group_of(open)) {
                Some(open) if self.groups[open].weight + weight <= MAX_WEIGHT => self.join(open, node),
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
        let places = FxHashMap::from_iter(order.iter().copied().zip(0..));
        let sources =
            order.iter().map(|group| self.graph.sources(*group).iter().map(|it| places[it]).collect()).collect();
        let steps = order.into_iter().zip(inputs).map(step).collect();
        order::lower_peak(function, steps, sources, self.prices.target.machine().caches[2].bytes as f64)
    }

    fn remarks(&self) -> Vec<Remark> {
        let function = self.function;
        let standing =
            self.pairs.iter().filter(|it| self.graph.group_of(it.nodes[0]) != self.graph.group_of(it.nodes[1]));
        let remark = |pair: &Pair| {
            let ((value, root), reason) = (pair.edge?, pair.verdict?.1.err()?);
            let producer = function.defining_op(value)?;
            let [producer_name, reader_name] = [producer, root].map(|op| function.kind(op).name());
            let message = format!("`{producer_name}` is not fused with the `{reader_name}` that needs it: {reason}");
            Some(Remark { location: function.op_location(producer).clone(), message })
        };
        standing.filter_map(remark).collect()
    }
}
