//! The values of a loop's body for all rounds at once, and the loop's results from them.

use hlo_analysis::{Counter, uniform_constant};
use hlo_ir::Elementwise::{Add, Multiply, Subtract};
use hlo_ir::ops::DotGeneral;
use hlo_ir::{Op, OpKind, Position, Scalar, Value, ValueMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Analysis, Output, Update, identity};
use crate::costed::Draft;
use crate::passes::loops::affine::sequence;
use crate::passes::loops::batch::{Batcher, Lanes, led_by};
use crate::passes::loops::inputs;
use crate::passes::loops::windows::Windows;

/// The most reshapes, transposes and scales between a dot and its sum.
const MAX_WRAPPERS: usize = 4;

impl Analysis<'_> {
    /// `wanted`, and all that they need, for every round. What depends on carried state must follow from `given`.
    pub fn stack(
        &self,
        draft: &mut Draft,
        mut wanted: FxHashSet<Value>,
        given: &ValueMap,
    ) -> Option<FxHashMap<Value, Lanes>> {
        let (counted, function) = (self.counted, draft.function());
        let mut ops = Vec::new();
        for op in Vec::from_iter(function.ops(counted.body)).into_iter().rev() {
            if function.results(op).any(|result| wanted.contains(&result) && !given.contains_key(&result)) {
                wanted.extend(inputs(function, op));
                ops.push(op);
            }
        }
        let outside = wanted.iter().filter(|value| self.is_fixed(function, **value));
        let mut lanes = FxHashMap::from_iter(outside.map(|value| (*value, Lanes::Same(*value))));
        lanes.extend(self.unwritten.iter().map(|(state, initial)| (*state, Lanes::Same(*initial))));
        lanes.extend(given.iter().map(|(value, stacked)| (*value, Lanes::Stacked(*stacked))));
        for state in function.arguments(counted.body).to_vec() {
            if let Some(counter) = self.affines.get(draft.function(), state).filter(|_| wanted.contains(&state)) {
                lanes.insert(state, Lanes::Stacked(sequence(draft, counter, counted.trips, draft.ty(state).element())));
            }
        }
        let mut copies = self.unwritten.clone();
        for op in ops.into_iter().rev() {
            draft.move_to(Position::Before(counted.op), op);
            let results = draft.function().results(op);
            if self.independent.get(&draft.function().result(op)) != Some(&false) {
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

    /// Replaces the loop's result for each of `outputs`.
    pub fn replace_outputs(
        &self,
        draft: &mut Draft,
        outputs: &[&Output],
        lanes: &FxHashMap<Value, Lanes>,
    ) -> Option<()> {
        draft.move_to(Position::Before(self.counted.op), self.counted.op);
        for Output { place, update } in outputs {
            let initial = draft.function().operands(self.counted.op)[*place];
            let last = self.last_value(draft, initial, update, lanes)?;
            draft.replace(self.counted.result(draft.function(), *place), last);
        }
        Some(())
    }

    fn last_value(
        &self,
        draft: &mut Draft,
        initial: Value,
        update: &Update,
        lanes: &FxHashMap<Value, Lanes>,
    ) -> Option<Value> {
        let mut batcher = Batcher { draft, runs: self.counted.trips };
        match update {
            Update::Rows(write) => {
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
            &Update::Total(combiner, term) => {
                batcher.stacked_shape(batcher.draft.ty(term).shape())?;
                let (terms, inner) = (batcher.stacked(lanes[&term]), if combiner == Subtract { Add } else { combiner });
                let total = (inner == Add).then(|| summed_dot(draft, terms, MAX_WRAPPERS)).flatten();
                let identity = identity(inner, draft.ty(term).element())?;
                let total = total.unwrap_or_else(|| draft.reduce(inner, identity, terms, &[0]));
                Some(draft.elementwise(combiner, &[initial, total]))
            }
        }
    }
}

/// The sum of a batch of dots over its first axis, as one dot. The batch itself might not fit in memory.
fn summed_dot(draft: &mut Draft, batch: Value, wrappers: usize) -> Option<Value> {
    let function = draft.function();
    let op = function.defining_op(batch)?;
    let (kind, operands, ty) = (function.kind(op).clone(), function.operands(op).to_vec(), draft.ty(batch));
    let scale = operands.iter().enumerate().find_map(|(at, it)| Some((at, uniform_constant(function, *it)?)));
    let mut inner = |operand: Value| summed_dot(draft, operand, wrappers.checked_sub(1)?);
    let dot = match &kind {
        OpKind::DotGeneral(dot) => dot,
        OpKind::Reshape(_) => {
            let total = inner(operands[0])?;
            return (draft.ty(operands[0]).dim(0) == ty.dim(0)).then(|| draft.reshape(total, &ty.shape()[1..]));
        }
        OpKind::Transpose(transpose) if transpose.permutation[0] == 0 => {
            let total = inner(operands[0])?;
            return Some(
                draft.transpose(total, &Vec::from_iter(transpose.permutation[1..].iter().map(|axis| axis - 1))),
            );
        }
        OpKind::Elementwise(Multiply) => {
            let (total, scale) = (inner(operands[1 - scale?.0])?, draft.splat(&ty.shape()[1..], scale?.1));
            return Some(draft.elementwise(Multiply, &[total, scale]));
        }
        _ => return None,
    };
    let mut numbers = dot.dot_dimension_numbers.clone();
    (numbers.lhs_batching_dimensions.first() == Some(&0) && numbers.rhs_batching_dimensions[0] == 0).then_some(())?;
    numbers.lhs_contracting_dimensions.insert(0, numbers.lhs_batching_dimensions.remove(0));
    numbers.rhs_contracting_dimensions.insert(0, numbers.rhs_batching_dimensions.remove(0));
    let dot = DotGeneral { dot_dimension_numbers: numbers, ..DotGeneral::clone(dot) };
    Some(draft.insert(dot, &operands, ty.with_shape(ty.shape()[1..].to_vec())))
}

/// The starts of the row for the round that a counter is in, in a stack of `rank`.
pub fn starts_of_round(draft: &mut Draft, (state, counter): (Value, Counter), rank: usize) -> Vec<Value> {
    let (start, zero) = (draft.splat_like(state, counter.start), draft.splat_like(state, 0));
    let round = draft.elementwise(Subtract, &if counter.step > 0 { [state, start] } else { [start, state] });
    led_by(round, &vec![zero; rank - 1])
}
