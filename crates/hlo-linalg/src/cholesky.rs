//! The Cholesky factorization: blocks with lookahead, then recursion over matmul.

use std::sync::atomic::{AtomicUsize, Ordering};

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef};
use hlo_simd::dispatch;
use pulp::Simd;

use crate::element::Element;
use crate::matrix::{Shared, adjoint, copy, factor_blocks, is_large, plain, run_of, subtract_product};
use crate::triangular::Triangular;
use crate::vector::{vectors, vectors_mut};
use crate::workspace::Tile;

const LEAF: usize = 32;
/// Nothing further than this from the diagonal is written in the other triangle.
pub(crate) const BLOCK: usize = 128;

/// Replaces the lower triangle with the factor. Stops at the first row whose pivot is not positive, and gives it. NaN is
/// no such failure, and spreads.
pub(crate) fn factor<T: Element>(a: MatMut<T>) -> Option<usize> {
    let order = a.nrows();
    if order <= BLOCK {
        return factor_panel(a).err();
    }
    let (a, failure) = (Shared::new(a), AtomicUsize::new(usize::MAX));
    // Panels are factored one after another, so a smaller matrix has narrower ones.
    let width = if order < 8 * BLOCK { BLOCK / 2 } else { BLOCK };
    let block = |index| run_of(index, width, order);
    // SAFETY: a task writes only its own block, and reads only a panel that is finished.
    let from_diagonal = |index| unsafe { a.part_mut(block(index).start..order, block(index)) };
    let has_failed_before = |panel: usize| failure.load(Ordering::Relaxed) < panel * width;
    let factor = |panel| {
        if !has_failed_before(panel)
            && let Err(row) = factor_panel(from_diagonal(panel))
        {
            failure.fetch_min(panel * width + row, Ordering::Relaxed);
        }
    };
    let update = |panel, index| {
        if has_failed_before(panel + 1) {
            return;
        }
        // SAFETY: as above.
        let panel = unsafe { a.columns(block(panel)) };
        subtract_square(from_diagonal(index), panel.get(block(index).start.., ..));
    };
    factor_blocks(is_large::<T>([order, order, order / 8]), [order.div_ceil(width); 2], &factor, &update);
    Some(failure.into_inner()).filter(|row| *row < order)
}

/// Subtracts the first columns of `l lᴴ`.
fn subtract_square<T: Element>(a: MatMut<T>, l: MatRef<T>) {
    let columns = a.ncols();
    subtract_product(a, plain(l), adjoint(l.get(..columns, ..)));
}

/// Factors the square at the top, and solves for what is below it.
fn factor_panel<T: Element>(a: MatMut<T>) -> Result<(), usize> {
    let order = a.ncols();
    let (mut square, below) = a.split_at_row_mut(order);
    if order <= LEAF {
        factor_leaf(square.rb_mut())?;
    } else {
        let cut = (order / 2).next_multiple_of(LEAF / 2);
        let (mut left, right) = square.rb_mut().split_at_col_mut(cut);
        factor_panel(left.rb_mut())?;
        let mut rest = right.get_mut(cut.., ..);
        subtract_square(rest.rb_mut(), left.rb().get(cut.., ..));
        factor_panel(rest).map_err(|row| cut + row)?;
    }
    // `x lᴴ = b` is `conj(l) xᵀ = bᵀ`.
    Triangular { matrix: (square.rb(), Conj::Yes), is_lower: true, has_unit_diagonal: false }
        .solve(below.transpose_mut());
    Ok(())
}

fn factor_leaf<T: Element>(a: MatMut<T>) -> Result<(), usize> {
    let (order, mut tile) = (a.nrows(), Tile::<{ LEAF * LEAF * 16 }>::new());
    let l = tile.zeros(order * LEAF);
    copy(MatMut::from_column_major_slice_with_stride_mut(l, order, order, LEAF), a.rb());
    dispatch!(factor_columns(l.as_chunks_mut().0))?;
    copy(a, MatRef::from_column_major_slice_with_stride(l, order, order, LEAF));
    Ok(())
}

/// Left-looking. Lanes above the diagonal are computed too, and never read.
#[inline(always)]
fn factor_columns<S: Simd, T: Element>(simd: S, l: &mut [[T; LEAF]]) -> Result<(), usize> {
    let (lanes, order) = (size_of::<T::Vector<S>>() / size_of::<T>(), l.len().min(LEAF));
    // They are stored last, since a vector that is loaded just after a scalar was stored in it has to wait.
    let mut roots = [T::zero(); LEAF];
    for step in 0..order {
        let (done, rest) = l.split_at_mut(step);
        let column = &mut rest[0];
        let square = done.iter().fold(column[step], |rest, earlier| rest - earlier[step].conj() * earlier[step]).re();
        if square <= 0.0 {
            return Err(step);
        }
        roots[step] = T::real(square.sqrt());
        for place in step / lanes..order.div_ceil(lanes) {
            let mut sum = vectors(simd, column)[place];
            for earlier in &*done {
                sum = T::mul_add(simd, T::splat(simd, -earlier[step].conj()), vectors(simd, earlier)[place], sum);
            }
            vectors_mut(simd, column)[place] = T::over_real(simd, sum, roots[step].re());
        }
    }
    (0..order).for_each(|step| l[step][step] = roots[step]);
    Ok(())
}
