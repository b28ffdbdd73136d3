//! Functions on a GPU's special function units. Each takes and gives an `F32`.

use std::f64::consts::{LN_2, LOG2_E};

use hlo_ir::Elementwise::{self, *};

use hlo_coefficients::special::ERFC;

use super::error_function::erf_of_small;
use super::float::{ByPrecision, Rounded, at_most, bias, flip_sign, two_to};
use crate::Val;
use crate::ir::{Approximation, Prim, Unary};

/// Within 3 ULP. Only the whole part of the exponent is clamped, so `ex2` itself overflows, underflows and passes a NaN on.
pub(crate) fn exp(x: Val<'_>) -> Val<'_> {
    let (whole, high) = (Rounded::nearest(x.max(-87.0).min(88.0), LOG2_E, bias(x)), f64::from(LOG2_E as f32));
    by(Approximation::Exp2, x.fma(LOG2_E - high, x.fma(high, -whole.value))) * whole.as_exponent()
}

/// What is within 1 ULP of the 16-bit float `narrow` once it is rounded to that. `None` if there is no such shortcut.
pub(crate) fn approximate(op: Elementwise, x: Val<'_>, narrow: Prim) -> Option<Val<'_>> {
    let is_bf16 = narrow == Prim::BF16;
    // `ex2` flushes subnormal results, and a bf16 has those of an f32.
    let two_to_the = |x, scale: f64| match is_bf16 {
        true => square(by(Approximation::Exp2, x * (scale / 2.0))),
        false => by(Approximation::Exp2, x * scale),
    };
    Some(match op {
        Exponential => two_to_the(x, LOG2_E),
        Exp2 => two_to_the(x, 1.0),
        // The scale keeps the sum and its reciprocal normal.
        Logistic => reciprocal(by(Approximation::Exp2, x.fma(-LOG2_E, -16.0)) + two_to(-16)) * two_to(-16),
        Tanh if is_bf16 => by(Approximation::Tanh, x),
        Tanh => {
            let rest = reciprocal(by(Approximation::Exp2, x * (2.0 * LOG2_E)) + 1.0);
            x.abs().lt(two_to(-7)).select(x, rest.fma(-2.0, 1.0))
        }
        // Near 1 the error of `lg2` is absolute, which is too much for an f16.
        Log if is_bf16 => by(Approximation::Log2, x) * LN_2,
        Log2 if is_bf16 => by(Approximation::Log2, x),
        Rsqrt => by(Approximation::Rsqrt, x),
        Erfc => {
            let size = at_most(x.abs(), 11.0);
            let (excess, inverse) =
                (ERFC.around(reciprocal(size + 3.0) * (size - 3.0)), reciprocal(size.fma(2.0, 1.0)));
            let tail = excess.fma(inverse, inverse) * two_to_the(square(size), -LOG2_E);
            let small = x.like(1.0) - erf_of_small(x);
            size.lt(0.5).select(small, flip_sign(tail, x) + x.lt(0.0).select(x.like(2.0), 0.0))
        }
        _ => return None,
    })
}

pub(crate) fn by(approximation: Approximation, x: Val<'_>) -> Val<'_> {
    let lanes = (0..x.lanes()).map(|lane| x.extract(lane, 1).unary(Unary::Approximate(approximation)));
    x.builder().pack(&Vec::from_iter(lanes))
}

fn reciprocal(x: Val<'_>) -> Val<'_> {
    by(Approximation::NormalReciprocal, x)
}

fn square(x: Val<'_>) -> Val<'_> {
    x * x
}
