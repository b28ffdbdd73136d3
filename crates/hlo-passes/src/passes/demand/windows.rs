//! Computing some positions of a convolution or a `reduce_window`.

use std::sync::Arc;

use hlo_analysis::{running_axis, uniform_constant};
use hlo_ir::ops::{Padding, WindowAxis};
use hlo_ir::{Elementwise, Function, Op, OpKind, Scalar};

use crate::rules::{Run, place, shape_of};

/// Gives the axis of the input that it then reads less of, and what it reads there.
pub fn cut_convolution(kind: &mut OpKind, function: &Function, op: Op, axis: usize, run: Run) -> Option<(usize, Run)> {
    let OpKind::Convolution(convolution) = kind else { return None };
    let &[input, kernel] = function.operands(op) else { return None };
    let at = place(&convolution.dimension_numbers.output_spatial_dimensions, axis)?;
    let source = convolution.dimension_numbers.input_spatial_dimensions[at];
    let mut window = convolution.window(function.tensor_type(kernel)).ok()?;
    let read = cut(&mut window[at], shape_of(function, input)[source], run)?;
    let convolution = Arc::make_mut(convolution);
    (convolution.window_strides, convolution.padding) = strides_and_padding(&window);
    Some((source, read))
}

/// Gives what it then reads along `axis`, and what it computes, which holds `run`.
pub fn cut_reduction(kind: &mut OpKind, function: &Function, op: Op, axis: usize, run: Run) -> Option<(Run, Run)> {
    let (OpKind::ReduceWindow(reduce), OpKind::ReduceWindow(original)) = (kind, function.kind(op)) else {
        return None;
    };
    let (operands, mut window) = (function.operands(op), reduce.window().ok()?);
    let shape = shape_of(function, operands[0]);
    let ignores_padding = starts_from_identity(function, op);
    // Back ends run a scan in linear time only while it stays one: a prefix of it, or a single total.
    let run = match running_axis(&original.window().ok()?, shape) == Some(axis) {
        true if !ignores_padding => return None,
        true if run.count > 1 && window[axis].low > 0 => Run::whole(run.last() + 1),
        true if run.count > 1 => Run::new(run.start, 1, shape[axis] - run.start),
        _ => run,
    };
    let taps = &mut window[axis];
    let read = cut(taps, shape[axis], run)?;
    if ignores_padding && taps.window_dilation == 1 {
        // These taps see padding at every position.
        let [low, high] = [taps.low, taps.high].map(|padding| (padding - (run.count - 1) * taps.stride).max(0));
        (taps.size, taps.low, taps.high) = (taps.size - low - high, taps.low - low, taps.high - high);
    }
    let reduce = Arc::make_mut(reduce);
    reduce.window_dimensions[axis] = taps.size;
    (reduce.window_strides, reduce.padding) = strides_and_padding(&window);
    Some((read, run))
}

/// Makes `taps` give just the positions of `run`, and gives what it then reads of an input axis of `size`.
fn cut(taps: &mut WindowAxis, size: i64, run: Run) -> Option<Run> {
    let extent = (taps.size - 1).checked_mul(taps.window_dilation)?.checked_add(1)?;
    let begin = run.start.checked_mul(taps.stride)?.checked_sub(taps.low)?;
    let end = run.last().checked_mul(taps.stride)?.checked_sub(taps.low)?.checked_add(extent)?;
    (taps.base_dilation == 1 && begin < size && end > 0).then_some(())?;
    let stride = if run.count == 1 { 1 } else { taps.stride.checked_mul(run.stride)? };
    // A tail too short for another position is ignored anyway, and slicing it off would cost a copy.
    let (first, limit) = (begin.max(0), if size - end < stride { size } else { end });
    (taps.stride, taps.low, taps.high) = (stride, first - begin, (end - size).max(0));
    Some(Run::new(first, 1, limit - first))
}

fn strides_and_padding(window: &[WindowAxis]) -> (Option<Vec<i64>>, Option<Padding>) {
    let padding = Padding(window.iter().map(|axis| [axis.low, axis.high]).collect());
    (Some(window.iter().map(|axis| axis.stride).collect()), Some(padding))
}

/// Whether the initial value, which also fills the padding, changes no total.
fn starts_from_identity(function: &Function, op: Op) -> bool {
    use Elementwise::*;
    let &[_, initial] = function.operands(op) else { return false };
    match (function.combiner(function.regions(op)[0]), uniform_constant(function, initial)) {
        (Some(Maximum | Minimum | And | Or), _) => true,
        (Some(Add | Xor), Some(initial)) => initial == Scalar::zero(initial.ty()),
        // Multiplying an infinity by 1 + 0i gives NaN.
        (Some(Multiply), Some(initial)) => !initial.ty().is_complex() && initial == Scalar::from_int(initial.ty(), 1),
        _ => false,
    }
}
