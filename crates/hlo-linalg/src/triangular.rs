//! Triangular systems, by recursion over matmul.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef};
use hlo_simd::dispatch;
use pulp::Simd;

use crate::element::Element;
use crate::matrix::{Factor, copy, for_each_tile, is_large, plain, subtract_product};
use crate::vector::{divide_in, vectors, vectors_mut};
use crate::workspace::Tile;

/// The largest order that is solved by substitution.
const LEAF: usize = 32;
/// The cache lines of each row of the right-hand sides that are solved at once.
const LINES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Triangular<'a, T> {
    pub matrix: Factor<'a, T>,
    pub is_lower: bool,
    pub has_unit_diagonal: bool,
}

impl<'a, T: Element> Triangular<'a, T> {
    pub fn unit_lower(matrix: MatRef<'a, T>) -> Self {
        Self { matrix: plain(matrix), is_lower: true, has_unit_diagonal: true }
    }

    /// Replaces `b` with the solution of `self x = b`.
    pub fn solve(self, b: MatMut<T>) {
        let (order, columns) = b.shape();
        let width = (columns / 4).clamp(64, 256).next_multiple_of(64);
        if columns <= width || !is_large::<T>([order, order, columns]) {
            return self.halve(b);
        }
        for_each_tile(b, [order, width], &|b, _, _| self.halve(b));
    }

    fn halve(self, mut b: MatMut<T>) {
        let ((a, conj), order) = (self.matrix, b.nrows());
        if order <= LEAF {
            for first in (0..b.ncols()).step_by(LINES * T::LINE) {
                let width = (b.ncols() - first).min(LINES * T::LINE);
                self.substitute(b.rb_mut().subcols_mut(first, width));
            }
            return;
        }
        let cut = (order / 2).next_multiple_of(LEAF / 2);
        let ((top_left, top_right, bottom_left, bottom_right), (top, bottom)) =
            (a.split_at(cut, cut), b.split_at_row_mut(cut));
        let ([first, link, second], [mut solved, mut rest]) = match self.is_lower {
            true => ([top_left, bottom_left, bottom_right], [top, bottom]),
            false => ([bottom_right, top_right, top_left], [bottom, top]),
        };
        Self { matrix: (first, conj), ..self }.halve(solved.rb_mut());
        subtract_product(rest.rb_mut(), (link, conj), plain(solved.rb()));
        Self { matrix: (second, conj), ..self }.halve(rest);
    }

    /// Vectorised across the right-hand sides, in a row-major copy of them.
    fn substitute(self, b: MatMut<T>) {
        let (order, columns) = b.shape();
        if columns == 1 {
            return self.substitute_one(b);
        }
        let (mut tile, lines) = (Tile::<{ LEAF * LINES * 64 }>::new(), columns.div_ceil(T::LINE).next_power_of_two());
        let (stride, x) = (lines * T::LINE, tile.zeros(order * lines * T::LINE));
        copy(MatMut::from_column_major_slice_with_stride_mut(x, columns, order, stride), b.rb().transpose());
        match lines {
            1 => dispatch!(substitute_rows(self, x, [(); 1])),
            2 => dispatch!(substitute_rows(self, x, [(); 2])),
            _ => dispatch!(substitute_rows(self, x, [(); LINES])),
        }
        copy(b.transpose_mut(), MatRef::from_column_major_slice_with_stride(x, columns, order, stride));
    }

    fn substitute_one(self, b: MatMut<T>) {
        let ((a, conj), b, mut x) = (self.matrix, b.col_mut(0), [T::zero(); LEAF]);
        let (a, mut b) = if self.is_lower { (a, b) } else { (a.reverse_rows_and_cols(), b.reverse_rows_mut()) };
        assert!(a.shape() == (b.nrows(), b.nrows()) && b.nrows() <= LEAF);
        let entry = |row: usize, column: usize| {
            // SAFETY: both are less than the order.
            let entry = unsafe { *a.get_unchecked(row, column) };
            if conj == Conj::Yes { entry.conj() } else { entry }
        };
        for row in 0..b.nrows() {
            // Two sums, since each waits for its own last addition.
            let mut sums = [b[row], -T::zero()];
            for column in (0..row / 2).map(|pair| 2 * pair) {
                sums[0] -= entry(row, column) * x[column];
                sums[1] -= entry(row, column + 1) * x[column + 1];
            }
            let mut rest = sums[0] + sums[1];
            if row % 2 == 1 {
                rest -= entry(row, row - 1) * x[row - 1];
            }
            x[row] = if self.has_unit_diagonal { rest } else { rest.over(entry(row, row)) };
            b[row] = x[row];
        }
    }

    /// The row that is solved in a step.
    #[inline(always)]
    fn row_at(&self, step: usize) -> usize {
        if self.is_lower { step } else { self.matrix.0.nrows() - 1 - step }
    }

    #[inline(always)]
    fn entry(&self, row: usize, column: usize) -> T {
        let entry = self.matrix.0[(row, column)];
        if self.matrix.1 == Conj::Yes { entry.conj() } else { entry }
    }
}

/// Each row of `x` has `N` cache lines, and `N` vectors of it are summed at a time.
#[inline(always)]
fn substitute_rows<const N: usize, S: Simd, T: Element>(simd: S, a: Triangular<T>, x: &mut [T], _: [(); N]) {
    let (width, parts) = (N * T::LINE, hlo_simd::LINE_BYTES / size_of::<T::Vector<S>>());
    for step in 0..a.matrix.0.nrows() {
        let row = a.row_at(step);
        for part in 0..parts {
            let groups = vectors(simd, x).as_chunks::<N>().0;
            // The terms leave the right-hand side one by one, as in the reference BLAS, but with the signs reversed.
            let (zero, mut sums) = (T::splat(simd, T::zero()), groups[row * parts + part]);
            for sum in &mut sums {
                *sum = T::minus(simd, zero, *sum);
            }
            for column in (0..step).map(|done| a.row_at(done)) {
                // Neither negated nor conjugated, so that it is broadcast from memory.
                let factor = T::splat(simd, a.matrix.0[(row, column)]);
                for (sum, solved) in sums.iter_mut().zip(&groups[column * parts + part]) {
                    *sum = match a.matrix.1 {
                        Conj::Yes => T::conj_mul_add(simd, factor, *solved, *sum),
                        Conj::No => T::mul_add(simd, factor, *solved, *sum),
                    };
                }
            }
            for (x, sum) in vectors_mut(simd, x).as_chunks_mut::<N>().0[row * parts + part].iter_mut().zip(sums) {
                *x = T::minus(simd, zero, sum);
            }
        }
        if !a.has_unit_diagonal {
            divide_in(simd, &mut x[row * width..][..width], a.entry(row, row));
        }
    }
}
