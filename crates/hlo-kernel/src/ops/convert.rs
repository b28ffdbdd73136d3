//! Conversion between any two element types, rounded once and defined for every value.

use hlo_ir::Scalar;

use super::small::{decode, encode};
use crate::Val;
use crate::ir::Prim;

/// A narrow float as the `F32` in which it is computed, and a small integer as a whole byte.
pub(crate) fn widen(x: Val<'_>) -> Val<'_> {
    match x.prim() {
        prim if prim.is_small() => decode(x),
        prim if prim.is_narrow_float() => x.convert(Prim::F32),
        _ => x,
    }
}

/// An element of type `prim` as it would be stored, rounded if it has been widened.
pub(crate) fn exact(x: Val<'_>, prim: Prim) -> Val<'_> {
    match prim {
        _ if x.prim() == prim => x,
        _ if prim.is_small() => encode(x, prim),
        _ => widen(x).convert(prim),
    }
}

pub(crate) fn convert(x: Val<'_>, to: Prim) -> Val<'_> {
    if x.prim() == to {
        return x;
    }
    let x = widen(x);
    match to {
        _ if to.is_complex() => {
            let parts = if x.prim().is_complex() { x.parts() } else { [x, x.builder().float(to.part(), 0.0)] };
            convert(parts[0], to.part()).with_imaginary(convert(parts[1], to.part()))
        }
        _ if x.prim().is_complex() => convert(x.parts()[0], to),
        Prim::Bool => x.ne(0),
        _ if to.is_narrow_float() => exact(round_to_odd(x), to),
        _ if x.prim().is_float() && !to.is_float() => saturate(x, to),
        _ => exact(x, to),
    }
}

/// As [`convert`], but leaves a 16-bit float widened where it has nothing to round, as when a weight is dequantized.
pub(crate) fn convert_lazily(x: Val<'_>, to: Prim) -> Val<'_> {
    let is_exact = x.prim().element().is_integer() && x.prim().bits() == 8 && matches!(to, Prim::F16 | Prim::BF16);
    convert(x, if is_exact { Prim::F32 } else { to })
}

/// NaN gives zero.
fn saturate(x: Val<'_>, to: Prim) -> Val<'_> {
    let (min, max) = to.element().integer_bounds().expect("an integer type");
    let bound = |value| x.builder().constant(Scalar::from_int(to.element(), value));
    // Both are zero or a power of two, and so exact.
    let (low, high) = (min as f64, (max + 1) as f64);
    let inside = (x.ge(low) & x.lt(high)).select(x, 0.0);
    let inside = exact(if to.is_small() { inside.convert(Prim::I8) } else { inside }, to);
    x.ge(high).select(bound(max), x.lt(low).select(bound(min), inside))
}

/// An `F32` that rounds to a narrower type as `x` does: where bits are lost, the last one that is kept is set.
fn round_to_odd(x: Val<'_>) -> Val<'_> {
    match x.prim() {
        Prim::I32 | Prim::U32 => integer_to_odd(x, Prim::F32, f32::MANTISSA_DIGITS),
        Prim::I64 | Prim::U64 => round_to_odd(integer_to_odd(x, Prim::F64, f64::MANTISSA_DIGITS)),
        Prim::F64 => {
            let nearest = x.convert(Prim::F32);
            let (bits, back) = (nearest.bitcast(Prim::U32), nearest.convert(Prim::F64));
            let truncated = bits - back.abs().gt(x.abs()).convert(Prim::U32);
            (truncated | back.ne(x).convert(Prim::U32)).bitcast(Prim::F32)
        }
        _ => x.convert(Prim::F32),
    }
}

fn integer_to_odd(x: Val<'_>, to: Prim, digits: u32) -> Val<'_> {
    let lost = (1i64 << (x.prim().bits() - digits)) - 1;
    let odd = (x | ((x & lost) + lost)) & !lost;
    let magnitude = if x.prim().is_signed() { x.abs().bitcast(x.prim().unsigned()) } else { x };
    magnitude.lt(1i64 << digits).select(x, odd).convert(to)
}
