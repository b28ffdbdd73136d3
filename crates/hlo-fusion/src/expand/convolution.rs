//! A convolution that pads the last axis of its input, as a `pad` and a convolution that pads nothing. So is one that
//! pads the axes before a very short last one, such as the colours of a pixel.
//!
//! Neighbouring lanes then read neighbouring memory, where each would otherwise have a position and a mask of its own.

use hlo_ir::ops::{Convolution, Pad};
use hlo_ir::{OpKind, Scalar};

use super::Writer;
use crate::cone::MIN_RUN;
use crate::role;

pub(super) fn expand(mut writer: Writer) {
    let (function, op) = (&*writer.function, writer.op);
    let (OpKind::Convolution(convolution), &[input, kernel]) = (function.kind(op), function.operands(op)) else {
        return;
    };
    let (Ok(window), Ok(_)) = (convolution.window(function.tensor_type(kernel)), role(function, op)) else { return };
    let (ty, result) = (writer.ty(input), writer.ty(function.result(op)));
    let ([mut low, mut high, mut interior], mut shape) = ([(); 3].map(|()| vec![0; ty.rank()]), ty.shape().to_vec());
    for (&axis, along) in convolution.dimension_numbers.input_spatial_dimensions.iter().zip(window) {
        (low[axis], high[axis], interior[axis]) = (along.low, along.high, along.base_dilation - 1);
        shape[axis] += low[axis] + high[axis] + (shape[axis] - 1).max(0) * interior[axis];
    }
    // Wide strides may skip most of a padding that would be costly to store.
    let count = |shape: &[i64]| shape.iter().map(|size| *size as f64).product::<f64>();
    let is_modest = count(&shape) <= 4.0 * count(ty.shape()).max(count(result.shape()));
    let splits_lanes = shape.last() > ty.shape().last() || shape != ty.shape() && shape.last() < Some(&MIN_RUN);
    if !splits_lanes || shape.iter().any(|size| *size <= 0) || !is_modest {
        return;
    }
    let unpadded = Convolution { padding: None, lhs_dilation: None, ..Convolution::clone(convolution) };
    let zero = writer.splat(&[], Scalar::zero(ty.element()));
    let pad = Pad { edge_padding_low: low, edge_padding_high: high, interior_padding: interior };
    let padded = writer.write(pad, &[input, zero], ty.with_shape(shape));
    let replacement = writer.write(unpadded, &[padded, kernel], result);
    writer.function.replace_op(op, [replacement]);
}
