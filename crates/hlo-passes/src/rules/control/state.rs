//! State that a loop need not carry.

use hlo_analysis::Counter;
use hlo_ir::{Definition, Function, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::same_types;
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// State that the body hands back unchanged is its initial value. State that starts and goes on like an
        /// earlier one is that one.
        redundant_loop_state on while, "
            func.func @main(%x: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
              %0:2 = stablehlo.while(%i = %x, %n = %limit) : tensor<i32>, tensor<i32> cond {
                %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
                stablehlo.return %more : tensor<i1>
              } do {
                %twice = stablehlo.add %i, %i : tensor<i32>
                stablehlo.return %twice, %n : tensor<i32>, tensor<i32>
              }
              return %0#0 : tensor<i32>
            }";

        /// State that reaches no used result, no effect and not the condition is dropped, with the ops that update it.
        dead_loop_state on while, "
            func.func @main(%x: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
              %0:2 = stablehlo.while(%sum = %x, %i = %x) : tensor<i32>, tensor<i32> cond {
                %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
                stablehlo.return %more : tensor<i1>
              } do {
                %total = stablehlo.add %sum, %i : tensor<i32>
                %twice = stablehlo.add %i, %i : tensor<i32>
                stablehlo.return %total, %twice : tensor<i32>, tensor<i32>
              }
              return %0#1 : tensor<i32>
            }";
    }
}

/// The names that one piece of state has: in the condition, in the body, and after the loop.
fn names_of_state(function: &Function, root: Op) -> Vec<[Value; 3]> {
    let [tested, updated] = [0, 1].map(|region| function.arguments(function.regions(root)[region]));
    function.results(root).enumerate().map(|(place, result)| [tested[place], updated[place], result]).collect()
}

fn redundant_loop_state(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (initial, next) = (function.operands(root), function.returned(function.regions(root)[1]));
    let (mut earliest, mut counters) = (FxHashMap::default(), FxHashMap::default());
    let mut replacements = Vec::new();
    for (place, ((names, &initial), &next)) in
        names_of_state(function, root).into_iter().zip(initial).zip(next).enumerate()
    {
        let is_invariant = next == names[1] || next == initial;
        let others = match Counter::of(function, root, place) {
            _ if is_invariant => [initial; 3],
            Some(Counter { start, step }) => *counters.entry((start, step, function.ty(initial))).or_insert(names),
            None => *earliest.entry((initial, next)).or_insert(names),
        };
        // A token orders effects, so it stays on its path.
        if others != names && function.ty(initial).as_tensor().is_some() && same_types(function, names, &others) {
            replacements.extend(names.into_iter().zip(others).filter(|(name, _)| !function.uses(*name).is_empty()));
        }
    }
    replacements.first()?;
    replacements.into_iter().for_each(|(old, new)| rewriter.replace_uses(old, new));
    rewriter.revisit(root);
    Some(())
}

fn dead_loop_state(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (regions, names) = (function.regions(root), names_of_state(function, root));
    let inputs = |op: Op| function.free_values(&[op]);
    let ops = regions.iter().flat_map(|region| function.ops(*region)).filter(|op| function.next_op(*op).is_some());
    let mut pending: Vec<Value> = ops.filter(|op| !rewriter.is_pure(*op)).flat_map(inputs).collect();
    pending.extend(function.returned(regions[0]));
    pending.extend(names.iter().filter(|[.., result]| !function.uses(*result).is_empty()).map(|names| names[1]));
    let (mut is_live, mut live_ops) = (vec![false; names.len()], FxHashSet::default());
    while let Some(value) = pending.pop() {
        match function.definition(value) {
            Definition::Argument { region, index } if regions.contains(&region) && !is_live[index as usize] => {
                is_live[index as usize] = true;
                pending.push(function.returned(regions[1])[index as usize]);
            }
            Definition::Result { op, .. } if regions.contains(&function.parent(op)?) && live_ops.insert(op) => {
                pending.extend(inputs(op));
            }
            _ => {}
        }
    }
    // XLA cannot read a loop with no state.
    (is_live.contains(&false) && is_live.contains(&true)).then(|| rewriter.retain_results(root, &is_live))
}
