//! What the tests that run generated programs have in common.

use std::ops::Range;

use hlo_ir::{Literal, Scalar};

/// `usual`, unless the environment has `HLO_SEEDS=FIRST..END`.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("HLO_SEEDS").map_or(usual, |seeds| {
        let (first, end) = seeds.split_once("..").expect("HLO_SEEDS is FIRST..END");
        first.parse().expect("FIRST is a number")..end.parse().expect("END is a number")
    })
}

/// Describes the first element at which two tensors of one type differ, NaN payloads aside.
pub fn difference(found: &Literal, expected: &Literal) -> Option<String> {
    let at = (0..found.len()).find(|at| !is_same(found.get(*at), expected.get(*at)))?;
    Some(format!("has {:?} at {at}, not {:?}", found.get(at), expected.get(at)))
}

/// Whether two elements have the same bits, NaN payloads aside.
pub fn is_same(a: Scalar, b: Scalar) -> bool {
    if a.ty().is_complex() {
        return is_same(a.parts().0, b.parts().0) && is_same(a.parts().1, b.parts().1);
    }
    a == b || a.ty().is_float() && a.to_f64().is_nan() && b.to_f64().is_nan()
}
