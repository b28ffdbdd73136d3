//! Which values of a loop's body depend on no carried state, and which state only collects results.

use hlo_analysis::Counter;
use hlo_ir::Elementwise::{self, Add, And, Maximum, Minimum, Multiply, Or, Subtract, Xor};
use hlo_ir::{ElementType, Function, Op, OpKind, Scalar, Value, ValueMap};
use rustc_hash::FxHashMap;

use crate::costed::Judge;
use crate::passes::loops::affine::Affines;
use crate::passes::loops::batch::is_batchable;
use crate::passes::loops::windows::RowWrite;
use crate::passes::loops::{CountedLoop, inputs, is_defined_in, is_movable};

/// State whose last value follows from a value of each round.
pub struct Output {
    pub place: usize,
    pub update: Update,
}

pub enum Update {
    Rows(RowWrite),
    /// Each round combines the state with this value.
    Total(Elementwise, Value),
}

impl Output {
    pub fn term(&self) -> Value {
        let (Update::Rows(RowWrite { row: term, .. }) | Update::Total(_, term)) = self.update;
        term
    }

    /// Whether another order would round otherwise.
    pub fn regroups(&self, function: &Function) -> bool {
        matches!(self.update, Update::Total(Add | Subtract | Multiply, _))
            && function.tensor_type(self.term()).element().integer_bounds().is_none()
    }
}

pub fn places(outputs: &[&Output]) -> Vec<usize> {
    outputs.iter().map(|output| output.place).collect()
}

/// What the rounds of a loop can do at once.
pub struct Analysis<'a> {
    pub counted: &'a CountedLoop,
    pub affines: Affines,
    /// The values of the body that depend on no carried state, and whether each differs between rounds.
    pub independent: FxHashMap<Value, bool>,
    /// The rows of state that are read before they are written, and so still hold the initial value.
    pub unwritten: ValueMap,
}

impl<'a> Analysis<'a> {
    pub fn of(function: &Function, counted: &'a CountedLoop, judge: &Judge) -> (Self, Vec<Output>) {
        let (body, affines) = (counted.body, Affines::of(function, counted));
        let mut this = Self { counted, affines, independent: FxHashMap::default(), unwritten: ValueMap::default() };
        let mut outputs = Vec::new();
        for (place, (&state, &next)) in function.arguments(body).iter().zip(function.returned(body)).enumerate() {
            if this.affines.get(function, state).is_some() {
                this.independent.insert(state, true);
            } else if counted.is_output(function, place) && function.uses(next).len() == 1 {
                outputs.extend(this.update(function, place, [state, next]).map(|update| Output { place, update }));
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
        (this, outputs)
    }

    /// `None` for a value that depends on carried state.
    pub fn varies(&self, function: &Function, value: Value) -> Option<bool> {
        if is_defined_in(function, value, self.counted.body) {
            self.independent.get(&value).copied()
        } else {
            Some(false)
        }
    }

    pub fn is_fixed(&self, function: &Function, value: Value) -> bool {
        !is_defined_in(function, value, self.counted.body)
    }

    fn update(&mut self, function: &Function, place: usize, [state, next]: [Value; 2]) -> Option<Update> {
        let is_fixed = |value| self.is_fixed(function, value);
        if let Some(write) = RowWrite::of(function, &self.affines, [state, next], self.counted.trips, is_fixed) {
            let mut others = function.uses(state).iter().filter(|by| by.op != write.op);
            let is_local = |op: Op| function.parent(op) == Some(self.counted.body);
            others.all(|by| is_local(by.op) && write.is_read_by(function, &self.affines, by.op)).then_some(())?;
            self.unwritten.insert(state, function.operands(self.counted.op)[place]);
            return write.windows.are_adjacent().then_some(Update::Rows(write));
        }
        let op = function.defining_op(next).filter(|op| function.is_plain(*op) && function.uses(state).len() == 1)?;
        let (&OpKind::Elementwise(combiner), &[a, b]) = (function.kind(op), function.operands(op)) else { return None };
        identity(combiner, function.tensor_type(state).element())?;
        let term = if a == state { b } else { (b == state && combiner != Subtract).then_some(a)? };
        Some(Update::Total(combiner, term))
    }

    /// State from which the number of the round follows without a division.
    pub fn round_counter(&self, function: &Function) -> Option<(Value, Counter)> {
        let counters =
            function.arguments(self.counted.body).iter().filter_map(|it| Some((*it, self.affines.get(function, *it)?)));
        let is_wide = |state: Value| function.tensor_type(state).element().bits() >= 32;
        counters
            .filter(|(state, counter)| counter.step.abs() == 1 && is_wide(*state))
            .min_by_key(|(_, it)| (-it.step, it.start.abs()))
    }
}

pub fn identity(combiner: Elementwise, element: ElementType) -> Option<Scalar> {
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
