//! Keeps what reads a tensor ahead of the op that could take over its buffer, so that nothing has to copy it.

mod guarded;
mod sparse_sum;

use hlo_ir::{Function, Op, OpKind, Position, Region, Value};
use hlo_target::Machine;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::overwrite::{FEWEST_BYTES, is_update, unreshaped};
use crate::reads::element_count;
use crate::regions::control_regions;
use crate::role;

/// A search for what a read needs gives up after this many ops.
const MAX_SEARCH: usize = 256;

/// Rewrites the ops of loops that pass over a whole tensor to change a part of it.
pub(crate) fn narrow_updates(function: &mut Function, machine: &Machine) {
    let in_loops = |function: &Function| {
        let (mut ops, mut seen) = (Vec::new(), FxHashSet::default());
        for region in control_regions(function) {
            let owner = function.owner(region);
            if owner
                .is_some_and(|op| matches!(function.kind(op), OpKind::While(_)) || seen.contains(&function.parent(op)))
            {
                seen.insert(Some(region));
                ops.extend(function.ops(region));
            }
        }
        ops
    };
    for op in in_loops(function) {
        if !function.is_erased(op) {
            guarded::rewrite(function, op);
        }
    }
    sparse_sum::rewrite(function, &in_loops(function), machine);
}

/// The updates, loops and branches of one region that are the last to read a tensor, and overwrite it.
#[derive(Default)]
pub(crate) struct InPlace {
    /// The tensors that each of them overwrites, as they were before any reshape.
    targets: FxHashMap<Op, Vec<Value>>,
    writers: FxHashMap<Value, Op>,
    /// They increase along the region.
    places: FxHashMap<Op, usize>,
}

impl InPlace {
    /// Moves the reads of old contents that can be moved.
    pub fn arrange(function: &mut Function, region: Region) -> Self {
        let ops = Vec::from_iter(function.ops(region));
        let mut this = Self { places: ops.iter().copied().zip((1..).step_by(2)).collect(), ..Self::default() };
        for op in ops {
            for target in wanted(function, op) {
                if !this.writers.contains_key(&target)
                    && this.is_in_memory(function, target)
                    && this.read_first(function, target, op)
                {
                    this.writers.insert(target, op);
                    this.targets.entry(op).or_default().push(target);
                }
            }
        }
        this
    }

    pub fn targets(&self, op: Op) -> &[Value] {
        self.targets.get(&op).map_or(&[], Vec::as_slice)
    }

    pub fn is_overwritten(&self, function: &Function, value: Value) -> bool {
        self.writers.contains_key(&unreshaped(function, value))
    }

    /// Whether `op` reads a small part of a tensor that is overwritten by the time that `root` has run.
    pub fn must_precede(&self, function: &Function, op: Op, root: Op) -> bool {
        let is_part = matches!(function.kind(op), OpKind::DynamicSlice(_) | OpKind::Gather(_) | OpKind::Slice(_));
        let Some(whole) = is_part.then(|| unreshaped(function, function.operands(op)[0])) else { return false };
        self.writers.get(&whole).is_some_and(|writer| self.places[writer] <= self.places[&root])
            && 2 * element_count(function, function.result(op)) <= element_count(function, whole)
    }

    /// Whether `value` has a buffer that may be written, however it is fused.
    fn is_in_memory(&self, function: &Function, value: Value) -> bool {
        match function.defining_op(value) {
            Some(op) if matches!(function.kind(op), OpKind::Constant(_)) => false,
            Some(op) => {
                self.targets.contains_key(&op)
                    || role(function, op).ok().is_none_or(|role| role.is_root())
                    || !self.places.contains_key(&op)
            }
            None => {
                let place = function.arguments(function.body()).iter().position(|argument| *argument == value);
                place.is_none_or(|place| function.is_donated(place))
            }
        }
    }

    /// Moves the other readers of `target` before `writer`, unless one of them cannot be.
    fn read_first(&mut self, function: &mut Function, target: Value, writer: Op) -> bool {
        let (limit, mut pending) = (self.places[&writer], self.readers(function, target));
        let (mut moved, mut seen) = (Vec::new(), FxHashSet::default());
        pending.retain(|reader| *reader != writer);
        while let Some(op) = pending.pop() {
            if self.places[&op] < limit || !seen.insert(op) {
                continue;
            }
            if op == writer || role(function, op).is_err() || seen.len() > MAX_SEARCH {
                return false;
            }
            let makers = function.free_values(&[op]).into_iter().filter_map(|value| function.defining_op(value));
            pending.extend(makers.filter(|maker| self.places.contains_key(maker)));
            moved.push(op);
        }
        moved.sort_by_key(|op| self.places[op]);
        for op in moved {
            function.move_op(op, Position::Before(writer));
            self.places.insert(op, limit - 1);
        }
        true
    }

    /// The ops of the region that read `value`, a reshape of it included, themselves or in their regions.
    fn readers(&self, function: &Function, value: Value) -> Vec<Op> {
        let in_region = |op: Op| {
            std::iter::successors(Some(op), |op| function.owner(function.parent(*op)?))
                .find(|op| self.places.contains_key(op))
        };
        let uses = aliases(function, value).into_iter().flat_map(|alias| function.uses(alias));
        uses.filter_map(|it| in_region(it.op)).collect()
    }
}

/// `value` and its reshapes, which share its buffer.
pub(crate) fn aliases(function: &Function, value: Value) -> Vec<Value> {
    let (mut all, mut visited) = (vec![value], 0);
    while let Some(value) = all.get(visited) {
        let reshapes = function.uses(*value).iter().filter(|it| matches!(function.kind(it.op), OpKind::Reshape(_)));
        all.extend(reshapes.map(|it| function.result(it.op)));
        visited += 1;
    }
    all
}

/// The tensors whose buffers `op` could use for its results.
fn wanted(function: &Function, op: Op) -> Vec<Value> {
    let values = match function.kind(op) {
        OpKind::While(_) => {
            let body = function.regions(op)[1];
            let state = function.operands(op).iter().zip(function.arguments(body).iter().zip(function.returned(body)));
            state.filter(|(_, (before, after))| before != after).map(|(initial, _)| *initial).collect()
        }
        // An arm that returns a tensor from outside, updated or as it is, needs no copy if it is the last to read it.
        OpKind::If(_) | OpKind::Case(_) => {
            let types = FxHashSet::from_iter(function.results(op).map(|result| function.ty(result)));
            function.free_values(&[op]).into_iter().filter(|value| types.contains(function.ty(*value))).collect()
        }
        _ if role(function, op).is_ok() && is_update(function, op) => {
            return vec![unreshaped(function, function.operands(op)[0])];
        }
        _ => Vec::new(),
    };
    let is_large = |value: &Value| function.ty(*value).as_tensor().and_then(|ty| ty.byte_size()) > Some(FEWEST_BYTES);
    values.into_iter().filter(is_large).map(|value| unreshaped(function, value)).collect()
}
