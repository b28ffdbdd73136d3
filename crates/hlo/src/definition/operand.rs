//! What an op takes beside a value: another value, or a Rust number.

use hlo_ir::{ElementType, Scalar};

use super::Value;
use super::infer::Mistake;
use crate::ErrorKind;

/// A Rust number that can be a constant: `bool`, `i32`, `i64`, `f32`, `f64`, or `[f64; 2]` for a complex one.
///
/// It takes the type that it is used with, and rounds to it. A fraction is never an integer, and only a `bool` is a
/// boolean.
pub trait Number: SealedNumber {}

/// A [`Value`], or a [`Number`] that takes the type of the value beside it.
pub trait Operand<'d>: SealedOperand<'d> {}

pub trait SealedNumber {
    fn widened(self) -> Widened;
}

pub trait SealedOperand<'d> {
    fn argument(self) -> Argument<'d>;
}

/// A number that has no element type yet.
#[derive(Clone, Copy)]
pub enum Widened {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Complex([f64; 2]),
}

#[derive(Clone, Copy)]
pub enum Argument<'d> {
    Value(Value<'d>),
    Number(Widened),
}

macro_rules! numbers {
    ($($rust:ty => $variant:ident,)*) => {$(
        impl Number for $rust {}

        impl SealedNumber for $rust {
            fn widened(self) -> Widened {
                Widened::$variant(self.into())
            }
        }
    )*};
}

numbers! { bool => Bool, i32 => Integer, i64 => Integer, f32 => Float, f64 => Float, [f64; 2] => Complex, }

impl<N: Number> Operand<'_> for N {}

impl<'d, N: Number> SealedOperand<'d> for N {
    fn argument(self) -> Argument<'d> {
        Argument::Number(self.widened())
    }
}

impl<'d> Operand<'d> for Value<'d> {}

impl<'d> SealedOperand<'d> for Value<'d> {
    fn argument(self) -> Argument<'d> {
        Argument::Value(self)
    }
}

impl Widened {
    pub(super) fn to_scalar(self, element: ElementType) -> Result<Scalar, Mistake> {
        let holds =
            |number: i64| element.integer_bounds().is_none_or(|(min, max)| (min..=max).contains(&number.into()));
        let shown = match self {
            Self::Bool(truth) if element == ElementType::Bool => return Ok(truth.into()),
            Self::Integer(number) if element != ElementType::Bool && holds(number) => {
                return Ok(Scalar::from_int(element, number.into()));
            }
            Self::Float(number) if element.integer_bounds().is_none() => return Ok(Scalar::from_f64(element, number)),
            Self::Complex([re, im]) if element.is_complex() => return Ok(Scalar::from_parts(element, re, im)),
            Self::Bool(truth) => truth.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Complex(parts) => format!("{parts:?}"),
        };
        Err(Mistake(ErrorKind::Type, format!("`{shown}` is not a number of type {element}")))
    }
}

impl<'d> Argument<'d> {
    pub(super) fn value(&self) -> Option<Value<'d>> {
        match self {
            Self::Value(value) => Some(*value),
            Self::Number(_) => None,
        }
    }
}
