//! One pass over the data for each axis, in tasks that fit in L2.

use std::sync::Arc;

use num_complex::Complex;
use rayon::prelude::*;
use rustfft::num_traits::Zero;
use rustfft::{Fft, FftNum};

/// About how many elements a task takes on: enough to hide the cost of handing it to a thread.
const TASK_ELEMENTS: usize = 1 << 13;
/// The columns that are transposed together, which fill two cache lines of each row.
const TILE: usize = 16;

/// What a thread keeps from one task to the next.
struct Buffers<T> {
    rows: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

impl<T: FftNum> Buffers<T> {
    fn new(fft: &dyn Fft<T>, rows: usize) -> Self {
        let zeros = |count| vec![Complex::zero(); count];
        Self { rows: zeros(rows * fft.len()), scratch: zeros(fft.get_inplace_scratch_len()) }
    }
}

pub(crate) fn complex_rows<T: FftNum>(
    fft: &dyn Fft<T>,
    input: &[Complex<T>],
    output: &mut [Complex<T>],
    scale: Option<T>,
) {
    let task = TASK_ELEMENTS.next_multiple_of(fft.len());
    let work = |buffers: &mut Buffers<T>, (from, to): (&[Complex<T>], &mut [Complex<T>])| {
        to.copy_from_slice(from);
        fft.process_with_scratch(to, &mut buffers.scratch);
        scale.into_iter().for_each(|scale| to.iter_mut().for_each(|it| *it = it.scale(scale)));
    };
    input.par_chunks(task).zip(output.par_chunks_mut(task)).for_each_init(|| Buffers::new(fft, 0), work);
}

/// An axis other than the last.
pub(crate) struct Axis<T> {
    pub fft: Arc<dyn Fft<T>>,
    pub stride: usize,
}

impl<T: FftNum> Axis<T> {
    /// Works in place, unless there is a `source`.
    pub fn transform(&self, source: Option<&[Complex<T>]>, data: &mut [Complex<T>]) {
        let (length, stride) = (self.fft.len(), self.stride);
        // A task has a band of the columns of one matrix, or the whole of it where that is small.
        let width = (4 * TASK_ELEMENTS / length).max(1).next_multiple_of(TILE);
        let mut bands = Vec::new();
        for (number, matrix) in data.chunks_mut(length * stride).enumerate() {
            let first = bands.len();
            let starts = (0..stride).step_by(width).map(|column| number * length * stride + column);
            bands.extend(starts.map(|start| (start, Vec::with_capacity(length))));
            for row in matrix.chunks_mut(stride) {
                bands[first..].iter_mut().zip(row.chunks_mut(width)).for_each(|(band, part)| band.1.push(part));
            }
        }
        let work = |buffers: &mut Buffers<T>, (start, mut rows): (usize, Vec<&mut [Complex<T>]>)| {
            for column in (0..rows[0].len()).step_by(TILE) {
                let count = TILE.min(rows[0].len() - column);
                let tile = &mut buffers.rows[..count * length];
                for (place, row) in rows.iter().enumerate() {
                    let row = source.map_or(&**row, |source| &source[start + place * stride..]);
                    row[column..][..count].iter().enumerate().for_each(|(line, it)| tile[line * length + place] = *it);
                }
                self.fft.process_with_scratch(tile, &mut buffers.scratch);
                for (place, row) in rows.iter_mut().enumerate() {
                    row[column..][..count]
                        .iter_mut()
                        .enumerate()
                        .for_each(|(line, it)| *it = tile[line * length + place]);
                }
            }
        };
        let bands = bands.into_par_iter().with_min_len(TASK_ELEMENTS.div_ceil(length * stride));
        bands.for_each_init(|| Buffers::new(&*self.fft, TILE.min(stride)), work);
    }
}

/// The last axis of real signals.
///
/// Two rows go through one transform, as its real and its imaginary part. That mixes their errors and their NaNs, so
/// it is done only within a signal, whose other axes mix them anyway.
pub(crate) struct RealRows<T> {
    pub fft: Arc<dyn Fft<T>>,
    /// The rows of one signal.
    pub in_signal: usize,
}

impl<T: FftNum> RealRows<T> {
    pub fn to_spectrum(&self, input: &[T], output: &mut [Complex<T>]) {
        let (length, half) = (self.fft.len(), T::from_f32(0.5).expect("it is a float"));
        let kept = length / 2 + 1;
        let pack = |rows: &[T], packed: &mut [Complex<T>]| match rows.split_at(length) {
            (a, []) => packed.iter_mut().zip(a).for_each(|(z, a)| *z = Complex::from(*a)),
            (a, b) => packed.iter_mut().zip(a.iter().zip(b)).for_each(|(z, (a, b))| *z = Complex::new(*a, *b)),
        };
        let unpack = |packed: &[Complex<T>], rows: &mut [Complex<T>]| match rows.split_at_mut(kept) {
            (a, []) => a.copy_from_slice(&packed[..kept]),
            (a, b) => {
                (a[0], b[0]) = (packed[0].re.into(), packed[0].im.into());
                for ((a, b), (z, mirror)) in
                    a[1..].iter_mut().zip(&mut b[1..]).zip(packed[1..].iter().zip(packed.iter().rev()))
                {
                    let (z, mirror) = (z.scale(half), mirror.scale(half));
                    *a = Complex::new(z.re + mirror.re, z.im - mirror.im);
                    *b = Complex::new(z.im + mirror.im, mirror.re - z.re);
                }
            }
        };
        self.in_pairs((input, length), (output, kept), pack, unpack);
    }

    /// Takes the entries that are their own mirror image as real.
    pub fn to_signal(&self, input: &[Complex<T>], output: &mut [T], scale: Option<T>) {
        let (length, scale) = (self.fft.len(), scale.unwrap_or(T::one()));
        let kept = length / 2 + 1;
        let pack = |rows: &[Complex<T>], packed: &mut [Complex<T>]| {
            let ((a, b), (low, high)) = (rows.split_at(kept), packed.split_at_mut(kept));
            let places = low[1..].iter_mut().zip(high.iter_mut().rev()).zip(&a[1..]);
            match b {
                [] => places.for_each(|((z, mirror), a)| (*z, *mirror) = (*a, a.conj())),
                [_, b @ ..] => places.zip(b).for_each(|(((z, mirror), a), b)| {
                    (*z, *mirror) = (Complex::new(a.re - b.im, a.im + b.re), Complex::new(a.re + b.im, b.re - a.im));
                }),
            }
            for place in [0].into_iter().chain(length.is_multiple_of(2).then_some(length / 2)) {
                low[place] = Complex::new(a[place].re, b.get(place).map_or(T::zero(), |b| b.re));
            }
        };
        let unpack = |packed: &[Complex<T>], rows: &mut [T]| {
            let (a, b) = rows.split_at_mut(length);
            a.iter_mut().zip(packed).for_each(|(a, z)| *a = z.re * scale);
            b.iter_mut().zip(packed).for_each(|(b, z)| *b = z.im * scale);
        };
        self.in_pairs((input, kept), (output, length), pack, unpack);
    }

    /// Each array comes with the length of its rows. `pack` and `unpack` are given two rows, or the last of a signal.
    fn in_pairs<A: Sync, B: Send>(
        &self,
        (input, given): (&[A], usize),
        (output, wanted): (&mut [B], usize),
        pack: impl Fn(&[A], &mut [Complex<T>]) + Sync,
        unpack: impl Fn(&[Complex<T>], &mut [B]) + Sync,
    ) {
        let length = self.fft.len();
        // Signals of one row are batched like the rows of one signal, but are not paired.
        let (pair, group) = if self.in_signal == 1 { (1, input.len() / given) } else { (2, self.in_signal) };
        let task = pair * (TASK_ELEMENTS / length).max(1);
        let groups = input.chunks(group * given).zip(output.chunks_mut(group * wanted));
        let tasks =
            Vec::from_iter(groups.flat_map(|(from, to)| from.chunks(task * given).zip(to.chunks_mut(task * wanted))));
        let work = |buffers: &mut Buffers<T>, (from, to): (&[A], &mut [B])| {
            let packed = &mut buffers.rows[..from.len().div_ceil(pair * given) * length];
            from.chunks(pair * given).zip(packed.chunks_mut(length)).for_each(|(rows, packed)| pack(rows, packed));
            self.fft.process_with_scratch(packed, &mut buffers.scratch);
            packed.chunks(length).zip(to.chunks_mut(pair * wanted)).for_each(|(packed, rows)| unpack(packed, rows));
        };
        let tasks = tasks.into_par_iter().with_min_len(task.div_ceil(group));
        tasks.for_each_init(|| Buffers::new(&*self.fft, task.min(group).div_ceil(pair)), work);
    }
}
