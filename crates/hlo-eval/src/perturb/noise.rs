//! The random errors of one op in one run.

use hlo_ir::{ElementType, FloatFormat, Literal, Scalar};

use crate::error::Result;
use crate::tensor::{splat, tabulate};

#[derive(Clone, Copy)]
pub(crate) struct Noise {
    key: u64,
    /// Every other run has the errors of the one before with the other sign, so two runs see both sides of a threshold.
    is_mirrored: bool,
}

/// What a kernel computes a float type in.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub stored: FloatFormat,
    pub working: FloatFormat,
}

impl Precision {
    pub fn of(element: ElementType) -> Option<Self> {
        let stored = element.real_part().float_format()?;
        Some(Self { stored, working: if stored.bits() < 32 { ElementType::F32.float_format()? } else { stored } })
    }

    /// So many working last places of `size`. The least error may cross a tie, and move `value` by a stored last place.
    pub fn error(self, places: f64, size: f64, value: f64) -> f64 {
        (places * last_place(self.working, size)).max(last_place(self.stored, value))
    }
}

/// The gap between the numbers of `format` that are as large as `size`.
pub(super) fn last_place(format: FloatFormat, size: f64) -> f64 {
    const EXPONENT: u64 = 0x7FF << 52;
    f64::from_bits(size.to_bits() & EXPONENT).max(format.smallest_normal()) / (1u64 << format.mantissa_bits) as f64
}

impl Noise {
    /// Ops with another `stream` have independent errors.
    pub fn new(run: u64, stream: u64) -> Self {
        Self { key: mix(mix(run / 2) ^ stream), is_mirrored: run % 2 == 1 }
    }

    /// Errors that are independent of these.
    pub fn other(self, number: u64) -> Self {
        Self { key: mix(self.key ^ mix(number)), ..self }
    }

    /// A number of either sign, above 1/2 and at most 1 in size, so that it is never rounded away.
    pub fn unit(self, draw: u64) -> f64 {
        let bits = mix(self.key ^ draw);
        let size = 1.0 - (bits >> 12) as f64 / (1u64 << 53) as f64;
        if (bits & 1 == 1) == self.is_mirrored { size } else { -size }
    }

    /// Moves each finite element by up to `error(value, size)`, where the size of a complex part is that of the larger.
    ///
    /// Equal values stay equal, as they do on a device. No real number changes its sign or grows past 1 from there,
    /// since the next op may have no value beyond.
    pub fn add_to(self, tensor: &Literal, error: impl Fn(f64, f64) -> f64 + Sync) -> Result<Literal> {
        let moved = |element: Scalar| {
            let (ty, value) = (element.ty(), element.to_f64());
            if ty.is_complex() {
                let imaginary = element.parts().1.to_f64();
                let size = [value, imaginary].into_iter().filter(|it| it.is_finite()).map(f64::abs).fold(0.0, f64::max);
                let draw = mix(value.to_bits()) ^ imaginary.to_bits();
                let part =
                    |part: f64, draw| if part.is_finite() { part + self.unit(draw) * error(part, size) } else { part };
                return Scalar::from_parts(ty, part(value, draw), part(imaginary, !draw));
            }
            if !value.is_finite() {
                return element;
            }
            let size = value.abs();
            let change = self.unit(size.to_bits()) * error(value, size);
            let change = if size == 1.0 { -change.abs() } else { change };
            let moved = if size < 1.0 { (size + change).clamp(0.0, 1.0) } else { size + change };
            Scalar::from_f64(ty, moved.copysign(value))
        };
        match tensor.as_splat() {
            Some(element) => splat(tensor.ty(), moved(element)),
            None => tabulate(tensor.ty(), |position| moved(tensor.get(position))),
        }
    }
}

/// The finaliser of SplitMix64.
fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}
