//! Work that a loop, or its unrolled form, does once a round and could do once.

mod accumulate;
mod affine;
mod batch;
mod counted;
mod hoist;
mod last_round;
mod rounds;
mod siblings;
mod windows;

use hlo_analysis::is_fused;
use hlo_ir::{Definition, Elementwise, Function, Op, OpKind, Region, Value};

use self::counted::CountedLoop;
use crate::costed::{Judge, costed_rewrites};

costed_rewrites! {
    /// Loop-invariant work goes before the loop, unless recomputing it is cheaper than reading it.
    HOIST_INVARIANT = "hoist_invariant";
    /// The rounds of a counted loop are done at once, apart from the work on its carried state.
    ///
    /// A map over rows becomes batched ops, a sum by loop becomes a reduction, and what a scan does besides its carry
    /// moves before or after it. Regrouping a float sum or product takes `--fp=fast`.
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
            OpKind::Elementwise(Elementwise::Add) => _ = accumulate::rewrite(function, op, judge),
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
        && (function.is_plain(op) || function.is_plain_call(op))
        && judge.effects.is_pure(function, op)
}

/// Whether `value` takes a kernel of its own to make.
fn is_kernel(function: &Function, value: Value) -> bool {
    let is_free = |op: Op| matches!(function.kind(op), OpKind::Reshape(_) | OpKind::Constant(_));
    !is_fused(function, value) && !function.defining_op(value).is_some_and(is_free)
}
