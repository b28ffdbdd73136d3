//! Loops that end at once, found by running their counters.

use hlo_ir::{Literal, Op, Region, Scalar, Trait, Value};
use rustc_hash::FxHashMap;

use super::same_types;
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// A loop whose condition is pure, and false at the start, gives its initial state.
        loop_never_runs on while, "
            func.func @main(%x: tensor<f32>) -> tensor<f32> {
              %three = stablehlo.constant dense<3> : tensor<i32>
              %0:2 = stablehlo.while(%i = %three, %y = %x) : tensor<i32>, tensor<f32> cond {
                %more = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
                stablehlo.return %more : tensor<i1>
              } do {
                %next = stablehlo.add %i, %three : tensor<i32>
                %twice = stablehlo.add %y, %y : tensor<f32>
                stablehlo.return %next, %twice : tensor<i32>, tensor<f32>
              }
              return %0#1 : tensor<f32>
            }";

        /// A loop whose condition is pure, and holds just once, is its body.
        loop_runs_once on while, "
            func.func @main(%x: tensor<f32>) -> tensor<f32> {
              %three = stablehlo.constant dense<3> : tensor<i32>
              %0:2 = stablehlo.while(%i = %three, %y = %x) : tensor<i32>, tensor<f32> cond {
                %more = stablehlo.compare LE, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
                stablehlo.return %more : tensor<i1>
              } do {
                %next = stablehlo.add %i, %three : tensor<i32>
                %twice = stablehlo.add %y, %y : tensor<f32>
                stablehlo.return %next, %twice : tensor<i32>, tensor<f32>
              }
              return %0#1 : tensor<f32>
            }";
    }
}

fn loop_never_runs(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let initial = function.operands(root).to_vec();
    let fits = !enters(rewriter, root)? && same_types(function, function.results(root), &initial);
    (fits && has_pure_condition(rewriter, root)).then(|| rewriter.supersede(root, &initial))
}

fn loop_runs_once(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let body = function.regions(root)[1];
    let fits = enters(rewriter, root)?
        && !holds(rewriter, root, &run(rewriter, body, &initial_state(rewriter, root)))?
        && has_pure_condition(rewriter, root)
        && same_types(function, function.arguments(body).iter().copied(), function.operands(root))
        && same_types(function, function.results(root), function.returned(body));
    fits.then(|| rewriter.replace_with_region(root, body))
}

/// Whether the body of a loop runs at all, if that is known.
fn enters(rewriter: &Rewriter, root: Op) -> Option<bool> {
    holds(rewriter, root, &initial_state(rewriter, root))
}

fn has_pure_condition(rewriter: &Rewriter, root: Op) -> bool {
    let function = rewriter.function();
    function.ops(function.regions(root)[0]).all(|op| function.next_op(op).is_none() || rewriter.is_pure(op))
}

fn initial_state(rewriter: &Rewriter, root: Op) -> Vec<Option<Scalar>> {
    rewriter.function().operands(root).iter().map(|value| known_scalar(rewriter, *value)).collect()
}

fn holds(rewriter: &Rewriter, root: Op, state: &[Option<Scalar>]) -> Option<bool> {
    Some(run(rewriter, rewriter.function().regions(root)[0], state)[0]?.to_int() != 0)
}

fn known_scalar(rewriter: &Rewriter, value: Value) -> Option<Scalar> {
    rewriter.function().ty(value).as_tensor().filter(|ty| ty.rank() == 0)?;
    rewriter.fact(value).as_constant()
}

/// What `region` returns, as far as arithmetic on known scalars decides it.
fn run(rewriter: &Rewriter, region: Region, arguments: &[Option<Scalar>]) -> Vec<Option<Scalar>> {
    let function = rewriter.function();
    let given = function.arguments(region).iter().zip(arguments);
    let mut known: FxHashMap<Value, Scalar> = given.filter_map(|(value, scalar)| Some((*value, (*scalar)?))).collect();
    let get = |known: &FxHashMap<_, _>, value: &Value| known.get(value).copied().or(known_scalar(rewriter, *value));
    for op in function.ops(region).filter(|op| function.kind(*op).has(Trait::Elementwise)) {
        let operands = function.operands(op).iter().map(|operand| get(&known, operand).map(Literal::from));
        let result = function.result(op);
        if let Some(operands) = operands.collect::<Option<Vec<_>>>()
            && let Ok(literal) = hlo_eval::evaluate_op(function.kind(op), &operands, function.tensor_type(result))
        {
            known.insert(result, literal.get(0));
        }
    }
    function.returned(region).iter().map(|value| get(&known, value)).collect()
}
