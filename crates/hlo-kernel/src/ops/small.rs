//! The types that no processor computes in: floats of at most 8 bits, and integers of fewer.

use hlo_ir::{ElementClass, FloatFormat};

use crate::Val;
use crate::ir::Prim;
use crate::math::float::{bias, bits, flip_sign, fraction_bits, two_to};

/// The `F32`, `I8` or `U8` that has the value of a [small](Prim::is_small) `x`.
pub(crate) fn decode(x: Val<'_>) -> Val<'_> {
    let (element, spare) = (x.prim().element(), i64::from(8 - x.prim().element().bits()));
    let Some(format) = element.float_format() else {
        return if element.class() == ElementClass::Signed { x.bitcast(Prim::I8) << spare >> spare } else { bits(x) };
    };
    let (stored, sign) = (bits(x).convert(Prim::U32), sign_bit(format));
    let magnitude = stored & (sign - 1);
    let aligned = magnitude << i64::from(23 - format.mantissa_bits);
    let finite = aligned.bitcast(Prim::F32) * two_to(127 - i64::from(format.bias));
    let special = (aligned | i64::from(f32::INFINITY.to_bits())).bitcast(Prim::F32);
    let size = magnitude.gt(code(format, format.largest_finite())).select(special, finite);
    let value = flip_sign(size, stored << (24 + spare));
    if has_negative_zero(format) { value } else { stored.eq(sign).select(value.like(f64::NAN), value) }
}

/// Wraps an integer, or rounds an `F32`, to a [small](Prim::is_small) type.
pub(crate) fn encode(x: Val<'_>, to: Prim) -> Val<'_> {
    let Some(format) = to.element().float_format() else {
        return low_bits(x, to);
    };
    let of_nan = format.decode(format.encode(f64::NAN));
    let x = if of_nan.is_nan() { x } else { x.is_nan().select(x.like(of_nan), x) };
    let size = round_mantissa(x.abs(), format, format.mantissa_bits);
    let finite = bits(size * two_to(i64::from(format.bias) - 127)) >> i64::from(23 - format.mantissa_bits);
    let special = x.is_nan().select(finite.like(code(format, f64::NAN)), code(format, f64::INFINITY));
    let fits = x.abs().lt(f64::INFINITY) & size.le(format.largest_finite());
    with_sign(fits.select(finite, special), bits(x) >> i64::from(32 - format.bits()), format)
        .convert(Prim::U8)
        .bitcast(to)
}

/// The element whose bits are the lowest of an integer. `to` is not complex.
pub(crate) fn low_bits(integer: Val<'_>, to: Prim) -> Val<'_> {
    let (byte_or_more, width) = (integer.convert(to.unsigned()), to.element().bits());
    let own = if width < 8 { byte_or_more & ((1 << width) - 1) } else { byte_or_more };
    if to == Prim::Bool { own.ne(0) } else { own.bitcast(to) }
}

/// Keeps `kept` bits of the mantissa that `format` gives a magnitude, as if its exponent had no upper limit.
pub(super) fn round_mantissa(size: Val<'_>, format: FloatFormat, kept: u32) -> Val<'_> {
    let (dropped, rebias) = (fraction_bits(size) - i64::from(kept), bias(size) - i64::from(format.bias));
    let is_odd = (bits(size) - (rebias << fraction_bits(size))) >> dropped & 1;
    let normal = ((bits(size) + ((1 << (dropped - 1)) - 1) + is_odd) & (-1 << dropped)).bitcast(size.prim());
    // Its last place is that of the format's subnormals, so adding it does the rounding.
    let shifter = format.smallest_normal() * two_to(dropped);
    if rebias == 0 { normal } else { size.lt(format.smallest_normal()).select(size + shifter - shifter, normal) }
}

/// `magnitude` with the sign bit of `signed`. Both are bits of `format`.
pub(super) fn with_sign<'k>(magnitude: Val<'k>, signed: Val<'k>, format: FloatFormat) -> Val<'k> {
    let stored = magnitude | signed & sign_bit(format);
    if has_negative_zero(format) { stored } else { magnitude.eq(0).select(magnitude, stored) }
}

pub(super) fn code(format: FloatFormat, value: f64) -> i64 {
    format.encode(value) as i64
}

pub(super) fn sign_bit(format: FloatFormat) -> i64 {
    1 << (format.bits() - 1)
}

fn has_negative_zero(format: FloatFormat) -> bool {
    code(format, -0.0) != 0
}
