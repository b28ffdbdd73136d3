//! A convolution of a dilated input, such as the gradient of a strided one, without the inserted zeros.
//!
//! With a dilation of `d`, every `d`th result meets the input under the same taps of the kernel. Each such phase is a
//! plain convolution with those taps, and the phases are interleaved.

use hlo_index::ceil_div;
use hlo_ir::ops::{Concatenate, ConvDimensions, Convolution, Direction, Iota, Reshape, Slice, WindowAxis};
use hlo_ir::{Builder, ElementType, Elementwise, Scalar, TensorType, Value};

use super::Result;

/// Each phase is a kernel to compile and to launch, which only this many multiplications pay for.
const MAX_PHASES: i64 = 9;
const MIN_TERMS: f64 = (1 << 22) as f64;

/// Writes a convolution of the input under a window, with a kernel, that has a type.
type Convolve<'a> = dyn Fn(&mut Builder, &[WindowAxis], Value, TensorType) -> Result<Value> + 'a;

/// Writes the part of the result that has these phases, and that type.
type OfPhase<'a> = dyn Fn(&mut Builder, &[i64], &TensorType) -> Result<Value> + 'a;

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

    pub fn write(
        &self,
        builder: &mut Builder,
        kernel: Value,
        result: &TensorType,
        convolve: &Convolve,
    ) -> Result<Value> {
        let skipped = result
            .element()
            .integer_bounds()
            .is_none()
            .then(|| self.skipped_terms(builder, kernel, result.element()))
            .transpose()?;
        self.interleave(builder, &[], result, &|builder, phase, ty| {
            let (numbers, weights) = (&self.numbers, builder.ty(kernel)?);
            let (mut taps, mut window) = (whole(&weights), Vec::new());
            for ((axis, along), phase) in self.axes.iter().zip(&numbers.kernel_spatial_dimensions).zip(phase) {
                let (own, start) = axis.phase(*phase);
                (taps.start_indices[*along], taps.strides[*along]) = (start, axis.window.base_dilation);
                window.push(own);
            }
            let sum = match window.iter().all(|axis| axis.size > 0) {
                true => {
                    let taps = slice(builder, kernel, taps)?;
                    convolve(builder, &window, taps, ty.clone())?
                }
                false => builder.splat(ty.shape(), Scalar::zero(ty.element()))?,
            };
            let Some(skipped) = skipped else { return Ok(sum) };
            let (mut own, features) = (whole(&builder.ty(skipped)?), ty.dim(numbers.output_feature_dimension));
            for (axis, phase) in phase.iter().enumerate() {
                (own.start_indices[axis], own.limit_indices[axis]) = (*phase, phase + 1);
            }
            let own = slice(builder, skipped, own)?;
            let own = builder.write(Reshape {}, &[own], Some(ty.with_shape([features])))?;
            let own = builder.broadcast(own, &[numbers.output_feature_dimension], ty.shape())?;
            builder.apply(Elementwise::Add, &[sum, own])
        })
    }

    /// The part of the result that has the phases `outer` along its first spatial axes.
    fn interleave(&self, builder: &mut Builder, outer: &[i64], ty: &TensorType, of_phase: &OfPhase) -> Result<Value> {
        let Some(axis) = self.axes.get(outer.len()) else { return of_phase(builder, outer, ty) };
        let (along, phases) = (self.numbers.output_spatial_dimensions[outer.len()], axis.window.base_dilation);
        if phases == 1 {
            return self.interleave(builder, &[outer, &[0]].concat(), ty, of_phase);
        }
        let with = |sizes: &[i64]| ty.with_shape([&ty.shape()[..along], sizes, &ty.shape()[along + 1..]].concat());
        let pieces = (0..phases).map(|phase| {
            let piece = self.interleave(builder, &[outer, &[phase]].concat(), &with(&[axis.results]), of_phase)?;
            builder.write(Reshape {}, &[piece], Some(with(&[axis.results, 1])))
        });
        let pieces: Vec<Value> = pieces.collect::<Result<_>>()?;
        let stacked =
            builder.write(Concatenate { dimension: along + 1 }, &pieces, Some(with(&[axis.results, phases])))?;
        let merged = builder.write(Reshape {}, &[stacked], Some(with(&[axis.results * phases])))?;
        slice(builder, merged, whole(ty))
    }

    /// For each phase and feature, the sum of the terms that it skips: NaN if one of their weights is not finite, and
    /// otherwise zero.
    fn skipped_terms(&self, builder: &mut Builder, kernel: Value, element: ElementType) -> Result<Value> {
        let (rank, weights) = (self.axes.len(), builder.convert(kernel, element)?);
        let phases = self.axes.iter().map(|axis| axis.window.base_dilation);
        let shape: Vec<i64> = phases.chain(builder.ty(kernel)?.shape().iter().copied()).collect();
        let weights = builder.broadcast(weights, &Vec::from_iter(rank..shape.len()), &shape)?;
        let (zeros, ty) = (builder.splat(&shape, Scalar::zero(element))?, builder.ty(weights)?);
        let number = |builder: &mut Builder, number: i64| {
            builder.splat(&shape, Scalar::from_int(ElementType::I32, number.into()))
        };
        let mut gaps = number(builder, 0)?;
        for (place, axis) in self.axes.iter().enumerate().filter(|(_, axis)| axis.window.base_dilation > 1) {
            let WindowAxis { size, low, base_dilation, .. } = axis.window;
            let mut iota =
                |iota_dimension| builder.write(Iota { iota_dimension }, &[], Some(ty.with_element(ElementType::I32)));
            let (phase, mut tap) = (iota(place)?, iota(rank + self.numbers.kernel_spatial_dimensions[place])?);
            let (last, step) = (number(builder, size - 1)?, number(builder, base_dilation)?);
            let shift = number(builder, (-low).rem_euclid(base_dilation))?;
            if axis.is_reversed {
                tap = builder.apply(Elementwise::Subtract, &[last, tap])?;
            }
            let position =
                [phase, shift].into_iter().try_fold(tap, |sum, term| builder.apply(Elementwise::Add, &[sum, term]))?;
            let gap = builder.apply(Elementwise::Remainder, &[position, step])?;
            gaps = builder.apply(Elementwise::Or, &[gaps, gap])?;
        }
        let zero = number(builder, 0)?;
        let is_skipped = builder.compare(Direction::Ne, gaps, zero)?;
        let weights = builder.apply(Elementwise::Select, &[is_skipped, weights, zeros])?;
        let terms = builder.apply(Elementwise::Multiply, &[weights, zeros])?;
        let summed = (rank..shape.len()).filter(|axis| axis - rank != self.numbers.kernel_output_feature_dimension);
        let zero = builder.constant(Scalar::zero(element))?;
        builder.reduce(Elementwise::Add, terms, zero, &summed.collect::<Vec<_>>())
    }
}

fn whole(ty: &TensorType) -> Slice {
    Slice { start_indices: vec![0; ty.rank()], limit_indices: ty.shape().to_vec(), strides: vec![1; ty.rank()] }
}

fn slice(builder: &mut Builder, value: Value, slice: Slice) -> Result<Value> {
    let size = |axis: usize| ceil_div(slice.limit_indices[axis] - slice.start_indices[axis], slice.strides[axis]);
    let ty = builder.ty(value)?.with_shape((0..slice.strides.len()).map(size));
    builder.write(slice, &[value], Some(ty))
}
