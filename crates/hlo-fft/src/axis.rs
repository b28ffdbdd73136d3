//! Transforms an axis other than the last.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::FftDirection;

use crate::columns::Columns;
use crate::real::Real;
use crate::rows::{MAX_TILE_LENGTH, Rows};

pub(crate) enum Axis<T> {
    Tiled(Columns<T>),
    /// Columns that are too long for a tile are transposed to rows, and back.
    Transposed {
        rows: Rows<T>,
        shape: [usize; 3],
    },
}

impl<T: Real> Axis<T> {
    /// The axis is the second of `shape`.
    pub fn new(shape @ [matrices, height, width]: [usize; 3], direction: FftDirection) -> Self {
        match height <= 4 * MAX_TILE_LENGTH {
            true => Self::Tiled(Columns::new(shape, direction)),
            false => Self::Transposed { rows: Rows::new(matrices * width, height, direction), shape },
        }
    }

    pub fn scratch_len(&self) -> usize {
        match self {
            Self::Tiled(columns) => columns.scratch_len(),
            Self::Transposed { rows, shape } => {
                rows.scratch_len().saturating_add(shape.iter().fold(4, |len, size| size.saturating_mul(len)))
            }
        }
    }

    /// Works in place, unless there is a `source`.
    pub fn run(&self, source: Option<&[T]>, data: &mut [T], scratch: &mut [T]) {
        match self {
            Self::Tiled(columns) => columns.run(source, data, None, scratch),
            Self::Transposed { rows, shape: [_, height, width] } => {
                let (scratch, copies) = scratch.split_at_mut(rows.scratch_len());
                let (before, after) = copies[..2 * data.len()].split_at_mut(data.len());
                transpose(before, source.unwrap_or(data), [*height, *width]);
                rows.run(before, after, None, scratch);
                transpose(data, after, [*width, *height]);
            }
        }
    }
}

/// Each complex matrix of `from`.
fn transpose<T: Real>(to: &mut [T], from: &[T], [rows, columns]: [usize; 2]) {
    let from = cast_slice::<_, Complex<T>>(from);
    hlo_threads::for_each_chunk(cast_slice_mut::<_, Complex<T>>(to), rows * columns, |matrix, to| {
        let from = &from[matrix * rows * columns..][..rows * columns];
        assert_eq!(to.len(), from.len());
        // SAFETY: each slice is one matrix.
        unsafe { hlo_simd::transpose((to.as_mut_ptr(), rows), (from.as_ptr(), columns), [rows, columns]) };
    });
}
