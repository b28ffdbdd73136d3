//! Divide and conquer for real tridiagonal and bidiagonal matrices. It makes the cuts of `stedc` and `bdsdc`, so its
//! vectors have their signs. Values are in `f64`, and vectors in the precision of the input.

mod merge;
mod secular;

use std::f64::consts::FRAC_1_SQRT_2;

use faer::MatMut;
use faer::reborrow::ReborrowMut;
use hlo_lapack::{Bidiagonal, Info, LEAF_SIZE, Matrix, Rotation, Triangle, Tridiagonal};

use self::merge::{Merge, rotate};
use crate::element::Element;
use crate::matrix::column_mut;
use crate::vector::{largest_part, scale_to_one};

/// Halves of a larger order run in parallel.
const PARALLEL_ORDER: usize = 64;

/// A block of a band matrix. The values replace its diagonal, and the vectors go to the first of `matrices`, which start
/// as the identity. The last two are scratch memory.
struct Part<'a, R, const N: usize> {
    diagonal: &'a mut [f64],
    off_diagonal: &'a [f64],
    matrices: [MatMut<'a, R>; N],
}

impl<R: Element, const N: usize> Part<'_, R, N> {
    /// Solves the rows before `cut`, but for `skipped` of them, and those from it on.
    fn solve_halves(
        &mut self,
        [cut, skipped]: [usize; 2],
        solve: impl Fn(Part<R, N>) -> Result<(), Info> + Sync,
    ) -> Result<(), Info> {
        let (is_parallel, (top, bottom)) = (self.diagonal.len() > PARALLEL_ORDER, self.diagonal.split_at_mut(cut));
        let mut corners =
            self.matrices.each_mut().map(|it| it.rb_mut().split_at_mut(cut, cut)).map(|it| [Some(it.0), Some(it.3)]);
        let mut half = |index: usize, diagonal, off_diagonal| {
            let matrices = corners.each_mut().map(|it| it[index].take().expect("each half is taken once"));
            (Some(Part { diagonal, off_diagonal, matrices }), Ok(()))
        };
        let mut halves = [
            half(0, &mut top[..cut - skipped], &self.off_diagonal[..cut - 1]),
            half(1, bottom, &self.off_diagonal[cut..]),
        ];
        hlo_threads::for_each_chunk(&mut halves, if is_parallel { 1 } else { 2 }, |_, halves| {
            halves.iter_mut().for_each(|(part, status)| *status = part.take().map_or(Ok(()), &solve));
        });
        halves[0].1.and(halves[1].1)
    }
}

/// The eigenvalues, in no particular order. `matrices` are the identity, which becomes the vectors, and scratch memory.
pub(crate) fn eigenpairs<R: Element>(t: Tridiagonal, mut matrices: [MatMut<R>; 3]) -> Result<Vec<f64>, Info> {
    let (blocks, Tridiagonal { mut diagonal, mut off_diagonal }) = (t.blocks(R::PRECISION), t);
    for rows in blocks {
        let (d, e) = (&mut diagonal[rows.clone()], &mut off_diagonal[rows.start..rows.end - 1]);
        // Deflation is by an absolute tolerance, for entries up to 1.
        let largest = if rows.len() > LEAF_SIZE { largest_part(d).max(largest_part(e)) } else { 1.0 };
        d.iter_mut().chain(&mut *e).for_each(|entry| *entry /= largest);
        let matrices = matrices.each_mut().map(|it| it.rb_mut().get_mut(rows.clone(), rows.clone()));
        let levels = rows.len().div_ceil(LEAF_SIZE).next_power_of_two().ilog2();
        divide_tridiagonal(Part { diagonal: d, off_diagonal: e, matrices }, levels)?;
        d.iter_mut().for_each(|value| *value *= largest);
    }
    Ok(diagonal)
}

fn divide_tridiagonal<R: Element>(mut part: Part<R, 3>, levels: u32) -> Result<(), Info> {
    if levels == 0 {
        let leaf = Tridiagonal { diagonal: part.diagonal.to_vec(), off_diagonal: part.off_diagonal.to_vec() };
        let (values, vectors) = leaf.eigenpairs(R::PRECISION)?;
        part.diagonal.copy_from_slice(&values);
        store(part.matrices[0].rb_mut(), &vectors);
        return Ok(());
    }
    let (order, cut) = (part.diagonal.len(), part.diagonal.len() / 2);
    let link = part.off_diagonal[cut - 1];
    part.diagonal[cut - 1..=cut].iter_mut().for_each(|entry| *entry -= link.abs());
    part.solve_halves([cut, 0], |half| divide_tridiagonal(half, levels - 1))?;
    let Part { diagonal: values, matrices: [q, gathered, inner], .. } = part;
    let at_cut = |column| if column < cut { q[(cut - 1, column)].re() } else { link.signum() * q[(cut, column)].re() };
    let z = Vec::from_iter((0..order).map(|column| at_cut(column) * FRAC_1_SQRT_2));
    let tolerance = 8.0 * R::PRECISION.roundoff() * largest_part(values).max(largest_part(&z));
    Merge { values, z, rho: 2.0 * link.abs(), z_row: None, cut, tolerance }.run(&mut [q], [gathered, inner]);
    Ok(())
}

/// The singular values, in no particular order. `matrices` are two identities, which become the right and the left
/// vectors, and scratch memory.
pub(crate) fn svd<R: Element>(
    mut b: Bidiagonal,
    side: Triangle,
    mut matrices: [MatMut<R>; 4],
) -> Result<Vec<f64>, Info> {
    let rotations = if side == Triangle::Lower { b.change_side() } else { Vec::new() };
    let levels = (b.diagonal.len() / (LEAF_SIZE + 1)).ilog2() + 1;
    let lent = matrices.each_mut().map(|it| it.rb_mut());
    divide_bidiagonal(Part { diagonal: &mut b.diagonal, off_diagonal: &b.off_diagonal, matrices: lent }, levels)?;
    // A few vectors at a time, which stay in L1.
    for first in (0..b.diagonal.len()).step_by(8) {
        let mut some = matrices[1].rb_mut().get_mut(.., first..b.diagonal.len().min(first + 8)).transpose_mut();
        let rows = rotations.iter().enumerate().rev();
        rows.for_each(|(row, rotation)| rotate(some.rb_mut(), [row, row + 1], rotation.inverse()));
    }
    Ok(b.diagonal)
}

/// A part with an off-diagonal entry in its last row has one more column, and the last right vector is its null vector.
fn divide_bidiagonal<R: Element>(mut part: Part<R, 4>, levels: u32) -> Result<(), Info> {
    let (rows, columns) = (part.diagonal.len(), part.off_diagonal.len() + 1);
    if levels == 0 {
        let leaf = Bidiagonal { diagonal: part.diagonal.to_vec(), off_diagonal: part.off_diagonal.to_vec() };
        let svd = leaf.leaf_svd(R::PRECISION)?;
        part.diagonal.copy_from_slice(&svd.values);
        part.matrices.iter_mut().zip([svd.v, svd.u]).for_each(|(to, vectors)| store(to.rb_mut(), &vectors));
        return Ok(());
    }
    let (row, cut) = (rows / 2, rows / 2 + 1);
    part.solve_halves([cut, 1], |half| divide_bidiagonal(half, levels - 1))?;
    let Part { diagonal: values, off_diagonal, matrices: [mut v, u, gathered, inner] } = part;
    let largest = largest_part(values).max(off_diagonal[row].abs());
    let factor = scale_to_one(largest);
    values.iter_mut().for_each(|value| *value *= factor);
    let (alpha, beta) = (std::mem::take(&mut values[row]), off_diagonal[row] * factor);
    let at_cut = |column| if column < cut { alpha * v[(row, column)].re() } else { beta * v[(cut, column)].re() };
    let (mut z, tolerance) =
        (Vec::from_iter((0..columns).map(at_cut)), 8.0 * R::PRECISION.roundoff() * (largest * factor));
    let length = if columns > rows { z[row].hypot(z[rows]) } else { z[row] };
    if length.abs() > tolerance && columns > rows {
        rotate(v.rb_mut(), [row, rows], Rotation { cos: z[row] / length, sin: z[rows] / length });
    }
    z[row] = if length.abs() > tolerance { length } else { tolerance };
    let sides = &mut [v, u.get_mut(..rows, ..rows)];
    Merge { values, z, rho: 1.0, z_row: Some(row), cut, tolerance }.run(sides, [gathered, inner]);
    values.iter_mut().for_each(|value| *value /= factor);
    Ok(())
}

/// Into the top left corner of a column-major matrix.
pub(crate) fn store<T: Element>(mut to: MatMut<T>, from: &Matrix<f64>) {
    for (index, from) in from.elements().chunks(from.rows()).enumerate() {
        column_mut(to.rb_mut(), index).iter_mut().zip(from).for_each(|(to, from)| *to = T::real(*from));
    }
}
