//! The error function, its complement and its inverse.

use hlo_coefficients::special::{ERF, ERF_INV, ERF_INV_TAIL, ERF_TAIL, ERFC};

use super::exponential::exp_of_wide;
use super::float::{ByPrecision, Wide, at_most, by_precision, flip_sign};
use super::logarithm::log;
use crate::Val;
use crate::ir::Prim;

/// For `F32`, which GELU uses, it takes no division and no exponential.
pub fn erf(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let tail = if x.prim() == Prim::F32 {
        let root = ERF_TAIL.around(at_most(size, 4.0));
        (root * root).fma(-(root * root), 1.0)
    } else {
        x.like(1.0) - erfc_of_large(size)
    };
    size.lt(1.0).select(erf_of_small(x), flip_sign(tail, x))
}

pub fn erfc(x: Val<'_>) -> Val<'_> {
    let tail = erfc_of_large(x.abs());
    x.abs().lt(0.5).select(x.like(1.0) - erf_of_small(x), x.lt(0.0).select(x.like(2.0) - tail, tail))
}

pub fn erf_inv(x: Val<'_>) -> Val<'_> {
    let w = -log(x.fma(-x, 1.0));
    let factor = w.lt(6.25).select(ERF_INV.around(w), ERF_INV_TAIL.around(w.sqrt()));
    x * x.abs().eq(1.0).select(w, factor)
}

pub(super) fn erf_of_small(x: Val<'_>) -> Val<'_> {
    x.fma(ERF.around(x * x), x)
}

fn erfc_of_large(x: Val<'_>) -> Val<'_> {
    let x = at_most(x, by_precision(x, 11.0, 28.0));
    let excess = ERFC.around((x - 3.0) / (x + 3.0));
    // The remainder mends (1 + excess) / (1 + 2x), in which both sums round.
    let inverse = x.like(0.5) / (x + 0.5);
    let quotient = excess.fma(inverse, inverse);
    let remainder = (excess - quotient) + (quotient + quotient).fma(-x, 1.0);
    remainder.fma(inverse, quotient) * exp_of_wide(Wide::product(x, -x))
}
