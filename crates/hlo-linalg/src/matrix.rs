//! Copies and products of strided matrices, and how they are cut into tasks.

use std::ops::Range;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Conj, MatMut, MatRef};

use crate::element::Element;

/// The multiply-adds of real numbers that take as long as waking a thread.
const PARALLEL_WORK: usize = 1 << 21;
/// The rows and the columns of a product that one task computes.
const TILE: usize = 256;

/// Whether a product of these sizes is worth more than one thread.
pub(crate) fn is_large<T: Element>(sizes: [usize; 3]) -> bool {
    let weight = size_of::<T>() / 4 * if T::IS_COMPLEX { 2 } else { 1 };
    sizes.into_iter().fold(weight, usize::saturating_mul) >= PARALLEL_WORK
}

/// Runs the same tasks either way.
pub(crate) fn for_each(is_parallel: bool, tasks: usize, work: &(dyn Fn(usize) + Sync)) {
    if is_parallel { hlo_threads::for_each(tasks, work) } else { (0..tasks).for_each(work) }
}

/// One of the runs of `size` that cover `0..len`.
pub(crate) fn run_of(index: usize, size: usize, len: usize) -> Range<usize> {
    index * size..len.min((index + 1) * size)
}

/// The order of a right-looking factorization with lookahead. Each of the first `panels` blocks is factored, and then
/// updates all later blocks at once. The first of these is factored while the others are being updated.
pub(crate) fn factor_blocks(
    is_parallel: bool,
    [panels, blocks]: [usize; 2],
    factor: &(dyn Fn(usize) + Sync),
    update: &(dyn Fn(usize, usize) + Sync),
) {
    factor(0);
    for panel in 0..panels {
        for_each(is_parallel, blocks - panel - 1, &|task| {
            update(panel, panel + 1 + task);
            if task == 0 && panel + 1 < panels {
                factor(panel + 1);
            }
        });
    }
}

/// A matrix whose parts go to different threads.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a, T>(MatRef<'a, T>);

impl<'a, T> Shared<'a, T> {
    pub fn new(matrix: MatMut<'a, T>) -> Self {
        Self(faer::reborrow::IntoConst::into_const(matrix))
    }

    /// # Safety
    ///
    /// Nothing writes these columns while the result lives.
    pub unsafe fn columns(&self, columns: Range<usize>) -> MatRef<'a, T> {
        self.0.subcols(columns.start, columns.len())
    }

    /// # Safety
    ///
    /// Nothing else uses this part while the result lives.
    pub unsafe fn part_mut(&self, rows: Range<usize>, columns: Range<usize>) -> MatMut<'a, T> {
        // SAFETY: it was borrowed mutably, and the caller's contract.
        unsafe { self.0.submatrix(rows.start, columns.start, rows.len(), columns.len()).const_cast() }
    }
}

/// Takes a tile, and the rows and the columns that it has in its matrix.
type TileWork<'a, T> = dyn Fn(MatMut<T>, Range<usize>, Range<usize>) + Sync + 'a;

pub(crate) fn for_each_tile<T: Element>(matrix: MatMut<T>, [height, width]: [usize; 2], work: &TileWork<T>) {
    let ((rows, columns), matrix) = (matrix.shape(), Shared::new(matrix));
    let down = rows.div_ceil(height);
    hlo_threads::for_each(down * columns.div_ceil(width), |task| {
        let (rows, columns) = (run_of(task % down, height, rows), run_of(task / down, width, columns));
        // SAFETY: each task has a tile of its own.
        work(unsafe { matrix.part_mut(rows.clone(), columns.clone()) }, rows, columns);
    });
}

pub(crate) fn copy<T: Element>(to: MatMut<T>, from: MatRef<T>) {
    if is_large::<T>([to.nrows(), to.ncols(), T::LINE]) {
        let work = |to: MatMut<T>, rows, columns| copy_tile(to, from.get(rows, columns));
        for_each_tile(to, [TILE; 2], &work);
    } else {
        copy_tile(to, from);
    }
}

fn copy_tile<T: Element>(to: MatMut<T>, from: MatRef<T>) {
    assert_eq!(to.shape(), from.shape());
    let is_by_rows = to.ncols() > 1 && (to.row_stride() != 1 || to.nrows() == 1);
    let (mut to, from) = if is_by_rows { (to.transpose_mut(), from.transpose()) } else { (to, from) };
    let (rows, columns) = to.shape();
    match [to.row_stride(), to.col_stride(), from.row_stride(), from.col_stride()] {
        [1, _, 1, _] => (0..columns).for_each(|it| column_mut(to.rb_mut(), it).copy_from_slice(column(from, it))),
        // SAFETY: these are the elements of two views, of which one is borrowed mutably.
        [1, to_stride @ (0..), from_stride @ (0..), 1] if columns > 1 => unsafe {
            let (to, from) = ((to.as_ptr_mut(), to_stride as usize), (from.as_ptr(), from_stride as usize));
            hlo_simd::transpose(to, from, [rows, columns]);
        },
        _ => (0..columns).for_each(|column| (0..rows).for_each(|row| to[(row, column)] = from[(row, column)])),
    }
}

/// Of a column-major matrix.
#[inline(always)]
pub(crate) fn column<T>(matrix: MatRef<'_, T>, index: usize) -> &[T] {
    matrix.col(index).try_as_col_major().expect("it is column-major").as_slice()
}

/// Of a column-major matrix.
#[inline(always)]
pub(crate) fn column_mut<T>(matrix: MatMut<'_, T>, index: usize) -> &mut [T] {
    matrix.col_mut(index).try_as_col_major_mut().expect("it is column-major").as_slice_mut()
}

/// A matrix, and whether its conjugate is meant.
pub(crate) type Factor<'a, T> = (MatRef<'a, T>, Conj);

pub(crate) fn plain<T>(matrix: MatRef<T>) -> Factor<T> {
    (matrix, Conj::No)
}

pub(crate) fn adjoint<T>(matrix: MatRef<T>) -> Factor<T> {
    (matrix.transpose(), Conj::Yes)
}

/// `to = a b`
pub(crate) fn set_product<T: Element>(to: MatMut<T>, a: Factor<T>, b: Factor<T>) {
    product(to, Accum::Replace, [a, b], T::one());
}

/// `to -= a b`
pub(crate) fn subtract_product<T: Element>(to: MatMut<T>, a: Factor<T>, b: Factor<T>) {
    product(to, Accum::Add, [a, b], -T::one());
}

fn product<T: Element>(to: MatMut<T>, accum: Accum, [a, b]: [Factor<T>; 2], scale: T) {
    // A narrow product is bound by memory, and takes as long as one of a vector's width.
    let (rows, columns) = to.rb().shape();
    if rows.max(columns) <= TILE || !is_large::<T>([rows.max(T::LINE), columns.max(T::LINE), a.0.ncols()]) {
        return T::matmul(to, accum, [a, b], scale);
    }
    let even = |len: usize| len.div_ceil(len.div_ceil(TILE).max(1)).next_multiple_of(64).max(1);
    for_each_tile(to, [even(rows), even(columns)], &|to, rows, columns| {
        T::matmul(to, accum, [(a.0.get(rows, ..), a.1), (b.0.get(.., columns), b.1)], scale);
    });
}
