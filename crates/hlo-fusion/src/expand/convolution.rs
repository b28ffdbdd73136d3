//! A convolution that pads the last axis of its input, as a `pad` and a convolution that pads nothing. So is one that
//! pads the axes before a very short last one, such as the colours of a pixel.
//!
//! Neighbouring lanes then read neighbouring memory, where each would otherwise have a position and a mask of its own.
//! A convolution with few features is padded too: it would spend longer packing its windows than multiplying them.
//! A convolution of a dilated input is first split into [phases](super::phases).

use hlo_ir::ops::{Convolution, Pad, Padding, WindowAxis};
use hlo_ir::{Builder, Op, OpKind, Scalar, TensorType, Value};

use super::Result;
use super::phases::Phases;
use crate::role;

/// A shorter last axis would leave most of a vector idle.
const MIN_RUN: i64 = 8;

pub(super) fn expand(builder: &mut Builder, op: Op) -> Result {
    let function = &*builder.function;
    let (OpKind::Convolution(convolution), &[input, kernel]) = (function.kind(op), function.operands(op)) else {
        return Ok(());
    };
    let (Ok(window), Ok(_)) = (convolution.window(function.tensor_type(kernel)), role(function, op)) else {
        return Ok(());
    };
    let (convolution, result) = (Convolution::clone(convolution), builder.ty(function.result(op))?);
    let phases = Phases::of(&convolution, &window, [&builder.ty(input)?, &builder.ty(kernel)?, &result]);
    let hull = phases.as_ref().map_or(window.clone(), Phases::hull);
    let padded = padded(builder, &convolution, &hull, input, &result)?;
    let convolve = |builder: &mut Builder, window: &[WindowAxis], kernel: Value, result: TensorType| {
        let left = |(own, all): (&WindowAxis, &WindowAxis)| match padded {
            Some(_) => ([own.low - all.low, own.high - all.high], 1),
            None => ([own.low, own.high], own.base_dilation),
        };
        let (padding, dilation) = window.iter().zip(&hull).map(left).unzip();
        let op = Convolution { padding: Some(Padding(padding)), lhs_dilation: Some(dilation), ..convolution.clone() };
        builder.write(op, &[padded.unwrap_or(input), kernel], Some(result))
    };
    let replacement = match phases {
        Some(phases) => phases.write(builder, kernel, &result, &convolve)?,
        None if padded.is_some() => convolve(builder, &window, kernel, result)?,
        None => return Ok(()),
    };
    builder.function.replace_op(op, [replacement]);
    Ok(())
}

fn padded(
    builder: &mut Builder,
    op: &Convolution,
    window: &[WindowAxis],
    input: Value,
    result: &TensorType,
) -> Result<Option<Value>> {
    let ty = builder.ty(input)?;
    let ([mut low, mut high, mut interior], mut shape) = ([(); 3].map(|()| vec![0; ty.rank()]), ty.shape().to_vec());
    for (&axis, along) in op.dimension_numbers.input_spatial_dimensions.iter().zip(window) {
        (low[axis], high[axis], interior[axis]) = (along.low, along.high, along.base_dilation - 1);
        shape[axis] += low[axis] + high[axis] + (shape[axis] - 1).max(0) * interior[axis];
    }
    // Wide strides may skip most of a padding that would be costly to store.
    let count = |shape: &[i64]| shape.iter().map(|size| *size as f64).product::<f64>();
    let is_modest = count(&shape) <= 4.0 * count(ty.shape()).max(count(result.shape()));
    let splits_lanes = shape.last() > ty.shape().last() || shape != ty.shape() && shape.last() < Some(&MIN_RUN);
    let features = result.dim(op.dimension_numbers.output_feature_dimension);
    let is_thin = shape != ty.shape() && op.feature_group_count == 1 && features < 2 * MIN_RUN;
    ((splits_lanes || is_thin) && shape.iter().all(|size| *size > 0) && is_modest)
        .then(|| {
            let zero = builder.splat(&[], Scalar::zero(ty.element()))?;
            let pad = Pad { edge_padding_low: low, edge_padding_high: high, interior_padding: interior };
            builder.write(pad, &[input, zero], Some(ty.with_shape(shape)))
        })
        .transpose()
}
