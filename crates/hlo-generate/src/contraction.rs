//! Reductions and dots whose results do not depend on the order of their terms.

use hlo_ir::Elementwise::{self, *};
use hlo_ir::ops::{Compare, Direction, DotDimensions, DotGeneral, Iota, Reduce};
use hlo_ir::{ElementType, Region, Scalar, TensorType, Value};

use crate::generator::Generator;

impl Generator {
    pub fn contraction(&mut self, x: Value) -> Value {
        match self.between(0, 5) {
            0 if self.ty(x).rank() > 0 => self.argmax(x),
            1 | 2 => self.dot(x),
            _ => self.reduce(x),
        }
    }

    pub fn reduce(&mut self, x: Value) -> Value {
        let element = self.ty(x).element();
        let ops: &[Elementwise] = if element.is_float() {
            &[Add, Add, Maximum, Minimum]
        } else if element.is_complex() {
            &[Add]
        } else {
            &[Add, And, Maximum, Minimum, Multiply, Or, Xor]
        };
        let op = self.pick(ops);
        let x = if op == Add { self.summable(x) } else { x };
        let scalar = self.ty(x).with_shape([]);
        let initial = Scalar::from_int(ElementType::I8, self.between(0, 3).into()).convert(scalar.element());
        let (initial, is_swapped) = (self.splat(&[], initial), self.one_in(6));
        let body = self.body(std::slice::from_ref(&scalar), |generator, arguments| {
            vec![generator.op(op, &[arguments[usize::from(is_swapped)], arguments[usize::from(!is_swapped)]])]
        });
        let dimensions = self.some_axes(self.ty(x).rank());
        self.op_with_regions(Reduce { dimensions }.into(), &[x, initial], &[body], &scalar)[0]
    }

    /// The first position of the largest element.
    fn argmax(&mut self, x: Value) -> Value {
        let x = self.convert(x, ElementType::I32);
        let (ty, scalar) = (self.ty(x), TensorType::scalar(ElementType::I32));
        let axis = self.shuffled_axes(ty.rank())[0];
        let positions = self.op_to(Iota { iota_dimension: axis }, &[], &ty);
        let initial =
            [i32::MIN, i32::MAX].map(|bound| self.splat(&[], Scalar::from_int(ElementType::I32, bound.into())));
        let body = self.body(&[scalar.clone(), scalar.clone()], |generator, arguments| {
            let &[a, at_a, b, at_b] = arguments else { unreachable!("two accumulators and two elements") };
            let mut compare = |comparison_direction, operands: [Value; 2]| {
                let kind = Compare { comparison_direction, compare_type: None };
                generator.op_to(kind, &operands, &TensorType::scalar(ElementType::Bool))
            };
            let (is_larger, is_tied) = (compare(Direction::Gt, [a, b]), compare(Direction::Eq, [a, b]));
            let is_earlier = compare(Direction::Lt, [at_a, at_b]);
            let wins_tie = generator.op(And, &[is_tied, is_earlier]);
            let wins = generator.op(Or, &[is_larger, wins_tie]);
            vec![generator.op(Maximum, &[a, b]), generator.op(Select, &[wins, at_a, at_b])]
        });
        let operands = [x, positions, initial[0], initial[1]];
        let results = self.op_with_regions(Reduce { dimensions: vec![axis] }.into(), &operands, &[body], &scalar);
        if self.is_redundant {
            return self.pick(&results);
        }
        self.offer(results[0]);
        results[1]
    }

    pub fn dot(&mut self, x: Value) -> Value {
        let lhs = self.summable(x);
        let ty = self.ty(lhs);
        let mut shared = self.shuffled_axes(ty.rank());
        shared.truncate(self.between(0, 2) as usize + 1);
        let batch_count = self.between(0, 1).min(shared.len() as i64) as usize;
        let mut shape = vec![self.size(); shared.len() + usize::from(ty.rank() < 4 && !self.one_in(4))];
        let theirs = &self.shuffled_axes(shape.len())[..shared.len()];
        shared.iter().zip(theirs).for_each(|(ours, theirs)| shape[*theirs] = ty.dim(*ours));
        let rhs = self.value_of(&ty.with_shape(shape));
        let rhs = self.summable(rhs);
        let dot_dimension_numbers = DotDimensions {
            lhs_batching_dimensions: shared[..batch_count].to_vec(),
            rhs_batching_dimensions: theirs[..batch_count].to_vec(),
            lhs_contracting_dimensions: shared[batch_count..].to_vec(),
            rhs_contracting_dimensions: theirs[batch_count..].to_vec(),
        };
        self.op(DotGeneral { dot_dimension_numbers, precision_config: None, algorithm: None }, &[lhs, rhs])
    }

    /// Floats become small whole numbers in a type that holds any sum of their products exactly.
    pub fn summable(&mut self, x: Value) -> Value {
        let ty = self.ty(x);
        if ty.element().is_complex() {
            let parts = [Real, Imag].map(|part| {
                let part = self.op(part, &[x]);
                self.summable(part)
            });
            return self.op(Complex, &parts);
        }
        if !ty.element().is_float() {
            return x;
        }
        let (whole, mask) =
            (self.convert(x, ElementType::I32), self.splat(ty.shape(), Scalar::from_int(ElementType::I32, 7)));
        let small = self.op(And, &[whole, mask]);
        self.convert(small, if ty.element() == ElementType::F64 { ElementType::F64 } else { ElementType::F32 })
    }

    pub fn body(
        &mut self,
        accumulators: &[TensorType],
        fill: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) -> Region {
        self.region_of(&[accumulators, accumulators].concat(), fill)
    }
}
