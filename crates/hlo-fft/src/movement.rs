//! Moves the rows or the columns of an array into the lanes of a tile, and back.

use std::marker::PhantomData;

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

    /// Copies complex columns to the lanes of `tile`. Each begins at one of `starts`, and has a number in each of `rows`.
    ///
    /// # Safety
    ///
    /// No other thread writes these columns.
    pub unsafe fn load_columns(self, tile: &mut [T], starts: &[usize], rows: Lines) {
        #[inline(always)]
        unsafe fn load<S: Simd, T: Real>(_: S, array: Shared<T>, tile: &mut [T], starts: &[usize], rows: Lines) {
            let is_whole = array.check(starts, rows);
            for (row, point) in tile.chunks_exact_mut(2 * T::LANES).take(rows.count).enumerate() {
                let (row, (re, im)) = (array.start.wrapping_add(row * rows.stride), point.split_at_mut(T::LANES));
                // SAFETY: `check` found them in the array, and the caller's contract.
                unsafe {
                    if is_whole {
                        deinterleave(re, im, std::slice::from_raw_parts(row.add(starts[0]), 2 * T::LANES));
                        continue;
                    }
                    re.fill(T::zero());
                    im.fill(T::zero());
                    for ((re, im), start) in re.iter_mut().zip(im).zip(starts) {
                        (*re, *im) = (*row.add(*start), *row.add(start + 1));
                    }
                }
            }
        }
        // SAFETY: the caller's contract.
        unsafe { dispatch!(load(self, tile, starts, rows)) }
    }

    /// The inverse of [`Shared::load_columns`].
    ///
    /// # Safety
    ///
    /// The array is mutable, and no other thread uses these columns.
    pub unsafe fn store_columns(self, tile: &[T], starts: &[usize], rows: Lines) {
        #[inline(always)]
        unsafe fn store<S: Simd, T: Real>(_: S, array: Shared<T>, tile: &[T], starts: &[usize], rows: Lines) {
            let is_whole = array.check(starts, rows);
            for (row, point) in tile.chunks_exact(2 * T::LANES).take(rows.count).enumerate() {
                let (row, (re, im)) = (array.start.wrapping_add(row * rows.stride), point.split_at(T::LANES));
                // SAFETY: `check` found them in the array, and the caller's contract.
                unsafe {
                    if is_whole {
                        interleave(std::slice::from_raw_parts_mut(row.add(starts[0]), 2 * T::LANES), re, im);
                        continue;
                    }
                    for ((re, im), start) in re.iter().zip(im).zip(starts) {
                        (*row.add(*start), *row.add(start + 1)) = (*re, *im);
                    }
                }
            }
        }
        // SAFETY: the caller's contract.
        unsafe { dispatch!(store(self, tile, starts, rows)) }
    }

    /// Whether the columns are adjacent and fill the lanes. Panics unless they are in the array.
    fn check(self, starts: &[usize], rows: Lines) -> bool {
        assert!(starts.iter().all(|start| start + rows.end(2) <= self.len));
        starts.len() == T::LANES && starts.is_sorted_by(|a, b| a + 2 == *b)
    }
}

#[inline(always)]
fn deinterleave<T: Real>(re: &mut [T], im: &mut [T], pairs: &[T]) {
    for lane in 0..T::LANES {
        (re[lane], im[lane]) = (pairs[2 * lane], pairs[2 * lane + 1]);
    }
}

#[inline(always)]
fn interleave<T: Real>(pairs: &mut [T], re: &[T], im: &[T]) {
    for lane in 0..T::LANES {
        (pairs[2 * lane], pairs[2 * lane + 1]) = (re[lane], im[lane]);
    }
}
