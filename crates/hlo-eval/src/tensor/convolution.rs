//! Convolutions, summed directly in the widest type of their kind.

use hlo_ir::ops::{Convolution, Pad, Site, WindowAxis, product_element};
use hlo_ir::{Literal, OpKind, Scalar, TensorType};
use rayon::prelude::*;

use super::elementwise::convert;
use super::number::{Arithmetic, Number, add_multiple, narrowed, widened, zeros};
use super::shape::{reverse, transpose};
use super::storage::{check_size, splat};
use super::view::View;
use super::window::under_window;
use crate::error::Result;
use crate::scalar::to_complex;

pub(super) fn convolution(op: &Convolution, input: &Literal, kernel: &Literal, ty: &TensorType) -> Result<Literal> {
    let dims = &op.dimension_numbers;
    let element = product_element(&[input.ty().element(), kernel.ty().element()], ty.element());
    if check_size(ty)? == 0 || kernel.is_empty() {
        return splat(ty, Scalar::zero(ty.element()));
    }
    let mut window = op.window(kernel.ty())?;
    let mut input = transpose(&convert(input, element)?, &dims.input_axes())?;
    let kernel = transpose(&reverse(&convert(kernel, element)?, &op.reversed_axes())?, &dims.kernel_axes())?;
    // Padding can be skipped unless it meets an infinity or a NaN, which a zero does not cancel.
    if !kernel.elements().all(|weight| to_complex(weight).is_finite()) {
        input = apply_padding(input, &mut window)?;
    }
    let order = dims.output_axes();
    let result = ty.with_shape(order.iter().map(|axis| ty.dim(*axis))).with_element(element);
    let result = Arranged { op, window, input, kernel, result }.compute_for(element)?;
    let mut back = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, axis)| back[*axis] = place);
    transpose(&convert(&result, ty.element())?, &back)
}

/// Puts in the zeros that `window` describes, and takes them out of the description.
fn apply_padding(input: Literal, window: &mut [WindowAxis]) -> Result<Literal> {
    let amounts = |of: fn(&WindowAxis) -> i64| [0].into_iter().chain(window.iter().map(of)).chain([0]).collect();
    let pad = Pad {
        edge_padding_low: amounts(|axis| axis.low),
        edge_padding_high: amounts(|axis| axis.high),
        interior_padding: amounts(|axis| axis.base_dilation - 1),
    };
    window.iter_mut().for_each(|axis| *axis = WindowAxis { low: 0, high: 0, base_dilation: 1, ..*axis });
    let zero = Scalar::zero(input.ty().element()).into();
    let operands: [Literal; 2] = [input, zero];
    let site =
        Site { operands: operands.iter().map(|operand| operand.ty().clone().into()).collect(), ..Site::default() };
    super::compute(&OpKind::from(pad), &operands, &site)
}

/// A convolution whose tensors have their spatial axes in order and their features last.
struct Arranged<'a> {
    op: &'a Convolution,
    window: Vec<WindowAxis>,
    input: Literal,
    kernel: Literal,
    result: TensorType,
}

impl Arithmetic for Arranged<'_> {
    fn compute<T: Number>(&self) -> Result<Literal> {
        let (input, kernel, mut sums) = (widened::<T>(&self.input)?, widened(&self.kernel)?, zeros(&self.result)?);
        let (spatial, kernel_shape) = (self.window.len(), self.kernel.ty().shape());
        let (depth, features) = (kernel_shape[spatial] as usize, kernel_shape[spatial + 1] as usize);
        let images = View::row_major(self.input.ty().shape());
        let image = images.pick(&(1..=spatial).collect::<Vec<_>>());
        let all_taps = View::row_major(kernel_shape).pick(&(0..spatial).collect::<Vec<_>>());
        let (batch, image_len) = (self.result.dim(0) as usize, images.axes[0].stride as usize);
        let positions = &self.result.shape()[1..=spatial];
        let per_image = sums.len() / features / batch;

        // From one group to the next, the input moves on by a share of its batch or of its features.
        let groups = (self.op.batch_group_count * self.op.feature_group_count) as usize;
        let group_step = if self.op.batch_group_count > 1 { batch * image_len } else { depth };
        let width = features / groups;

        sums.par_chunks_mut(features).enumerate().for_each(|(row, sums)| {
            let mut taps = all_taps.clone();
            let covered = under_window(&self.window, positions, row % per_image, &image, |axis, overlap| {
                taps.narrow(axis, overlap.first_tap, overlap.count, overlap.tap_step);
            });
            for (pixel, tap) in covered.offsets().zip(taps.offsets()) {
                let (pixel, weights) =
                    (&input[row / per_image * image_len + pixel as usize..], &kernel[tap as usize..]);
                for (group, sums) in sums.chunks_mut(width).enumerate() {
                    for (feature, factor) in pixel[group * group_step..][..depth].iter().enumerate() {
                        add_multiple(sums, *factor, &weights[feature * features + group * width..]);
                    }
                }
            }
        });
        narrowed(&sums, &self.result)
    }
}
