//! Work that a loop, or its unrolled form, does once a round and could do once.

mod accumulate;
mod affine;
mod batch;
mod hoist;
mod last_round;
mod rounds;
mod siblings;
mod windows;

use hlo_analysis::{Cost, trip_count};
use hlo_ir::{Definition, Function, Op, OpKind, Region, Value};
use rustc_hash::FxHashSet;

use crate::costed::{Judge, costed_rewrites};

costed_rewrites! {
    /// Loop-invariant work goes before the loop, unless recomputing it is cheaper than reading it.
    HOIST_INVARIANT = "hoist_invariant";
    /// The rounds of a counted loop are done at once, as far as they depend on no carried state.
    ///
    /// A map over rows becomes batched ops, a sum by loop becomes a reduction, and a scan reads the rest from tensors
    /// computed beforehand. Regrouping a float sum or product takes `--fp=fast`.
    BATCH_ROUNDS = "batch_rounds";
    /// What only the last round's result needs is computed once, after the loop.
    LAST_ROUND = "last_round";
    /// Equal dots or reductions of the slices of one tensor are one batched op.
    BATCH_SIBLINGS = "batch_siblings";
    /// Adding a tensor of zeros with one part set updates just that part. Elsewhere it would turn -0 into +0.
    UPDATE_IN_PLACE = "update_in_place";
}

pub fn run(function: &mut Function, judge: &Judge) {
    let ops = Vec::from_iter(function.walk(function.body()));
    // Inner loops go first, so that what leaves them can go on to leave the outer ones.
    for &op in ops.iter().rev() {
        match function.kind(op) {
            _ if function.is_erased(op) => {}
            OpKind::Elementwise(hlo_ir::Elementwise::Add) => _ = accumulate::rewrite(function, op, judge),
            OpKind::Concatenate(_) => _ = siblings::joined(function, op, judge),
            OpKind::While(_) => {
                hoist::rewrite(function, op, judge);
                if let Some(counted) = CountedLoop::of(function, op) {
                    _ = last_round::rewrite(function, &counted, judge) || rounds::rewrite(function, &counted, judge);
                }
            }
            _ => {}
        }
    }
    siblings::dots(function, &ops, judge);
}

/// A loop that runs a known number of rounds, at least two, and whose state is all static tensors.
struct CountedLoop {
    op: Op,
    condition: Region,
    body: Region,
    trips: i64,
}

impl CountedLoop {
    fn of(function: &Function, op: Op) -> Option<Self> {
        let (trips, &[condition, body]) = (trip_count(function, op)?, function.regions(op)) else { return None };
        let keeps_type = |(place, result): (usize, Value)| {
            let names = [function.operands(op), function.arguments(body), function.returned(body)];
            function.ty(result).as_static_tensor().is_some()
                && names.iter().all(|it| function.ty(it[place]) == function.ty(result))
        };
        let is_plain = function.is_plain(op) && function.results(op).enumerate().all(keeps_type);
        (is_plain && (2..=i32::MAX as u64).contains(&trips)).then_some(Self {
            op,
            condition,
            body,
            trips: trips as i64,
        })
    }

    fn result(&self, function: &Function, place: usize) -> Value {
        function.results(self.op).nth(place).expect("the loop has that state")
    }

    /// Whether the result of state number `place` is used, and the condition does not read it.
    fn is_output(&self, function: &Function, place: usize) -> bool {
        let is_used = |value: Value| !function.uses(value).is_empty();
        is_used(self.result(function, place)) && !is_used(function.arguments(self.condition)[place])
    }

    /// The ops of the body that are still needed once the `dropped` state has gone, and the `replaced` values.
    fn live_ops(
        &self,
        function: &Function,
        judge: &Judge,
        dropped: &[usize],
        replaced: &FxHashSet<Value>,
    ) -> FxHashSet<Op> {
        let kept = function.returned(self.body).iter().enumerate().filter(|(place, _)| !dropped.contains(place));
        let mut needed = FxHashSet::from_iter(kept.map(|(_, value)| *value));
        let mut live = FxHashSet::default();
        for op in Vec::from_iter(function.ops(self.body)).into_iter().rev().skip(1) {
            let is_needed = |result: Value| needed.contains(&result) && !replaced.contains(&result);
            if function.results(op).any(is_needed) || !judge.effects.is_pure(function, op) {
                live.insert(op);
                needed.extend(inputs(function, op));
            }
        }
        live
    }

    /// What the ops that serve only the `dropped` state cost in all rounds.
    fn cost_of_state(
        &self,
        function: &Function,
        judge: &Judge,
        dropped: &[usize],
        replaced: &FxHashSet<Value>,
    ) -> Cost {
        let [before, after] = [&[], dropped].map(|dropped| self.live_ops(function, judge, dropped, replaced));
        let dying = function.ops(self.body).filter(|op| before.contains(op) && !after.contains(op));
        dying.map(|op| judge.costs.of_op(function, op)).sum::<Cost>() * self.trips as f64
    }
}

fn is_defined_in(function: &Function, value: Value, region: Region) -> bool {
    match function.definition(value) {
        Definition::Result { op, .. } => function.parent(op) == Some(region),
        Definition::Argument { region: home, .. } => home == region,
    }
}

/// The operands of `op`, and what its regions use from outside.
fn inputs(function: &Function, op: Op) -> Vec<Value> {
    if function.regions(op).is_empty() { function.operands(op).to_vec() } else { function.free_values(&[op]) }
}

/// Whether `op` may run at another time: it does nothing else, and is not there to order other ops.
fn is_movable(function: &Function, op: Op, judge: &Judge) -> bool {
    let is_static = |value: Value| function.ty(value).as_static_tensor().is_some();
    !matches!(function.kind(op), OpKind::OptimizationBarrier(_))
        && function.operands(op).iter().copied().chain(function.results(op)).all(is_static)
        && judge.effects.is_pure(function, op)
}
