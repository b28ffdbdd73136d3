//! The values on the way to a step: a floor, a rounding, a conversion to an integer or a quantization.
//!
//! A last bit there becomes a whole unit, so they are computed as written. The search ends at an op whose accuracy is
//! open in any case. It is apart from the optimizer's own analysis, which it checks.

use std::collections::BTreeSet;
use std::sync::Arc;

use hlo_ir::{
    Definition, ElementClass, Elementwise, FpMode, Function, Module, Op, OpKind, Region, SideTable, Symbol, Value,
};
use rustc_hash::FxHashMap;

use super::{Leeway, Rounding};
use crate::{STACK_RED_ZONE, STACK_SEGMENT};

/// Those of one function, for callers that take the same results to steps.
#[derive(Default)]
pub(crate) struct AsWritten {
    function: Option<Symbol>,
    values: SideTable<Value, bool>,
    callees: FxHashMap<Op, Arc<Self>>,
}

/// By function, and by the places of the results that reach a step.
type Known = FxHashMap<(Symbol, Vec<usize>), Arc<AsWritten>>;

impl AsWritten {
    pub fn of(module: &Module, entry: &Function) -> Arc<Self> {
        Self::search(module, entry, Vec::new(), &mut Known::default())
    }

    pub fn holds(&self, function: &Function, op: Op) -> bool {
        self.is_of(function) && function.results(op).any(|result| self.values[result] || is_quantized(function, result))
    }

    pub fn callee(&self, function: &Function, call: Op) -> Arc<Self> {
        self.callees.get(&call).filter(|_| self.is_of(function)).cloned().unwrap_or_default()
    }

    fn is_of(&self, function: &Function) -> bool {
        self.function.as_ref() == Some(function.name())
    }

    fn search(module: &Module, function: &Function, results: Vec<usize>, known: &mut Known) -> Arc<Self> {
        let key = (function.name().clone(), results);
        if let Some(found) = known.get(&key) {
            return found.clone();
        }
        // A recursive call finds this.
        known.insert(key.clone(), Arc::default());
        let mut found = Self { function: Some(function.name().clone()), ..Self::default() };
        let mut pending = Vec::from_iter(key.1.iter().filter_map(|place| returned(function, function.body(), *place)));
        let mut calls = BTreeSet::new();
        for op in function.walk(function.body()) {
            if function.kind(op).callee().is_some() {
                calls.insert(op);
            } else if is_step(function, op) {
                pending.extend(function.operands(op));
            }
        }
        loop {
            while let Some(value) = pending.pop() {
                if is_integral(function, value) || std::mem::replace(&mut found.values[value], true) {
                    continue;
                }
                match function.defining_op(value).filter(|op| function.kind(*op).callee().is_some()) {
                    Some(call) => _ = calls.insert(call),
                    None => pending.extend(sources(function, value)),
                }
            }
            // The last call goes first, so that each is mostly searched once.
            let Some(call) = calls.pop_last() else { break };
            let Some(callee) = function.kind(call).callee().and_then(|name| module.function(name)) else { continue };
            let results = function.results(call).enumerate().filter(|(_, result)| found.values[*result]);
            let results = results.map(|(place, _)| place).collect();
            let inner =
                stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || Self::search(module, callee, results, known));
            let passed = callee.arguments(callee.body()).iter().zip(function.operands(call));
            pending.extend(passed.filter(|(argument, _)| inner.values[**argument]).map(|(_, operand)| operand));
            found.callees.insert(call, inner);
        }
        let found = Arc::new(found);
        known.insert(key, found.clone());
        found
    }
}

fn is_step(function: &Function, op: Op) -> bool {
    use Elementwise::*;
    match function.kind(op).plain() {
        OpKind::Elementwise(Floor | Ceil | RoundNearestAfz | RoundNearestEven) | OpKind::UniformQuantize(_) => true,
        OpKind::Elementwise(Convert) => {
            function.ty(function.result(op)).expressed_tensor().is_some_and(|ty| ty.element().is_integer())
        }
        _ => false,
    }
}

fn is_integral(function: &Function, value: Value) -> bool {
    let class = function.ty(value).expressed_tensor().map(|ty| ty.element().class());
    class.is_some_and(|class| !matches!(class, ElementClass::Float | ElementClass::Complex))
}

fn is_quantized(function: &Function, value: Value) -> bool {
    function.ty(value).quantization().is_some()
}

fn returned(function: &Function, region: Region, place: usize) -> Option<Value> {
    function.returned(region).get(place).copied()
}

/// What `value` is exactly computed from. It is no result of a call.
fn sources(function: &Function, value: Value) -> Vec<Value> {
    let (op, place, is_result) = match function.definition(value) {
        Definition::Result { op, index } => (Some(op), index as usize, true),
        Definition::Argument { region, index } => (function.owner(region), index as usize, false),
    };
    let Some(op) = op else { return Vec::new() };
    let (operands, regions) = (function.operands(op), function.regions(op));
    let strict = Leeway { fp: FpMode::Strict, other_functions: true, before_steps: false };
    match function.kind(op).plain() {
        OpKind::While(_) => [operands[place]].into_iter().chain(returned(function, regions[1], place)).collect(),
        OpKind::If(_) | OpKind::Case(_) | OpKind::NamedComputation(_) | OpKind::ManualComputation(_) if is_result => {
            regions.iter().filter_map(|region| returned(function, *region, place)).collect()
        }
        OpKind::OptimizationBarrier(_) | OpKind::NamedComputation(_) | OpKind::ManualComputation(_) => {
            Vec::from_iter(operands.get(place).copied())
        }
        _ if is_result && Rounding::of(function, op, strict).is_none() => operands.to_vec(),
        _ => Vec::new(),
    }
}
