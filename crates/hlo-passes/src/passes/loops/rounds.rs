//! Doing all the rounds of a counted loop at once, as far as they depend on no carried state.

use hlo_analysis::{Counter, is_fused, uniform_constant};
use hlo_ir::Elementwise::{self, Add, And, Maximum, Minimum, Multiply, Or, Subtract, Xor};
use hlo_ir::ops::DotGeneral;
use hlo_ir::{ElementType, FpMode, Function, Op, OpKind, Position, Scalar, Value, ValueMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::affine::{Affines, sequence};
use super::batch::{Batcher, Lanes, is_batchable, led_by};
use super::windows::{RowWrite, Windows};
use super::{BATCH_ROUNDS, CountedLoop, inputs, is_defined_in, is_movable};
use crate::costed::{Draft, Judge};

/// The new tensors may take this many times the bytes that the loop reads and carries, or [`FREE_BYTES`] if that is more.
/// People write a loop, such as `lax.map`, to bound memory.
const MAX_GROWTH: f64 = 2.0;
const FREE_BYTES: f64 = (16 << 20) as f64;

/// State whose last value follows from stacked values.
enum Output {
    Rows(RowWrite),
    /// Each round combines the state with this value.
    Total(Elementwise, Value),
}

/// What the rounds of a loop can do at once.
struct Analysis<'a> {
    counted: &'a CountedLoop,
    affines: Affines,
    /// The values of the body that depend on no carried state, and whether each differs between rounds.
    independent: FxHashMap<Value, bool>,
    /// The rows of state that are read before they are written, and so still hold the initial value.
    unwritten: ValueMap,
}

pub fn rewrite(function: &mut Function, counted: &CountedLoop, judge: &Judge) -> bool {
    if !judge.allows(&BATCH_ROUNDS, FpMode::Strict) {
        return false;
    }
    let (analysis, outputs) = Analysis::of(function, counted, judge);
    let needs = |output: &Output| match output {
        Output::Total(Add | Subtract | Multiply, term)
            if function.tensor_type(*term).element().integer_bounds().is_none() =>
        {
            FpMode::Fast
        }
        _ => FpMode::Strict,
    };
    let (exact, regrouped): (Vec<_>, Vec<_>) = outputs.iter().partition(|(_, output)| needs(output) == FpMode::Strict);
    let all = (!regrouped.is_empty() && judge.allows(&BATCH_ROUNDS, FpMode::Fast))
        .then(|| (outputs.iter().collect(), FpMode::Fast));
    all.into_iter().chain([(exact, FpMode::Strict)]).any(|(outputs, needs): (Vec<_>, _)| {
        analysis.draft(function, &outputs, judge).is_some_and(|draft| judge.settle(draft, &BATCH_ROUNDS, needs))
    })
}

impl<'a> Analysis<'a> {
    fn of(function: &Function, counted: &'a CountedLoop, judge: &Judge) -> (Self, Vec<(usize, Output)>) {
        let (body, affines) = (counted.body, Affines::of(function, counted));
        let mut this = Self { counted, affines, independent: FxHashMap::default(), unwritten: ValueMap::default() };
        let mut outputs = Vec::new();
        for (place, (&state, &next)) in function.arguments(body).iter().zip(function.returned(body)).enumerate() {
            if this.affines.get(function, state).is_some() {
                this.independent.insert(state, true);
            } else if counted.is_output(function, place) && function.uses(next).len() == 1 {
                outputs.extend(this.output(function, place, [state, next]).map(|output| (place, output)));
            }
        }
        for op in function.ops(body).filter(|op| function.results(*op).len() > 0) {
            let is_unwritten = |value: &Value| {
                this.unwritten.contains_key(value) && matches!(function.kind(op), OpKind::DynamicSlice(_))
            };
            let varies = |value: &Value| if is_unwritten(value) { Some(false) } else { this.varies(function, *value) };
            let Some(varying) = inputs(function, op).iter().map(varies).collect::<Option<Vec<bool>>>() else {
                continue;
            };
            let is_varying = varying.contains(&true);
            if is_movable(function, op, judge)
                && (!is_varying || is_batchable(function, op, |it| varies(&it) == Some(true)))
            {
                this.independent.extend(function.results(op).map(|result| (result, is_varying)));
            }
        }
        outputs.retain(|(_, Output::Rows(RowWrite { row: term, .. }) | Output::Total(_, term))| {
            this.varies(function, *term).is_some()
        });
        (this, outputs)
    }

    /// `None` for a value that depends on carried state.
    fn varies(&self, function: &Function, value: Value) -> Option<bool> {
        if is_defined_in(function, value, self.counted.body) {
            self.independent.get(&value).copied()
        } else {
            Some(false)
        }
    }

    fn is_fixed(&self, function: &Function, value: Value) -> bool {
        !is_defined_in(function, value, self.counted.body)
    }

    fn output(&mut self, function: &Function, place: usize, [state, next]: [Value; 2]) -> Option<Output> {
        let is_fixed = |value| self.is_fixed(function, value);
        if let Some(write) = RowWrite::of(function, &self.affines, [state, next], self.counted.trips, is_fixed) {
            let mut others = function.uses(state).iter().filter(|by| by.op != write.op);
            let is_local = |op: Op| function.parent(op) == Some(self.counted.body);
            others.all(|by| is_local(by.op) && write.is_read_by(function, &self.affines, by.op)).then_some(())?;
            self.unwritten.insert(state, function.operands(self.counted.op)[place]);
            return write.windows.are_adjacent().then_some(Output::Rows(write));
        }
        let op = function.defining_op(next).filter(|op| function.is_plain(*op) && function.uses(state).len() == 1)?;
        let (&OpKind::Elementwise(combiner), &[a, b]) = (function.kind(op), function.operands(op)) else { return None };
        identity(combiner, function.tensor_type(state).element())?;
        let term = if a == state { b } else { (b == state && combiner != Subtract).then_some(a)? };
        Some(Output::Total(combiner, term))
    }

    fn draft<'f>(&self, function: &'f mut Function, outputs: &[&(usize, Output)], judge: &Judge) -> Option<Draft<'f>> {
        let counted = self.counted;
        let dropped = Vec::from_iter(outputs.iter().map(|(place, _)| *place));
        let lifted = self.lifted(function, &dropped, judge);
        (!outputs.is_empty() || !lifted.is_empty()).then_some(())?;
        let saved = counted.cost_of_state(function, judge, &dropped, &lifted.iter().copied().collect());
        let (allowed, checkpoint) = (self.allowed_bytes(function), function.checkpoint());
        let round = self.round_counter(function);

        let mut draft = Draft::new(function, counted.op);
        let terms = outputs.iter().map(|(_, Output::Rows(RowWrite { row: term, .. }) | Output::Total(_, term))| *term);
        let lanes = self.stack(&mut draft, terms.chain(lifted.iter().copied()).collect())?;
        draft.move_to(Position::Before(counted.op), counted.op);
        for (place, output) in outputs {
            let initial = draft.function().operands(counted.op)[*place];
            let last = self.last_value(&mut draft, initial, output, &lanes)?;
            draft.replace(counted.result(draft.function(), *place), last);
        }
        for &value in &lifted {
            let (Lanes::Stacked(stacked), op) = (lanes[&value], draft.function().defining_op(value)?) else {
                return None;
            };
            draft.move_to(Position::Before(op), op);
            let row = read_round(&mut draft, stacked, round?);
            draft.replace(value, row);
        }
        draft.also_saves(saved);

        let function = draft.function();
        let new = function.ops_since(checkpoint).into_iter().flat_map(|op| function.results(op));
        let is_kept = |value: &Value| lifted.iter().any(|it| lanes[it] == Lanes::Stacked(*value));
        let is_made = |value: &Value| {
            !is_view(function, *value) && !is_fused(function, *value) && !function.uses(*value).is_empty()
        };
        let growth: f64 = new.filter(|it| is_kept(it) || is_made(it)).map(|it| bytes(function, it)).sum();
        if growth > allowed {
            let [growth, allowed] = [growth, allowed].map(|bytes| (bytes / f64::from(1 << 20)).ceil());
            let reason = format!("would take {growth} MiB, and the limit for this loop is {allowed} MiB");
            judge.refuse(&BATCH_ROUNDS, draft.origin(), reason);
            return None;
        }
        Some(draft)
    }

    /// The independent values that the carried work reads, and that take a kernel of their own to compute.
    fn lifted(&self, function: &Function, dropped: &[usize], judge: &Judge) -> Vec<Value> {
        let counted = self.counted;
        let live = counted.live_ops(function, judge, dropped, &FxHashSet::default());
        let (mut is_heavy, mut lifted) = (FxHashSet::default(), Vec::new());
        let is_carried =
            |op: Op| function.results(op).next().is_none_or(|result| !self.independent.contains_key(&result));
        for op in function.ops(counted.body).filter(|op| live.contains(op) && !is_carried(*op)) {
            let result = function.result(op);
            let is_kernel = !is_fused(function, result) && !is_view(function, result);
            if self.independent[&result] && (is_kernel || function.operands(op).iter().any(|it| is_heavy.contains(it)))
            {
                is_heavy.extend(function.results(op));
            }
        }
        // A broadcast stays in the loop, and the smaller value behind it is stored.
        let is_stored = |op: Op| !is_carried(op) && !matches!(function.kind(op), OpKind::BroadcastInDim(_));
        for op in function.ops(counted.body).filter(|op| live.contains(op) && is_stored(*op)) {
            let stays =
                |user: Op| !is_stored(user) && (live.contains(&user) || function.parent(user) != Some(counted.body));
            lifted.extend(
                function
                    .results(op)
                    .filter(|it| is_heavy.contains(it) && function.uses(*it).iter().any(|by| stays(by.op))),
            );
        }
        if self.round_counter(function).is_some() { lifted } else { Vec::new() }
    }

    /// State from which the number of the round follows without a division.
    fn round_counter(&self, function: &Function) -> Option<(Value, Counter)> {
        let counters =
            function.arguments(self.counted.body).iter().filter_map(|it| Some((*it, self.affines.get(function, *it)?)));
        let is_wide = |state: Value| function.tensor_type(state).element().bits() >= 32;
        counters
            .filter(|(state, counter)| counter.step.abs() == 1 && is_wide(*state))
            .min_by_key(|(_, it)| (-it.step, it.start.abs()))
    }

    fn allowed_bytes(&self, function: &Function) -> f64 {
        let touched: f64 = function.free_values(&[self.counted.op]).into_iter().map(|it| bytes(function, it)).sum();
        (MAX_GROWTH * touched).max(FREE_BYTES)
    }

    /// `wanted`, and all that they need, for every round.
    fn stack(&self, draft: &mut Draft, mut wanted: FxHashSet<Value>) -> Option<FxHashMap<Value, Lanes>> {
        let (counted, function) = (self.counted, draft.function());
        let mut ops = Vec::new();
        for op in Vec::from_iter(function.ops(counted.body)).into_iter().rev() {
            if function.results(op).any(|result| wanted.contains(&result)) {
                wanted.extend(inputs(function, op));
                ops.push(op);
            }
        }
        let outside = wanted.iter().filter(|value| self.is_fixed(function, **value));
        let mut lanes = FxHashMap::from_iter(outside.map(|value| (*value, Lanes::Same(*value))));
        lanes.extend(self.unwritten.iter().map(|(state, initial)| (*state, Lanes::Same(*initial))));
        for state in function.arguments(counted.body).to_vec() {
            if let Some(counter) = self.affines.get(draft.function(), state).filter(|_| wanted.contains(&state)) {
                lanes.insert(state, Lanes::Stacked(sequence(draft, counter, counted.trips, draft.ty(state).element())));
            }
        }
        let mut copies = self.unwritten.clone();
        for op in ops.into_iter().rev() {
            draft.move_to(Position::Before(counted.op), op);
            let results = draft.function().results(op);
            if self.independent[&draft.function().result(op)] {
                let operands = Vec::from_iter(draft.function().operands(op).iter().map(|operand| lanes[operand]));
                let stacked = match self.read_windows(draft, op, operands[0]) {
                    Some(stacked) => vec![stacked],
                    None => Batcher { draft, runs: counted.trips }.batch(op, &operands)?,
                };
                lanes.extend(results.zip(stacked.into_iter().map(Lanes::Stacked)));
            } else {
                draft.duplicate(op, &mut copies);
                lanes.extend(results.map(|result| (result, Lanes::Same(copies[&result]))));
            }
        }
        Some(lanes)
    }

    /// A `dynamic_slice` that steps through a tensor needs no gather.
    fn read_windows(&self, draft: &mut Draft, op: Op, source: Lanes) -> Option<Value> {
        let function = draft.function();
        let (OpKind::DynamicSlice(slice), Lanes::Same(source)) = (function.kind(op), source) else { return None };
        let (mut starts, whole) = (function.operands(op)[1..].to_vec(), draft.ty(source));
        let (is_fixed, shapes) = (|it| self.is_fixed(function, it), [whole.shape(), &slice.slice_sizes]);
        let windows = Windows::of_starts(function, &self.affines, &starts, shapes, self.counted.trips, is_fixed)?;
        let mut sizes = slice.slice_sizes.clone();
        (starts[windows.axis], sizes[windows.axis]) =
            (draft.splat_like(starts[windows.axis], 0), whole.dim(windows.axis));
        let band = draft.dynamic_slice(source, &starts, &sizes);
        windows.read(draft, band)
    }

    fn last_value(
        &self,
        draft: &mut Draft,
        initial: Value,
        output: &Output,
        lanes: &FxHashMap<Value, Lanes>,
    ) -> Option<Value> {
        let mut batcher = Batcher { draft, runs: self.counted.trips };
        match output {
            Output::Rows(write) => {
                let (rows, shape) = (batcher.stacked(lanes[&write.row]), batcher.stacked_shape(&write.shape)?);
                let rows = draft.reshape(rows, &shape);
                let block = write.windows.join(draft, rows);
                let element = draft.ty(write.starts[write.windows.axis]?).element();
                let start = |(axis, start): (usize, &Option<Value>)| match start {
                    Some(_) if axis == write.windows.axis => {
                        draft.splat(&[], Scalar::from_int(element, write.windows.lowest().into()))
                    }
                    start => start.unwrap_or_else(|| draft.splat(&[], Scalar::zero(element))),
                };
                let starts = Vec::from_iter(write.starts.iter().enumerate().map(start));
                Some(draft.dynamic_update_slice(initial, block, &starts))
            }
            &Output::Total(combiner, term) => {
                batcher.stacked_shape(batcher.draft.ty(term).shape())?;
                let (terms, inner) = (batcher.stacked(lanes[&term]), if combiner == Subtract { Add } else { combiner });
                let total = (inner == Add).then(|| summed_dot(draft, terms)).flatten();
                let identity = identity(inner, draft.ty(term).element())?;
                let total = total.unwrap_or_else(|| draft.reduce(inner, identity, terms, &[0]));
                Some(draft.elementwise(combiner, &[initial, total]))
            }
        }
    }
}

/// The sum of a batch of dots over its first axis, as one dot. The batch itself might not fit in memory.
fn summed_dot(draft: &mut Draft, batch: Value) -> Option<Value> {
    let function = draft.function();
    let op = function.defining_op(batch)?;
    let OpKind::DotGeneral(dot) = function.kind(op) else { return None };
    let mut numbers = dot.dot_dimension_numbers.clone();
    (numbers.lhs_batching_dimensions.first() == Some(&0) && numbers.rhs_batching_dimensions[0] == 0).then_some(())?;
    numbers.lhs_contracting_dimensions.insert(0, numbers.lhs_batching_dimensions.remove(0));
    numbers.rhs_contracting_dimensions.insert(0, numbers.rhs_batching_dimensions.remove(0));
    let (dot, operands, ty) = (
        DotGeneral { dot_dimension_numbers: numbers, ..DotGeneral::clone(dot) },
        function.operands(op).to_vec(),
        draft.ty(batch),
    );
    Some(draft.insert(dot, &operands, ty.with_shape(ty.shape()[1..].to_vec())))
}

/// The row of `stacked` for the round that a counter is in.
fn read_round(draft: &mut Draft, stacked: Value, (state, counter): (Value, Counter)) -> Value {
    let (start, zero) = (draft.splat_like(state, counter.start), draft.splat_like(state, 0));
    let round = if counter.step > 0 {
        draft.elementwise(Subtract, &[state, start])
    } else {
        draft.elementwise(Subtract, &[start, state])
    };
    let shape = draft.ty(stacked).shape()[1..].to_vec();
    let row = draft.dynamic_slice(stacked, &led_by(round, &vec![zero; shape.len()]), &led_by(1, &shape));
    draft.reshape(row, &shape)
}

fn identity(combiner: Elementwise, element: ElementType) -> Option<Scalar> {
    let extremes = match element.integer_bounds() {
        Some((least, most)) => Some([least, most].map(|it| Scalar::from_int(element, it))),
        None => Some([f64::NEG_INFINITY, f64::INFINITY].map(|it| Scalar::from_f64(element, it)))
            .filter(|_| element.is_float() && element.bits() >= 16),
    };
    match combiner {
        _ if element.is_float() && element.bits() < 16 => None,
        Add | Subtract | Or | Xor => Some(Scalar::zero(element)),
        Multiply => Some(Scalar::from_int(element, 1)),
        And => Some(Scalar::from_int(element, if element == ElementType::Bool { 1 } else { -1 })),
        Maximum => Some(extremes?[0]),
        Minimum => Some(extremes?[1]),
        _ => None,
    }
}

fn is_view(function: &Function, value: Value) -> bool {
    uniform_constant(function, value).is_some()
        || function.defining_op(value).is_some_and(|op| matches!(function.kind(op), OpKind::Reshape(_)))
}

fn bytes(function: &Function, value: Value) -> f64 {
    function.ty(value).as_tensor().and_then(|ty| ty.byte_size()).map_or(0.0, |bytes| bytes as f64)
}
