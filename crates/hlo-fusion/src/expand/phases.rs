//! A convolution of a dilated input, such as the gradient of a strided one, without the inserted zeros.
//!
//! With a dilation of `d`, every `d`th result meets the input under the same taps of the kernel. Each such phase is a
//! plain convolution with those taps, and the phases are interleaved.

use hlo_index::ceil_div;
use hlo_ir::ops::{Compare, Concatenate, ConvDimensions, Convolution, Direction, Iota, Reshape, Slice, WindowAxis};
use hlo_ir::{ElementType, Elementwise, Scalar, TensorType, Value};

use super::Writer;

/// Each phase is a kernel to compile and to launch, which only this many multiplications pay for.
const MAX_PHASES: i64 = 9;
const MIN_TERMS: f64 = (1 << 22) as f64;

/// Writes a convolution of the input under a window, with a kernel, that has a type.
type Convolve<'a> = dyn Fn(&mut Writer, &[WindowAxis], Value, TensorType) -> Value + 'a;

pub(super) struct Phases {
    numbers: ConvDimensions,
    axes: Vec<Axis>,
}

/// A spatial axis.
struct Axis {
    window: WindowAxis,
    is_reversed: bool,
    input: i64,
    /// Of each phase. The last may lie past the end.
    results: i64,
}

impl Axis {
    /// The window of a phase on the undilated input, and the lowest position in the kernel of its taps.
    fn phase(&self, phase: i64) -> (WindowAxis, i64) {
        let WindowAxis { size, low, base_dilation: step, .. } = self.window;
        if step == 1 {
            return (self.window, 0);
        }
        let first = (low - phase).rem_euclid(step);
        let (taps, low) = ((size - first + step - 1) / step, (low - phase - first) / step);
        let high = self.results + taps - 1 - low - self.input;
        let start = if self.is_reversed { (size - 1 - first).rem_euclid(step) } else { first };
        (WindowAxis { size: taps, low, high, base_dilation: 1, ..self.window }, start)
    }
}

impl Phases {
    pub fn of(op: &Convolution, window: &[WindowAxis], [input, kernel, result]: [&TensorType; 3]) -> Option<Self> {
        let (numbers, reversed) = (op.dimension_numbers.clone(), op.reversed_axes());
        let count = |ty: &TensorType| ty.shape().iter().map(|size| *size as f64).product::<f64>();
        let terms = count(result) * count(kernel) / kernel.dim(numbers.kernel_output_feature_dimension) as f64;
        let phases = window.iter().map(|axis| axis.base_dilation).fold(1, i64::saturating_mul);
        let is_plain = |axis: &WindowAxis| axis.base_dilation == 1 || axis.stride == 1 && axis.window_dilation == 1;
        let axis = |(number, window): (usize, &WindowAxis)| Axis {
            window: *window,
            is_reversed: reversed.contains(&numbers.kernel_spatial_dimensions[number]),
            input: input.dim(numbers.input_spatial_dimensions[number]),
            results: ceil_div(result.dim(numbers.output_spatial_dimensions[number]), window.base_dilation),
        };
        let pays = (2..=MAX_PHASES).contains(&phases) && terms >= MIN_TERMS && count(input) > 0.0;
        let axes = (pays && window.iter().all(is_plain)).then(|| window.iter().enumerate().map(axis).collect())?;
        Some(Self { numbers, axes })
    }

    /// A window with all the padding that any phase reads.
    pub fn hull(&self) -> Vec<WindowAxis> {
        let of_axis = |axis: &Axis| {
            let windows = (0..axis.window.base_dilation).map(|phase| axis.phase(phase).0).filter(|it| it.size > 0);
            let hull = windows.reduce(|a, b| WindowAxis { low: a.low.max(b.low), high: a.high.max(b.high), ..a });
            hull.expect("each tap is in some phase")
        };
        self.axes.iter().map(of_axis).collect()
    }

    pub fn write(&self, writer: &mut Writer, kernel: Value, result: &TensorType, convolve: &Convolve) -> Value {
        let skipped =
            result.element().integer_bounds().is_none().then(|| self.skipped_terms(writer, kernel, result.element()));
        self.interleave(writer, &[], result, &|writer, phase, ty| {
            let (numbers, weights) = (&self.numbers, writer.ty(kernel));
            let (mut taps, mut window) = (whole(&weights), Vec::new());
            for ((axis, along), phase) in self.axes.iter().zip(&numbers.kernel_spatial_dimensions).zip(phase) {
                let (own, start) = axis.phase(*phase);
                (taps.start_indices[*along], taps.strides[*along]) = (start, axis.window.base_dilation);
                window.push(own);
            }
            let sum = match window.iter().all(|axis| axis.size > 0) {
                true => {
                    let taps = slice(writer, kernel, taps);
                    convolve(writer, &window, taps, ty.clone())
                }
                false => writer.splat(ty.shape(), Scalar::zero(ty.element())),
            };
            let Some(skipped) = skipped else { return sum };
            let (mut own, features) = (whole(&writer.ty(skipped)), ty.dim(numbers.output_feature_dimension));
            for (axis, phase) in phase.iter().enumerate() {
                (own.start_indices[axis], own.limit_indices[axis]) = (*phase, phase + 1);
            }
            let own = slice(writer, skipped, own);
            let own = writer.write(Reshape {}, &[own], ty.with_shape([features]));
            let own = writer.broadcast(own, &[numbers.output_feature_dimension], ty.shape());
            writer.apply(Elementwise::Add, &[sum, own])
        })
    }

    /// The part of the result that has the phases `outer` along its first spatial axes.
    fn interleave(
        &self,
        writer: &mut Writer,
        outer: &[i64],
        ty: &TensorType,
        of_phase: &dyn Fn(&mut Writer, &[i64], &TensorType) -> Value,
    ) -> Value {
        let Some(axis) = self.axes.get(outer.len()) else { return of_phase(writer, outer, ty) };
        let (along, phases) = (self.numbers.output_spatial_dimensions[outer.len()], axis.window.base_dilation);
        if phases == 1 {
            return self.interleave(writer, &[outer, &[0]].concat(), ty, of_phase);
        }
        let with = |sizes: &[i64]| ty.with_shape([&ty.shape()[..along], sizes, &ty.shape()[along + 1..]].concat());
        let pieces = (0..phases).map(|phase| {
            let piece = self.interleave(writer, &[outer, &[phase]].concat(), &with(&[axis.results]), of_phase);
            writer.write(Reshape {}, &[piece], with(&[axis.results, 1]))
        });
        let pieces: Vec<Value> = pieces.collect();
        let stacked = writer.write(Concatenate { dimension: along + 1 }, &pieces, with(&[axis.results, phases]));
        let merged = writer.write(Reshape {}, &[stacked], with(&[axis.results * phases]));
        slice(writer, merged, whole(ty))
    }

    /// For each phase and feature, the sum of the terms that it skips: NaN if one of their weights is not finite, and
    /// otherwise zero.
    fn skipped_terms(&self, writer: &mut Writer, kernel: Value, element: ElementType) -> Value {
        let (rank, weights) = (self.axes.len(), writer.convert(kernel, element));
        let phases = self.axes.iter().map(|axis| axis.window.base_dilation);
        let shape: Vec<i64> = phases.chain(writer.ty(kernel).shape().iter().copied()).collect();
        let weights = writer.broadcast(weights, &Vec::from_iter(rank..shape.len()), &shape);
        let (zeros, ty) = (writer.splat(&shape, Scalar::zero(element)), writer.ty(weights));
        let number =
            |writer: &mut Writer, number: i64| writer.splat(&shape, Scalar::from_int(ElementType::I32, number.into()));
        let mut gaps = number(writer, 0);
        for (place, axis) in self.axes.iter().enumerate().filter(|(_, axis)| axis.window.base_dilation > 1) {
            let WindowAxis { size, low, base_dilation, .. } = axis.window;
            let [phase, mut tap] = [place, rank + self.numbers.kernel_spatial_dimensions[place]]
                .map(|iota_dimension| writer.write(Iota { iota_dimension }, &[], ty.with_element(ElementType::I32)));
            let [last, shift, step] =
                [size - 1, (-low).rem_euclid(base_dilation), base_dilation].map(|it| number(writer, it));
            if axis.is_reversed {
                tap = writer.apply(Elementwise::Subtract, &[last, tap]);
            }
            let position =
                [phase, shift].into_iter().fold(tap, |sum, term| writer.apply(Elementwise::Add, &[sum, term]));
            let gap = writer.apply(Elementwise::Remainder, &[position, step]);
            gaps = writer.apply(Elementwise::Or, &[gaps, gap]);
        }
        let (differs, zero) = (Compare { comparison_direction: Direction::Ne, compare_type: None }, number(writer, 0));
        let is_skipped = writer.write(differs, &[gaps, zero], ty.with_element(ElementType::Bool));
        let weights = writer.apply(Elementwise::Select, &[is_skipped, weights, zeros]);
        let terms = writer.apply(Elementwise::Multiply, &[weights, zeros]);
        let summed = (rank..shape.len()).filter(|axis| axis - rank != self.numbers.kernel_output_feature_dimension);
        writer.reduce(Elementwise::Add, terms, Scalar::zero(element), &summed.collect::<Vec<_>>())
    }
}

fn whole(ty: &TensorType) -> Slice {
    Slice { start_indices: vec![0; ty.rank()], limit_indices: ty.shape().to_vec(), strides: vec![1; ty.rank()] }
}

fn slice(writer: &mut Writer, value: Value, slice: Slice) -> Value {
    let size = |axis: usize| ceil_div(slice.limit_indices[axis] - slice.start_indices[axis], slice.strides[axis]);
    let ty = writer.ty(value).with_shape((0..slice.strides.len()).map(size));
    writer.write(slice, &[value], ty)
}
