//! A dot or a convolution large enough to be tiled, with ops before and after it. Its sums are of small whole numbers.

use hlo_ir::ElementType::{self, *};
use hlo_ir::Elementwise::{Add, Maximum, Multiply, Negate, Subtract};
use hlo_ir::ops::*;
use hlo_ir::{Scalar, TensorType, Value};

use crate::generator::Generator;

/// The type of the factors, and that of the result.
const TYPES: &[(ElementType, ElementType)] = &[
    (BF16, BF16),
    (BF16, BF16),
    (BF16, F32),
    (BF16, F32),
    (F16, F16),
    (F16, F32),
    (F32, F32),
    (F32, F32),
    (F32, F32),
    (I8, I32),
    (I8, I32),
    (U8, I32),
    (F64, F64),
];
const RARE_TYPES: &[(ElementType, ElementType)] = &[
    (I8, I8),
    (I4, I4),
    (I4, I32),
    (I16, I16),
    (I32, I32),
    (U64, U64),
    (F8E4M3FN, F32),
    (C64, C64),
    (C128, C128),
    (Bool, Bool),
];
/// More would be slow to interpret.
const MAX_TERMS: i64 = 1 << 21;
/// The rows, columns and depth that `wgmma` needs, which chance alone seldom gives.
const FULL_SIZE: i64 = 64;

impl Generator {
    pub fn fused_product(&mut self) -> Value {
        let choices = if self.one_in(6) { RARE_TYPES } else { TYPES };
        let types = self.pick(choices);
        let least = if types.0.bits() == 16 && self.one_in(2) { FULL_SIZE } else { 1 };
        let mut x = if self.one_in(3) { self.large_convolution(types, least) } else { self.large_dot(types, least) };
        for _ in 0..self.between(0, 3) {
            x = self.epilogue(x);
        }
        x
    }

    /// It has `least` rows, columns and depth, or more.
    fn large_dot(&mut self, (factors, result): (ElementType, ElementType), least: i64) -> Value {
        let [batch, rows, columns, depth] = loop {
            let batch = (0..self.pick(&[0, 0, 0, 1, 1, 2])).map(|_| self.between(1, 3)).collect();
            let groups = [batch, self.long_axes(), self.long_axes(), self.long_axes()];
            let is_full = groups[1..].iter().all(|sizes| sizes.iter().product::<i64>() >= least);
            if is_full && groups.iter().flatten().product::<i64>() <= MAX_TERMS {
                break groups;
            }
        };
        let [(lhs, left), (rhs, right)] = [rows, columns].map(|free| {
            let sizes = [&batch[..], &depth, &free].concat();
            let axes = self.shuffled_axes(sizes.len());
            (self.factor(&TensorType::new(placed(&axes, &sizes), factors)), axes)
        });
        let (batching, contracting) = (0..batch.len(), batch.len()..batch.len() + depth.len());
        let dot_dimension_numbers = DotDimensions {
            lhs_batching_dimensions: left[batching.clone()].to_vec(),
            rhs_batching_dimensions: right[batching].to_vec(),
            lhs_contracting_dimensions: left[contracting.clone()].to_vec(),
            rhs_contracting_dimensions: right[contracting].to_vec(),
        };
        let dot = DotGeneral { dot_dimension_numbers, precision_config: None, algorithm: None };
        self.op_to(dot, &[lhs, rhs], &TensorType::scalar(result))
    }

    /// Sizes on both sides of those of tiles, in one axis or two.
    fn long_axes(&mut self) -> Vec<i64> {
        match self.between(0, 5) {
            0 => vec![self.between(1, 6), self.pick(&[3, 8, 16, 21, 64])],
            1 => vec![self.between(1, 300)],
            2 => vec![self.pick(&[1, 2, 4, 7, 8, 512, 520, 1031, 2048])],
            _ => vec![self.pick(&[16, 24, 32, 40, 64, 64, 72, 128, 136, 192, 256, 264])],
        }
    }

    /// Each group has `least` features or more, and most often as many pixels and terms.
    fn large_convolution(&mut self, (factors, result): (ElementType, ElementType), least: i64) -> Value {
        let spatial = self.pick(&[1, 2, 2, 2]);
        let (feature_groups, batch_groups) = self.pick(&[(1, 1), (1, 1), (1, 1), (2, 1), (3, 1), (1, 2)]);
        let (images, channels, features) =
            (self.between(1, 2), self.pick(&[1, 3, 8, 16, 32]), self.pick(&[4, 9, 16, 40, 64]));
        let (channels, features) = (channels.max(least / 4), features.max(least));
        let mut each = |choices: &[i64]| (0..spatial).map(|_| self.pick(choices)).collect::<Vec<_>>();
        let (pixels, taps) = (each(&[5, 7, 8, 10, 16]), each(&[1, 2, 3, 3]));
        let [strides, dilation, base_dilation] = [&[1, 1, 2][..], &[1, 1, 1, 2], &[1, 1, 1, 1, 1, 2]].map(&mut each);
        let padding = each(&[0, 1, 1, 2]).into_iter().zip(each(&[0, 1, 1, 3])).map(Into::into).collect();
        let reversal = each(&[0, 0, 0, 1]).into_iter().map(|flag| flag == 1).collect();
        // The axes of the batch or the output features, of the input features, and then of space.
        let rank = spatial + 2;
        let [input, kernel, output] = match self.between(0, 2) {
            0 => [(); 3].map(|()| (0..rank).collect()),
            1 => {
                let image: Vec<usize> = [0, rank - 1].into_iter().chain(1..=spatial).collect();
                [image.clone(), [rank - 1, rank - 2].into_iter().chain(0..spatial).collect(), image]
            }
            _ => [(); 3].map(|()| self.shuffled_axes(rank)),
        };
        let shapes = [
            placed(&input, &[&[images * batch_groups, channels * feature_groups], &pixels[..]].concat()),
            placed(&kernel, &[&[features * feature_groups * batch_groups, channels], &taps[..]].concat()),
        ];
        let operands = shapes.map(|shape| self.factor(&TensorType::new(shape, factors)));
        let convolution = Convolution {
            dimension_numbers: conv_dimensions([&input, &kernel, &output]),
            window_strides: Some(strides),
            padding: Some(Padding(padding)),
            lhs_dilation: Some(base_dilation),
            rhs_dilation: Some(dilation),
            window_reversal: Some(reversal),
            feature_group_count: feature_groups,
            batch_group_count: batch_groups,
            precision_config: None,
        };
        self.op_to(convolution, &operands, &TensorType::scalar(result))
    }

    fn factor(&mut self, ty: &TensorType) -> Value {
        match self.between(0, 9) {
            _ if ty.element() == Bool => self.whole_numbers(ty),
            0 | 1 => {
                let storage = self.pick(&[I8, I8, I4]);
                let weight = self.whole_numbers(&ty.with_element(storage));
                let (weight, scale) = (self.convert(weight, ty.element()), self.bias(ty));
                self.op(Multiply, &[weight, scale])
            }
            2 => {
                let operands = [self.whole_numbers(ty), self.factor(ty)];
                self.op(Subtract, &operands)
            }
            3 => {
                let permutation = self.shuffled_axes(ty.rank());
                let turned = self.factor(&ty.with_shape(placed(&permutation, ty.shape())));
                self.op(Transpose { permutation }, &[turned])
            }
            4 => {
                let start_indices: Vec<i64> =
                    ty.shape().iter().map(|size| self.pick(&[0, 0, 1, 8]).min(*size)).collect();
                let limit_indices: Vec<i64> =
                    start_indices.iter().zip(ty.shape()).map(|(start, size)| start + size).collect();
                let whole = self.whole_numbers(&ty.with_shape(limit_indices.clone()));
                self.op(Slice { start_indices, limit_indices, strides: vec![1; ty.rank()] }, &[whole])
            }
            _ => self.whole_numbers(ty),
        }
    }

    fn epilogue(&mut self, x: Value) -> Value {
        let ty = self.ty(x);
        let (op, other) = match self.between(0, 5) {
            0 => (Add, self.bias(&ty)),
            1 if !ty.element().is_complex() => (Maximum, self.splat(ty.shape(), Scalar::zero(ty.element()))),
            2 => (Multiply, self.whole_numbers(&ty)),
            3 if ty.element() != Bool => {
                let second = self.op(Negate, &[x]);
                self.offer(second);
                return self.convert(x, F32);
            }
            _ => (Add, self.whole_numbers(&ty)),
        };
        self.op(op, &[x, other])
    }

    /// A vector along one axis of `ty`.
    fn bias(&mut self, ty: &TensorType) -> Value {
        let axis = self.shuffled_axes(ty.rank())[0];
        let vector = self.whole_numbers(&ty.with_shape([ty.dim(axis)]));
        self.op_to(BroadcastInDim { broadcast_dimensions: vec![axis] }, &[vector], ty)
    }

    /// Some have a few infinities, which a tile's padding or a clamped read would spread.
    fn whole_numbers(&mut self, ty: &TensorType) -> Value {
        let (element, count) = (ty.element(), ty.shape().iter().product::<i64>());
        let has_infinities = element.is_float() && self.one_in(5);
        let literal = self.literal_from(ty, |generator| match generator.between(-3, 3) as f64 {
            _ if has_infinities && generator.one_in(count / 8 + 1) => Scalar::from_f64(element, f64::INFINITY),
            real if element.is_complex() => Scalar::from_parts(element, real, generator.between(-3, 3) as f64),
            number => Scalar::from_int(I8, number as i128).convert(element),
        });
        self.input(literal)
    }
}

/// From the axes of the input, the kernel and the output: first the two that are not of space.
pub fn conv_dimensions([input, kernel, output]: [&[usize]; 3]) -> ConvDimensions {
    ConvDimensions {
        input_batch_dimension: input[0],
        input_feature_dimension: input[1],
        input_spatial_dimensions: input[2..].to_vec(),
        kernel_output_feature_dimension: kernel[0],
        kernel_input_feature_dimension: kernel[1],
        kernel_spatial_dimensions: kernel[2..].to_vec(),
        output_batch_dimension: output[0],
        output_feature_dimension: output[1],
        output_spatial_dimensions: output[2..].to_vec(),
    }
}

/// The shape that has each of `sizes` at its axis.
fn placed(axes: &[usize], sizes: &[i64]) -> Vec<i64> {
    let mut shape = vec![0; axes.len()];
    axes.iter().zip(sizes).for_each(|(axis, size)| shape[*axis] = *size);
    shape
}
