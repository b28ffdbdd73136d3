//! The error function and its kin, and Bessel's.

use hlo_coefficients::special::{BESSEL, BESSEL_TAIL, ERF, ERF_INV, ERF_INV_TAIL, ERF_TAIL, ERFC};
use hlo_ir::ElementType;
use hlo_ir::Elementwise::Minimum;

use super::Val;

pub(super) fn erf(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let rest = if x.element() == ElementType::F32 {
        let root = size.with(Minimum, 4.0).around(&ERF_TAIL);
        (root * root) * (root * root)
    } else {
        erfc_of_large(size)
    };
    size.lt(1.0).select(erf_of_small(x), (1.0 - rest).flip_sign(x))
}

pub(super) fn erfc(x: Val<'_>) -> Val<'_> {
    let tail = erfc_of_large(x.abs());
    x.abs().lt(0.5).select(1.0 - erf_of_small(x), x.lt(0.0).select(2.0 - tail, tail))
}

pub(super) fn erf_inv(x: Val<'_>) -> Val<'_> {
    let w = -((1.0 - x) * (1.0 + x)).log();
    x * x.abs().eq(1.0).select(w, w.lt(6.25).select(w.around(&ERF_INV), w.sqrt().around(&ERF_INV_TAIL)))
}

fn erf_of_small(x: Val<'_>) -> Val<'_> {
    x * (x * x).around(&ERF) + x
}

fn erfc_of_large(x: Val<'_>) -> Val<'_> {
    let x = x.with(Minimum, x.by_precision(11.0, 28.0));
    let factor = (((x - 3.0) / (x + 3.0)).around(&ERFC) + 1.0) / (x + x + 1.0);
    // The exponential would magnify the rounding of a square, and that of `coarse` is exact.
    let coarse = (x * 64.0).floor() / 64.0;
    (factor * ((coarse - x) * (coarse + x)).expm1() + factor) * (-coarse * coarse).exp()
}

/// The modified Bessel function of order one, times `exp(-|x|)`.
pub(super) fn bessel_i1e(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let (near, far) = ((x * x).around(&BESSEL) * (-size).exp() * size, (1.0 / size).around(&BESSEL_TAIL) / size.sqrt());
    size.lt(8.0).select(near, far).flip_sign(x)
}
