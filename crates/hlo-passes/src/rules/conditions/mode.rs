//! What `--fp` allows.

use hlo_analysis::Detail;
use hlo_ir::{ElementType, FpMode, Value};

use super::finite;
use crate::rewrite::Rewriter;

pub fn element_of(rewriter: &Rewriter, value: Value) -> ElementType {
    rewriter.function().tensor_type(value).element()
}

/// `(x)`: `x` holds integers or booleans.
pub fn integral(rewriter: &Rewriter, values: &[Value]) -> bool {
    element_of(rewriter, values[0]).integer_bounds().is_some()
}

/// `(x)`: a rewrite may change the sign of a zero in `x`. An integer has only one zero.
pub fn zero_sign_unseen(rewriter: &Rewriter, values: &[Value]) -> bool {
    integral(rewriter, values) || rewriter.fp() >= FpMode::Safe && !rewriter.is_seen(Detail::ZeroSign, values[0])
}

/// `(x)`: a rewrite may round `x` differently, since no op such as a floor depends on it. Below f32, one rounding less
/// shows in the outputs of a model.
pub fn may_round(rewriter: &Rewriter, values: &[Value]) -> bool {
    let element = element_of(rewriter, values[0]);
    let is_allowed = match rewriter.fp() {
        FpMode::Strict => false,
        FpMode::Safe => !rewriter.is_seen(Detail::LastBit, values[0]),
        FpMode::Fast => true,
    };
    is_allowed && element.is_float() && element.bits() >= 32
}

/// `(x)`: a rewrite may compute `x` by another formula, which only `fast` allows.
pub fn may_approximate(rewriter: &Rewriter, values: &[Value]) -> bool {
    rewriter.fp() == FpMode::Fast && may_round(rewriter, values)
}

/// `(x)`: what makes `x` obeys the laws of a ring. Integers do as they wrap; `fast` pretends that floats do, unless
/// an infinity that the program spells out can reach `x`.
pub fn reassociates(rewriter: &Rewriter, values: &[Value]) -> bool {
    integral(rewriter, values) || rewriter.fp() == FpMode::Fast && finite(rewriter, values)
}
