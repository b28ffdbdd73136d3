//! Transforms many real rows, a tile at a time.
//!
//! Two rows go through one lane, as its real and its imaginary part. That mixes their errors and their NaNs, so it is done
//! only within a signal, whose other axes mix them anyway.

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_simd::dispatch;
use pulp::Simd;
use rustfft::FftDirection;

use crate::movement::{Lines, Shared, load_rows};
use crate::real::Real;
use crate::split::Split;
use crate::tile::{TileTransform, scale};

pub(crate) struct RealTiles<T> {
    transform: TileTransform<T>,
    rows: usize,
    /// The rows of a lane: 1 or 2.
    paired: usize,
    /// The rows that are dealt out to lanes without a gap.
    group: usize,
}

impl<T: Real> RealTiles<T> {
    pub fn new([signals, in_signal, length]: [usize; 3], direction: FftDirection) -> Self {
        let (rows, paired) = (signals * in_signal, in_signal.min(2));
        let group = if in_signal.is_multiple_of(paired) { rows } else { in_signal };
        Self { transform: TileTransform::new(length, direction), rows, paired, group }
    }

    fn lanes(&self) -> usize {
        self.rows / self.group * self.group.div_ceil(self.paired)
    }

    pub fn scratch_len(&self) -> usize {
        self.transform.scratch_len(self.lanes().div_ceil(T::LANES))
    }

    /// Calls `work` for each run of a tile's lanes, with the first lane, 0 or 1 for the part of a pair, and the rows, which
    /// have `len` floats.
    fn for_each_run(&self, tile: usize, len: usize, mut work: impl FnMut(usize, usize, Lines)) {
        let (in_group, first) = (self.group.div_ceil(self.paired), tile * T::LANES);
        let (mut lane, end) = (first, self.lanes().min(first + T::LANES));
        while lane < end {
            let (group, row) = (lane / in_group, lane % in_group * self.paired);
            let lanes = (end - lane).min(in_group - lane % in_group);
            for part in 0..self.paired {
                let count = lanes.min((self.group - row - part).div_ceil(self.paired));
                work(
                    lane - first,
                    part,
                    Lines { first: (group * self.group + row + part) * len, stride: self.paired * len, count },
                );
            }
            lane += lanes;
        }
    }

    /// Whether every lane of a tile has two rows.
    fn is_full(&self, tile: usize) -> bool {
        let mut rows = 0;
        self.for_each_run(tile, 0, |_, _, lines| rows += lines.count);
        rows == 2 * T::LANES
    }

    pub fn to_spectrum(&self, input: &[T], output: &mut [T], scratch: &mut [T]) {
        let (length, output) = (self.transform.length, Shared::new(output));
        let kept = 2 * (length / 2 + 1);
        self.transform.for_each(self.lanes().div_ceil(T::LANES), scratch, &|tile, mut buffers| {
            if !self.is_full(tile) {
                buffers[0].fill(T::zero());
            }
            self.for_each_run(tile, length, |lane, part, rows| {
                load_rows(&mut buffers[0][part * T::LANES + lane..], 2 * T::LANES, input, rows, length);
            });
            self.transform.run(&mut buffers);
            let [packed, spectra] = buffers;
            dispatch!(separate(packed, spectra, length));
            self.for_each_run(tile, kept, |lane, part, rows| {
                // SAFETY: each tile has rows of its own.
                unsafe { output.store_rows(&spectra[part * kept * T::LANES + lane..], T::LANES, rows, kept) };
            });
        });
    }

    pub fn to_signal(&self, input: &[T], output: &mut [T], factor: Option<T>, scratch: &mut [T]) {
        let (length, output) = (self.transform.length, Shared::new(output));
        let kept = 2 * (length / 2 + 1);
        self.transform.for_each(self.lanes().div_ceil(T::LANES), scratch, &|tile, mut buffers| {
            let [packed, spectra] = &mut buffers;
            if !self.is_full(tile) {
                spectra.fill(T::zero());
            }
            self.for_each_run(tile, kept, |lane, part, rows| {
                load_rows(&mut spectra[part * kept * T::LANES + lane..], T::LANES, input, rows, kept);
            });
            dispatch!(combine(spectra, packed, length));
            self.transform.run(&mut buffers);
            scale(buffers[0], factor);
            self.for_each_run(tile, length, |lane, part, rows| {
                // SAFETY: each tile has rows of its own.
                unsafe { output.store_rows(&buffers[0][part * T::LANES + lane..], 2 * T::LANES, rows, length) };
            });
        });
    }
}

/// From the spectrum of `a + i b`, the first half of that of `a` and then of that of `b`.
#[inline(always)]
fn separate<S: Simd, T: Real>(simd: S, packed: &[T], spectra: &mut [T], length: usize) {
    let (packed, spectra, kept) = (cast_slice(packed), cast_slice_mut(spectra), length / 2 + 1);
    for index in 0..kept {
        for part in 0..Split::<S, T>::PARTS {
            let z = Split::<S, T>::load(simd, packed, index, part).scaled(T::narrow(0.5));
            let mirror =
                Split::load(simd, packed, if index == 0 { 0 } else { length - index }, part).scaled(T::narrow(0.5));
            let [sum, difference] = mirror.both(z);
            Split::<S, T> { simd, re: sum.re, im: T::minus(simd, z.im, mirror.im) }.store(spectra, index, part);
            Split::<S, T> { simd, re: sum.im, im: difference.re }.store(spectra, kept + index, part);
        }
    }
}

/// The inverse of [`separate`]. Takes the entries that are their own mirror image as real.
#[inline(always)]
fn combine<S: Simd, T: Real>(simd: S, spectra: &[T], packed: &mut [T], length: usize) {
    let (spectra, packed, kept) = (cast_slice(spectra), cast_slice_mut(packed), length / 2 + 1);
    for index in 0..kept {
        for part in 0..Split::<S, T>::PARTS {
            let (a, b) =
                (Split::<S, T>::load(simd, spectra, index, part), Split::load(simd, spectra, kept + index, part));
            if index == 0 || 2 * index == length {
                Split { im: b.re, ..a }.store(packed, index, part);
                continue;
            }
            let [z, mirror] = a.both_turned(T::one(), b);
            z.store(packed, index, part);
            Split { im: T::minus(simd, b.re, a.im), ..mirror }.store(packed, length - index, part);
        }
    }
}
