//! Edits that leave a function with fewer ops.

use hlo_ir::ops::Constant;
use hlo_ir::{Function, Literal, Module, NewOp, Op, Position, Region, Scalar, Trait, Value};

use super::is_transparent;

/// The ops of the body, and of its loops and branches, in the order of the text.
pub fn removable(function: &Function) -> Vec<Op> {
    let owner = |op: &Op| function.owner(function.parent(*op)?);
    let is_open = |op: &Op| std::iter::successors(owner(op), owner).all(|outer| is_transparent(function.kind(outer)));
    function.walk(function.body()).filter(|op| function.next_op(*op).is_some() && is_open(op)).collect()
}

/// Whether no op names the function, so that its signature may change.
fn is_free(module: &Module, name: &str) -> bool {
    let mut is_named = false;
    for caller in module.functions() {
        hlo_analysis::for_each_reference(module, caller, &mut |callee, _| is_named |= &**callee.name() == name);
    }
    !is_named
}

/// What still uses the results of `ops` gets arguments instead, or zeros in a function that has callers.
pub fn remove(module: &mut Module, name: &str, ops: &[Op]) -> Option<()> {
    let (is_free, function) = (is_free(module, name), module.function_mut(name)?);
    let (body, count) = (function.body(), function.walk(function.body()).count());
    let mut dropped_returns = Vec::new();
    for &op in ops.iter().rev() {
        if function.is_erased(op) {
            continue;
        }
        for result in Vec::from_iter(function.results(op).filter(|result| !function.uses(*result).is_empty())) {
            let stand_in = if is_free { add_argument(function, result) } else { zeros(function, op, result)? };
            dropped_returns.push(stand_in);
            function.replace_all_uses(result, stand_in);
        }
        function.erase(op);
    }
    if is_free {
        // What is left must stay in use, or the first pass of a pipeline under test would erase it.
        let unused = function.ops(body).flat_map(|op| function.results(op)).filter(|it| function.uses(*it).is_empty());
        let kept = function.returned(body).iter().copied().filter(|value| !dropped_returns.contains(value));
        let results = Vec::from_iter(kept.chain(unused));
        set_results(function, &results)?;
    }
    (function.walk(body).count() < count).then_some(())
}

fn add_argument(function: &mut Function, like: Value) -> Value {
    if !function.argument_attributes.is_empty() {
        function.argument_attributes.push(Default::default());
    }
    function.add_argument(function.body(), function.ty(like).clone())
}

fn zeros(function: &mut Function, before: Op, like: Value) -> Option<Value> {
    let ty = function.ty(like).as_static_tensor()?.clone();
    let value = Literal::splat(ty.shape(), Scalar::zero(ty.element()))?;
    Some(function.insert_value(Position::Before(before), NewOp::new(Constant { value }, &[], [ty.into()])))
}

/// Also drops the arguments that are then unused.
fn set_results(function: &mut Function, results: &[Value]) -> Option<()> {
    let body = function.body();
    let terminator = function.last_op(body).filter(|op| function.kind(*op).has(Trait::Terminator))?;
    function.erase(terminator);
    function.finish(results);
    function.result_attributes.clear();
    let is_used = Vec::from_iter(function.arguments(body).iter().map(|argument| !function.uses(*argument).is_empty()));
    let mut keep = is_used.iter();
    function.argument_attributes.retain(|_| keep.next() == Some(&true));
    function.retain_arguments(body, &is_used);
    Some(())
}

/// Unless it is the last, or the only use of an op, which [`remove`] deals with.
pub fn drop_result(module: &mut Module, name: &str, place: usize) -> Option<()> {
    let function = is_free(module, name).then(|| module.function_mut(name))??;
    let mut results = function.returned(function.body()).to_vec();
    let dropped = (place < results.len() && results.len() > 1).then(|| results.remove(place))?;
    let uses = |op: Op| function.results(op).map(|result| function.uses(result).len()).sum::<usize>();
    function.defining_op(dropped).is_none_or(|op| uses(op) > 1).then(|| set_results(function, &results))?
}

/// Replaces `op` with one of its operands.
pub fn bypass(function: &mut Function, op: Op, operand: usize) -> Option<()> {
    let value = *function.operands(op).get(operand).filter(|_| function.results(op).len() == 1)?;
    (function.ty(value) == function.ty(function.result(op))).then(|| function.replace_op(op, [value]))
}

/// Replaces a loop or a branch with one run of one of its regions.
pub fn unwrap(function: &mut Function, op: Op, region: Region) -> Option<()> {
    let results = Vec::from_iter(function.results(op));
    (!function.is_erased(op) && function.types(function.returned(region)) == function.types(&results)).then_some(())?;
    for (argument, operand) in function.arguments(region).to_vec().into_iter().zip(function.operands(op).to_vec()) {
        function.replace_all_uses(argument, operand);
    }
    function.replace_with_region(op, region);
    Some(())
}
