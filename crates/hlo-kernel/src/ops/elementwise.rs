//! What each elementwise op does to its elements. Where the specification leaves a result open, it is the interpreter's.

use hlo_ir::Elementwise::{self, *};
use hlo_ir::ops::{Compare, Direction};

use super::convert::{exact, widen};
use super::{complex, encoding};
use crate::ir::{Prim, Unary};
use crate::{Val, math};

/// Whether a change in the last bit of an operand can make the result jump, so that the operand is always rounded.
pub(crate) fn is_stepped(op: Elementwise) -> bool {
    matches!(
        op,
        Ceil | Floor
            | Fma
            | NextAfter
            | IsFinite
            | IsInf
            | IsNegInf
            | IsPosInf
            | Remainder
            | RoundNearestAfz
            | RoundNearestEven
            | Sign
    )
}

pub(crate) fn apply<'k>(op: Elementwise, operands: &[Val<'k>]) -> Val<'k> {
    let (prim, last) = (operands[0].prim(), operands[operands.len() - 1]);
    match op {
        Select => select(operands[0], operands[1], last),
        Clamp => apply(Minimum, &[apply(Maximum, &[operands[1], operands[0]]), last]),
        Fma if prim.is_narrow_float() => encoding::narrow_fma(operands),
        Fma => operands[0].fma(operands[1], last),
        NextAfter => encoding::next_after(operands[0], last),
        // A small float may keep its sign in another bit, or spell NaN as a negative zero.
        Negate | Abs if prim.is_narrow_float() && !prim.is_small() => change_sign(op, last),
        _ if prim.is_complex() => complex::apply(op, operands[0], last),
        _ if prim.is_small() && !prim.is_float() => exact(on_small_integers(op, operands[0], last), prim),
        _ => on_reals(op, widen(operands[0]), widen(last)),
    }
}

/// Only the low bits of the result count.
fn on_small_integers<'k>(op: Elementwise, x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let width = i64::from(x.prim().element().bits());
    let [bits, amount] = [x, y].map(|value| value.bitcast(Prim::U8));
    match op {
        Popcnt | ShiftLeft | ShiftRightLogical => on_reals(op, bits, amount),
        ShiftRightArithmetic => shift(op, bits << (8 - width), amount + (8 - width)),
        CountLeadingZeros => on_reals(op, bits, bits) - (8 - width),
        MulHi => (widen(x) * widen(y)) >> width,
        _ => on_reals(op, widen(x), widen(y)),
    }
}

/// A unary op has the same `x` and `y`.
fn on_reals<'k>(op: Elementwise, x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let (is_bool, is_float) = (x.prim() == Prim::Bool, x.prim().is_float());
    match op {
        Add | Maximum if is_bool => x | y,
        Multiply | Minimum if is_bool => x & y,
        Add => x + y,
        Subtract => x - y,
        Multiply | Square => x * y,
        MulHi => multiply_high(x, y),
        Maximum => x.max(y),
        Minimum => x.min(y),
        Negate | Abs if is_float => change_sign(op, x),
        Negate => -x,
        Abs if x.prim().is_signed() => x.abs(),
        Abs | Conj | Real => x,
        Imag => x.like(0),
        Complex => x.with_imaginary(y),
        Sign if is_float => x.gt(0).select(x.like(1), x.lt(0).select(x.like(-1), x)),
        Sign => x.gt(0).convert(x.prim()) - x.lt(0).convert(x.prim()),

        Divide if is_float => x / y,
        Divide => y.eq(0).select(y.like(-1), x / safe_divisor(x, y)),
        Remainder if is_float => math::fmod(x, y),
        Remainder => y.eq(0).select(x, x % safe_divisor(x, y)),
        Power if is_float => math::pow(x, y),
        Power => integer_power(x, y),

        Not => !x,
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Popcnt => x.unary(Unary::CountOnes),
        CountLeadingZeros => x.unary(Unary::LeadingZeros),
        ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => shift(op, x, y),

        IsFinite => x.abs().lt(f64::INFINITY),
        IsInf => x.abs().eq(f64::INFINITY),
        IsNegInf => x.eq(f64::NEG_INFINITY),
        IsPosInf => x.eq(f64::INFINITY),
        Ceil => x.unary(Unary::Ceil),
        Floor => x.unary(Unary::Floor),
        RoundNearestEven => x.unary(Unary::RoundEven),
        RoundNearestAfz => round_half_away(x),
        Sqrt => x.sqrt(),
        Rsqrt => math::rsqrt(x),
        Cbrt => math::cbrt(x),
        Exponential => math::exp(x),
        Exp2 => math::exp2(x),
        ExponentialMinusOne => math::expm1(x),
        Log => math::log(x),
        Log2 => math::log2(x),
        LogPlusOne => math::log1p(x),
        Logistic => math::logistic(x),
        Sine => math::sin(x),
        Cosine => math::cos(x),
        Tan | ChloTan => math::tan(x),
        Tanh => math::tanh(x),
        Atan2 => math::atan2(x, y),
        Asin => math::asin(x),
        Acos => math::acos(x),
        Atan => math::atan(x),
        Sinh => math::sinh(x),
        Cosh => math::cosh(x),
        Asinh => math::asinh(x),
        Acosh => math::acosh(x),
        Atanh => math::atanh(x),
        Erf => math::erf(x),
        Erfc => math::erfc(x),
        ErfInv => math::erf_inv(x),
        Lgamma => math::lgamma(x),
        Digamma => math::digamma(x),
        BesselI1e => math::bessel_i1e(x),
        Polygamma => math::polygamma(x, y),
        Zeta => math::zeta(x, y),

        Convert => unreachable!("a conversion needs its result type"),
        Clamp | Fma | NextAfter | Select => unreachable!("{op:?} takes its operands as they are stored"),
    }
}

/// A total order and a bitcast see the sign of a NaN, which a GPU's `neg` and `abs` leave unspecified.
fn change_sign(op: Elementwise, x: Val<'_>) -> Val<'_> {
    let (bits, sign) = (x.bitcast(x.prim().unsigned()), 1i64 << (x.prim().bits() - 1));
    if op == Negate { bits ^ sign } else { bits & sign.wrapping_sub(1) }.bitcast(x.prim())
}

/// A narrow float stays as it is, unless the other side has been widened.
pub(crate) fn select<'k>(condition: Val<'k>, a: Val<'k>, b: Val<'k>) -> Val<'k> {
    if a.prim() == b.prim() { condition.select(a, b) } else { condition.select(widen(a), widen(b)) }
}

pub(crate) fn compare<'k>(op: &Compare, a: Val<'k>, b: Val<'k>) -> Val<'k> {
    if a.prim().is_complex() {
        let ([a_re, a_im], [b_re, b_im]) = (a.parts(), b.parts());
        let is_tied = compare(&Compare { comparison_direction: Direction::Eq, ..*op }, a_re, b_re);
        return compare(op, is_tied.select(a_im, a_re), is_tied.select(b_im, b_re));
    }
    let [a, b] = [a, b].map(|x| match x.prim() {
        Prim::Bool => x.convert(Prim::U8),
        prim if prim.is_float() && op.is_total_order() => total_order_rank(x),
        _ => widen(x),
    });
    match op.comparison_direction {
        Direction::Eq => a.eq(b),
        Direction::Ne => a.ne(b),
        Direction::Ge => a.ge(b),
        Direction::Gt => a.gt(b),
        Direction::Le => a.le(b),
        Direction::Lt => a.lt(b),
    }
}

/// Negative floats count away from zero, and negative integers toward it.
fn total_order_rank(x: Val<'_>) -> Val<'_> {
    let x = if x.prim().is_small() { widen(x) } else { x };
    let bits = x.bitcast(x.prim().signed());
    bits.lt(0).select(bits ^ (i64::MAX >> (64 - x.prim().bits())), bits)
}

/// One, where the processor would trap. That also gives the right results for the smallest integer over -1.
fn safe_divisor<'k>(x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let overflows = || x.eq(i64::MIN >> (64 - x.prim().bits())) & y.eq(-1);
    let traps = if x.prim().is_signed() { y.eq(0) | overflows() } else { y.eq(0) };
    traps.select(y.like(1), y)
}

fn shift<'k>(op: Elementwise, x: Val<'k>, amount: Val<'k>) -> Val<'k> {
    let (prim, width) = (x.prim(), i64::from(x.prim().bits()));
    let (bits, amount) = (x.bitcast(prim.unsigned()), amount.bitcast(prim.unsigned()));
    let capped = amount.min(width - 1);
    let shifted = match op {
        ShiftLeft => amount.lt(width).select(bits << capped, 0),
        ShiftRightLogical => amount.lt(width).select(bits >> capped, 0),
        _ => x.bitcast(prim.signed()) >> capped.bitcast(prim.signed()),
    };
    shifted.bitcast(prim)
}

/// The high half of the full product.
fn multiply_high<'k>(x: Val<'k>, y: Val<'k>) -> Val<'k> {
    let (prim, width) = (x.prim(), i64::from(x.prim().bits()));
    if width < 64 {
        let wide = if prim.is_signed() { Prim::I64 } else { Prim::U64 };
        return ((x.convert(wide) * y.convert(wide)) >> width).convert(prim);
    }
    // Long multiplication, in which only the high digits have a sign.
    let (low, high) = (|x: Val<'k>| x & i64::from(u32::MAX), |x: Val<'k>| x >> 32);
    let carry = high((low(x) * low(y)).bitcast(Prim::U64)).bitcast(prim);
    let first = high(x) * low(y) + carry;
    let second = low(x) * high(y) + low(first);
    high(x) * high(y) + high(first) + high(second)
}

fn integer_power<'k>(base: Val<'k>, exponent: Val<'k>) -> Val<'k> {
    let (lanes, is_signed) = (base.lanes().max(exponent.lanes()), base.prim().is_signed());
    let steps = if is_signed { exponent.abs().bitcast(base.prim().unsigned()) } else { exponent };
    let power = base.builder().repeat(&[base.like(1).splat(lanes), base, steps], |state| {
        let (product, square, steps) = (state[0], state[1], state[2]);
        let next = vec![(steps & 1).ne(0).select(product * square, product), square * square, steps >> 1];
        (next, steps.gt(1).any())
    })[0];
    if is_signed { (exponent.lt(0) & base.abs().ne(1)).select(base.like(0), power) } else { power }
}

fn round_half_away(x: Val<'_>) -> Val<'_> {
    let whole = x.unary(Unary::Trunc);
    (x - whole).abs().ge(0.5).select(whole + x.lt(0).select(x.like(-1), 1), whole)
}

/// `a * b + sum` in any widened type, rounded once if it is a float.
pub(crate) fn fused_multiply_add<'k>(a: Val<'k>, b: Val<'k>, sum: Val<'k>) -> Val<'k> {
    let has_fma = true;
    multiply_add(a, b, sum, has_fma)
}

/// The same, rounded twice on a machine without the instruction.
pub(crate) fn multiply_add<'k>(a: Val<'k>, b: Val<'k>, sum: Val<'k>, has_fma: bool) -> Val<'k> {
    if has_fma && sum.prim().is_float() { a.fma(b, sum) } else { add(sum, apply(Multiply, &[a, b])) }
}

pub(crate) fn add<'k>(a: Val<'k>, b: Val<'k>) -> Val<'k> {
    apply(Add, &[a, b])
}

pub(crate) fn all<'k>(conditions: impl IntoIterator<Item = Val<'k>>) -> Option<Val<'k>> {
    conditions.into_iter().reduce(|all, next| all & next)
}

/// No condition is one that always holds.
pub(crate) fn mask<'k>(condition: Option<Val<'k>>, inside: Val<'k>, outside: Val<'k>) -> Val<'k> {
    condition.map_or(inside, |condition| select(condition, inside, outside))
}
