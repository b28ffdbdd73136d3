//! The elementary functions of real numbers, and the ops that round nothing.

use std::f64::consts::LN_2;

use hlo_ir::Elementwise::{self, *};
use hlo_ir::{ElementClass, ElementType};

use super::{Val, gamma, special};

/// The ops that work in the type of their operands.
pub(super) fn exact<'s>(op: Elementwise, operands: &[Val<'s>]) -> Option<Val<'s>> {
    let (x, is_complex) = (operands[0], operands[0].element().is_complex());
    Some(match op {
        Square if !is_complex => x * x,
        Conj if !is_complex => x,
        ChloTan => x.apply(Tan, &[]),
        IsInf => x.convert(x.by_precision(ElementType::F32, ElementType::F64)).is_inf(),
        IsPosInf | IsNegInf => {
            let infinity = if op == IsPosInf { f64::INFINITY } else { f64::NEG_INFINITY };
            x.convert(x.by_precision(ElementType::F32, ElementType::F64)).eq(infinity)
        }
        NextAfter => next_after(x, operands[1]),
        MulHi => high_product(x, operands[1]),
        // The product is exact in the wider type.
        Fma => {
            let [a, b, c] = [0, 1, 2].map(|place| operands[place].convert(ElementType::F64));
            (a * b + c).convert(x.element())
        }
        _ => return None,
    })
}

/// For operands of `f32` or `f64`.
pub(super) fn function<'s>(op: Elementwise, operands: &[Val<'s>]) -> Option<Val<'s>> {
    let x = operands[0];
    Some(match op {
        Tan => x.sin() / x.cos(),
        Exp2 => x.like(2.0).with(Power, x),
        Log2 => log2(x),
        Asin => x.with(Atan2, cosine_from_sine(x)),
        Acos => cosine_from_sine(x).with(Atan2, x),
        Atan => x.with(Atan2, 1.0),
        Asinh => asinh(x),
        Acosh => x.lt(1.0).select(f64::NAN, log_of_nearly_twice(x, (x - 1.0) + (x - 1.0).sqrt() * (x + 1.0).sqrt())),
        Atanh => ((x.abs() + x.abs()) / (1.0 - x.abs())).log1p().flip_sign(x) * 0.5,
        Sinh => sinh(x),
        Cosh => cosh(x),
        Erf => special::erf(x),
        Erfc => special::erfc(x),
        ErfInv => special::erf_inv(x),
        BesselI1e => special::bessel_i1e(x),
        Lgamma => gamma::lgamma(x),
        Digamma => gamma::digamma(x),
        Polygamma => gamma::polygamma(x, operands[1]),
        Zeta => gamma::zeta(x, operands[1]),
        _ => return None,
    })
}

fn cosine_from_sine(x: Val<'_>) -> Val<'_> {
    ((1.0 - x) * (1.0 + x)).sqrt()
}

/// A power of two has a whole logarithm, which the division alone may miss.
fn log2(x: Val<'_>) -> Val<'_> {
    let near = x.log() / LN_2;
    x.like(2.0).with(Power, near.round()).eq(x).select(near.round(), near)
}

pub(super) fn asinh(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    log_of_nearly_twice(size, size + size * (size / ((x * x + 1.0).sqrt() + 1.0))).flip_sign(x)
}

/// `log1p(moderate)`, where `moderate` tends to `2x` but overflows first.
fn log_of_nearly_twice<'s>(x: Val<'s>, moderate: Val<'s>) -> Val<'s> {
    x.gt(x.by_precision(1e8, 1e16)).select(x.log() + LN_2, moderate.log1p())
}

/// `exp(|x|) / 2`, which is finite a little longer than the exponential.
fn half_exp(x: Val<'_>) -> Val<'_> {
    let root = (x.abs() * 0.5).exp();
    x.abs().lt(x.by_precision(88.0, 709.0)).select(x.abs().exp() * 0.5, root * 0.5 * root)
}

pub(super) fn sinh(x: Val<'_>) -> Val<'_> {
    let (excess, half) = (x.abs().expm1(), half_exp(x));
    x.abs().lt(1.0).select((excess + excess / (excess + 1.0)) * 0.5, half - 0.25 / half).flip_sign(x)
}

pub(super) fn cosh(x: Val<'_>) -> Val<'_> {
    let half = half_exp(x);
    half + 0.25 / half
}

fn next_after<'s>(from: Val<'s>, to: Val<'s>) -> Val<'s> {
    let (bits, is_nan) = (from.bits(), from.ne(from) | to.ne(to));
    if from.element() == ElementType::F8E8M0FNU {
        // The bits are an exponent alone, which a signed comparison orders once the highest is flipped.
        let [own, other] = [bits, to.bits()].map(|it| it.with(Xor, -128.0));
        let next = own.eq(other).select(bits, own.gt(other).select(bits - 1.0, bits + 1.0));
        return is_nan.select(f64::NAN, next.bitcast(from.element()));
    }
    // The bits are a sign and a magnitude. Comparing floats could take a subnormal for zero.
    let magnitudes = !(bits.like(1.0).with(ShiftLeft, f64::from(from.element().bits() - 1)));
    let (own, other) = (bits & magnitudes, to.bits() & magnitudes);
    let shrinks = own.gt(other) | bits.with(Xor, to.bits()).lt(0.0);
    let has_negative_zero = from.element().float_format().is_some_and(|format| format.encode(-0.0) != 0);
    let smaller = if has_negative_zero { bits - 1.0 } else { own.eq(1.0).select(0.0, bits - 1.0) };
    let stepped = own.eq(0.0).select(to.bits() & !magnitudes | 1.0, shrinks.select(smaller, bits + 1.0));
    let is_there = bits.eq(to.bits()) | (own | other).eq(0.0);
    is_nan.select(f64::NAN, is_there.select(to.bits(), stepped).bitcast(from.element()))
}

fn high_product<'s>(a: Val<'s>, b: Val<'s>) -> Val<'s> {
    let element = a.element();
    let is_signed = element.class() == ElementClass::Signed;
    if element.bits() < 64 {
        let product = a.convert(ElementType::I64) * b.convert(ElementType::I64);
        return product
            .with(if is_signed { ShiftRightArithmetic } else { ShiftRightLogical }, f64::from(element.bits()))
            .convert(element);
    }
    let halves = |x: Val<'s>| (x.with(ShiftRightLogical, 32.0), x & f64::from(u32::MAX));
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let (carry, middle) = halves(a_high * b_low + halves(a_low * b_low).0);
    let unsigned = a_high * b_high + carry + halves(a_low * b_high + middle).0;
    let excess = |x: Val<'s>, other: Val<'s>| x.with(ShiftRightArithmetic, 63.0) & other;
    if is_signed { unsigned - excess(a, b) - excess(b, a) } else { unsigned }
}
