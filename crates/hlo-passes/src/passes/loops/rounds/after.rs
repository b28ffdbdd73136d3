//! Batching, after a loop, the work that reads its carried state and feeds nothing back.

use hlo_ir::{Function, Scalar, Value, ValueMap};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, Output};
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
    // An output with no kernel of its own is as well made in the loop.
    let outputs = Vec::from_iter(
        outputs.iter().copied().filter(|output| sources(analysis, function, &[*output], judge).is_some()),
    );
    let (sources, (counter, step)) = (sources(analysis, function, &outputs, judge)?, analysis.round_counter(function)?);
    let (dropped, checkpoint) = (Vec::from_iter(outputs.iter().map(|output| output.place)), function.checkpoint());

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
    within_memory(draft, counted, checkpoint, &stacks.added, judge)
}

/// The values that the loop goes on computing and the ops of `outputs` read. `None` unless those ops include a kernel.
fn sources(analysis: &Analysis, function: &Function, outputs: &[&Output], judge: &Judge) -> Option<Vec<Value>> {
    let (counted, dropped) = (analysis.counted, Vec::from_iter(outputs.iter().map(|output| output.place)));
    let live = counted.live_ops(function, judge, &dropped, &FxHashSet::default());
    let (mut needed, mut has_kernel) =
        (IndexSet::<Value>::from_iter(outputs.iter().map(|output| output.term())), false);
    for op in Vec::from_iter(function.ops(counted.body)).into_iter().rev() {
        let Some(result) = function.results(op).find(|result| needed.contains(result)) else { continue };
        // A fused function of the counter, such as a row of an input, is cheaper to make again than to stack.
        let is_remade = analysis.varies(function, result).is_some_and(|varies| !varies || !is_kernel(function, result));
        if is_remade || !live.contains(&op) {
            let varies = |value: Value| analysis.varies(function, value) != Some(false);
            (is_remade || is_movable(function, op, judge) && is_batchable(function, op, varies)).then_some(())?;
            has_kernel |= !is_remade && is_kernel(function, result);
            function.results(op).for_each(|result| _ = needed.swap_remove(&result));
            needed.extend(inputs(function, op));
        }
    }
    let is_known = |value: &Value| analysis.is_fixed(function, *value) || analysis.unwritten.contains_key(value);
    let is_counter = |value: &Value| function.defining_op(*value).is_none() && analysis.independent.contains_key(value);
    has_kernel.then(|| needed.into_iter().filter(|value| !is_known(value) && !is_counter(value)).collect())
}
