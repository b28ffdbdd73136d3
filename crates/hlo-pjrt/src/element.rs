//! PJRT's numbers for element types.

use crate::error::{Code, Error, Result};

/// As MLIR spells them, from number 1 on.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "i1", "i8", "i16", "i32", "i64", "ui8", "ui16", "ui32", "ui64", "f16", "f32", "f64", "bf16", "complex<f32>",
    "complex<f64>", "f8E5M2", "f8E4M3FN", "f8E4M3B11FNUZ", "f8E5M2FNUZ", "f8E4M3FNUZ", "i4", "ui4", "token", "i2", "ui2",
    "f8E4M3", "f8E3M4", "f8E8M0FNU", "f4E2M1FN", "si1", "ui1", "f6E2M3FN", "f6E3M2FN",
];
pub const TOKEN: i32 = 23;

pub fn name(number: i32) -> Result<&'static str> {
    let name = usize::try_from(number - 1).ok().and_then(|place| NAMES.get(place).copied());
    name.ok_or_else(|| {
        Error::new(Code::Unimplemented, format!("hlo-opt has no tensors of PJRT's element type {number}"))
    })
}

pub fn number(name: &str) -> Result<i32> {
    let place = NAMES.iter().position(|known| *known == name);
    place
        .map(|place| place as i32 + 1)
        .ok_or_else(|| Error::new(Code::Unimplemented, format!("PJRT has no buffers of {name}")))
}
