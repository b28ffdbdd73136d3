//! Batching, after a loop, the work that reads its carried state and feeds nothing back.

use hlo_ir::{Function, Op, Scalar, Value, ValueMap};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, Output, places};
use super::stack::starts_of_round;
use super::within_memory;
use crate::costed::{Draft, Judge};
use crate::passes::loops::batch::{Batcher, is_batchable, led_by};
use crate::passes::loops::{inputs, is_kernel, is_movable};

/// A copy of the loop that stacks what `outputs` are made from, and batched ops on those stacks.
pub fn draft<'f>(
    analysis: &Analysis,
    function: &'f mut Function,
    outputs: &[&Output],
    judge: &Judge,
) -> Option<Draft<'f>> {
    let counted = analysis.counted;
    (!outputs.is_empty() && judge.effects.is_pure(function, counted.op)).then_some(())?;
    let outputs = with_kernels(analysis, function, outputs, judge);
    (!outputs.is_empty()).then_some(())?;
    let (sources, (counter, step)) = (sources(analysis, function, &outputs, judge)?, analysis.round_counter(function)?);
    let dropped = places(&outputs);

    let mut draft = Draft::new(function, counted.op);
    let mut empty = Vec::new();
    for &source in &sources {
        let ty = draft.ty(source);
        let shape = Batcher { draft: &mut draft, runs: counted.trips }.stacked_shape(ty.shape())?;
        empty.push(draft.splat(&shape, Scalar::zero(ty.element())));
    }
    let stacks = counted.copy(&mut draft, judge, &dropped, &empty, |draft, copies, stacks| {
        let write = |(source, stack): (&Value, &Value)| {
            let shape = led_by(1, draft.ty(*source).shape());
            let (row, starts) =
                (draft.reshape(copies[source], &shape), starts_of_round(draft, (copies[&counter], step), shape.len()));
            draft.dynamic_update_slice(*stack, row, &starts)
        };
        sources.iter().zip(stacks).map(write).collect()
    });
    let given: ValueMap = sources.into_iter().zip(stacks.added.iter().copied()).collect();
    let lanes = analysis.stack(&mut draft, outputs.iter().map(|output| output.term()).collect(), &given)?;
    analysis.replace_outputs(&mut draft, &outputs, &lanes)?;
    within_memory(draft, counted, &stacks.added, judge)
}

/// The outputs that have a kernel which the carried work does not need, and only ops that can be batched.
fn with_kernels<'a>(
    analysis: &Analysis,
    function: &Function,
    outputs: &[&'a Output],
    judge: &Judge,
) -> Vec<&'a Output> {
    let live = analysis.counted.live_ops(function, judge, &places(outputs), &FxHashSet::default());
    let (mut has_kernel, mut is_stuck) = (FxHashSet::default(), FxHashSet::default());
    for op in function.ops(analysis.counted.body).filter(|op| !live.contains(op) && function.results(*op).len() > 0) {
        let (inputs, result) = (inputs(function, op), function.result(op));
        if analysis.varies(function, result).is_some() {
            continue;
        } else if !can_move(analysis, function, op, judge) || inputs.iter().any(|input| is_stuck.contains(input)) {
            is_stuck.extend(function.results(op));
        } else if is_kernel(function, result) || inputs.iter().any(|input| has_kernel.contains(input)) {
            has_kernel.extend(function.results(op));
        }
    }
    outputs.iter().copied().filter(|output| has_kernel.contains(&output.term())).collect()
}

fn can_move(analysis: &Analysis, function: &Function, op: Op, judge: &Judge) -> bool {
    is_movable(function, op, judge)
        && is_batchable(function, op, |value| analysis.varies(function, value) != Some(false))
}

/// The values that the loop goes on computing and the ops of `outputs` read.
fn sources(analysis: &Analysis, function: &Function, outputs: &[&Output], judge: &Judge) -> Option<Vec<Value>> {
    let counted = analysis.counted;
    let live = counted.live_ops(function, judge, &places(outputs), &FxHashSet::default());
    let mut needed = IndexSet::<Value>::from_iter(outputs.iter().map(|output| output.term()));
    for op in Vec::from_iter(function.ops(counted.body)).into_iter().rev() {
        let Some(result) = function.results(op).find(|result| needed.contains(result)) else { continue };
        // A fused function of the counter, such as a row of an input, is cheaper to make again than to stack.
        let is_remade = analysis.varies(function, result).is_some_and(|varies| !varies || !is_kernel(function, result));
        if is_remade || !live.contains(&op) {
            (is_remade || can_move(analysis, function, op, judge)).then_some(())?;
            function.results(op).for_each(|result| _ = needed.swap_remove(&result));
            needed.extend(inputs(function, op));
        }
    }
    let is_known = |value: &Value| analysis.is_fixed(function, *value) || analysis.unwritten.contains_key(value);
    let is_counter = |value: &Value| function.defining_op(*value).is_none() && analysis.independent.contains_key(value);
    Some(needed.into_iter().filter(|value| !is_known(value) && !is_counter(value)).collect())
}
