//! Results that are an argument with a part of it replaced. Given that argument's buffer, only the part is written.

use hlo_ir::{Function, Op, OpKind, Value};
use rustc_hash::FxHashSet;

/// Up to this size a tensor is a vector or two, and can stay in registers if all of it is rewritten.
pub(crate) const FEWEST_BYTES: usize = 128;

/// A result of a fusion that may take the buffer of an argument. Both are places in its signature.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Overwrite {
    pub argument: usize,
    pub result: usize,
    pub(crate) op: Op,
}

impl Overwrite {
    /// All of them, or any few, can be lowered together. No two have the same argument.
    pub fn all(function: &Function) -> Vec<Self> {
        let (arguments, results) = (function.arguments(function.body()), function.returned(function.body()));
        let mut found: Vec<Self> = Vec::new();
        for (result, value) in results.iter().enumerate() {
            let update = function.defining_op(unreshaped(function, *value)).filter(|op| is_update(function, *op));
            let is_alone =
                |op: &Op| !matches!(function.kind(*op), OpKind::Scatter(_)) || results == [function.result(*op)];
            let Some(op) = update.filter(is_alone) else { continue };
            let old = unreshaped(function, function.operands(op)[0]);
            let argument = arguments.iter().position(|argument| *argument == old);
            let argument = argument.filter(|place| found.iter().all(|other| other.argument != *place));
            found.extend(argument.map(|argument| Self { argument, result, op }));
        }
        let stale = readers(function, &found);
        found.retain(|it| {
            let inner = Vec::from_iter(function.regions(it.op).iter().flat_map(|region| function.ops(*region)));
            let reads = [&function.operands(it.op)[1..], &function.free_values(&inner)].concat();
            !reads.iter().any(|value| stale.contains(value))
        });
        found
    }
}

pub(crate) fn is_update(function: &Function, op: Op) -> bool {
    let bytes = |operand: usize| function.tensor_type(function.operands(op)[operand]).byte_size().unwrap_or(0);
    match function.kind(op) {
        OpKind::DynamicUpdateSlice(_) => bytes(0) > FEWEST_BYTES && (1..=bytes(0) / 2).contains(&bytes(1)),
        OpKind::Scatter(_) => {
            let result = function.result(op);
            function.operands(op).len() == 3 && function.ty(result) == function.ty(function.operands(op)[0])
        }
        _ => false,
    }
}

pub(crate) fn unreshaped(function: &Function, mut value: Value) -> Value {
    while let Some(op) = function.defining_op(value).filter(|op| matches!(function.kind(*op), OpKind::Reshape(_))) {
        value = function.operands(op)[0];
    }
    value
}

/// The arguments that are overwritten, and all that is computed from them.
fn readers(function: &Function, overwrites: &[Overwrite]) -> FxHashSet<Value> {
    let mut stale: FxHashSet<Value> =
        overwrites.iter().map(|it| function.arguments(function.body())[it.argument]).collect();
    for op in function.ops(function.body()) {
        if function.free_values(&[op]).iter().any(|value| stale.contains(value)) {
            stale.extend(function.results(op));
        }
    }
    stale
}
