//! The methods and operators of a value that work on each element by itself.

use std::ops;

use hlo_ir::Elementwise::*;
use hlo_ir::ops::Direction::{Eq, Ge, Gt, Le, Lt, Ne};

use super::Value;
use super::data_type::Domain::*;
use super::operand::{Operand, SealedOperand};
use super::record::Computes::{Compare, Plain};
use super::record::{Function, Op};

macro_rules! map {
    ($name:expr, $computes:expr, $domain:ident) => {
        Op::Map(const { &Function { name: $name, computes: $computes, domain: $domain } })
    };
}

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($($other:ident)?): $computes:expr, $domain:ident;)*) => {
        /// # Elementwise functions
        impl<'d> Value<'d> {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(self $(, $other: impl Operand<'d>)?) -> Self {
                let arguments = [self.argument() $(, $other.argument())?];
                self.definition.record(map!(stringify!($name), $computes, $domain), &arguments)
            }
        )*}
    };
}

methods! {
    /// The magnitude, which is real.
    abs(): Plain(Abs), Numbers;
    /// -1, 0 or 1, with the sign of a zero kept and NaN for NaN. For a complex number, `z / |z|`.
    sign(): Plain(Sign), Numbers;
    /// `e` to this power.
    exp(): Plain(Exponential), Inexact;
    /// `exp(x) - 1`, accurate near zero.
    exp_m1(): Plain(ExponentialMinusOne), Inexact;
    /// The natural logarithm.
    ln(): Plain(Log), Inexact;
    /// `ln(1 + x)`, accurate near zero.
    ln_1p(): Plain(LogPlusOne), Inexact;
    /// The square root.
    sqrt(): Plain(Sqrt), Inexact;
    /// `1 / sqrt(x)`.
    rsqrt(): Plain(Rsqrt), Inexact;
    /// The cube root.
    cbrt(): Plain(Cbrt), Floats;
    /// The sine.
    sin(): Plain(Sine), Inexact;
    /// The cosine.
    cos(): Plain(Cosine), Inexact;
    /// The tangent.
    tan(): Plain(Tan), Inexact;
    /// The hyperbolic tangent.
    tanh(): Plain(Tanh), Inexact;
    /// `1 / (1 + exp(-x))`.
    sigmoid(): Plain(Logistic), Inexact;
    /// The error function.
    erf(): Plain(Erf), Floats;
    /// The nearest integer that is no greater.
    floor(): Plain(Floor), Floats;
    /// The nearest integer that is no less.
    ceil(): Plain(Ceil), Floats;
    /// The nearest integer, or the even one of two.
    round_ties_even(): Plain(RoundNearestEven), Floats;
    /// Whether it is neither infinite nor NaN.
    is_finite(): Plain(IsFinite), Floats;
    /// The real part.
    real(): Plain(Real), Inexact;
    /// The imaginary part.
    imag(): Plain(Imag), Inexact;
    /// The complex conjugate.
    conj(): Plain(Conj), Inexact;

    /// The complex number with this real part.
    complex(imaginary): Plain(Complex), ComplexParts;
    /// This to the power of `exponent`.
    pow(exponent): Plain(Power), Numbers;
    /// The angle of the point `(x, self)`.
    atan2(x): Plain(Atan2), Floats;
    /// The greater of the two, or NaN if either is.
    maximum(other): Plain(Maximum), Reals;
    /// The lesser of the two, or NaN if either is.
    minimum(other): Plain(Minimum), Reals;
    /// `self == other`, as booleans.
    equal(other): Compare(Eq), Any;
    /// `self != other`, as booleans.
    not_equal(other): Compare(Ne), Any;
    /// `self < other`, as booleans.
    less(other): Compare(Lt), Reals;
    /// `self <= other`, as booleans.
    less_equal(other): Compare(Le), Reals;
    /// `self > other`, as booleans.
    greater(other): Compare(Gt), Reals;
    /// `self >= other`, as booleans.
    greater_equal(other): Compare(Ge), Reals;
}

/// Each kind of literal has one type on the left, so that Rust can infer it.
macro_rules! operators {
    ($($trait:ident $method:ident $symbol:literal: $op:ident, $domain:ident, $($left:ty)*;)*) => {$(
        impl<'d, R: Operand<'d>> ops::$trait<R> for Value<'d> {
            type Output = Self;

            #[track_caller]
            fn $method(self, right: R) -> Self {
                self.definition.record(map!($symbol, Plain($op), $domain), &[self.argument(), right.argument()])
            }
        }

        $(impl<'d> ops::$trait<Value<'d>> for $left {
            type Output = Value<'d>;

            #[track_caller]
            fn $method(self, right: Value<'d>) -> Value<'d> {
                right.definition.record(map!($symbol, Plain($op), $domain), &[self.argument(), right.argument()])
            }
        })*
    )*};
}

operators! {
    Add add "+": Add, Numbers, i64 f64;
    Sub sub "-": Subtract, Numbers, i64 f64;
    Mul mul "*": Multiply, Numbers, i64 f64;
    Div div "/": Divide, Numbers, i64 f64;
    Rem rem "%": Remainder, Reals, i64 f64;
    BitAnd bitand "&": And, Bits, i64;
    BitOr bitor "|": Or, Bits, i64;
    BitXor bitxor "^": Xor, Bits, i64;
    Shl shl "<<": ShiftLeft, Integers, i64;
    Shr shr ">>": ShiftRightArithmetic, Integers, i64;
}

impl ops::Neg for Value<'_> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self.apply(map!("-", Plain(Negate), Numbers))
    }
}

impl ops::Not for Value<'_> {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        self.apply(map!("!", Plain(Not), Bits))
    }
}
