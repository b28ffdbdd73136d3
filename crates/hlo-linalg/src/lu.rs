//! LU with partial pivoting, of a row-major matrix: blocks with lookahead, then recursion over matmul.

use std::sync::Mutex;

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};
use hlo_simd::dispatch;
use hlo_threads::Chunks;
use num_complex::ComplexFloat;
use pulp::Simd;

use crate::element::Element;
use crate::matrix::{Shared, column_mut, copy, factor_blocks, for_each, is_large, plain, run_of, subtract_product};
use crate::triangular::Triangular;
use crate::vector::{add_multiple_in, divide_in, line_start};
use crate::workspace::{Arena, Padded, stride};

/// The most columns that are eliminated one by one: of a tall panel, and of a matrix with as few rows.
const LEAF: usize = 16;
const SQUARE_LEAF: usize = 32;
const BLOCK: usize = 128;

pub(crate) struct Lu<'a, T> {
    /// For a column-major copy of a leaf.
    leaf: &'a mut [T],
}

impl<'a, T: Element> Lu<'a, T> {
    pub fn new(arena: &mut Arena<'a>, rows: usize, columns: usize) -> Self {
        Self { leaf: arena.take(stride::<T>(rows).saturating_mul(columns.min(LEAF)).max(SQUARE_LEAF * SQUARE_LEAF)) }
    }

    /// Leaves both factors in `a`, complete even if a pivot is zero, and the row that each step swapped with its own.
    pub fn factor(mut self, a: MatMut<T>, pivots: &mut [u32]) {
        let (rows, columns) = a.shape();
        if columns <= BLOCK {
            return self.halve(a, pivots);
        }
        let (steps, is_parallel) = (pivots.len(), is_large::<T>([rows, columns, pivots.len() / 4]));
        let (a, swaps, this) = (Shared::new(a), Chunks::new(pivots, BLOCK), Mutex::new(self));
        let block = |index| run_of(index, BLOCK, columns);
        // SAFETY: a task writes only its own block and its pivots, and reads only those of a panel that is finished.
        let below = |panel, index| unsafe { a.part_mut(panel * BLOCK..rows, block(index)) };
        let factor = |panel| {
            // SAFETY: as above.
            let pivots = unsafe { swaps.get_mut(panel) };
            this.lock().expect("no panel failed").halve(below(panel, panel), pivots);
        };
        let update = |panel, index| {
            // SAFETY: as above.
            let (factors, pivots) = unsafe { (a.columns(block(panel)), swaps.get(panel)) };
            eliminate(below(panel, index), factors.get(panel * BLOCK.., ..pivots.len()), pivots);
        };
        let panels = steps.div_ceil(BLOCK);
        factor_blocks(is_parallel, [panels, columns.div_ceil(BLOCK)], &factor, &update);
        for_each(is_parallel, panels - 1, &|index| {
            // SAFETY: as above.
            (index + 1..panels).for_each(|panel| swap_rows(below(panel, index), unsafe { swaps.get(panel) }));
        });
        pivots.iter_mut().enumerate().for_each(|(step, pivot)| *pivot += (step / BLOCK * BLOCK) as u32);
    }

    fn halve(&mut self, mut a: MatMut<T>, pivots: &mut [u32]) {
        let (rows, columns) = a.shape();
        if columns <= LEAF || rows.max(columns) <= SQUARE_LEAF {
            let stride = rows.next_multiple_of(T::LINE);
            let mut leaf = Padded { elements: &mut self.leaf[..stride * columns], stride, rows, columns };
            leaf.load(a.rb());
            dispatch!(eliminate_columns(&mut leaf, a.rb_mut(), pivots));
            return copy(a.get_mut(pivots.len().., ..), leaf.view().get(pivots.len().., ..));
        }
        let cut = (pivots.len() / 2).max(1).next_multiple_of(LEAF).min(rows);
        let ((mut left, mut right), (first, second)) = (a.split_at_col_mut(cut), pivots.split_at_mut(cut));
        self.halve(left.rb_mut(), first);
        eliminate(right.rb_mut(), left.rb(), first);
        if cut < rows {
            self.halve(right.get_mut(cut.., ..), second);
            swap_rows(left.get_mut(cut.., ..), second);
            second.iter_mut().for_each(|pivot| *pivot += cut as u32);
        }
    }
}

/// Does to `a` the steps that gave `factors`.
fn eliminate<T: Element>(mut a: MatMut<T>, factors: MatRef<T>, pivots: &[u32]) {
    swap_rows(a.rb_mut(), pivots);
    let ((mut top, bottom), (square, below)) = (a.split_at_row_mut(pivots.len()), factors.split_at_row(pivots.len()));
    Triangular::unit_lower(square).solve(top.rb_mut());
    subtract_product(bottom, plain(below), plain(top.rb()));
}

fn swap_rows<T: Element>(a: MatMut<T>, pivots: &[u32]) {
    #[inline(always)]
    fn swap<S: Simd, T: Element>(_: S, mut rows: MatMut<T>, pivots: &[u32]) {
        for (step, pivot) in pivots.iter().enumerate().filter(|(step, pivot)| *step != **pivot as usize) {
            let (before, from_pivot) = rows.rb_mut().split_at_col_mut(*pivot as usize);
            column_mut(before, step).swap_with_slice(column_mut(from_pivot, 0));
        }
    }
    dispatch!(swap(a.transpose_mut(), pivots))
}

/// Right-looking. Each pivot row moves to `finished`, so the lanes that it leaves behind need no mask.
#[inline(always)]
fn eliminate_columns<S: Simd, T: Element>(simd: S, a: &mut Padded<T>, finished: MatMut<T>, pivots: &mut [u32]) {
    let (stride, rows, mut finished) = (a.stride, a.rows, finished.transpose_mut());
    for (step, pivot) in pivots.iter_mut().enumerate() {
        let chosen = step + first_largest(&a.column(step)[step..rows]);
        *pivot = chosen as u32;
        let row = column_mut(finished.rb_mut(), step);
        let mut rest = &mut *a.elements;
        for entry in &mut *row {
            let column;
            (column, rest) = rest.split_at_mut(stride);
            *entry = column[chosen];
            column[chosen] = column[step];
        }
        if row[step].is_zero() {
            continue;
        }
        let (multipliers, mut rest) = a.elements[step * stride..].split_at_mut(stride);
        let start = line_start::<T>(step + 1);
        let multipliers = &mut multipliers[start..];
        divide_in(simd, multipliers, row[step]);
        for entry in &row[step + 1..] {
            let column;
            (column, rest) = rest.split_at_mut(stride);
            add_multiple_in(simd, &mut column[start..], -*entry, multipliers);
        }
    }
}

/// As in LAPACK, a NaN is chosen only if it comes first.
#[inline(always)]
fn first_largest<T: Element>(x: &[T]) -> usize {
    const RUN: usize = 64;
    if x[0].wide().is_nan() {
        return 0;
    }
    // The maximum of a run vectorises, and only the best run is searched.
    let (mut best, mut largest) = (0, 0);
    if x.len() > RUN {
        for (index, run) in x.chunks(RUN).enumerate() {
            let key = run.iter().fold(0, |key, x| x.size_key().max(key));
            if key > largest {
                (best, largest) = (index * RUN, key);
            }
        }
    }
    let (mut place, mut largest) = (best, 0);
    for (index, x) in (best..).zip(&x[best..x.len().min(best + RUN)]) {
        let key = x.size_key();
        (place, largest) = (std::hint::select_unpredictable(key > largest, index, place), key.max(largest));
    }
    place
}
