//! Values of which only some parts are read.

use hlo_ir::ElementType::{F32, I32};
use hlo_ir::ops::{Compare, CompareType, Concatenate, Direction, Gather, GatherDimensions, Iota, Slice, Sort};
use hlo_ir::{ElementType, Elementwise, TensorType, Value};

use crate::Program;
use crate::generator::Generator;

/// A chain of ops, and a few slices, gathers or diagonals of its result.
pub fn partly_used_program(seed: u64) -> Program {
    let mut generator = if seed.is_multiple_of(2) { Generator::redundant(seed) } else { Generator::new(seed) };
    generator.elements = &[I32, I32, I32, F32];
    let shape = Vec::from_iter((0..generator.between(1, 3)).map(|_| generator.pick(&[2, 4, 6, 6, 9, 12])));
    let ty = TensorType::new(shape, generator.pick(generator.elements));
    let x = generator.argument(&ty);
    let whole = if generator.one_in(6) { generator.sorted(x, &ty) } else { generator.chain(x, 4) };
    let parts = Vec::from_iter((0..generator.pick(&[1, 1, 1, 2, 3, 6])).map(|_| generator.part(whole)));
    generator.finish_with(&parts)
}

impl Generator {
    fn part(&mut self, x: Value) -> Value {
        let ty = self.ty(x);
        if ty.rank() == 0 || ty.shape().contains(&0) {
            return self.op(Elementwise::Maximum, &[x, x]);
        }
        let axes = self.shuffled_axes(ty.rank());
        match self.between(0, 7) {
            0 => self.slice(x, &ty),
            1 => self.chosen_movement(8, x),
            2 => self.chosen_movement(10, x),
            3 => self.indexed(x, &ty, &axes[..1]),
            4 if ty.rank() > 1 => self.indexed(x, &ty, &axes[..2]),
            _ => {
                let (mut start_indices, mut limit_indices) = (vec![0; ty.rank()], ty.shape().to_vec());
                let (axis, size) = (axes[0], ty.dim(axes[0]));
                let count = self.between(1, size.min(2));
                start_indices[axis] = self.pick(&[0, size - count, (size - count) / 2]);
                limit_indices[axis] = start_indices[axis] + count;
                self.op(Slice { start_indices, limit_indices, strides: vec![1; ty.rank()] }, &[x])
            }
        }
    }

    /// `x[i]`, or `x[i, j]`. An index may be an iota, or lie outside.
    fn indexed(&mut self, x: Value, ty: &TensorType, axes: &[usize]) -> Value {
        let column = TensorType::new([self.between(1, ty.dim(axes[0])), 1], I32);
        let index = |axis: &usize| match self.one_in(2) {
            true => self.op_to(Iota { iota_dimension: 0 }, &[], &column),
            false => self.positions(&column, ty.dim(*axis)),
        };
        let columns = Vec::from_iter(axes.iter().map(index));
        let indices = self.op(Concatenate { dimension: 1 }, &columns);
        let batch = self.shuffled_axes(ty.rank() - axes.len() + 1)[0];
        let dimension_numbers = GatherDimensions {
            offset_dims: (0..=ty.rank() - axes.len()).filter(|axis| *axis != batch).collect(),
            collapsed_slice_dims: (0..ty.rank()).filter(|axis| axes.contains(axis)).collect(),
            start_index_map: axes.to_vec(),
            index_vector_dim: 1,
            ..Default::default()
        };
        let slice_sizes = (0..ty.rank()).map(|axis| if axes.contains(&axis) { 1 } else { ty.dim(axis) }).collect();
        self.op(Gather { dimension_numbers, slice_sizes, indices_are_sorted: None }, &[x, indices])
    }

    /// The sorted values, their places, or their ranks. Many keys are equal.
    fn sorted(&mut self, x: Value, ty: &TensorType) -> Value {
        let (axis, places) = (self.shuffled_axes(ty.rank())[0], ty.with_element(I32));
        let iota = self.op_to(Iota { iota_dimension: axis }, &[], &places);
        let sorted = self.sort_by_first([x, iota], axis);
        match self.between(0, 3) {
            0 | 1 => self.pick(&sorted),
            _ => {
                let (keys, payload) = (self.pick(&[sorted[1], sorted[1], iota, sorted[0]]), self.pick(&[iota, x]));
                self.sort_by_first([keys, payload], axis)[1]
            }
        }
    }

    fn sort_by_first(&mut self, operands: [Value; 2], axis: usize) -> Vec<Value> {
        let types = operands.map(|operand| self.ty(operand));
        let scalars = [0, 0, 1, 1].map(|at| types[at].with_shape([]));
        let comparator = self.region_of(&scalars, |it, arguments| {
            let key = it.pick(&[None, None, Some(Elementwise::Abs), Some(Elementwise::Negate)]);
            let mut keys = [0, 1].map(|side| key.map_or(arguments[side], |key| it.op(key, &[arguments[side]])));
            keys.rotate_left(it.pick(&[0, 0, 1]));
            let compare_type =
                Some(if types[0].element() == F32 { CompareType::TotalOrder } else { CompareType::Signed });
            let compare = Compare { comparison_direction: it.pick(&[Direction::Lt, Direction::Gt]), compare_type };
            vec![it.op_to(compare, &keys, &TensorType::scalar(ElementType::Bool))]
        });
        let sort = Sort { dimension: Some(axis as i64), is_stable: Some(true) };
        self.op_with_regions(sort.into(), &operands, &[comparator], &types[0])
    }
}
