//! Loop-invariant code motion.

use hlo_analysis::{Cost, is_fused, trip_count};
use hlo_ir::{FpMode, Function, Op, OpKind, Region, ValueMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{HOIST_INVARIANT, inputs, is_defined_in, is_movable};
use crate::costed::{Draft, Judge};

pub fn rewrite(function: &mut Function, root: Op, judge: &Judge) {
    let &[condition, body] = function.regions(root) else { return };
    let surely_runs = trip_count(function, root).is_some_and(|trips| trips > 0);
    for (region, surely_runs) in [(condition, true), (body, surely_runs)] {
        let (invariant, stored) = invariant_ops(function, region, surely_runs, judge);
        if stored.is_empty() {
            continue;
        }
        // What stays fused in the loop is copied for the ops that leave. Copies that none of them needs are dropped.
        let (mut draft, mut copies) = (Draft::new(function, root), ValueMap::default());
        for op in invariant {
            draft.duplicate(op, &mut copies);
            draft
                .function()
                .results(op)
                .filter(|_| stored.contains(&op))
                .for_each(|old| draft.replace(old, copies[&old]));
        }
        judge.settle(draft, &HOIST_INVARIANT, FpMode::Strict);
    }
}

/// All of them in order, and those whose results are better read than computed again.
fn invariant_ops(function: &Function, region: Region, surely_runs: bool, judge: &Judge) -> (Vec<Op>, FxHashSet<Op>) {
    // What one round pays for each value.
    let mut recomputing = FxHashMap::<Op, Cost>::default();
    let (mut invariant, mut stored) = (Vec::new(), FxHashSet::default());
    for op in function.ops(region) {
        let cost_of = |value| match is_defined_in(function, value, region) {
            true => recomputing.get(&function.defining_op(value)?).copied(),
            false => Some(Cost::default()),
        };
        let is_candidate = function.operands(op).iter().all(|operand| cost_of(*operand).is_some());
        if !is_candidate || !is_movable(function, op, judge) || !surely_runs && !is_safe_to_speculate(function, op) {
            continue;
        }
        let Some(earlier) = inputs(function, op).into_iter().map(cost_of).sum::<Option<Cost>>() else { continue };
        let cost = Cost { launches: 0.0, ..earlier + judge.costs.of_op(function, op) };
        let bytes =
            function.results(op).map(|it| function.tensor_type(it).byte_size().map_or(f64::MAX, |it| it as f64)).sum();
        // A wider copy of a tensor, such as dequantized weights, stays fused however much arithmetic makes it.
        let is_stored = function.results(op).any(|result| !is_fused(function, result)) || bytes <= cost.bytes;
        recomputing.insert(op, if is_stored { Cost { bytes, ..Cost::default() } } else { cost });
        invariant.push(op);
        stored.extend(is_stored.then_some(op));
    }
    (invariant, stored)
}

/// Whether `op` ends, and cannot fail, in a program that would not have run it.
fn is_safe_to_speculate(function: &Function, op: Op) -> bool {
    let mut all = function.regions(op).iter().flat_map(|region| function.walk(*region)).chain([op]);
    all.all(|op| match function.kind(op) {
        OpKind::While(_) => trip_count(function, op).is_some(),
        OpKind::CustomCall(call) => hlo_eval::can_run(call) && !call.is_shape_assertion(),
        kind => kind.callee().is_none(),
    })
}
