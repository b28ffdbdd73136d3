//! Work that a loop would repeat.

use hlo_ir::{Definition, Function, Op, OpKind, Region, Trait, Value};

use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// A loop-invariant constant, or op on scalars, goes before the loop. `hoist_invariant` moves the rest by cost.
        loop_invariant on while, "
            func.func @main(%x: tensor<i32>, %n: tensor<i32>) -> tensor<i32> {
              %0 = stablehlo.while(%i = %x) : tensor<i32> cond {
                %limit = stablehlo.multiply %n, %n : tensor<i32>
                %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
                stablehlo.return %more : tensor<i1>
              } do {
                %twice = stablehlo.add %i, %i : tensor<i32>
                stablehlo.return %twice : tensor<i32>
              }
              return %0 : tensor<i32>
            }";
    }
}

fn loop_invariant(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let &[condition, body] = rewriter.function().regions(root) else { return None };
    let mut hoisted = None;
    for region in [condition, body] {
        for op in Vec::from_iter(rewriter.function().ops(region)) {
            let function = rewriter.function();
            if is_invariant(function, op, region) && is_free(function, op) {
                rewriter.hoist(op, root);
                hoisted = Some(());
            }
        }
    }
    hoisted
}

fn is_invariant(function: &Function, op: Op, region: Region) -> bool {
    let is_outside = |value: &Value| match function.definition(*value) {
        Definition::Result { op, .. } => function.parent(op) != Some(region),
        Definition::Argument { region: home, .. } => home != region,
    };
    let kind = function.kind(op);
    (kind.has(Trait::Elementwise) || kind.has(Trait::MovesData) || matches!(kind, OpKind::Constant(_)))
        && function.is_plain(op)
        && function.regions(op).is_empty()
        && function.operands(op).iter().all(is_outside)
}

fn is_free(function: &Function, op: Op) -> bool {
    let is_single = |value: Value| function.ty(value).as_tensor().is_some_and(|ty| ty.element_count() == Some(1));
    matches!(function.kind(op), OpKind::Constant(_))
        || function.results(op).all(is_single)
            && function.operands(op).iter().all(|it| function.ty(*it).as_static_tensor().is_some())
}
