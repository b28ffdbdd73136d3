//! Bessel functions.

use hlo_coefficients::special::{BESSEL, BESSEL_TAIL};

use super::exponential::exp;
use super::float::{ByPrecision, flip_sign, in_double};
use crate::Val;

/// The modified Bessel function of order one, times `exp(-|x|)`.
pub fn bessel_i1e(x: Val<'_>) -> Val<'_> {
    in_double([x], |[x]| {
        let size = x.abs();
        let (near, far) = (BESSEL.around(x * x) * exp(-size) * size, BESSEL_TAIL.around(x.like(1.0) / size));
        flip_sign(size.lt(8.0).select(near, far / size.sqrt()), x)
    })
}
