//! Moves the rows or the columns of an array into the lanes of a tile, and back.

use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_simd::dispatch;
use pulp::Simd;

use crate::real::Real;

/// The floats of an array, whose rows or columns go to different threads.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    _borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the callers of its methods keep threads apart.
unsafe impl<T: Send + Sync> Sync for Shared<'_, T> {}

/// `count` rows or columns of an array, `stride` floats apart.
#[derive(Clone, Copy)]
pub(crate) struct Lines {
    pub first: usize,
    pub stride: usize,
    pub count: usize,
}

/// Where the columns of a tile start.
#[derive(Clone, Copy)]
pub(crate) enum Starts<'a> {
    /// Each half of the lanes has adjacent columns. The halves may overlap.
    Halves([usize; 2]),
    Single(&'a [usize]),
}

impl Lines {
    /// The index past the last, if each has `len` floats.
    fn end(self, len: usize) -> usize {
        if self.count == 0 { 0 } else { self.first + (self.count - 1) * self.stride + len }
    }
}

/// Copies rows of `len` floats to the first lanes of `tile`, where successive floats are `step` apart.
pub(crate) fn load_rows<T: Real>(tile: &mut [T], step: usize, from: &[T], rows: Lines, len: usize) {
    assert!(rows.end(len) <= from.len() && (len - 1) * step + rows.count <= tile.len());
    let from = from.as_ptr().wrapping_add(rows.first);
    // SAFETY: both lie in their slices.
    unsafe { hlo_simd::transpose((tile.as_mut_ptr(), step), (from, rows.stride), [rows.count, len]) }
}

impl<'a, T: Real> Shared<'a, T> {
    pub fn new(data: &'a mut [T]) -> Self {
        Self { start: data.as_mut_ptr(), len: data.len(), _borrow: PhantomData }
    }

    /// Only for loads.
    pub fn read_only(data: &'a [T]) -> Self {
        Self { start: data.as_ptr().cast_mut(), len: data.len(), _borrow: PhantomData }
    }

    /// The inverse of [`load_rows`].
    ///
    /// # Safety
    ///
    /// The array is mutable, and no other thread uses these rows.
    pub unsafe fn store_rows(self, tile: &[T], step: usize, rows: Lines, len: usize) {
        assert!(rows.end(len) <= self.len && (len - 1) * step + rows.count <= tile.len());
        let to = self.start.wrapping_add(rows.first);
        // SAFETY: both lie in their slices, and the caller's contract.
        unsafe { hlo_simd::transpose((to, rows.stride), (tile.as_ptr(), step), [len, rows.count]) }
    }

    /// Copies complex columns, which have a number in each of `rows`, to the lanes of `tile`.
    ///
    /// # Safety
    ///
    /// No other thread writes these columns.
    pub unsafe fn load_columns(self, tile: &mut [T], starts: Starts, rows: Lines) {
        /// # Safety
        ///
        /// The columns are in the array.
        #[inline(always)]
        unsafe fn load<S: Simd, T: Real>(_: S, array: Shared<T>, tile: &mut [T], starts: Starts, rows: Lines) {
            for (row, point) in tile.chunks_exact_mut(2 * T::LANES).take(rows.count).enumerate() {
                let row = array.start.wrapping_add(row * rows.stride);
                // SAFETY: the caller's contract.
                unsafe {
                    match starts {
                        Starts::Halves(starts) => {
                            let pairs = [0, 1].map(|half| row.add(starts[half]).cast::<T::Line>().read_unaligned());
                            point.copy_from_slice(cast_slice(&deinterleave::<T>(pairs)));
                        }
                        Starts::Single(starts) => {
                            point.fill(T::zero());
                            for (lane, start) in (0..T::LANES).zip(starts) {
                                (point[lane], point[T::LANES + lane]) = (*row.add(*start), *row.add(start + 1));
                            }
                        }
                    }
                }
            }
        }
        self.check(starts, rows);
        // SAFETY: that was checked, and the caller's contract.
        unsafe { dispatch!(load(self, tile, starts, rows)) }
    }

    /// The inverse of [`Shared::load_columns`].
    ///
    /// # Safety
    ///
    /// The array is mutable, and no other thread uses these columns.
    pub unsafe fn store_columns(self, tile: &[T], starts: Starts, rows: Lines) {
        /// # Safety
        ///
        /// The columns are in the array.
        #[inline(always)]
        unsafe fn store<S: Simd, T: Real>(_: S, array: Shared<T>, tile: &[T], starts: Starts, rows: Lines) {
            for (row, point) in cast_slice::<_, [T::Line; 2]>(tile).iter().take(rows.count).enumerate() {
                let row = array.start.wrapping_add(row * rows.stride);
                // SAFETY: the caller's contract.
                unsafe {
                    match starts {
                        Starts::Halves(starts) => {
                            for (start, pairs) in starts.into_iter().zip(interleave::<T>(*point)) {
                                row.add(start).cast::<T::Line>().write_unaligned(pairs);
                            }
                        }
                        Starts::Single(starts) => {
                            let point = cast_slice(point);
                            for (lane, start) in (0..T::LANES).zip(starts) {
                                (*row.add(*start), *row.add(start + 1)) = (point[lane], point[T::LANES + lane]);
                            }
                        }
                    }
                }
            }
        }
        self.check(starts, rows);
        // SAFETY: that was checked, and the caller's contract.
        unsafe { dispatch!(store(self, tile, starts, rows)) }
    }

    fn check(self, starts: Starts, rows: Lines) {
        let (starts, len) = match &starts {
            Starts::Halves(starts) => (&starts[..], T::LANES),
            Starts::Single(starts) => (*starts, 2),
        };
        assert!(starts.iter().all(|start| start + rows.end(len) <= self.len));
    }
}

#[inline(always)]
fn deinterleave<T: Real>(pairs: [T::Line; 2]) -> [T::Line; 2] {
    let mut point = pairs;
    let (to, from) = (cast_slice_mut::<_, T>(&mut point), cast_slice::<_, T>(&pairs));
    for lane in 0..T::LANES {
        (to[lane], to[T::LANES + lane]) = (from[2 * lane], from[2 * lane + 1]);
    }
    point
}

#[inline(always)]
fn interleave<T: Real>(point: [T::Line; 2]) -> [T::Line; 2] {
    let mut pairs = point;
    let (to, from) = (cast_slice_mut::<_, T>(&mut pairs), cast_slice::<_, T>(&point));
    for lane in 0..T::LANES {
        (to[2 * lane], to[2 * lane + 1]) = (from[lane], from[T::LANES + lane]);
    }
    pairs
}
