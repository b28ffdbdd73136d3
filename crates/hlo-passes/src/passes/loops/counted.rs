//! Loops whose trip count is known.

use hlo_analysis::{Cost, trip_count};
use hlo_ir::ops::While;
use hlo_ir::{Function, NewOp, Op, Region, Type, Value, ValueMap};
use rustc_hash::FxHashSet;

use super::inputs;
use crate::costed::{Draft, Judge};

/// A loop that runs a known number of rounds, at least two, and whose state is all static tensors.
pub struct CountedLoop {
    pub op: Op,
    pub condition: Region,
    pub body: Region,
    pub trips: i64,
}

impl CountedLoop {
    pub fn of(function: &Function, op: Op) -> Option<Self> {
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

    pub fn result(&self, function: &Function, place: usize) -> Value {
        function.results(self.op).nth(place).expect("the loop has that state")
    }

    /// Whether the result of state number `place` is used, and the condition does not read it.
    pub fn is_output(&self, function: &Function, place: usize) -> bool {
        let is_used = |value: Value| !function.uses(value).is_empty();
        is_used(self.result(function, place)) && !is_used(function.arguments(self.condition)[place])
    }

    /// The ops of the body that are still needed once the `dropped` state has gone, and the `replaced` values.
    pub fn live_ops(
        &self,
        function: &Function,
        judge: &Judge,
        dropped: &[usize],
        replaced: &FxHashSet<Value>,
    ) -> FxHashSet<Op> {
        let dropped = FxHashSet::from_iter(dropped);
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
    pub fn cost_of_state(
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

    /// A loop like this one without the `dropped` state, whose results replace the others.
    ///
    /// It gains state that starts as `added`. `update` gets the copies of the body's values and that state, and gives its
    /// next values.
    pub fn copy(
        &self,
        draft: &mut Draft,
        judge: &Judge,
        dropped: &[usize],
        added: &[Value],
        update: impl FnOnce(&mut Draft, &ValueMap, &[Value]) -> Vec<Value>,
    ) -> Results {
        let function = draft.function();
        let live = self.live_ops(function, judge, dropped, &FxHashSet::default());
        let kept = |values: &[Value]| {
            Vec::from_iter((0..values.len()).filter(|at| !dropped.contains(at)).map(|at| values[at]))
        };
        let (initial, old) =
            ([&kept(function.operands(self.op)), added].concat(), kept(&Vec::from_iter(function.results(self.op))));
        let (tested, next) = (function.returned(self.condition).to_vec(), kept(function.returned(self.body)));
        let types = Vec::from_iter(initial.iter().map(|value| draft.ty(*value)));
        let fill = |draft: &mut Draft, region: Region, state: &[Value], returned: &[Value]| {
            let function = draft.function();
            // Dropped state is read only in rows that no round has written yet.
            let mut copies = ValueMap::from_iter(
                function.arguments(region).iter().copied().zip(function.operands(self.op).iter().copied()),
            );
            copies.extend(kept(function.arguments(region)).into_iter().zip(state.iter().copied()));
            let stays = |op: &Op| live.contains(op) || region == self.condition && function.next_op(*op).is_some();
            Vec::from_iter(function.ops(region).filter(stays))
                .into_iter()
                .for_each(|op| _ = draft.duplicate(op, &mut copies));
            (Vec::from_iter(returned.iter().map(|value| *copies.get(value).unwrap_or(value))), copies)
        };
        let condition = draft.region(&types, |draft, state| fill(draft, self.condition, state, &tested).0);
        let body = draft.region(&types, |draft, state| {
            let (next, copies) = fill(draft, self.body, state, &next);
            [next, update(draft, &copies, &state[old.len()..])].concat()
        });
        let new = NewOp {
            regions: vec![condition, body],
            ..NewOp::new(While {}, &initial, types.into_iter().map(Type::from))
        };
        let new = draft.insert_op(new);
        let mut results = Vec::from_iter(draft.function().results(new));
        let added = results.split_off(old.len());
        old.into_iter().zip(&results).for_each(|(old, new)| draft.replace(old, *new));
        Results { kept: next.into_iter().zip(results).collect(), added }
    }
}

/// Those of a copy of a loop.
pub struct Results {
    /// By the value of the old body that each is the last of.
    pub kept: ValueMap,
    pub added: Vec<Value>,
}
