//! `exp2` and `log2` of complex numbers with `F64` parts. The formulas are the interpreter's.

use std::f64::consts::{LN_2, LOG2_E};

use super::complex::Complex;
use super::float::Wide;
use super::{cos, exp2, log2, sin};

/// What ln 2 has beyond [`LN_2`].
const LN_2_REST: f64 = 2.3190468138462996e-17;

impl Complex<'_> {
    pub fn exp2(self) -> Self {
        let Self { re, im } = self;
        // Rounding a large angle would turn the result, so what it loses is a second rotation.
        let angle = Wide::product(im, im.like(LN_2));
        let [first, second] = [angle.high, im.fma(LN_2_REST, angle.low)].map(|it| Self::new(cos(it), sin(it)));
        // A part can be finite although the modulus is not.
        let is_large = re.gt(1023.0);
        let factor = exp2(is_large.select(re * 0.5, re));
        let power = (first * second).map(|part| part * factor * is_large.select(factor, 1.0));
        let lacks_angle = re.abs().eq(f64::INFINITY) & !im.abs().lt(f64::INFINITY);
        let without_angle = re.lt(0.0).select(factor, f64::NAN);
        Self::new(
            lacks_angle.select(factor, power.re),
            im.eq(0.0).select(im, lacks_angle.select(without_angle, power.im)),
        )
    }

    pub fn log2(self) -> Self {
        let log = self.log();
        Self::new(self.im.eq(0.0).select(log2(self.re.abs()), log.re * LOG2_E), log.im * LOG2_E)
    }
}
