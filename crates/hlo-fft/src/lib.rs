//! Batched Fourier transforms over the last axes of an array, on all cores, through `rustfft`.
//!
//! Start at [`Transform`].
//!
//! # Invariants
//!
//! - Any length takes time in `n log n`.
//! - A result depends on the processor's vector instructions, but not on the number of threads, nor on the other signals
//!   of its batch.
//! - Nothing here knows tensors or ops.

mod passes;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::{FftDirection, FftNum, FftPlanner};

use self::passes::{Axis, RealRows};

/// An inverse transform divides by the size of a signal. The spectrum of a real signal has `n / 2 + 1` of the `n` entries
/// of its last axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Forward,
    Inverse,
    FromReal,
    ToReal,
}

/// A transform that has been planned for one shape of signal.
pub struct Transform(Box<Run>);

type Run = dyn Fn(&[u8], &mut [u8], &mut [u8]) + Send + Sync;

impl Transform {
    /// `lengths` are those of a signal's axes, of which there is at least one and none is zero.
    pub fn new(kind: Kind, lengths: &[usize], is_f64: bool) -> Self {
        Self(if is_f64 { plan::<f64>(kind, lengths) } else { plan::<f32>(kind, lengths) })
    }

    /// Whether [`Transform::run`] needs scratch memory of the size of its input.
    pub fn needs_scratch(kind: Kind, axes: usize) -> bool {
        kind == Kind::ToReal && axes > 1
    }

    /// `input` and `output` hold the same number of signals, in row-major order. All three are aligned for their floats.
    pub fn run(&self, input: &[u8], output: &mut [u8], scratch: &mut [u8]) {
        if !input.is_empty() {
            (self.0)(input, output, scratch);
        }
    }
}

fn plan<T: FftNum + Pod>(kind: Kind, lengths: &[usize]) -> Box<Run> {
    let is_forward = matches!(kind, Kind::Forward | Kind::FromReal);
    let direction = if is_forward { FftDirection::Forward } else { FftDirection::Inverse };
    let (mut planner, size) = (FftPlanner::new(), lengths.iter().product::<usize>());
    let scale = (!is_forward).then(|| T::from_f64(1.0 / size as f64).expect("it is a float"));
    let (&last, leading) = lengths.split_last().expect("there is an axis");
    let mut stride = if matches!(kind, Kind::Forward | Kind::Inverse) { last } else { last / 2 + 1 };
    let mut axis = |length: &usize| {
        stride *= length;
        Axis { fft: planner.plan_fft(*length, direction), stride: stride / length }
    };
    let leading = Vec::from_iter(leading.iter().rev().map(&mut axis));
    let rows = planner.plan_fft(last, direction);
    let real = RealRows { fft: rows.clone(), in_signal: size / last };
    Box::new(move |input, output, scratch| {
        let along_leading = |data: &mut [Complex<T>]| leading.iter().for_each(|axis| axis.transform(None, data));
        match (kind, leading.split_first()) {
            (Kind::Forward | Kind::Inverse, _) => {
                passes::complex_rows(&*rows, cast_slice(input), cast_slice_mut(output), scale);
                along_leading(cast_slice_mut(output));
            }
            (Kind::FromReal, _) => {
                real.to_spectrum(cast_slice(input), cast_slice_mut(output));
                along_leading(cast_slice_mut(output));
            }
            (Kind::ToReal, None) => real.to_signal(cast_slice(input), cast_slice_mut(output), scale),
            // The last axis is symmetric only once the others are in the signal's domain.
            (Kind::ToReal, Some((first, others))) => {
                first.transform(Some(cast_slice(input)), cast_slice_mut(scratch));
                others.iter().for_each(|axis| axis.transform(None, cast_slice_mut(scratch)));
                real.to_signal(cast_slice(scratch), cast_slice_mut(output), scale);
            }
        }
    })
}
