//! Programs that compute more than they need, and near misses that look as if they did.

mod loops;
mod networks;
mod parts;

use hlo_ir::ops::{Padding, ReduceWindow};
use hlo_ir::{ElementType, Elementwise, Literal, Region, Scalar, TensorType, Value};

pub use self::loops::{loop_program, unrolled_program};
pub use self::networks::product_network_program;
pub use self::parts::partly_used_program;
use crate::generator::Generator;

/// A chain ends at a value with more elements.
const MAX_ELEMENTS: i64 = 3000;

impl Generator {
    /// An argument whose elements lie within `bound` of zero.
    fn whole_argument(&mut self, ty: &TensorType, bound: i64) -> Value {
        let count = ty.element_count().unwrap_or(0);
        let elements =
            Vec::from_iter((0..count).map(|_| Scalar::from_int(ty.element(), self.between(-bound, bound).into())));
        self.input(Literal::from_elements(ty.clone(), elements).expect("it has that many"))
    }

    fn integer(&mut self, number: i64) -> Value {
        self.splat(&[], Scalar::from_int(ElementType::I32, number.into()))
    }

    /// Up to `most` ops of any kind, each on the result of the one before.
    fn chain(&mut self, mut x: Value, most: i64) -> Value {
        for _ in 0..self.between(1, most) {
            let ty = self.ty(x);
            if ty.rank() > 4 || !(Some(1)..=Some(MAX_ELEMENTS)).contains(&ty.element_count()) {
                break;
            }
            x = match self.between(0, 9) {
                0 | 1 => self.arithmetic(x),
                2..=4 => self.movement(x),
                5 | 6 => self.contraction(x),
                7 if ty.rank() > 0 && ty.element().is_integer() => self.windows(x, &ty),
                _ if ty.rank() > 0 => self.redundancy(x),
                _ => self.movement(x),
            };
        }
        x
    }

    /// Running totals, or a pooling.
    fn windows(&mut self, x: Value, ty: &TensorType) -> Value {
        let axis = self.shuffled_axes(ty.rank())[0];
        let (size, stride, edges) = match self.between(0, 2) {
            0 => (ty.dim(axis), 1, [ty.dim(axis) - 1, 0]),
            1 => (ty.dim(axis), 1, [0, ty.dim(axis) - 1]),
            _ => (self.between(1, ty.dim(axis).min(3)), self.between(1, 2), [self.between(0, 2), self.between(0, 2)]),
        };
        let on_axis = |own: i64| Vec::from_iter((0..ty.rank()).map(|it| if it == axis { own } else { 1 }));
        let padding = Some(Padding((0..ty.rank()).map(|it| if it == axis { edges } else { [0, 0] }).collect()));
        let window = ReduceWindow {
            window_dimensions: on_axis(size),
            window_strides: Some(on_axis(stride)),
            base_dilations: None,
            window_dilations: None,
            padding,
        };
        let (combiner, initial) = (self.pick(&[Elementwise::Add, Elementwise::Maximum]), self.pick(&[0, 0, 0, 1]));
        let (initial, body) =
            (self.splat(&[], Scalar::from_int(ty.element(), initial)), self.combining(combiner, ty.element()));
        self.op_with_regions(window.into(), &[x, initial], &[body], ty)[0]
    }

    fn combining(&mut self, op: Elementwise, element: ElementType) -> Region {
        self.body(&[TensorType::scalar(element)], |it, pair| vec![it.op(op, pair)])
    }

    fn finish_with(mut self, results: &[Value]) -> crate::Program {
        results.iter().for_each(|result| self.offer(*result));
        self.finish()
    }
}
