//! Carries facts forward through regions, loops and calls.

use hlo_ir::ops::Scatter;
use hlo_ir::{Elementwise, FpMode, Function, Module, Op, OpKind, Region, Symbol, Value};
use rustc_hash::FxHashSet;

use super::refine::Assumption;
use super::transfer::{positions, sum};
use super::{Fact, Ranges};
use crate::kernel_names;

/// A state that has not settled after this many rounds is given up on.
const MAX_ROUNDS: usize = 5;
/// Each loop multiplies the rounds of those inside it, so ones deeper than this get a single round.
const MAX_LOOP_DEPTH: usize = 2;
/// Regions and calls nested deeper than this are not entered, and nothing is known in them.
const MAX_DEPTH: usize = 48;
/// Following calls may cost this many visits for each op of the module.
const CALL_WORK: usize = 8;

pub(super) struct Propagator<'m> {
    module: &'m Module,
    fp: FpMode,
    trusts_promises: bool,
    /// The ranges on their arguments are what an earlier analysis found, perhaps in a program since edited.
    kernels: FxHashSet<Symbol>,
    /// How many more ops of callees may be visited.
    call_budget: usize,
    depth: usize,
    loop_depth: usize,
}

/// The function being visited, and what has been found in it.
struct Visit<'f> {
    function: &'f Function,
    ranges: Ranges,
}

impl Visit<'_> {
    fn facts(&self, values: &[Value]) -> Vec<Fact> {
        values.iter().map(|value| self.ranges.get(self.function, *value)).collect()
    }

    fn unknown(&self, values: &[Value]) -> Vec<Fact> {
        values.iter().map(|value| Fact::of_type(self.function.ty(*value))).collect()
    }
}

impl<'m> Propagator<'m> {
    pub fn new(module: &'m Module, fp: FpMode) -> Self {
        let ops: usize = module.functions().map(|function| function.walk(function.body()).count()).sum();
        let kernels = kernel_names(module);
        Self { module, fp, trusts_promises: true, kernels, call_budget: CALL_WORK * ops, depth: 0, loop_depth: 0 }
    }

    pub fn without_promises(self) -> Self {
        Self { trusts_promises: false, ..self }
    }

    pub fn function(&mut self, function: &Function, arguments: Option<&[Fact]>) -> Ranges {
        let mut visit = Visit { function, ranges: Ranges { fp: self.fp, ..Ranges::default() } };
        let argument = |(place, value): (usize, &Value)| {
            let unknown = || visit.ranges.assumed(Fact::of_type(function.ty(*value)));
            Ranges::stated(function, place)
                .filter(|_| self.trusts_promises && !self.kernels.contains(function.name()))
                .or_else(|| arguments?.get(place).copied())
                .unwrap_or_else(unknown)
        };
        let arguments: Vec<Fact> = function.arguments(function.body()).iter().enumerate().map(argument).collect();
        self.region(&mut visit, function.body(), &arguments);
        visit.ranges
    }

    /// Gives the facts of what the region returns.
    fn region(&mut self, visit: &mut Visit, region: Region, arguments: &[Fact]) -> Vec<Fact> {
        let function = visit.function;
        if self.depth == MAX_DEPTH {
            return visit.unknown(function.returned(region));
        }
        self.depth += 1;
        function
            .arguments(region)
            .iter()
            .zip(arguments)
            .for_each(|(value, fact)| visit.ranges.facts[*value] = Some(*fact));
        for op in function.ops(region) {
            let kind = function.kind(op);
            if function.regions(op).is_empty() && kind.callee().is_none() && function.results(op).len() == 1 {
                visit.ranges.op_added(function, op);
            } else {
                let facts = self.compound(visit, op).unwrap_or_default();
                function
                    .results(op)
                    .enumerate()
                    .for_each(|(at, result)| visit.ranges.facts[result] = facts.get(at).copied());
            }
        }
        self.depth -= 1;
        visit.facts(function.returned(region))
    }

    fn compound(&mut self, visit: &mut Visit, op: Op) -> Option<Vec<Fact>> {
        let function = visit.function;
        let (kind, regions, operands) = (function.kind(op), function.regions(op), visit.facts(function.operands(op)));
        match kind {
            OpKind::Call(call) => self.call(&call.callee, &operands),
            // Another consumer may give a composite of the user's an implementation of its own.
            OpKind::Composite(composite) if composite.is_kernel() => self.call(&composite.decomposition, &operands),
            OpKind::If(_) | OpKind::Case(_) => {
                regions.iter().map(|region| self.region(visit, *region, &[])).reduce(|a, b| join_each(&a, &b))
            }
            OpKind::While(_) => Some(self.while_loop(visit, regions[0], regions[1], operands)),
            OpKind::Reduce(_) | OpKind::ReduceWindow(_) => {
                let (inputs, initial_values) = operands.split_at(operands.len() / 2);
                let combined = self.combine(visit, regions[0], inputs, initial_values);
                let known = integer_sum(function, op, &operands).or_else(|| extreme(function, op, &operands));
                let assumed = |(fact, result)| {
                    visit.ranges.assumed_from(&operands, Some(fact), function.ty(result).as_tensor()?.element())
                };
                let is_sum = function.combiner(regions[0]) == Some(Elementwise::Add);
                match known {
                    Some(known) => Some(vec![known]),
                    None if is_sum => combined.into_iter().zip(function.results(op)).map(assumed).collect(),
                    None => Some(combined),
                }
            }
            OpKind::Scatter(_) => {
                let (inputs, _, updates) = Scatter::split(&operands);
                Some(self.combine(visit, regions[0], inputs, updates))
            }
            OpKind::TopK(_) => {
                let size = *function.ty(function.operands(op)[0]).as_tensor()?.shape().last()?;
                Some(vec![operands[0], positions(size)?.convert(hlo_ir::ElementType::I32)])
            }
            _ => {
                for region in regions {
                    self.region(visit, *region, &visit.unknown(function.arguments(*region)));
                }
                matches!(kind, OpKind::Sort(_)).then_some(operands)
            }
        }
    }

    fn call(&mut self, callee: &Symbol, arguments: &[Fact]) -> Option<Vec<Fact>> {
        let callee = self.module.function(callee).filter(|callee| !callee.is_declaration())?;
        let size = callee.walk(callee.body()).take(self.call_budget + 1).count();
        self.call_budget = self.call_budget.saturating_sub(size);
        let ranges = (self.call_budget > 0).then(|| self.function(callee, Some(arguments)))?;
        Some(callee.returned(callee.body()).iter().map(|value| ranges.get(callee, *value)).collect())
    }

    /// The body sees the state only where the condition has held, which is what bounds a counter.
    fn while_loop(&mut self, visit: &mut Visit, test: Region, body: Region, initial: Vec<Fact>) -> Vec<Fact> {
        let function = visit.function;
        let is_invariant = |place: usize| function.returned(body)[place] == function.arguments(body)[place];
        let unknown = visit.unknown(function.arguments(body));
        let last_resort =
            (0..initial.len()).map(|place| if is_invariant(place) { initial[place] } else { unknown[place] }).collect();
        let last = self.settle(initial.clone(), last_resort, |propagator, state| {
            propagator.region(visit, test, state);
            let holds = Assumption { condition: function.returned(test)[0], outcome: true };
            let tested = function.arguments(test).iter().zip(state);
            let entering: Vec<Fact> =
                tested.map(|(value, fact)| visit.ranges.constrain(function, *value, *fact, holds)).collect();
            propagator.region(visit, body, &entering)
        });
        join_each(&initial, &last)
    }

    /// The order of a reduction is open, so either argument of its body may be any element or any partial result.
    fn combine(&mut self, visit: &mut Visit, body: Region, these: &[Fact], those: &[Fact]) -> Vec<Fact> {
        let function = visit.function;
        let accumulators = function.returned(body);
        let promoted = |facts: &[Fact]| -> Vec<Fact> {
            let elements = accumulators.iter().map(|value| function.tensor_type(*value).element());
            facts.iter().zip(elements).map(|(fact, element)| fact.convert(element)).collect()
        };
        let (initial, unknown) = (join_each(&promoted(these), &promoted(those)), visit.unknown(accumulators));
        let last = self.settle(initial.clone(), unknown, |propagator, state| {
            propagator.region(visit, body, &[state, state].concat())
        });
        join_each(&initial, &last)
    }

    /// Widens `state` until a `round` stays inside it, and gives what that last round made.
    fn settle(
        &mut self,
        mut state: Vec<Fact>,
        last_resort: Vec<Fact>,
        mut round: impl FnMut(&mut Self, &[Fact]) -> Vec<Fact>,
    ) -> Vec<Fact> {
        self.loop_depth += 1;
        let rounds = if self.loop_depth > MAX_LOOP_DEPTH { 0 } else { MAX_ROUNDS };
        let settled = (0..rounds).find_map(|_| {
            let made = round(self, &state);
            let next: Vec<Fact> = state.iter().zip(&made).map(|(fact, made)| fact.widen(*made)).collect();
            (next == std::mem::replace(&mut state, next.clone())).then_some(made)
        });
        let made = settled.unwrap_or_else(|| round(self, &last_resort));
        self.loop_depth -= 1;
        made
    }
}

fn join_each(these: &[Fact], those: &[Fact]) -> Vec<Fact> {
    these.iter().zip(those).map(|(this, that)| this.join(*that)).collect()
}

/// The greatest or least of one element or more, in which the initial value counts only if it wins.
fn extreme(function: &Function, op: Op, operands: &[Fact]) -> Option<Fact> {
    let OpKind::Reduce(_) = function.kind(op) else { return None };
    let is_extreme = |op: &Elementwise| matches!(op, Elementwise::Maximum | Elementwise::Minimum);
    let combiner = function.combiner(function.regions(op)[0]).filter(is_extreme)?;
    let element = function.tensor_type(function.result(op)).element();
    function.tensor_type(function.operands(op)[0]).element_count().filter(|count| *count > 0)?;
    Fact::apply(combiner, &[operands[0].convert(element), operands[1].convert(element)], element)
}

/// A sum of integers is bounded by how many there are. The specification lets the initial value count any number of times.
fn integer_sum(function: &Function, op: Op, operands: &[Fact]) -> Option<Fact> {
    let OpKind::Reduce(reduce) = function.kind(op) else { return None };
    let (input, element) =
        (function.tensor_type(function.operands(op)[0]), function.tensor_type(function.result(op)).element());
    let is_sum = function.combiner(function.regions(op)[0]) == Some(Elementwise::Add);
    let starts_at_zero = operands[1].as_int()?.divisor == 0;
    let terms = input.with_shape(reduce.dimensions.iter().map(|axis| input.dim(*axis))).element_count()?;
    sum(operands[0].convert(element), terms, element).filter(|_| is_sum && starts_at_zero)
}
