//! Windows that slide over a tensor. As in XLA, padding holds no elements to reduce or select.

use hlo_ir::ops::{ReduceWindow, SelectAndScatter, WindowAxis};
use hlo_ir::{Elementwise, Literal, Scalar, TensorType, Trait};

use super::Regions;
use super::cells::Cells;
use super::reduce::initial_scalars;
use super::storage::{check_size, splat};
use super::total::Total;
use super::view::View;
use crate::error::Result;

/// The taps of a window that lie on elements, along one axis. Both are evenly spaced.
pub(super) struct Overlap {
    pub count: i64,
    pub first_tap: i64,
    pub tap_step: i64,
    pub first_element: i64,
    pub element_step: i64,
}

impl Overlap {
    fn new(axis: &WindowAxis, position: i64, input_size: i64) -> Self {
        let (base, dilation) = (i128::from(axis.base_dilation), i128::from(axis.window_dilation));
        // Tap `t` lies on place `start + t * dilation` of the dilated input, whose elements are at multiples of `base`.
        let start = i128::from(position) * i128::from(axis.stride) - i128::from(axis.low);
        let taps_below = |place: i128| (place - start + dilation - 1).div_euclid(dilation).clamp(0, axis.size.into());
        let (inside, end) = (taps_below(0), taps_below((i128::from(input_size) - 1) * base + 1));
        let step = base / greatest_common_divisor(base, dilation);
        let first = (inside..end.min(inside + step)).find(|tap| (start + tap * dilation) % base == 0);
        let (first, count) = first.map_or((0, 0), |first| (first, (end - first + step - 1) / step));
        Self {
            count: count as i64,
            first_tap: first as i64,
            tap_step: step as i64,
            first_element: ((start + first * dilation) / base) as i64,
            element_step: (step * dilation / base) as i64,
        }
    }
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The elements of `input` under the window, which is at a row-major `position` among those of the shape `positions`.
///
/// `visit` is told the overlap along each axis.
pub(super) fn under_window(
    window: &[WindowAxis],
    positions: &[i64],
    mut position: usize,
    input: &View,
    mut visit: impl FnMut(usize, &Overlap),
) -> View {
    let mut covered = input.clone();
    for (axis, &count) in positions.iter().enumerate().rev() {
        let overlap = Overlap::new(&window[axis], position as i64 % count, input.axes[axis].size);
        covered.narrow(axis, overlap.first_element, overlap.count, overlap.element_step);
        visit(axis, &overlap);
        position /= count as usize;
    }
    covered
}

pub(super) fn reduce_window(
    op: &ReduceWindow,
    operands: &[Literal],
    types: &[&TensorType],
    combiner: Option<Elementwise>,
    run: Regions,
) -> Result<Vec<Literal>> {
    let (inputs, initial_values) = operands.split_at(types.len());
    let (window, shape, count) = (op.window()?, inputs[0].ty().shape(), check_size(types[0])?);
    let initial = initial_scalars(initial_values, types.iter().copied())?;
    let mut results = types.iter().map(|ty| Cells::new(ty)).collect::<Result<Vec<_>>>()?;
    let mut fold = Fold { inputs, arguments: initial.repeat(2), total: None, initial, combiner, run };
    if let Some((axis, is_reversed)) = running_total(&window, shape, combiner).filter(|_| count > 0) {
        let (length, stride) = (shape[axis] as usize, shape[axis + 1..].iter().product::<i64>() as usize);
        for line in 0..count / length {
            fold.restart();
            for step in 0..length {
                let along = if is_reversed { length - 1 - step } else { step };
                let position = (line / stride * length + along) * stride + line % stride;
                fold.take(position)?;
                fold.write(&mut results, position);
            }
        }
    } else {
        let whole = View::row_major(shape);
        for position in 0..count {
            fold.restart();
            let covered = under_window(&window, types[0].shape(), position, &whole, |_, _| ());
            covered.offsets().try_for_each(|offset| fold.take(offset as usize))?;
            fold.write(&mut results, position);
        }
    }
    results.into_iter().map(Cells::finish).collect()
}

/// The axis along which each window is the one before it and one more element, and whether that holds from the end.
fn running_total(window: &[WindowAxis], shape: &[i64], combiner: Option<Elementwise>) -> Option<(usize, bool)> {
    let single = WindowAxis { size: 1, stride: 1, low: 0, high: 0, base_dilation: 1, window_dilation: 1 };
    let mut wide = window.iter().enumerate().filter(|(_, axis)| **axis != single);
    let ((axis, &found), None) = (wide.next()?, wide.next()) else { return None };
    let size = Some(found.size).filter(|size| *size >= shape[axis])?;
    let commutes = combiner.is_some_and(|op| op.spec().traits.contains(&Trait::Commutative));
    let is_reversed = commutes && found == WindowAxis { size, high: size - 1, ..single };
    (is_reversed || found == WindowAxis { size, low: size - 1, ..single }).then_some((axis, is_reversed))
}

/// The state of one window's reduction.
struct Fold<'a, 'r> {
    inputs: &'a [Literal],
    initial: Vec<Scalar>,
    combiner: Option<Elementwise>,
    run: Regions<'r>,
    /// Those of the body: the accumulators, then the elements.
    arguments: Vec<Scalar>,
    /// Where there is one, it takes the place of the body.
    total: Option<Total>,
}

impl Fold<'_, '_> {
    fn restart(&mut self) {
        self.arguments[..self.initial.len()].copy_from_slice(&self.initial);
        self.total = Total::starting_at(self.initial[0], self.combiner);
    }

    fn take(&mut self, position: usize) -> Result<()> {
        let elements = self.arguments[self.initial.len()..].iter_mut().zip(self.inputs).zip(&self.initial);
        elements.for_each(|((element, input), initial)| *element = input.get(position).convert(initial.ty()));
        self.total = self.total.map(|total| total.with(self.arguments[1]));
        if self.total.is_some() { Ok(()) } else { (self.run)(0, &mut self.arguments) }
    }

    fn write(&self, results: &mut [Cells], position: usize) {
        match self.total {
            Some(total) => results[0].set(position, total.rounded_like(self.initial[0])),
            None => results.iter_mut().zip(&self.arguments).for_each(|(result, value)| result.set(position, *value)),
        }
    }
}

pub(super) fn select_and_scatter(
    op: &SelectAndScatter,
    operands: &[Literal],
    ty: &TensorType,
    run: Regions,
) -> Result<Literal> {
    let (operand, source, initial) = (&operands[0], &operands[1], operands[2].get(0));
    let (window, whole) = (op.window()?, View::row_major(ty.shape()));
    let mut result = Cells::copy_of(&splat(ty, initial.convert(ty.element()))?)?;
    for position in 0..source.len() {
        let covered = under_window(&window, source.ty().shape(), position, &whole, |_, _| ());
        let mut candidates = covered.offsets().map(|offset| offset as usize);
        let Some(mut selected) = candidates.next() else { continue };
        for candidate in candidates {
            let mut pair = [operand.get(selected), operand.get(candidate)];
            run(0, &mut pair)?;
            if pair[0].bits() == 0 {
                selected = candidate;
            }
        }
        let mut pair = [result.get(selected), source.get(position).convert(ty.element())];
        run(1, &mut pair)?;
        result.set(selected, pair[0]);
    }
    result.finish()
}
