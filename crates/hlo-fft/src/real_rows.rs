//! Transforms real rows that are too few or too long for tiles, by way of complex ones.
//!
//! A row of even length is read as half as many complex numbers, whose spectrum mixes those of its even and its odd
//! samples. One of odd length is given an imaginary part of zero.

use std::sync::OnceLock;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_simd::dispatch;
use num_complex::Complex;
use pulp::Simd;
use rustfft::FftDirection;

use crate::real::{Real, root};
use crate::rows::Rows;
use crate::tile::TASK_POINTS;

pub(crate) struct RealRows<T> {
    complex: Rows<T>,
    rows: usize,
    length: usize,
    direction: FftDirection,
    twiddles: OnceLock<Vec<Complex<T>>>,
}

impl<T: Real> RealRows<T> {
    pub fn new(rows: usize, length: usize, direction: FftDirection) -> Self {
        let complex = Rows::new(rows, if length.is_multiple_of(2) { length / 2 } else { length }, direction);
        Self { complex, rows, length, direction, twiddles: OnceLock::new() }
    }

    /// The floats of the complex rows.
    fn packed_len(&self) -> usize {
        self.rows * self.length * if self.length.is_multiple_of(2) { 1 } else { 2 }
    }

    /// Rows of odd length are copied on both sides of their transform.
    fn copies_len(&self) -> usize {
        self.packed_len().saturating_mul(1 + self.length % 2).div_ceil(T::LANES).saturating_mul(T::LANES)
    }

    pub fn scratch_len(&self) -> usize {
        self.copies_len().saturating_add(self.complex.scratch_len())
    }

    /// The roots of unity, turned by a quarter in the same direction.
    fn twiddles(&self) -> &[Complex<T>] {
        let twiddle = |index| root(4 * index + self.length, 4 * self.length, self.direction);
        self.twiddles.get_or_init(|| (0..self.length / 2).map(twiddle).collect())
    }

    pub fn to_spectrum(&self, input: &[T], output: &mut [T], scratch: &mut [T]) {
        let (copies, scratch) = scratch.split_at_mut(self.copies_len());
        let (packed, widened) = copies.split_at_mut(self.packed_len());
        let (length, half, output) = (self.length, self.length / 2, cast_slice_mut::<_, Complex<T>>(output));
        if length.is_multiple_of(2) {
            self.complex.run(input, packed, None, scratch);
            let (packed, twiddles) = (cast_slice::<_, Complex<T>>(packed), self.twiddles());
            return for_each_piece(output, half + 1, &|row, first, to| {
                let z = &packed[row * half..][..half];
                let ends = [z[0].re + z[0].im, z[0].re - z[0].im].map(Complex::from);
                dispatch!(untangle(to, first, z, twiddles, ends, T::narrow(0.5)));
            });
        }
        let widened = &mut widened[..packed.len()];
        for_each_piece(cast_slice_mut::<_, Complex<T>>(widened), input.len(), &|_, first, to| {
            to.iter_mut().zip(&input[first..]).for_each(|(to, from)| *to = from.into());
        });
        self.complex.run(widened, packed, None, scratch);
        let packed = cast_slice(packed);
        for_each_piece(output, half + 1, &|row, first, to| {
            to.copy_from_slice(&packed[row * length + first..][..to.len()])
        });
    }

    /// Takes the entries that are their own mirror image as real.
    pub fn to_signal(&self, input: &[T], output: &mut [T], factor: Option<T>, scratch: &mut [T]) {
        let (copies, scratch) = scratch.split_at_mut(self.copies_len());
        let (packed, widened) = copies.split_at_mut(self.packed_len());
        let (length, half) = (self.length, self.length / 2);
        let spectrum = |row: usize| &cast_slice::<_, Complex<T>>(input)[row * (half + 1)..][..half + 1];
        if length.is_multiple_of(2) {
            let twiddles = self.twiddles();
            for_each_piece(cast_slice_mut(packed), half, &|row, first, to| {
                let x = spectrum(row);
                let start = Complex::new(x[0].re + x[half].re, x[0].re - x[half].re);
                dispatch!(untangle(to, first, &x[..half], twiddles, [start; 2], T::one()));
            });
            return self.complex.run(packed, output, factor, scratch);
        }
        for_each_piece(cast_slice_mut::<_, Complex<T>>(packed), length, &|row, first, to| {
            let x = spectrum(row);
            let entry = |index: usize| if index > half { x[length - index].conj() } else { x[index] };
            to.iter_mut()
                .zip(first..)
                .for_each(|(to, index)| *to = if index == 0 { x[0].re.into() } else { entry(index) });
        });
        self.complex.run(packed, &mut widened[..packed.len()], factor, scratch);
        for_each_piece(output, output.len(), &|_, first, to| {
            to.iter_mut().zip(widened[2 * first..].iter().step_by(2)).for_each(|(to, from)| *to = *from);
        });
    }
}

/// Takes the row of a piece, and where it starts there.
type Work<'a, E> = dyn Fn(usize, usize, &mut [E]) + Sync + 'a;

/// Runs `work` on pieces of the rows.
fn for_each_piece<E: Send>(data: &mut [E], row_len: usize, work: &Work<E>) {
    const SIZE: usize = 4 * TASK_POINTS;
    hlo_threads::for_each_chunk(data, SIZE, |task, mut rest| {
        let (mut row, mut first) = (task * SIZE / row_len, task * SIZE % row_len);
        while let Some(piece) = rest.split_off_mut(..rest.len().min(row_len - first).max(1)) {
            work(row, first, piece);
            (row, first) = (row + 1, 0);
        }
    });
}

/// The entries from `first` on of the spectrum of a real row, from that of its complex half, or the other way. Entry 0
/// and the one past the end of `from` are given.
#[inline(always)]
fn untangle<S: Simd, T: Real>(
    _: S,
    mut to: &mut [Complex<T>],
    mut first: usize,
    from: &[Complex<T>],
    twiddles: &[Complex<T>],
    ends: [Complex<T>; 2],
    factor: T,
) {
    if first + to.len() > from.len() {
        *to.split_off_last_mut().expect("a piece is not empty") = ends[1];
    }
    if first == 0 {
        (*to.split_off_first_mut().expect("a piece is not empty"), first) = (ends[0], 1);
    }
    let count = to.len();
    let (mirrors, twiddles) = (&from[from.len() + 1 - first - count..][..count], &twiddles[first..][..count]);
    let from = &from[first..][..count];
    for index in 0..count {
        let (z, mirror) = (from[index].scale(factor), mirrors[count - 1 - index].conj().scale(factor));
        to[index] = (z + mirror) + (z - mirror) * twiddles[index];
    }
}
