//! Elementwise ops whose results are exact.

use hlo_ir::Elementwise::{self, *};
use hlo_ir::ops::{BitcastConvert, Compare, CompareType, Direction};
use hlo_ir::{ElementType, TensorType, Value};

use crate::generator::{ELEMENTS, Generator};

#[rustfmt::skip]
const EXACT: &[Elementwise] = &[
    Abs, Add, Add, And, Ceil, Clamp, CountLeadingZeros, Divide, Floor, IsFinite, Maximum, Minimum, Multiply, Multiply,
    Negate, Negate, Not, Or, Popcnt, Power, Remainder, RoundNearestAfz, RoundNearestEven, ShiftLeft,
    ShiftRightArithmetic, ShiftRightLogical, Sign, Sqrt, Square, Subtract, Xor, Fma, MulHi, NextAfter,
];

impl Generator {
    pub fn arithmetic(&mut self, x: Value) -> Value {
        let ty = self.ty(x);
        match self.between(0, 11) {
            0 | 1 => {
                let element = self.pick(self.elements);
                self.convert(x, element)
            }
            2 | 3 => {
                let (condition, other) = (self.condition(x), self.value_of(&ty));
                self.op(Select, &[condition, x, other])
            }
            4 if ty.element().is_float() || ty.element().is_integer() => {
                let same_width: Vec<_> = ELEMENTS
                    .iter()
                    .copied()
                    .filter(|it| it.bits() == ty.element().bits() && !it.is_complex())
                    .collect();
                let source = ty.with_element(self.pick(&same_width));
                let bits = self.argument(&source);
                let cast = self.op_to(BitcastConvert {}, &[bits], &ty);
                self.op(Maximum, &[x, cast])
            }
            _ => {
                let ops = if ty.element().is_complex() { &[Add, Conj, Multiply, Negate, Subtract] } else { EXACT };
                let is_exact =
                    |op: &Elementwise| op.accepts(ty.element()) && !(*op == Power && ty.element().is_float());
                let op = self.pick(&ops.iter().copied().filter(is_exact).collect::<Vec<_>>());
                let mut operands: Vec<Value> = (1..op.arity()).map(|_| self.value_of(&ty)).collect();
                operands.insert(self.between(0, operands.len() as i64) as usize, x);
                self.op(op, &operands)
            }
        }
    }

    fn condition(&mut self, x: Value) -> Value {
        use Direction::*;
        let (ty, comparison_direction) = (self.ty(x), self.pick(&[Eq, Ne, Ge, Gt, Le, Lt]));
        let (operands, compare_type) = match self.between(0, 7) {
            0 => return self.argument(&TensorType::scalar(ElementType::Bool)),
            1 if ty.element().is_float() => ([self.argument(&ty), self.argument(&ty)], Some(CompareType::TotalOrder)),
            _ => ([x, self.value_of(&ty)], None),
        };
        self.op_to(Compare { comparison_direction, compare_type }, &operands, &ty.with_element(ElementType::Bool))
    }
}
