//! A large symmetric tridiagonal matrix, solved by `faer` and given the signs of `stedc`.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use faer::diag::{DiagMut, DiagRef};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd};
use faer::{Mat, Par};

use super::{Tridiagonal, iteration};
use crate::field::{largest_part, norm, scale, scale_to_one};
use crate::{LEAF_SIZE, Matrix, Precision};

pub(super) fn eigenpairs(t: &Tridiagonal, precision: Precision) -> Option<(Vec<f64>, Matrix<f64>)> {
    let (size, mut t) = (t.len(), t.clone());
    let factor = scale_to_one(largest_part(&t.diagonal).max(largest_part(&t.off_diagonal)));
    scale(&mut t.diagonal, factor);
    scale(&mut t.off_diagonal, factor);

    let (mut values, mut vectors) = (vec![0.0; size], Mat::zeros(size, size));
    let scratch = self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    tridiagonal_self_adjoint_evd(
        DiagRef::from_slice(&t.diagonal),
        DiagRef::from_slice(&[&t.off_diagonal[..], &[0.0]].concat()),
        DiagMut::from_slice_mut(&mut values),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .ok()?;
    let mut vectors = Matrix::from_fn(size, size, |row, column| vectors[(row, column)]);

    let tolerance = 8.0 * precision.roundoff() * largest_part(&values);
    let levels = size.div_ceil(LEAF_SIZE).next_power_of_two().ilog2();
    Signs { t, vectors: &mut vectors, tolerance, precision }.settle(0..size, levels, Vec::from_iter(0..size));
    scale(&mut values, 1.0 / factor);
    vectors.is_finite().then_some((values, vectors))
}

/// Follows the tree of cuts that `stedc` makes.
struct Signs<'a> {
    /// Less the updates of rank one that the cuts so far took out.
    t: Tridiagonal,
    vectors: &'a mut Matrix<f64>,
    tolerance: f64,
    precision: Precision,
}

impl Signs<'_> {
    /// A vector from the secular equation has a negative product with the update. A deflated one, which is negligible
    /// at the cut, keeps the sign that it got in its half.
    fn settle(&mut self, rows: Range<usize>, levels: u32, columns: Vec<usize>) {
        if columns.is_empty() {
            return;
        }
        if levels == 0 {
            if let Ok((_, leaf)) = iteration::eigenpairs(self.t.block(rows.clone()), self.precision) {
                for column in columns {
                    let sign = leaf.sign_of_nearest_column(&self.vectors.column(column)[rows.clone()]);
                    scale(self.vectors.column_mut(column), sign);
                }
            }
            return;
        }
        let cut = rows.start + rows.len() / 2;
        let link = self.t.off_diagonal[cut - 1];
        self.t.diagonal[cut - 1..=cut].iter_mut().for_each(|entry| *entry -= link.abs());
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for column in columns {
            let v = self.vectors.column_mut(column);
            let product = v[cut - 1] + link.signum() * v[cut];
            match () {
                () if (SQRT_2 * link * product).abs() > self.tolerance => scale(v, -product.signum()),
                () if norm(&v[rows.start..cut]) > norm(&v[cut..rows.end]) => above.push(column),
                () => below.push(column),
            }
        }
        self.settle(rows.start..cut, levels - 1, above);
        self.settle(cut..rows.end, levels - 1, below);
    }
}
