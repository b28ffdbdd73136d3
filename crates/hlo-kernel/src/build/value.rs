//! Values under construction, and the operations on them.

use std::ops;

use hlo_ir::Scalar;

use super::Builder;
use crate::ir::{Binary, Id, Inst, Prim, Relation, Type, Unary};

/// A value of a kernel being built. Where a scalar meets a vector, it is repeated in every lane.
#[derive(Clone, Copy)]
pub struct Val<'k> {
    builder: &'k Builder,
    id: Id,
    ty: Type,
}

/// A value, or a Rust number that takes the type of the value beside it.
pub trait Operand<'k> {
    fn beside(self, other: Val<'k>) -> Val<'k>;
}

impl<'k> Operand<'k> for Val<'k> {
    fn beside(self, other: Self) -> Self {
        debug_assert_eq!(self.prim(), other.prim());
        self
    }
}

impl<'k> Operand<'k> for i64 {
    fn beside(self, other: Val<'k>) -> Val<'k> {
        other.builder.int(other.prim(), self)
    }
}

impl<'k> Operand<'k> for f64 {
    fn beside(self, other: Val<'k>) -> Val<'k> {
        other.builder.float(other.prim(), self)
    }
}

impl<'k> Val<'k> {
    pub(super) fn new(builder: &'k Builder, id: Id, ty: Type) -> Self {
        Self { builder, id, ty }
    }

    pub fn builder(self) -> &'k Builder {
        self.builder
    }

    pub fn id(self) -> Id {
        self.id
    }

    pub fn ty(self) -> Type {
        self.ty
    }

    pub fn prim(self) -> Prim {
        self.ty.prim
    }

    pub fn lanes(self) -> u32 {
        self.ty.lanes
    }

    pub fn as_constant(self) -> Option<Scalar> {
        self.builder.0.borrow().constants.get(&self.id).map(|bits| self.prim().scalar(*bits))
    }

    /// `number`, with the type and the lanes of this value.
    pub fn like(self, number: impl Operand<'k>) -> Self {
        number.beside(self).splat(self.lanes())
    }

    /// This scalar in each of `lanes`; a vector that has them already stays as it is.
    pub fn splat(self, lanes: u32) -> Self {
        if self.lanes() == lanes {
            return self;
        }
        debug_assert_eq!(self.lanes(), 1);
        if self.prim().is_complex() {
            return self.parts()[0].splat(lanes).with_imaginary(self.parts()[1]);
        }
        let inst = self.as_constant().map_or(Inst::Splat(self.id), |value| Inst::Const(value.bits() as u64));
        self.builder.inst(inst, self.prim(), lanes)
    }

    pub fn extract(self, first: u32, lanes: u32) -> Self {
        if lanes == self.lanes() {
            return self;
        }
        self.builder.inst(Inst::Extract { vector: self.id, first }, self.prim(), lanes)
    }

    pub fn any(self) -> Self {
        if self.lanes() == 1 { self } else { self.builder.inst(Inst::Any(self.id), Prim::Bool, 1) }
    }

    pub fn shuffle_xor(self, mask: u32) -> Self {
        self.builder.inst(Inst::ShuffleXor { value: self.id, mask }, self.prim(), 1)
    }

    pub fn shuffle(self, lane: Self) -> Self {
        self.builder.inst(Inst::Shuffle { value: self.id, lane: lane.id }, self.prim(), 1)
    }

    pub fn unary(self, op: Unary) -> Self {
        self.builder.inst(Inst::Unary(op, self.id), self.prim(), self.lanes())
    }

    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    /// The real and imaginary parts of a complex number.
    pub fn parts(self) -> [Self; 2] {
        let known = self.builder.0.borrow().parts.get(&self.id).copied();
        let part = |is_imaginary| {
            self.builder.inst(Inst::Part { complex: self.id, is_imaginary }, self.prim().part(), self.lanes())
        };
        known.map_or_else(|| [false, true].map(part), |parts| parts.map(|id| self.builder.value(id)))
    }

    /// The complex number whose real part this is.
    pub fn with_imaginary(self, imaginary: Self) -> Self {
        let ([re, im], prim) =
            (together([self, imaginary]), if self.prim() == Prim::F32 { Prim::C64 } else { Prim::C128 });
        let complex = self.builder.inst(Inst::Complex(re.id, im.id), prim, re.lanes());
        self.builder.0.borrow_mut().parts.insert(complex.id, [re.id, im.id]);
        complex
    }

    pub fn binary(self, op: Binary, other: impl Operand<'k>) -> Self {
        let [a, b] = together([self, other.beside(self)]);
        self.builder.inst(Inst::Binary(op, a.id, b.id), a.prim(), a.lanes())
    }

    pub fn min(self, other: impl Operand<'k>) -> Self {
        self.binary(Binary::Min, other)
    }

    pub fn max(self, other: impl Operand<'k>) -> Self {
        self.binary(Binary::Max, other)
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Operand<'k>, addend: impl Operand<'k>) -> Self {
        let [a, b, c] = together([self, factor.beside(self), addend.beside(self)]);
        self.builder.inst(Inst::Fma(a.id, b.id, c.id), a.prim(), a.lanes())
    }

    pub fn compare(self, relation: Relation, other: impl Operand<'k>) -> Self {
        let [a, b] = together([self, other.beside(self)]);
        // A loop with constant bounds then needs no guard.
        if let (Some(x), Some(y), Relation::Lt, false) =
            (a.as_constant(), b.as_constant(), relation, a.prim().is_float())
        {
            return self.builder.int(Prim::Bool, (x.to_int() < y.to_int()).into()).splat(a.lanes());
        }
        self.builder.inst(Inst::Compare(relation, a.id, b.id), Prim::Bool, a.lanes())
    }

    pub fn eq(self, other: impl Operand<'k>) -> Self {
        self.compare(Relation::Eq, other)
    }

    pub fn ne(self, other: impl Operand<'k>) -> Self {
        self.compare(Relation::Ne, other)
    }

    pub fn lt(self, other: impl Operand<'k>) -> Self {
        self.compare(Relation::Lt, other)
    }

    pub fn le(self, other: impl Operand<'k>) -> Self {
        self.compare(Relation::Le, other)
    }

    pub fn gt(self, other: impl Operand<'k>) -> Self {
        other.beside(self).lt(self)
    }

    pub fn ge(self, other: impl Operand<'k>) -> Self {
        other.beside(self).le(self)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    /// `then` in the lanes where this is true, and `otherwise` in the rest.
    pub fn select(self, then: Self, otherwise: impl Operand<'k>) -> Self {
        let otherwise = otherwise.beside(then);
        if then.prim().is_complex() {
            let [re, im] = [0, 1].map(|part| self.select(then.parts()[part], otherwise.parts()[part]));
            return re.with_imaginary(im);
        }
        let [condition, a, b] = together([self, then, otherwise]);
        self.builder.inst(Inst::Select(condition.id, a.id, b.id), a.prim(), a.lanes())
    }

    /// See [`Inst::Convert`] for the pairs of types that this takes.
    pub fn convert(self, prim: Prim) -> Self {
        if prim == self.prim() { self } else { self.builder.inst(Inst::Convert(self.id), prim, self.lanes()) }
    }

    pub fn bitcast(self, prim: Prim) -> Self {
        debug_assert_eq!(prim.bits(), self.prim().bits());
        if prim == self.prim() { self } else { self.builder.inst(Inst::Bitcast(self.id), prim, self.lanes()) }
    }

    pub fn regroup(self, prim: Prim) -> Self {
        self.builder.inst(Inst::Regroup(self.id), prim, self.lanes() * self.prim().bits() / prim.bits())
    }

    /// See [`Inst::AddDots`].
    pub fn add_dots(self, a: Self, b: Self) -> Self {
        self.builder.inst(Inst::AddDots(self.id, a.id, b.id), self.prim(), self.lanes())
    }
}

fn together<const N: usize>(values: [Val<'_>; N]) -> [Val<'_>; N] {
    let lanes = values.iter().map(|value| value.lanes()).max().unwrap_or(1);
    values.map(|value| value.splat(lanes))
}

macro_rules! operators {
    ($($op:ident $trait:ident $method:ident),*) => {$(
        impl<'k, T: Operand<'k>> ops::$trait<T> for Val<'k> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}

operators!(
    Add Add add, Sub Sub sub, Mul Mul mul, Div Div div, Rem Rem rem,
    And BitAnd bitand, Or BitOr bitor, Xor BitXor bitxor, Shl Shl shl, Shr Shr shr
);

impl ops::Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

impl ops::Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Unary::Not)
    }
}
