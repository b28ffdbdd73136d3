//! Groups of ops that an optimizer can merge, or nearly can.

use hlo_ir::ElementType::{Bool, I32};
use hlo_ir::ops::*;
use hlo_ir::{Elementwise, Scalar, TensorType, Value};

use crate::generator::Generator;
use crate::product::conv_dimensions;

impl Generator {
    pub fn redundancy(&mut self, x: Value) -> Value {
        let ty = self.ty(x);
        match self.between(0, 15) {
            _ if ty.rank() == 0 || ty.shape().contains(&0) => self.movement(x),
            0 | 1 => {
                let choice = self.between(0, 9);
                let once = self.chosen_movement(choice, x);
                self.chosen_movement(choice, once)
            }
            2 | 3 => {
                let moved = self.movement(x);
                self.slice(moved, &self.ty(moved))
            }
            4 => {
                let moved = self.rearranged(x);
                self.arithmetic(moved)
            }
            5 | 6 => {
                let summable = self.summable(x);
                let moved = self.rearranged(summable);
                let sum = if self.one_in(2) { self.reduce(moved) } else { self.dot(moved) };
                self.rearranged(sum)
            }
            7 => self.split_and_joined(x, &ty),
            8 => self.updated_and_read(x, &ty),
            9 => self.scatter(x, &ty),
            10 => self.sort(x),
            11 if ty.rank() >= 2 => self.convolution(x),
            12 => self.sum_of_pads(x, &ty),
            13 => {
                let split = self.chosen_movement(1, x);
                let transposed = self.chosen_movement(2, split);
                self.rearranged(transposed)
            }
            _ => self.rearranged(x),
        }
    }

    /// Broadcast, transposed, or reshaped with most axes left whole.
    fn rearranged(&mut self, x: Value) -> Value {
        let ty = self.ty(x);
        let (choice, mut shape) = (self.between(0, 5), ty.shape().to_vec());
        let at = self.between(0, ty.rank() as i64) as usize;
        match choice {
            0..=2 => return self.chosen_movement(choice, x),
            3 if ty.rank() < 5 => shape.insert(at, 1),
            _ if 0 < at && at < ty.rank() => {
                let merged = shape.remove(at);
                shape[at - 1] *= merged;
            }
            _ => shape.retain(|size| *size != 1),
        }
        self.op_to(Reshape {}, &[x], &ty.with_shape(shape))
    }

    /// A new argument that one op moves into that shape.
    pub fn moved_into(&mut self, ty: &TensorType) -> Value {
        if ty.rank() > 0 && self.one_in(3) {
            let (mut shape, at) = (ty.shape().to_vec(), self.shuffled_axes(ty.rank())[0]);
            let factor = if shape[at] % 2 == 0 { 2 } else { 1 };
            shape[at] /= factor;
            shape.insert(at, factor);
            let source = self.argument(&ty.with_shape(shape));
            return self.op_to(Reshape {}, &[source], ty);
        }
        let broadcast_dimensions =
            if self.one_in(2) { self.some_axes(ty.rank()) } else { self.shuffled_axes(ty.rank()) };
        let source = self.argument(&ty.with_shape(broadcast_dimensions.iter().map(|axis| ty.dim(*axis))));
        self.op_to(BroadcastInDim { broadcast_dimensions }, &[source], ty)
    }

    fn split_and_joined(&mut self, x: Value, ty: &TensorType) -> Value {
        let (dimension, mut start, mut pieces) = (self.shuffled_axes(ty.rank())[0], 0, Vec::new());
        while start < ty.dim(dimension) {
            let mut slice = Slice {
                start_indices: vec![0; ty.rank()],
                limit_indices: ty.shape().to_vec(),
                strides: vec![1; ty.rank()],
            };
            let limit = self.between(start + 1, ty.dim(dimension));
            (slice.start_indices[dimension], slice.limit_indices[dimension]) = (start, limit);
            slice.strides[dimension] = self.pick(&[1, 1, 2]);
            pieces.push(self.op(slice, &[x]));
            start = limit + self.pick(&[0, 0, 1]);
        }
        if self.one_in(4) {
            pieces.reverse();
        }
        self.op(Concatenate { dimension }, &pieces)
    }

    /// `x` and another tensor in places that mostly touch, and otherwise overlap or leave a gap.
    fn sum_of_pads(&mut self, x: Value, ty: &TensorType) -> Value {
        let (axis, zero) = (self.shuffled_axes(ty.rank())[0], self.splat(&[], Scalar::zero(ty.element())));
        let (margin, shift) = (self.between(0, 1), ty.dim(axis) + self.pick(&[-1, 0, 0, 0, 1]));
        let only = |amount| (0..ty.rank()).map(|other| if other == axis { amount } else { 0 }).collect();
        let pad =
            |low, high| Pad { edge_padding_low: only(low), edge_padding_high: only(high), interior_padding: only(0) };
        let other = self.value_of(ty);
        let mut terms = [self.op(pad(margin, shift), &[x, zero]), self.op(pad(margin + shift, 0), &[other, zero])];
        terms.rotate_left(self.between(0, 1) as usize);
        self.op(Elementwise::Add, &terms)
    }

    fn updated_and_read(&mut self, mut x: Value, ty: &TensorType) -> Value {
        let (mut sizes, mut starts) = (self.smaller_shape(ty), self.starts(ty));
        let mut part = self.value_of(&ty.with_shape(sizes.clone()));
        for _ in 0..3 {
            match self.between(0, 5) {
                0 => starts = self.starts(ty),
                1 => sizes = self.smaller_shape(ty),
                2 => part = self.op(DynamicSlice { slice_sizes: sizes.clone() }, &[&[x], &starts[..]].concat()),
                _ => x = self.op(DynamicUpdateSlice {}, &[&[x, part], &starts[..]].concat()),
            }
        }
        self.offer(part);
        x
    }

    /// Of one window, so that the order of updates does not matter.
    fn scatter(&mut self, x: Value, ty: &TensorType) -> Value {
        let (sizes, indexed) = (self.smaller_shape(ty), self.some_axes(ty.rank()));
        let (inserted, window): (Vec<_>, Vec<_>) = (0..ty.rank()).partition(|axis| sizes[*axis] == 1 && self.one_in(2));
        let indices = self.positions(&TensorType::new([indexed.len() as i64], I32), 1);
        let updates = self.value_of(&ty.with_shape(window.iter().map(|axis| sizes[*axis])));
        let body = self.body(&[ty.with_shape([])], |generator, arguments| match generator.between(0, 3) {
            0 => vec![generator.op(Elementwise::Add, arguments)],
            choice => vec![arguments[usize::from(choice > 1)]],
        });
        let scatter_dimension_numbers = ScatterDimensions {
            update_window_dims: (0..window.len()).collect(),
            inserted_window_dims: inserted,
            scatter_dims_to_operand_dims: indexed,
            ..ScatterDimensions::default()
        };
        let scatter = Scatter { scatter_dimension_numbers, indices_are_sorted: None, unique_indices: None };
        self.op_with_regions(scatter.into(), &[x, indices, updates], &[body], ty)[0]
    }

    /// One result of a stable sort of three tensors by one of them.
    fn sort(&mut self, x: Value) -> Value {
        let x = self.convert(x, I32);
        let (ty, key) = (self.ty(x), self.between(0, 2) as usize);
        let operands = [x, self.value_of(&ty), self.value_of(&ty)];
        let body = self.body(&vec![ty.with_shape([]); 3], |generator, arguments| {
            let less = Compare { comparison_direction: Direction::Lt, compare_type: None };
            vec![generator.op_to(less, &arguments[2 * key..][..2], &TensorType::scalar(Bool))]
        });
        let sort = Sort { dimension: Some(self.shuffled_axes(ty.rank())[0] as i64), is_stable: Some(true) };
        let results = self.op_with_regions(sort.into(), &operands, &[body], &ty);
        self.pick(&results)
    }

    fn convolution(&mut self, x: Value) -> Value {
        let x = self.convert(x, I32);
        let x = self.chosen_movement(2, x);
        let ty = self.ty(x);
        let [input, kernel, output] = [(); 3].map(|()| self.shuffled_axes(ty.rank()));
        let mut shape = vec![0; ty.rank()];
        (0..ty.rank()).for_each(|role| shape[kernel[role]] = self.between(1, ty.dim(input[role]).min(3)));
        shape[kernel[1]] = ty.dim(input[1]);
        let weights = self.value_of(&ty.with_shape(shape));
        let convolution = Convolution {
            dimension_numbers: conv_dimensions([&input, &kernel, &output]),
            window_strides: None,
            padding: None,
            lhs_dilation: None,
            rhs_dilation: None,
            window_reversal: None,
            feature_group_count: 1,
            batch_group_count: 1,
            precision_config: None,
        };
        let convolved = self.op(convolution, &[x, weights]);
        self.chosen_movement(2, convolved)
    }
}
