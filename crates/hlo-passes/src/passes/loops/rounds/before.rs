//! Batching, before a loop, the work that depends on no carried state.

use hlo_ir::{Function, Op, OpKind, Position, Value, ValueMap};
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, Output, places};
use super::stack::starts_of_round;
use super::within_memory;
use crate::costed::{Draft, Judge};
use crate::passes::loops::batch::{Lanes, led_by};
use crate::passes::loops::is_kernel;

pub fn draft<'f>(
    analysis: &Analysis,
    function: &'f mut Function,
    outputs: &[&Output],
    judge: &Judge,
) -> Option<Draft<'f>> {
    let (counted, dropped) = (analysis.counted, places(outputs));
    let lifted = lifted(analysis, function, &dropped, judge);
    (!outputs.is_empty() || !lifted.is_empty()).then_some(())?;
    let saved = counted.cost_of_state(function, judge, &dropped, &lifted.iter().copied().collect());
    let counter = analysis.round_counter(function);

    let mut draft = Draft::new(function, counted.op);
    let wanted = outputs.iter().map(|output| output.term()).chain(lifted.iter().copied());
    let lanes = analysis.stack(&mut draft, wanted.collect(), &ValueMap::default())?;
    analysis.replace_outputs(&mut draft, outputs, &lanes)?;
    let mut stored = Vec::new();
    for value in lifted {
        let (Lanes::Stacked(stacked), op) = (lanes[&value], draft.function().defining_op(value)?) else { return None };
        draft.move_to(Position::Before(op), op);
        let shape = draft.ty(value).shape().to_vec();
        let starts = starts_of_round(&mut draft, counter?, shape.len() + 1);
        let row = draft.dynamic_slice(stacked, &starts, &led_by(1, &shape));
        let row = draft.reshape(row, &shape);
        draft.replace(value, row);
        stored.push(stacked);
    }
    draft.also_saves(saved);
    within_memory(draft, counted, &stored, judge)
}

/// The independent values that the carried work reads, and that take a kernel of their own to compute.
fn lifted(analysis: &Analysis, function: &Function, dropped: &[usize], judge: &Judge) -> Vec<Value> {
    let (body, live) =
        (analysis.counted.body, analysis.counted.live_ops(function, judge, dropped, &FxHashSet::default()));
    let varies = |op: Op| function.results(op).next().and_then(|result| analysis.independent.get(&result).copied());
    // A broadcast stays in the loop, and the smaller value behind it is stored.
    let is_stored = |op: Op| varies(op).is_some() && !matches!(function.kind(op), OpKind::BroadcastInDim(_));
    let stays = |user: Op| !is_stored(user) && (live.contains(&user) || function.parent(user) != Some(body));
    let (mut is_heavy, mut lifted) = (FxHashSet::default(), Vec::new());
    for op in function.ops(body).filter(|op| live.contains(op) && varies(*op) == Some(true)) {
        if is_kernel(function, function.result(op)) || function.operands(op).iter().any(|it| is_heavy.contains(it)) {
            is_heavy.extend(function.results(op));
            let read = function.results(op).filter(|it| function.uses(*it).iter().any(|by| stays(by.op)));
            lifted.extend(read.filter(|_| is_stored(op)));
        }
    }
    lifted
}
