//! Maths functions as StableHLO's elementwise ops, written as arithmetic on [`Val`]s.

mod complex;
mod elementary;
mod gamma;
mod special;

use std::cell::{Cell, RefCell};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use hlo_coefficients::Numbers;
use hlo_ir::Elementwise::{
    self, Abs, Ceil, Cosine, Exponential, ExponentialMinusOne, Floor, Imag, Log, LogPlusOne, Negate, Real,
    RoundNearestEven, Select, Sine, Sqrt, Tanh,
};
use hlo_ir::ops::{BitcastConvert, Direction, TypeError};
use hlo_ir::{ElementType, Scalar, Value};

use super::{Replacement, Result};

/// `op` of `operands`, in simpler ops. `None` if it has no formula for their type.
pub(super) fn expand(writer: &mut Replacement, op: Elementwise, operands: &[Value]) -> Result<Option<Value>> {
    let element = writer.ty(operands[0])?.element();
    let sheet =
        Sheet { model: operands[0], shape: Cell::new(None), writer: RefCell::new(writer), error: RefCell::new(None) };
    let all = Vec::from_iter(operands.iter().map(|value| Val { sheet: &sheet, value: *value }));
    let result = match elementary::exact(op, &all) {
        Some(exact) => Some(exact),
        None if element.is_complex() => complex::function(op, all[0]),
        None => {
            let working = if element == ElementType::F64 { element } else { ElementType::F32 };
            let wide = Vec::from_iter(all.iter().map(|it| it.convert(working)));
            elementary::function(op, &wide).map(|result| result.convert(element))
        }
    };
    let result = result.map(|result| result.value);
    sheet.error.into_inner().map_or(Ok(result), Err)
}

trait Writes {
    fn with(&self, write: &mut dyn FnMut(&mut Replacement) -> Result<Value>) -> Value;
    fn splat(&self, number: Scalar) -> Value;
    fn element(&self, value: Value) -> ElementType;
}

/// Where the ops of one formula go. All its values have the shape of `model`.
struct Sheet<'w, 'f> {
    writer: RefCell<&'w mut Replacement<'f>>,
    model: Value,
    /// That of `model` as a vector, once a dynamic one is needed.
    shape: Cell<Option<Value>>,
    /// The first. The formula goes on, and is then thrown away.
    error: RefCell<Option<TypeError>>,
}

impl Writes for Sheet<'_, '_> {
    fn with(&self, write: &mut dyn FnMut(&mut Replacement) -> Result<Value>) -> Value {
        write(&mut self.writer.borrow_mut()).unwrap_or_else(|error| {
            self.error.borrow_mut().get_or_insert(error);
            self.model
        })
    }

    fn splat(&self, number: Scalar) -> Value {
        self.with(&mut |writer| {
            let ty = writer.ty(self.model)?;
            if ty.is_static() {
                return writer.splat(ty.shape(), number);
            }
            let shape = self.shape.get().map_or_else(|| writer.shape_of(self.model), Ok)?;
            self.shape.set(Some(shape));
            writer.constant(number).and_then(|number| writer.broadcast_to(number, &[], shape, ty.shape()))
        })
    }

    fn element(&self, value: Value) -> ElementType {
        self.writer.borrow().function.tensor_type(value).element()
    }
}

#[derive(Clone, Copy)]
struct Val<'s> {
    sheet: &'s dyn Writes,
    value: Value,
}

/// A [`Val`], or a number that takes the type of the value beside it.
trait Operand<'s>: Copy {
    fn beside(self, other: Val<'s>) -> Val<'s>;
}

impl<'s> Operand<'s> for Val<'s> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'s> Operand<'s> for f64 {
    fn beside(self, other: Val<'s>) -> Val<'s> {
        other.like(self)
    }
}

macro_rules! unary_methods {
    ($($method:ident $op:ident,)*) => {$(
        fn $method(self) -> Self {
            self.apply($op, &[])
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $direction:ident,)*) => {$(
        fn $method(self, other: impl Operand<'s>) -> Self {
            let other = other.beside(self);
            self.write(|writer| writer.compare(Direction::$direction, self.value, other.value))
        }
    )*};
}

impl<'s> Val<'s> {
    unary_methods! {
        abs Abs, sqrt Sqrt, exp Exponential, expm1 ExponentialMinusOne, log Log, log1p LogPlusOne, sin Sine, cos Cosine,
        tanh Tanh, floor Floor, ceil Ceil, round RoundNearestEven, re Real, im Imag,
    }

    comparisons! { eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge, }

    fn write(self, mut write: impl FnMut(&mut Replacement) -> Result<Value>) -> Self {
        Self { value: self.sheet.with(&mut write), ..self }
    }

    fn apply(self, op: Elementwise, others: &[Self]) -> Self {
        let operands = Vec::from_iter([self].iter().chain(others).map(|it| it.value));
        self.write(|writer| writer.apply(op, &operands))
    }

    fn with(self, op: Elementwise, other: impl Operand<'s>) -> Self {
        self.apply(op, &[other.beside(self)])
    }

    fn element(self) -> ElementType {
        self.sheet.element(self.value)
    }

    fn like(self, number: f64) -> Self {
        let element = self.element();
        let number = if element.is_integer() {
            Scalar::from_int(element, number as i128)
        } else {
            Scalar::from_f64(element, number)
        };
        Self { value: self.sheet.splat(number), ..self }
    }

    fn convert(self, element: ElementType) -> Self {
        self.write(|writer| writer.convert(self.value, element))
    }

    fn bitcast(self, element: ElementType) -> Self {
        self.write(|writer| {
            let ty = writer.ty(self.value)?.with_element(element);
            writer.write(BitcastConvert {}, &[self.value], Some(ty))
        })
    }

    /// Its bits as a signed integer.
    fn bits(self) -> Self {
        let is_as_wide = |it: &&ElementType| it.name().starts_with('i') && it.bits() == self.element().bits();
        self.bitcast(*ElementType::ALL.iter().find(is_as_wide).unwrap_or(&ElementType::I8))
    }

    /// `then` where this is true.
    fn select(self, then: impl Operand<'s>, otherwise: Self) -> Self {
        self.apply(Select, &[then.beside(otherwise), otherwise])
    }

    /// This, negated where `sign` has its sign bit.
    fn flip_sign(self, sign: Self) -> Self {
        sign.bits().lt(0.0).select(-self, self)
    }

    fn is_inf(self) -> Self {
        self.abs().eq(f64::INFINITY)
    }

    /// The infinities count as whole.
    fn is_whole(self) -> Self {
        self.floor().eq(self)
    }

    fn by_precision<T>(self, single: T, double: T) -> T {
        if self.element() == ElementType::F64 { double } else { single }
    }

    /// The lowest power comes first.
    fn polynomial(self, coefficients: &[f64]) -> Self {
        let (highest, rest) = coefficients.split_last().expect("a polynomial has a term");
        rest.iter().rfold(self.like(*highest), |sum, coefficient| sum * self + *coefficient)
    }

    /// For a list that starts with a centre, and goes on with a polynomial in the distance from it.
    fn around(self, numbers: &Numbers) -> Self {
        let numbers =
            if numbers.single.is_empty() { numbers.double } else { self.by_precision(numbers.single, numbers.double) };
        if numbers[0] == 0.0 { self } else { self - numbers[0] }.polynomial(&numbers[1..])
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        impl<'s, T: Operand<'s>> $trait<T> for Val<'s> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(Elementwise::$op, other)
            }
        }

        impl<'s> $trait<Val<'s>> for f64 {
            type Output = Val<'s>;

            fn $method(self, other: Val<'s>) -> Val<'s> {
                other.like(self).with(Elementwise::$op, other)
            }
        }
    )*};
}

operators! { Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, BitAnd bitand And, BitOr bitor Or, }

impl Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Negate, &[])
    }
}

impl Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Elementwise::Not, &[])
    }
}
