//! The rounds of a loop that was unrolled, done at once.

use hlo_ir::{FpMode, Function, Op, OpKind, Position, Trait, Value};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::batch::{Batcher, Lanes, is_batchable};
use super::windows::Windows;
use super::{BATCH_SIBLINGS, is_kernel};
use crate::costed::{Draft, Judge};
use crate::rules::{Node, Run};

/// The longest chain of ops that is batched at once. It bounds the recursion.
const MAX_DEPTH: usize = 32;
/// The most ops between a slice and the dot that it goes into.
const MAX_PROLOGUE: usize = 8;

/// Batches the pieces of the concatenation `root`.
pub fn joined(function: &mut Function, root: Op, judge: &Judge) -> Option<()> {
    let Node { kind: OpKind::Concatenate(joined), operands, result, .. } = Node::of(function, root)? else {
        return None;
    };
    (are_alike(function, &operands) && judge.allows(&BATCH_SIBLINGS, FpMode::Strict)).then_some(())?;
    let (axis, runs) = (joined.dimension, operands.len() as i64);
    let size = function.tensor_type(operands[0]).dim(axis);
    let mut draft = Draft::new(function, root);
    let stacked = Stacker::stack_all(&mut draft, &operands)?;
    let whole = Windows { axis, start: 0, step: size, size, runs }.join(&mut draft, stacked);
    draft.replace(result, whole);
    judge.settle(draft, &BATCH_SIBLINGS, FpMode::Strict).then_some(())
}

/// Batches the dots among `ops` that multiply slices of one tensor by the same other one.
pub fn dots(function: &mut Function, ops: &[Op], judge: &Judge) {
    let mut groups = IndexMap::<_, Vec<(Vec<i64>, Value)>, FxBuildHasher>::default();
    for &op in ops.iter().filter(|op| !function.is_erased(**op) && matches!(function.kind(**op), OpKind::DotGeneral(_)))
    {
        for (side, operand) in function.operands(op).iter().enumerate() {
            if let Some((source, starts)) = sliced_source(function, *operand) {
                let key =
                    (function.parent(op), function.kind(op).clone(), side, function.operands(op)[1 - side], source);
                groups.entry(key).or_default().push((starts, function.result(op)));
            }
        }
    }
    for mut group in groups.into_values().filter(|group| group.len() > 1) {
        let first = group[0].1;
        group.sort();
        _ = batch_group(function, first, &Vec::from_iter(group.into_iter().map(|(_, result)| result)), judge);
    }
}

/// The siblings share all their inputs but slices, so the one that comes `first` has all that the batch needs.
fn batch_group(function: &mut Function, first: Value, results: &[Value], judge: &Judge) -> Option<()> {
    results.iter().all(|it| function.defining_op(*it).is_some_and(|op| !function.is_erased(op))).then_some(())?;
    let first = function.defining_op(first)?;
    let mut draft = Draft::new(function, first);
    let stacked = Stacker::stack_all(&mut draft, results)?;
    for (&old, run) in results.iter().zip(0..) {
        let op = draft.function().defining_op(old)?;
        draft.move_to(Position::Before(op), op);
        let row = draft.slice_along(stacked, 0, Run::new(run, 1, 1));
        let new = draft.reshape(row, draft.ty(old).shape());
        draft.replace(old, new);
    }
    judge.settle(draft, &BATCH_SIBLINGS, FpMode::Strict).then_some(())
}

/// The tensor of which `value` is a slice, perhaps with some elementwise work done, and where the slice starts.
fn sliced_source(function: &Function, value: Value) -> Option<(Value, Vec<i64>)> {
    let mut pending = vec![value];
    for _ in 0..MAX_PROLOGUE {
        let Some(op) = function.defining_op(pending.pop()?) else { continue };
        match function.kind(op) {
            OpKind::Slice(slice) => return Some((function.operands(op)[0], slice.start_indices.clone())),
            OpKind::Reshape(_) | OpKind::Transpose(_) => pending.push(function.operands(op)[0]),
            kind if kind.has(Trait::Elementwise) => pending.extend(function.operands(op)),
            _ => {}
        }
    }
    None
}

/// Whether `values` are the same result of ops of one kind, on operands of the same types.
fn are_alike(function: &Function, values: &[Value]) -> bool {
    let Some(first) = function.defining_op(values[0]).filter(|op| function.results(*op).len() == 1) else {
        return false;
    };
    let types = |op: Op| function.operands(op).iter().copied().chain(function.results(op)).map(|it| function.ty(it));
    let combiner = |op: Op| function.regions(op).first().map(|region| function.combiner(*region));
    let is_like_first = |op: Op| {
        function.kind(op) == function.kind(first)
            && function.parent(op) == function.parent(first)
            && function.is_plain(op)
            && types(op).eq(types(first))
            && combiner(op) == combiner(first)
    };
    values.len() > 1
        && combiner(first) != Some(None)
        && values.iter().all(|it| function.defining_op(*it).is_some_and(is_like_first))
}

struct Stacker<'a, 'f> {
    batcher: Batcher<'a, 'f>,
    done: FxHashMap<Vec<Value>, Lanes>,
    /// Batching only what fuses anyway gains nothing.
    has_kernel: bool,
}

impl<'a, 'f> Stacker<'a, 'f> {
    fn stack_all(draft: &'a mut Draft<'f>, values: &[Value]) -> Option<Value> {
        let batcher = Batcher { draft, runs: values.len() as i64 };
        let mut stacker = Self { batcher, done: FxHashMap::default(), has_kernel: false };
        let Lanes::Stacked(stacked) = stacker.stack(values, MAX_DEPTH)? else { return None };
        stacker.has_kernel.then_some(stacked)
    }

    fn stack(&mut self, values: &[Value], depth: usize) -> Option<Lanes> {
        if values.iter().all(|value| *value == values[0]) {
            return Some(Lanes::Same(values[0]));
        } else if let Some(lanes) = self.done.get(values) {
            return Some(*lanes);
        }
        let stacked = self.stack_slices(values).or_else(|| self.stack_ops(values, depth.checked_sub(1)?))?;
        Some(*self.done.entry(values.to_vec()).or_insert(Lanes::Stacked(stacked)))
    }

    fn stack_ops(&mut self, values: &[Value], depth: usize) -> Option<Value> {
        let function = self.batcher.draft.function();
        let first = function.defining_op(values[0]).filter(|_| are_alike(function, values))?;
        let across = |at: usize| {
            Vec::from_iter(values.iter().filter_map(|it| Some(function.operands(function.defining_op(*it)?)[at])))
        };
        let operands = Vec::from_iter((0..function.operands(first).len()).map(across));
        let varies =
            |value: Value| operands.iter().any(|all| all[0] == value && all.iter().any(|other| *other != value));
        (is_batchable(function, first, varies) && function.operands(first).iter().any(|it| varies(*it)))
            .then_some(())?;
        if is_kernel(function, values[0]) {
            let ops = Vec::from_iter(values.iter().filter_map(|value| function.defining_op(*value)));
            ops.into_iter().for_each(|op| self.batcher.draft.supersedes(op));
            self.has_kernel = true;
        }
        let operands: Vec<Lanes> = operands.iter().map(|all| self.stack(all, depth)).collect::<Option<_>>()?;
        self.batcher.batch(first, &operands)?.pop()
    }

    /// Slices of one tensor that differ only in their start along one axis, by even steps.
    fn stack_slices(&mut self, values: &[Value]) -> Option<Value> {
        let function = self.batcher.draft.function();
        let slice = |value: &Value| {
            Node::making(function, *value).and_then(|node| Some((Run::all_of(&node)?, node.operands[0])))
        };
        let slices: Vec<(Vec<Run>, Value)> = values.iter().map(slice).collect::<Option<_>>()?;
        let (mut runs, source) = slices[0].clone();
        let axis = runs.iter().zip(&slices[1].0).position(|(a, b)| a != b)?;
        let (Run { start, stride: 1, count: size }, next) = (runs[axis], slices[1].0[axis].start) else { return None };
        for ((found, other), at) in slices.iter().zip(0..) {
            runs[axis].start = start + at * (next - start);
            (*found == runs && *other == source).then_some(())?;
        }
        runs[axis] = Run::whole(function.tensor_type(source).dim(axis));
        let band = self.batcher.draft.slice(source, &runs);
        Windows { axis, start, step: next - start, size, runs: self.batcher.runs }.read(self.batcher.draft, band)
    }
}
