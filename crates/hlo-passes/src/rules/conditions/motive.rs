//! Questions about the form of the code, most of which say whether a true rule pays.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::Direction;
use hlo_ir::{Elementwise, Function, Value};

use crate::rewrite::{Head, Rewriter};

/// How far [`cancels_abs`] looks into a product.
const MAX_FACTOR_DEPTH: usize = 6;

/// `(x, y)`: they are two values.
pub fn distinct(_: &Rewriter, values: &[Value]) -> bool {
    values[0] != values[1]
}

/// `(p, y)`: `p` tests the sign of some `x` and `y` is a multiple of `|x|`, so a select moved into `y` vanishes.
pub fn cancels_abs(rewriter: &Rewriter, values: &[Value]) -> bool {
    let function = rewriter.function();
    sign_tested_by(function, values[0]).is_some_and(|x| has_abs_factor(function, values[1], x, MAX_FACTOR_DEPTH))
}

fn sign_tested_by(function: &Function, predicate: Value) -> Option<Value> {
    let is_zero = |value: &Value| uniform_constant(function, *value).is_some_and(|constant| constant.to_f64() == 0.0);
    match definition(function, predicate)? {
        (Head::Compare(Direction::Eq | Direction::Ne), _) => None,
        (Head::Compare(_), [x, zero] | [zero, x]) if is_zero(zero) => Some(*x),
        _ => None,
    }
}

fn has_abs_factor(function: &Function, product: Value, x: Value, depth: usize) -> bool {
    let within = |factor: &Value| depth > 0 && has_abs_factor(function, *factor, x, depth - 1);
    match definition(function, product) {
        Some((Head::Elementwise(Elementwise::Abs), [operand])) => *operand == x,
        Some((Head::Elementwise(Elementwise::Multiply), factors)) => factors.iter().any(within),
        Some((Head::Elementwise(Elementwise::Add), [half, other])) => half == other && within(half),
        _ => false,
    }
}

fn definition(function: &Function, value: Value) -> Option<(Head, &[Value])> {
    let op = function.defining_op(value)?;
    Some((Head::of(function.kind(op))?, function.operands(op)))
}

/// `(x)`: `x` has rank 2.
pub fn is_matrix(rewriter: &Rewriter, values: &[Value]) -> bool {
    rewriter.function().tensor_type(values[0]).rank() == 2
}
