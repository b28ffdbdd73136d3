//! Uniform quantization: the stored integer `q` stands for `(q - zero_point) * scale`.

use std::fmt;

use crate::tensor_type::{separated, sizes_agree};
use crate::{ElementClass, ElementType, Scalar, TensorType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quantization {
    pub storage: ElementType,
    /// Whether unsigned storage is written `ui8`, not `u8`. MLIR keeps the two apart.
    pub is_spelt_in_full: bool,
    /// The least and the greatest integer that quantizing gives.
    pub limits: (i64, i64),
    /// The axis along which the levels differ; `None` when the whole tensor has the same.
    pub axis: Option<usize>,
    /// One for each position along `axis`, or just one.
    pub levels: Vec<Levels>,
}

/// Where the stored integers lie among the real numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Levels {
    /// An `f64`.
    pub scale: Scalar,
    pub zero_point: i64,
}

impl Quantization {
    /// The limits that go without saying.
    pub fn full_range(storage: ElementType) -> (i64, i64) {
        storage.integer_bounds().map_or((0, 0), |(min, max)| (min as i64, max as i64))
    }

    pub(crate) fn check(&self, expressed: &TensorType) -> Result<(), String> {
        let ((min, max), (lowest, highest)) = (self.limits, Self::full_range(self.storage));
        if min < lowest || min >= max || max > highest {
            return Err(format!(
                "expected storage limits in rising order within {lowest}:{highest}, found {min}:{max}"
            ));
        }
        let element = expressed.element();
        let format =
            element.float_format().ok_or_else(|| format!("expected a float type to express, found {element}"))?;
        for Levels { scale, zero_point } in &self.levels {
            let scale = scale.to_f64();
            if !(scale > 0.0 && (format.decode(1)..=format.largest_finite()).contains(&scale)) {
                return Err(format!("expected a positive scale that {element} can hold, found {scale:?}"));
            }
            if !(min..=max).contains(zero_point) {
                return Err(format!("expected a zero point within {min}:{max}, found {zero_point}"));
            }
        }
        let Some(axis) = self.axis else { return Ok(()) };
        match expressed.shape().get(axis) {
            None => Err(format!("expected a quantized axis below the rank, {}, found {axis}", expressed.rank())),
            Some(size) if sizes_agree(*size, self.levels.len() as i64) => Ok(()),
            Some(size) => Err(format!("expected {size} scales for axis {axis}, found {}", self.levels.len())),
        }
    }

    pub(crate) fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        expressed: ElementType,
        scale: fn(f64) -> String,
    ) -> fmt::Result {
        if self.storage.class() == ElementClass::Unsigned && !self.is_spelt_in_full {
            write!(f, "!quant.uniform<u{}", self.storage.bits())?;
        } else {
            write!(f, "!quant.uniform<{}", self.storage)?;
        }
        if self.limits != Self::full_range(self.storage) {
            write!(f, "<{}:{}>", self.limits.0, self.limits.1)?;
        }
        let levels = self.levels.iter().map(|levels| match levels.zero_point {
            0 => scale(levels.scale.to_f64()),
            zero_point => format!("{}:{zero_point}", scale(levels.scale.to_f64())),
        });
        match self.axis {
            Some(axis) => write!(f, ":{expressed}:{axis}, {{{}}}>", separated(levels, ",")),
            None => write!(f, ":{expressed}, {}>", separated(levels, ",")),
        }
    }
}
