//! What the range analysis has found.

use hlo_analysis::{Fact, IntRange, is_never_negative_zero, uniform_constant};
use hlo_ir::{FpMode, Use, Value};

use crate::rewrite::Rewriter;
use crate::scaling::{Scaling, keeps_overflow_and_underflow};

/// `(p)`: every element is true.
pub fn always_true(rewriter: &Rewriter, values: &[Value]) -> bool {
    rewriter.fact(values[0]).as_constant() == Some(true.into())
}

/// `(p)`: every element is false.
pub fn always_false(rewriter: &Rewriter, values: &[Value]) -> bool {
    rewriter.fact(values[0]).as_constant() == Some(false.into())
}

/// `(x)`: no element is NaN.
pub fn never_nan(rewriter: &Rewriter, values: &[Value]) -> bool {
    holds_of(rewriter.fact(values[0]), |_| true, |x| !x.may_be_nan)
}

/// `(x)`: no element is NaN or infinite.
pub fn finite(rewriter: &Rewriter, values: &[Value]) -> bool {
    holds_of(rewriter.fact(values[0]), |_| true, |x| x.is_finite())
}

/// `(x)`: no element is zero.
pub fn never_zero(rewriter: &Rewriter, values: &[Value]) -> bool {
    holds_of(rewriter.fact(values[0]), |x| !x.contains(0), |x| !x.may_be_zero())
}

/// `(x)`: no element is -0.
pub fn never_negative_zero(rewriter: &Rewriter, values: &[Value]) -> bool {
    !may_be_zero(rewriter, values[0], -0.0) || is_never_negative_zero(rewriter.function(), values[0])
}

/// `(x)`: no element is +0.
pub fn never_positive_zero(rewriter: &Rewriter, values: &[Value]) -> bool {
    !may_be_zero(rewriter, values[0], 0.0)
}

/// Outside `strict`, a rewrite may have flipped a zero since the ranges were found, so either zero counts as both.
fn may_be_zero(rewriter: &Rewriter, value: Value, zero: f64) -> bool {
    let is_current = rewriter.fp() == FpMode::Strict || uniform_constant(rewriter.function(), value).is_some();
    !holds_of(rewriter.fact(value), |_| true, |x| if is_current { !x.contains(zero) } else { !x.may_be_zero() })
}

/// `(x)`: no element is less than zero. It may be -0 or NaN.
pub fn never_negative(rewriter: &Rewriter, values: &[Value]) -> bool {
    holds_of(rewriter.fact(values[0]), |x| x.min >= 0, |x| x.bounds().is_some_and(|(low, _)| low >= 0.0))
}

/// `(x)`: no element is greater than zero. It may be +0 or NaN.
pub fn never_positive(rewriter: &Rewriter, values: &[Value]) -> bool {
    holds_of(rewriter.fact(values[0]), |x| x.max <= 0, |x| x.bounds().is_some_and(|(_, high)| high <= 0.0))
}

/// `(x, y)`: no element of `x` is less than one of `y`. Either may be NaN.
pub fn never_less(rewriter: &Rewriter, values: &[Value]) -> bool {
    let [x, y] = [0, 1].map(|at| rewriter.fact(values[at]));
    match (x, y) {
        (Fact::Int(x), Fact::Int(y)) => x.min >= y.max,
        (Fact::Float(x), Fact::Float(y)) => x.bounds().zip(y.bounds()).is_some_and(|(x, y)| x.0 >= y.1),
        _ => false,
    }
}

/// `(x, y)`: there is no -0 in `x` with a +0 in `y`, which `maximum` and `minimum` would tell apart.
pub fn zeros_in_order(rewriter: &Rewriter, values: &[Value]) -> bool {
    never_negative_zero(rewriter, values) || never_positive_zero(rewriter, &values[1..])
}

/// `(x, y)`: integers, with `|x| < y`.
pub fn smaller_in_size(rewriter: &Rewriter, values: &[Value]) -> bool {
    integers(rewriter, values).is_some_and(|[x, y]| x.max.max(-x.min) < y.min)
}

/// `(x, C)`: integers, where `C` is positive and divides every element of `x`.
pub fn multiple_of(rewriter: &Rewriter, values: &[Value]) -> bool {
    integers(rewriter, values).is_some_and(|[x, c]| c.min > 0 && i128::from(x.divisor) % c.min == 0)
}

/// `(x, C)`: integers, where `x` has no bit that the mask `C` lacks.
pub fn within_mask(rewriter: &Rewriter, values: &[Value]) -> bool {
    let low_bits = |x: IntRange| (x.max as u128 + 1).next_power_of_two() as i128 - 1;
    integers(rewriter, values)
        .is_some_and(|[x, mask]| x.min >= 0 && mask.min == mask.max && low_bits(x) & !mask.min == 0)
}

/// `(x, y)`: integers whose product does not wrap.
pub fn product_fits(rewriter: &Rewriter, values: &[Value]) -> bool {
    integers(rewriter, values).is_some_and(|[x, y]| {
        let corners = [x.min, x.max].map(|x| [y.min, y.max].map(|y| x.saturating_mul(y)));
        corners.as_flattened().iter().all(|product| IntRange::any(x.element).contains(*product))
    })
}

/// `(x, C, y)`: integers, where `x * C + y` does not wrap and has the digits `x >= 0` and `0 <= y < C`.
pub fn are_digits(rewriter: &Rewriter, values: &[Value]) -> bool {
    integers(rewriter, values).is_some_and(|[x, base, y]| {
        let largest = x.max.saturating_mul(base.max).saturating_add(y.max);
        x.min >= 0 && y.min >= 0 && y.max < base.min && IntRange::any(x.element).contains(largest)
    })
}

/// `(x, root)`: `root` is `x` scaled twice, and one scale in their place would hide no overflow or underflow.
pub fn hides_no_overflow(rewriter: &Rewriter, values: &[Value]) -> bool {
    let function = rewriter.function();
    let scaling_that_makes = |value: Value| {
        let op = function.defining_op(value)?;
        (0..2).find_map(|index| {
            Some((Scaling::of_use(function, Use { op, index })?, function.operands(op)[index as usize]))
        })
    };
    let scalings = scaling_that_makes(values[1]).and_then(|(second, inner)| Some((scaling_that_makes(inner)?, second)));
    scalings.is_some_and(|((first, x), second)| {
        let range = rewriter.fact(x).as_float();
        x == values[0] && keeps_overflow_and_underflow(first.constant.ty(), range, first.factor(), second.factor())
    })
}

fn integers<const N: usize>(rewriter: &Rewriter, values: &[Value]) -> Option<[IntRange; N]> {
    let ranges = values.iter().map_while(|value| rewriter.fact(*value).as_int());
    ranges.collect::<smallvec::SmallVec<[_; 3]>>()[..].try_into().ok()
}

fn holds_of(fact: Fact, int: impl Fn(IntRange) -> bool, float: impl Fn(hlo_analysis::FloatRange) -> bool) -> bool {
    fact.as_int().is_some_and(int) || fact.as_float().is_some_and(float)
}
