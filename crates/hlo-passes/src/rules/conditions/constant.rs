//! Questions about the values of constants.

use hlo_analysis::uniform_constant;
use hlo_eval::evaluate_scalar;
use hlo_ir::{ElementType, Elementwise, Scalar, Value};

use super::element_of;
use crate::rewrite::Rewriter;

/// `(C)`: a zero of either sign.
pub fn is_zero(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c] = constants(rewriter, values);
    c.to_f64() == 0.0 && c.parts().1.to_f64() == 0.0
}

/// `(C)`: a positive integer with one bit set, or a float that is such a number or its reciprocal, of either sign.
pub fn power_of_two(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c] = constants(rewriter, values);
    match c.ty().is_float() {
        true => c.to_f64().is_normal() && c.to_f64().to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1,
        false => c.to_int() > 0 && c.to_int().count_ones() == 1,
    }
}

/// `(C, D)`: `D` is `-C`.
pub fn opposites(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c, d] = constants(rewriter, values);
    evaluate_scalar(Elementwise::Negate, &[c], c.ty()) == Some(d)
}

/// `(C)`: `C` and `1 / C` are finite and normal.
pub fn normal_reciprocal(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c] = constants(rewriter, values);
    is_normal(c.to_f64(), c.ty()) && is_normal(c.to_f64().recip(), c.ty())
}

/// `(C, D)`: `C * D` is finite and normal.
pub fn normal_product(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c, d] = constants(rewriter, values);
    is_normal(c.to_f64() * d.to_f64(), c.ty())
}

/// `(C, D)`: `C / D` is finite and normal.
pub fn normal_quotient(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c, d] = constants(rewriter, values);
    is_normal(c.to_f64() / d.to_f64(), c.ty())
}

/// `(C)`: `|C|` is at least one.
pub fn enlarges(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c] = constants(rewriter, values);
    c.to_f64().abs() >= 1.0
}

/// `(C, D)`: integers, or floats whose sum and difference are finite.
pub fn finite_sum(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c, d] = constants(rewriter, values);
    c.ty().float_format().is_none_or(|format| c.to_f64().abs() + d.to_f64().abs() <= format.largest_finite())
}

/// `(C, D)`: `C`, `D` and `C + D` are shifts by less than the width.
pub fn shifts_add_up(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [c, d] = constants(rewriter, values).map(Scalar::to_int);
    c >= 0 && d >= 0 && c + d < element_of(rewriter, values[0]).bits().into()
}

fn constants<const N: usize>(rewriter: &Rewriter, values: &[Value]) -> [Scalar; N] {
    std::array::from_fn(|at| {
        uniform_constant(rewriter.function(), values[at]).expect("the pattern has a constant there")
    })
}

fn is_normal(value: f64, element: ElementType) -> bool {
    element
        .float_format()
        .is_some_and(|format| (format.smallest_normal()..=format.largest_finite()).contains(&value.abs()))
}
