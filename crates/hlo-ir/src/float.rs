//! Binary floating-point formats, and exact conversion between them and `f64`.

/// What a format does with its largest exponent and its negative zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Specials {
    /// The largest exponent holds the infinities and NaNs.
    Ieee,
    /// No infinity; all ones is NaN.
    AllOnesIsNan,
    /// No infinity; the bits of a negative zero are NaN.
    NegativeZeroIsNan,
    /// Every bit pattern is a number.
    None,
    /// Only powers of two: no sign, no zero, and all ones is NaN.
    ExponentOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    pub exponent_bits: u32,
    /// Stored bits, without the implicit leading one.
    pub mantissa_bits: u32,
    pub bias: i32,
    pub(crate) specials: Specials,
}

impl FloatFormat {
    pub fn bits(self) -> u32 {
        self.exponent_bits + self.mantissa_bits + u32::from(self.specials != Specials::ExponentOnly)
    }

    pub fn has_infinity(self) -> bool {
        self.specials == Specials::Ieee
    }

    pub fn smallest_normal(self) -> f64 {
        power_of_two(self.min_exponent())
    }

    pub fn largest_finite(self) -> f64 {
        self.decode(self.largest_finite_bits())
    }

    /// Whether every number of `other` is one of this format too.
    pub fn holds(self, other: Self) -> bool {
        other.mantissa_bits <= self.mantissa_bits
            && other.largest_finite() <= self.largest_finite()
            && other.decode(1) >= self.decode(1)
            && (self.has_infinity() || !other.has_infinity())
    }

    /// The number that `bits` stands for. Every format fits in `f64` exactly.
    pub fn decode(self, bits: u64) -> f64 {
        if self.bits() == 64 {
            return f64::from_bits(bits);
        }
        let magnitude_bits = bits & self.magnitude_mask();
        let negative = bits != magnitude_bits;
        let (exponent, fraction) = (magnitude_bits >> self.mantissa_bits, bits & ((1 << self.mantissa_bits) - 1));
        let magnitude = match self.specials {
            Specials::Ieee if magnitude_bits == self.largest_finite_bits() + 1 => f64::INFINITY,
            Specials::NegativeZeroIsNan if negative && magnitude_bits == 0 => return f64::NAN,
            _ if magnitude_bits > self.largest_finite_bits() => f64::NAN,
            Specials::ExponentOnly => power_of_two(exponent as i32 - self.bias),
            _ => {
                let significand = if exponent == 0 { fraction } else { fraction | 1 << self.mantissa_bits };
                significand as f64 * power_of_two(exponent.max(1) as i32 - self.bias - self.mantissa_bits as i32)
            }
        };
        if negative { -magnitude } else { magnitude }
    }

    /// The bits of the nearest number, ties to even. Overflow gives infinity, else NaN, else the largest number.
    pub fn encode(self, value: f64) -> u64 {
        if self.bits() == 64 {
            return value.to_bits();
        }
        let sign = if value.is_sign_negative() { self.magnitude_mask() + 1 } else { 0 };
        let magnitude = if value.is_finite() { self.round_magnitude(value.abs()) } else { u64::MAX };
        let in_range = magnitude <= self.largest_finite_bits();
        match self.specials {
            Specials::ExponentOnly if value <= 0.0 || !in_range => self.magnitude_mask(),
            Specials::NegativeZeroIsNan if magnitude == 0 => 0,
            _ if in_range => sign | magnitude,
            Specials::Ieee => {
                let quiet = u64::from(value.is_nan()) << (self.mantissa_bits - 1);
                sign | (self.largest_finite_bits() + 1) | quiet
            }
            Specials::NegativeZeroIsNan => self.magnitude_mask() + 1,
            // The sign of a NaN depends on the processor that made it, so it must not reach a number.
            Specials::None if value.is_nan() => self.magnitude_mask(),
            Specials::AllOnesIsNan | Specials::None | Specials::ExponentOnly => sign | self.magnitude_mask(),
        }
    }

    /// The exponent and mantissa fields for a finite magnitude, as if the exponent had no upper limit.
    fn round_magnitude(self, magnitude: f64) -> u64 {
        let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(self.min_exponent());
        let units = (magnitude / power_of_two(exponent - self.mantissa_bits as i32)).round_ties_even() as u64;
        // The leading one of `units` lands in the exponent field, and so does a carry out of the mantissa.
        let bits = (((exponent - self.min_exponent()) as u64) << self.mantissa_bits) + units;
        if self.specials == Specials::ExponentOnly { bits.saturating_sub(1) } else { bits }
    }

    fn min_exponent(self) -> i32 {
        i32::from(self.specials != Specials::ExponentOnly) - self.bias
    }

    fn magnitude_mask(self) -> u64 {
        (1 << (self.exponent_bits + self.mantissa_bits)) - 1
    }

    fn largest_finite_bits(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.magnitude_mask() - (1 << self.mantissa_bits),
            Specials::AllOnesIsNan | Specials::ExponentOnly => self.magnitude_mask() - 1,
            Specials::NegativeZeroIsNan | Specials::None => self.magnitude_mask(),
        }
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use crate::ElementType;

    #[test]
    fn every_small_float_survives_a_trip_through_f64() {
        for format in ElementType::ALL.iter().filter_map(|ty| ty.float_format()).filter(|format| format.bits() <= 16) {
            for bits in 0..1 << format.bits() {
                let value = format.decode(bits);
                let back = format.encode(value);
                assert!(back == bits || value.is_nan() && format.decode(back).is_nan(), "{format:?} {bits:#x}");
            }
        }
    }

    #[test]
    fn rounding_agrees_with_the_hardware() {
        let format = ElementType::F32.float_format().unwrap();
        for bits in (0..u64::MAX).step_by(0x0000_3f12_3456_789b) {
            let value = f64::from_bits(bits);
            if !value.is_nan() {
                assert_eq!(format.encode(value), u64::from((value as f32).to_bits()), "{value:e}");
            }
        }
    }

    #[test]
    fn limits_match_the_published_formats() {
        let largest = |ty: ElementType| ty.float_format().unwrap().largest_finite();
        assert_eq!(largest(ElementType::F16), 65504.0);
        assert_eq!(largest(ElementType::F8E4M3FN), 448.0);
        assert_eq!(largest(ElementType::F8E4M3FNUZ), 240.0);
        assert_eq!(largest(ElementType::F4E2M1FN), 6.0);
        assert_eq!(largest(ElementType::F64), f64::MAX);
    }
}
