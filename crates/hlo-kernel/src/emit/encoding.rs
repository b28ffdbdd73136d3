//! What depends on the bits of a format: the types that no processor computes in, and the ops that look at last places.

use hlo_ir::ops::ReducePrecision;
use hlo_ir::{ElementClass, FloatFormat};

use super::convert::{convert, exact, widen};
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

/// Rounds the mantissa to nearest even, then flushes what the narrower exponent cannot hold.
pub(crate) fn reduce_precision<'k>(op: &ReducePrecision, stored: Val<'k>) -> Val<'k> {
    let (format, x) = (format_of(stored), widen(stored));
    let mut size = x.abs();
    if op.mantissa_bits < format.mantissa_bits as i32 {
        size = round_mantissa(size, format, op.mantissa_bits as u32);
    }
    if op.exponent_bits < format.exponent_bits as i32 {
        let bias = (1 << (op.exponent_bits - 1)) - 1;
        let small = size.lt(two_to(1 - bias)).select(x.like(0.0), size);
        size = size.ge(two_to(bias + 1)).select(x.like(f64::INFINITY), small);
    }
    // Without a mantissa, nothing tells a NaN from an infinity.
    let of_nan = if op.mantissa_bits == 0 { x.like(f64::INFINITY) } else { x };
    exact(x.is_nan().select(of_nan, flip_sign(size, x)), stored.prim())
}

pub(crate) fn next_after<'k>(stored: Val<'k>, target: Val<'k>) -> Val<'k> {
    let (format, from, toward) = (format_of(stored), widen(stored), widen(target));
    let size = bits(stored) & sign_bit(format).wrapping_sub(1);
    let grows = from.eq(0.0) | from.lt(toward).eq(from.gt(0.0));
    let next = with_sign(grows.select(size + 1, size - 1), from.eq(0.0).select(bits(target), bits(stored)), format);
    let number = from.eq(toward).select(bits(target), next);
    (from.is_nan() | toward.is_nan()).select(number.like(code(format, f64::NAN)), number).bitcast(stored.prim())
}

/// `a * b + c` for a narrow float, rounded once.
pub(crate) fn narrow_fma<'k>(operands: &[Val<'k>]) -> Val<'k> {
    let [a, b, c] = [0, 1, 2].map(|operand| convert(operands[operand], Prim::F64));
    // The product is exact. An inexact sum gets an odd last bit, so that rounding it again cannot find a false tie.
    let (product, sum) = (a * b, a * b + c);
    let lost = flip_sign((product - (sum - (sum - product))) + (c - (sum - product)), sum);
    let odd = (bits(sum) - lost.lt(0.0).convert(Prim::U64)) | lost.abs().gt(0.0).convert(Prim::U64);
    convert(odd.bitcast(Prim::F64), operands[0].prim())
}

/// Piece number `number` of the bits of `whole`, counted from the lowest.
pub(crate) fn piece<'k>(whole: Val<'k>, number: Val<'k>, to: Prim) -> Val<'k> {
    if whole.prim().is_complex() {
        let [low, high] = whole.parts();
        return number.eq(0).select(low, high).bitcast(to);
    }
    low_bits(bits(whole) >> (number * i64::from(to.element().bits())).convert(whole.prim().unsigned()), to)
}

/// The element whose bits are the lowest of an integer. `to` is not complex.
pub(crate) fn low_bits(integer: Val<'_>, to: Prim) -> Val<'_> {
    let (byte_or_more, width) = (integer.convert(to.unsigned()), to.element().bits());
    let own = if width < 8 { byte_or_more & ((1 << width) - 1) } else { byte_or_more };
    if to == Prim::Bool { own.ne(0) } else { own.bitcast(to) }
}

/// The lowest piece comes first.
pub(crate) fn join<'k>(pieces: &[Val<'k>], to: Prim) -> Val<'k> {
    if to.is_complex() {
        return pieces[0].bitcast(to.part()).with_imaginary(pieces[1].bitcast(to.part()));
    }
    let placed = pieces.iter().zip(0..).map(|(piece, number)| {
        let unsigned = if piece.prim() == Prim::Bool { *piece } else { bits(*piece) };
        unsigned.convert(to.unsigned()) << (number * i64::from(piece.prim().element().bits()))
    });
    placed.reduce(|whole, piece| whole | piece).expect("there are several pieces").bitcast(to)
}

/// Keeps `kept` bits of the mantissa that `format` gives a magnitude, as if its exponent had no upper limit.
fn round_mantissa(size: Val<'_>, format: FloatFormat, kept: u32) -> Val<'_> {
    let (dropped, rebias) = (fraction_bits(size) - i64::from(kept), bias(size) - i64::from(format.bias));
    let is_odd = (bits(size) - (rebias << fraction_bits(size))) >> dropped & 1;
    let normal = ((bits(size) + ((1 << (dropped - 1)) - 1) + is_odd) & (-1 << dropped)).bitcast(size.prim());
    // Its last place is that of the format's subnormals, so adding it does the rounding.
    let shifter = format.smallest_normal() * two_to(dropped);
    if rebias == 0 { normal } else { size.lt(format.smallest_normal()).select(size + shifter - shifter, normal) }
}

/// `magnitude` with the sign bit of `signed`. Both are bits of `format`.
fn with_sign<'k>(magnitude: Val<'k>, signed: Val<'k>, format: FloatFormat) -> Val<'k> {
    let stored = magnitude | signed & sign_bit(format);
    if has_negative_zero(format) { stored } else { magnitude.eq(0).select(magnitude, stored) }
}

fn format_of(x: Val<'_>) -> FloatFormat {
    x.prim().element().float_format().expect("the op takes floats")
}

fn code(format: FloatFormat, value: f64) -> i64 {
    format.encode(value) as i64
}

fn sign_bit(format: FloatFormat) -> i64 {
    1 << (format.bits() - 1)
}

fn has_negative_zero(format: FloatFormat) -> bool {
    code(format, -0.0) != 0
}
