//! The element type in which a dot or a convolution multiplies and sums.

use crate::ElementType::{self, C64, C128, F32, F64};

/// It is `result`, unless that would round a float among the `factors`. As in XLA, only the sum is then converted.
pub fn product_element(factors: &[ElementType], result: ElementType) -> ElementType {
    let is_held = |factor: &ElementType| {
        let Some(format) = factor.real_part().float_format() else { return true };
        let holds_parts = result.real_part().float_format().is_some_and(|ours| ours.holds(format));
        holds_parts && (result.is_complex() || !factor.is_complex())
    };
    let any = |test: fn(&ElementType) -> bool| test(&result) || factors.iter().any(test);
    match (any(|it| it.is_complex()), any(|it| it.real_part() == F64)) {
        _ if factors.iter().all(is_held) => result,
        (true, true) => C128,
        (true, false) => C64,
        (false, true) => F64,
        (false, false) => F32,
    }
}
