//! Transforms complex rows, by the method that suits their length and their number.

use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::{Fft, FftDirection, FftPlanner};

use crate::columns::FourStep;
use crate::movement::{Lines, Shared, load_rows};
use crate::real::Real;
use crate::tile::{TASK_POINTS, TileTransform, scale};

/// The two buffers of a longer tile do not stay in L2.
pub(crate) const MAX_TILE_LENGTH: usize = 2048;
/// The sides of the matrix of the four-step algorithm.
const SIDES: std::ops::RangeInclusive<usize> = 16..=16384;

/// Whether so many rows of this length are best transformed as the lanes of tiles.
pub(crate) fn suits_tiles<T: Real>(rows: usize, length: usize) -> bool {
    2 * rows >= T::LANES && length <= MAX_TILE_LENGTH
}

pub(crate) enum Rows<T> {
    Tiled { transform: TileTransform<T>, rows: usize },
    FourStep(FourStep<T>),
    OneByOne(OneByOne<T>),
}

impl<T: Real> Rows<T> {
    pub fn new(rows: usize, length: usize, direction: FftDirection) -> Self {
        if suits_tiles::<T>(rows, length) {
            return Self::Tiled { transform: TileTransform::new(length, direction), rows };
        }
        let heights = (*SIDES.start()..=length.isqrt().min(*SIDES.end())).filter(|_| length > MAX_TILE_LENGTH);
        match heights.rev().find(|height| length.is_multiple_of(*height) && SIDES.contains(&(length / height))) {
            Some(height) => Self::FourStep(FourStep::new([rows, height, length / height], direction)),
            None => Self::OneByOne(OneByOne { length, direction, fft: OnceLock::new(), spare: Mutex::default() }),
        }
    }

    pub fn scratch_len(&self) -> usize {
        match self {
            Self::Tiled { transform, rows } => transform.scratch_len(rows.div_ceil(T::LANES)),
            Self::FourStep(steps) => steps.scratch_len(),
            Self::OneByOne(_) => 0,
        }
    }

    pub fn run(&self, input: &[T], output: &mut [T], factor: Option<T>, scratch: &mut [T]) {
        match self {
            Self::Tiled { transform, rows } => {
                let (len, output) = (2 * transform.length, Shared::new(output));
                transform.for_each(rows.div_ceil(T::LANES), scratch, &|tile, mut buffers| {
                    let lines = Lines {
                        first: tile * T::LANES * len,
                        stride: len,
                        count: T::LANES.min(rows - tile * T::LANES),
                    };
                    if lines.count < T::LANES {
                        buffers[0].fill(T::zero());
                    }
                    load_rows(buffers[0], T::LANES, input, lines, len);
                    transform.run(&mut buffers);
                    scale(buffers[0], factor);
                    // SAFETY: each tile has rows of its own.
                    unsafe { output.store_rows(buffers[0], T::LANES, lines, len) };
                });
            }
            Self::FourStep(steps) => steps.run(input, output, factor, scratch),
            Self::OneByOne(rows) => rows.run(cast_slice(input), cast_slice_mut(output), factor),
        }
    }
}

/// By `rustfft`, which vectorises within a signal.
pub(crate) struct OneByOne<T> {
    length: usize,
    direction: FftDirection,
    fft: OnceLock<Arc<dyn Fft<T>>>,
    /// The scratch memory of earlier tasks. Only `fft` knows its size.
    spare: Mutex<Vec<Vec<Complex<T>>>>,
}

impl<T: Real> OneByOne<T> {
    fn run(&self, input: &[Complex<T>], output: &mut [Complex<T>], factor: Option<T>) {
        let fft = self.fft.get_or_init(|| FftPlanner::new().plan_fft(self.length, self.direction));
        let (size, spare) =
            (TASK_POINTS.next_multiple_of(self.length), || self.spare.lock().expect("nothing panics under the lock"));
        hlo_threads::for_each_chunk(output, size, |task, rows| {
            let mut scratch = spare().pop().unwrap_or_default();
            scratch.resize(fft.get_inplace_scratch_len(), T::zero().into());
            rows.copy_from_slice(&input[task * size..][..rows.len()]);
            fft.process_with_scratch(rows, &mut scratch);
            scale(cast_slice_mut(rows), factor);
            spare().push(scratch);
        });
    }
}
