//! The ops that look at the bits of a format, or at its last places.

use hlo_ir::FloatFormat;
use hlo_ir::ops::ReducePrecision;

use super::convert::{convert, exact, widen};
use super::small::{code, low_bits, round_mantissa, sign_bit, with_sign};
use crate::Val;
use crate::ir::Prim;
use crate::math::float::{bits, flip_sign, two_to};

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

fn format_of(x: Val<'_>) -> FloatFormat {
    x.prim().element().float_format().expect("the op takes floats")
}
