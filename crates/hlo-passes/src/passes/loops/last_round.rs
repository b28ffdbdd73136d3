//! State of which only the last round's value is used.

use hlo_ir::{FpMode, Function, Op, Value};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::affine::Affines;
use super::windows::RowWrite;
use super::{CountedLoop, LAST_ROUND, inputs, is_defined_in, is_movable};
use crate::costed::{Draft, Judge};
use crate::rules::{Node, Run};

/// A result of the loop, or slices of it, that hold what the last round made of `source`.
struct Last {
    place: usize,
    source: Value,
    /// The shape of the last window, and each slice with what it takes of that. With none, it is the whole result.
    slices: Option<(Vec<i64>, Vec<Slice>)>,
}

type Slice = (Value, Vec<Run>);

pub fn rewrite(function: &mut Function, counted: &CountedLoop, judge: &Judge) -> bool {
    let places = (0..function.operands(counted.op).len()).filter(|place| counted.is_output(function, *place));
    let affines = std::cell::LazyCell::new(|| Affines::of(function, counted));
    let lasts = Vec::from_iter(places.filter_map(|place| last(function, counted, place, &affines)));
    drop(affines);
    !lasts.is_empty()
        && draft(function, counted, &lasts, judge).is_some_and(|draft| judge.settle(draft, &LAST_ROUND, FpMode::Strict))
}

fn last(
    function: &Function,
    counted: &CountedLoop,
    place: usize,
    affines: &impl std::ops::Deref<Target = Affines>,
) -> Option<Last> {
    let (state, next) = (function.arguments(counted.body)[place], function.returned(counted.body)[place]);
    if function.uses(state).is_empty() {
        return Some(Last { place, source: next, slices: None });
    }
    (function.uses(state).len() == 1 && function.uses(next).len() == 1).then_some(())?;
    let slice = |op: Op| Node::of(function, op).and_then(|node| Some((node.result, Run::all_of(&node)?)));
    let mut slices: Vec<_> =
        function.uses(counted.result(function, place)).iter().map(|by| slice(by.op)).collect::<Option<_>>()?;
    let is_fixed = |value| !is_defined_in(function, value, counted.body);
    let RowWrite { row, shape, windows, .. } = RowWrite::of(function, affines, [state, next], counted.trips, is_fixed)?;
    let whole = function.tensor_type(state).shape();
    (0..shape.len()).all(|axis| axis == windows.axis || shape[axis] == whole[axis]).then_some(())?;
    for (_, runs) in &mut slices {
        let run = &mut runs[windows.axis];
        run.start -= windows.start + windows.step * (windows.runs - 1);
        (run.start >= 0 && run.last() < windows.size).then_some(())?;
    }
    Some(Last { place, source: row, slices: Some((shape, slices)) })
}

/// A copy of the loop that hands out what the last round's own ops read, and those ops after it.
fn draft<'f>(function: &'f mut Function, counted: &CountedLoop, lasts: &[Last], judge: &Judge) -> Option<Draft<'f>> {
    judge.effects.is_pure(function, counted.op).then_some(())?;
    let dropped = Vec::from_iter(lasts.iter().map(|last| last.place));
    let live = counted.live_ops(function, judge, &dropped, &FxHashSet::default());
    let (mut needed, mut moved) = (IndexSet::<Value>::from_iter(lasts.iter().map(|last| last.source)), Vec::new());
    for op in Vec::from_iter(function.ops(counted.body)).into_iter().rev() {
        if !live.contains(&op) && function.results(op).any(|it| needed.contains(&it)) {
            is_movable(function, op, judge).then_some(())?;
            function.results(op).for_each(|result| _ = needed.swap_remove(&result));
            needed.extend(inputs(function, op));
            moved.push(op);
        }
    }
    (!moved.is_empty() || lasts.iter().any(|last| last.slices.is_some())).then_some(())?;
    needed.retain(|value| is_defined_in(function, *value, counted.body));
    let next = function.returned(counted.body).iter().enumerate().filter(|(place, _)| !dropped.contains(place));
    next.for_each(|(_, carried)| _ = needed.shift_remove(carried));
    needed.iter().all(|value| function.ty(*value).as_static_tensor().is_some()).then_some(())?;

    let mut draft = Draft::new(function, counted.op);
    let zeros = Vec::from_iter(needed.iter().map(|value| draft.splat_like(*value, 0)));
    let results =
        counted.copy(&mut draft, judge, &dropped, &zeros, |_, copies, _| needed.iter().map(|it| copies[it]).collect());
    let mut after = results.kept;
    after.extend(needed.into_iter().zip(results.added));
    moved.into_iter().rev().for_each(|op| _ = draft.duplicate(op, &mut after));
    for Last { place, source, slices } in lasts {
        let value = *after.get(source).unwrap_or(source);
        let Some((shape, slices)) = slices else {
            draft.replace(counted.result(draft.function(), *place), value);
            continue;
        };
        let window = draft.reshape(value, shape);
        for (old, runs) in slices {
            let new = draft.slice(window, runs);
            draft.replace(*old, new);
        }
    }
    Some(draft)
}
