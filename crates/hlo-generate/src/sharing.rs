//! A rounded value whose readers cancel, unless one of them sees it with other bits.

use hlo_ir::ElementType::{self, *};
use hlo_ir::Elementwise::{self, *};
use hlo_ir::ops::{BroadcastInDim, Reduce};
use hlo_ir::{Scalar, Value};

use crate::generator::Generator;

pub const FLOATS: &[ElementType] = &[BF16, BF16, BF16, F16, F16, F8E4M3FN, F8E5M2, F32, F32];

impl Generator {
    pub fn shared_rounding(&mut self, x: Value) -> Value {
        let element = Some(self.ty(x).element()).filter(|it| it.is_float()).unwrap_or_else(|| self.pick(FLOATS));
        let x = self.convert(x, element);
        let (op, other) = (self.pick(&[Add, Divide, Multiply, Multiply]), self.inexact_operand(x));
        let rounded = self.op(op, &[x, other]);
        let same = match self.between(0, 4) {
            0 => self.op(Floor, &[rounded]),
            1 => self.op(op, &[other, x]),
            2 => x,
            _ => {
                let extreme = self.pick(&[Maximum, Minimum]);
                self.spread_extreme(rounded, extreme)
            }
        };
        if self.one_in(3) {
            self.offer(rounded);
        }
        self.op(Subtract, &[rounded, same])
    }

    fn inexact_operand(&mut self, like: Value) -> Value {
        let ty = self.ty(like);
        if self.one_in(2) {
            return self.value_of(&ty);
        }
        let scale = self.pick(&[0.3, 0.7, 1.7, 10.0, -3.0]);
        self.splat(ty.shape(), Scalar::from_f64(ty.element(), scale))
    }

    /// The greatest or least element along some axes, in the shape of `x`.
    fn spread_extreme(&mut self, x: Value, op: Elementwise) -> Value {
        let (ty, scalar) = (self.ty(x), self.ty(x).with_shape([]));
        let initial = self.splat(&[], Scalar::zero(ty.element()));
        let body = self.body(std::slice::from_ref(&scalar), |generator, arguments| vec![generator.op(op, arguments)]);
        let reduce = Reduce { dimensions: self.some_axes(ty.rank()) };
        let broadcast_dimensions = reduce.kept_axes(ty.rank());
        let extreme = self.op_with_regions(reduce.into(), &[x, initial], &[body], &scalar)[0];
        self.op_to(BroadcastInDim { broadcast_dimensions }, &[extreme], &ty)
    }
}
