//! Scratch memory, and the padded column-major matrices that live in it.

use std::mem::MaybeUninit;

use faer::{MatMut, MatRef};
use hlo_simd::LINE_BYTES;

use crate::element::Element;
use crate::vector::{largest_part, moderate_bound, scale, scale_to_one};

/// Hands out whole cache lines with unspecified contents. One without memory hands out empty slices, and so measures
/// a workspace with the code that lays it out.
pub(crate) struct Arena<'a> {
    rest: Option<&'a mut [u8]>,
    used: usize,
}

impl<'a> Arena<'a> {
    pub fn new(memory: &'a mut [u8]) -> Self {
        Self { rest: Some(memory), used: 0 }
    }

    pub fn measure<R>(lay_out: impl FnOnce(&mut Self) -> R) -> usize {
        let mut arena = Self { rest: None, used: 0 };
        lay_out(&mut arena);
        arena.used
    }

    pub fn take<T: Element>(&mut self, count: usize) -> &'a mut [T] {
        let bytes = count.div_ceil(T::LINE).saturating_mul(LINE_BYTES);
        self.used = self.used.saturating_add(bytes);
        let Some(rest) = &mut self.rest else { return &mut [] };
        &mut bytemuck::cast_slice_mut(rest.split_off_mut(..bytes).expect("the workspace was measured"))[..count]
    }

    pub fn matrix<T: Element>(&mut self, rows: usize, columns: usize) -> Padded<'a, T> {
        let stride = stride::<T>(rows);
        Padded { elements: self.take(stride.saturating_mul(columns)), stride, rows, columns }
    }
}

/// Whole cache lines, and no multiple of half a page, at which the columns of a group would share a cache set.
pub(crate) fn stride<T: Element>(rows: usize) -> usize {
    let lines = rows.div_ceil(T::LINE);
    (lines + usize::from(lines.is_multiple_of(32))) * T::LINE
}

/// Column-major. Once it is loaded, the elements between its columns are zero.
pub(crate) struct Padded<'a, T> {
    pub elements: &'a mut [T],
    pub stride: usize,
    pub rows: usize,
    pub columns: usize,
}

impl<T: Element> Padded<'_, T> {
    pub fn view(&self) -> MatRef<'_, T> {
        MatRef::from_column_major_slice_with_stride(self.elements, self.rows, self.columns, self.stride)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut::from_column_major_slice_with_stride_mut(self.elements, self.rows, self.columns, self.stride)
    }

    /// With its padding.
    pub fn column(&mut self, column: usize) -> &mut [T] {
        &mut self.elements[column * self.stride..][..self.stride]
    }

    pub fn load(&mut self, from: MatRef<T>) {
        let rows = self.rows;
        self.elements.chunks_mut(self.stride).for_each(|column| column[rows..].fill(T::zero()));
        crate::matrix::copy(self.view_mut(), from);
    }

    pub fn set_identity(&mut self) {
        self.elements.fill(T::zero());
        (0..self.rows.min(self.columns)).for_each(|index| self.column(index)[index] = T::one());
    }

    /// Scales by a power of two, and gives it, so that sums of products stay in range. `None` unless all is finite.
    pub fn scale_into_range(&mut self) -> Option<f64> {
        let largest = Some(largest_part(self.elements)).filter(|it| it.is_finite())?;
        let (to_one, bound) = (scale_to_one(largest), moderate_bound::<T>());
        // A large matrix shrinks no more than it must, which would cost it its small entries.
        let factor = match () {
            () if largest > bound => to_one * bound,
            () if largest < 1.0 / bound.sqrt() && largest > 0.0 => to_one.min(bound * bound * bound),
            () => return Some(1.0),
        };
        scale(self.elements, T::real(factor));
        Some(factor)
    }
}

/// Memory on the stack, of which only what is used is cleared.
#[repr(align(64))]
pub(crate) struct Tile<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Tile<BYTES> {
    pub const fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    pub fn zeros<T: Element>(&mut self, count: usize) -> &mut [T] {
        assert!(count <= BYTES / size_of::<T>());
        let start = self.0.as_mut_ptr().cast::<T>();
        // SAFETY: they fit, and zero bytes are an element.
        unsafe {
            start.write_bytes(0, count);
            std::slice::from_raw_parts_mut(start, count)
        }
    }
}
