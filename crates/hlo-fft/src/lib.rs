//! Batched Fourier transforms over the last axes of an array, on all cores.
//!
//! Start at [`Transform`]. Each axis is one pass over the data. A pass copies as many rows or columns as fill a cache line
//! into a tile, and transforms them together with a lane for each. `rustfft` takes the rows that are too few for that.
//!
//! # Invariants
//!
//! - Any length takes time in `n log n`.
//! - A result depends on the shape and on the processor's vector instructions, but not on the number of threads, nor on
//!   the values of the other signals of its batch.
//! - Nothing here knows tensors or ops.

#![expect(unsafe_code, reason = "tasks write different columns of one array")]

mod axis;
mod columns;
mod movement;
mod real;
mod real_rows;
mod real_tiles;
mod rows;
mod split;
mod stage;
mod tile;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_threads::Chunks;
use rustfft::FftDirection;

use self::axis::Axis;
use self::real::Real;
use self::real_rows::RealRows;
use self::real_tiles::RealTiles;
use self::rows::{Rows, suits_tiles};

/// A task takes so many bytes of signals through all their passes, which then find them in L2.
const GROUP_BYTES: usize = 384 << 10;

/// An inverse transform divides by the size of a signal. The spectrum of a real signal has `n / 2 + 1` of the `n` entries
/// of its last axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Forward,
    Inverse,
    FromReal,
    ToReal,
}

/// A transform of one shape. Its first run computes its twiddle factors, so it is cheap to make.
pub struct Transform {
    run: Box<Run>,
    pub scratch_bytes: usize,
}

type Run = dyn Fn(&[u8], &mut [u8], &mut [u8]) + Send + Sync;

impl Transform {
    /// `lengths` are those of a signal's axes, of which there is at least one. No size is zero, and the array would fit in
    /// the address space.
    pub fn new(kind: Kind, signals: usize, lengths: &[usize], is_f64: bool) -> Self {
        if is_f64 { Self::of::<f64>(kind, signals, lengths) } else { Self::of::<f32>(kind, signals, lengths) }
    }

    fn of<T: Real>(kind: Kind, signals: usize, lengths: &[usize]) -> Self {
        let group = signals_per_task::<T>(kind, signals, lengths);
        let [whole, last] = [group, (signals - 1) % group + 1].map(|signals| Passes::<T>::new(kind, signals, lengths));
        let own = whole.scratch_len().max(last.scratch_len()).div_ceil(T::LANES).saturating_mul(T::LANES);
        let groups = signals.div_ceil(group);
        let scratch_bytes = own.saturating_mul(size_of::<T>() * groups.min(hlo_threads::cores()));
        let run = move |input: &[u8], output: &mut [u8], scratch: &mut [u8]| {
            let (input, output) = (cast_slice::<_, T>(input), cast_slice_mut::<_, T>(output));
            let scratch = if scratch_bytes == 0 { &mut [] } else { cast_slice_mut(&mut scratch[..scratch_bytes]) };
            let (read, written) = (input.len() / signals * group, output.len() / signals * group);
            let output = Chunks::new(output, written);
            hlo_threads::for_each_with(groups, scratch, own, |index, scratch| {
                let input = &input[index * read..input.len().min((index + 1) * read)];
                // SAFETY: each task has a group of its own.
                let output = unsafe { output.get_mut(index) };
                if input.len() == read { &whole } else { &last }.run(input, output, scratch);
            });
        };
        Self { run: Box::new(run), scratch_bytes }
    }

    /// The signals are in row-major order and aligned for their floats. `scratch` is aligned to 64 bytes.
    pub fn run(&self, input: &[u8], output: &mut [u8], scratch: &mut [u8]) {
        (self.run)(input, output, scratch);
    }
}

/// All of them, unless groups that fit in L2 are many enough to even out the threads. The passes then share out tiles.
fn signals_per_task<T: Real>(kind: Kind, signals: usize, lengths: &[usize]) -> usize {
    let parts = if matches!(kind, Kind::Forward | Kind::Inverse) { 2 } else { 1 };
    let fitting = GROUP_BYTES / (lengths.iter().product::<usize>() * parts * size_of::<T>());
    let group = if fitting > T::LANES { fitting / T::LANES * T::LANES } else { fitting };
    if group > 0 && signals >= 6 * group { group } else { signals }
}

struct Passes<T> {
    kind: Kind,
    last: LastAxis<T>,
    leading: Vec<Axis<T>>,
    factor: Option<T>,
    /// The floats of the copy of a spectrum that the leading axes work on, if they come before the last.
    copy_len: usize,
}

enum LastAxis<T> {
    Complex(Rows<T>),
    RealTiles(RealTiles<T>),
    RealRows(RealRows<T>),
}

impl<T: Real> Passes<T> {
    fn new(kind: Kind, signals: usize, lengths: &[usize]) -> Self {
        let is_forward = matches!(kind, Kind::Forward | Kind::FromReal);
        let direction = if is_forward { FftDirection::Forward } else { FftDirection::Inverse };
        let (&length, leading) = lengths.split_last().expect("there is an axis");
        let in_signal = leading.iter().product::<usize>();
        let rows = signals * in_signal;
        // A row that has no partner would leave half of each lane empty, which only a short one should.
        let is_paired = in_signal > 1 || length % 2 == 1 || length <= 64;
        let (last, mut width) = match kind {
            Kind::Forward | Kind::Inverse => (LastAxis::Complex(Rows::new(rows, length, direction)), length),
            _ if is_paired && suits_tiles::<T>(rows, length) => {
                (LastAxis::RealTiles(RealTiles::new([signals, in_signal, length], direction)), length / 2 + 1)
            }
            _ => (LastAxis::RealRows(RealRows::new(rows, length, direction)), length / 2 + 1),
        };
        let points = rows * width;
        let axis = |height: &usize| {
            width *= height;
            Axis::new([points / width, *height, width / height], direction)
        };
        let leading = Vec::from_iter(leading.iter().rev().filter(|height| **height > 1).map(axis));
        let factor = (!is_forward).then(|| T::narrow(1.0 / (in_signal * length) as f64));
        Self {
            kind,
            copy_len: if kind == Kind::ToReal && !leading.is_empty() { 2 * points } else { 0 },
            last,
            leading,
            factor,
        }
    }

    fn scratch_len(&self) -> usize {
        let last = match &self.last {
            LastAxis::Complex(rows) => rows.scratch_len(),
            LastAxis::RealTiles(tiles) => tiles.scratch_len(),
            LastAxis::RealRows(rows) => rows.scratch_len(),
        };
        let most = self.leading.iter().map(Axis::scratch_len).fold(last, usize::max);
        most.saturating_add(self.copy_len.next_multiple_of(T::LANES))
    }

    fn run(&self, input: &[T], output: &mut [T], scratch: &mut [T]) {
        let (copy, scratch) = scratch.split_at_mut(self.copy_len.next_multiple_of(T::LANES));
        let (copy, is_to_real) = (&mut copy[..self.copy_len], self.kind == Kind::ToReal);
        let mut input = input;
        // The last axis is symmetric only once the others are in the signal's domain.
        if let Some((first, others)) = self.leading.split_first().filter(|_| is_to_real) {
            first.run(Some(input), copy, scratch);
            others.iter().for_each(|axis| axis.run(None, copy, scratch));
            input = copy;
        }
        match &self.last {
            LastAxis::Complex(rows) => rows.run(input, output, self.factor, scratch),
            LastAxis::RealTiles(tiles) if is_to_real => tiles.to_signal(input, output, self.factor, scratch),
            LastAxis::RealRows(rows) if is_to_real => rows.to_signal(input, output, self.factor, scratch),
            LastAxis::RealTiles(tiles) => tiles.to_spectrum(input, output, scratch),
            LastAxis::RealRows(rows) => rows.to_spectrum(input, output, scratch),
        }
        self.leading.iter().filter(|_| !is_to_real).for_each(|axis| axis.run(None, output, scratch));
    }
}
