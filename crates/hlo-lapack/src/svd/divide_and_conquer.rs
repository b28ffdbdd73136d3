//! A large bidiagonal matrix, solved by `faer` and given the signs of `bdsdc`.

use std::ops::Range;

use faer::Mat;

use super::{Bidiagonal, Svd};
use crate::field::{largest_part, norm, scale, scale_to_one};
use crate::{LEAF_SIZE, Matrix, Precision};

pub(super) fn svd(b: &Bidiagonal, precision: Precision) -> Option<Svd<f64>> {
    let size = b.len();
    let factor = scale_to_one(largest_part(&b.diagonal).max(largest_part(&b.off_diagonal)));
    let dense = Mat::from_fn(size, size, |row, column| match column.wrapping_sub(row) {
        0 => b.diagonal[row] * factor,
        1 => b.off_diagonal[row] * factor,
        _ => 0.0,
    });
    let found = dense.svd().ok()?;
    let [u, v] = [found.U(), found.V()].map(|side| Matrix::from_fn(size, size, |row, column| side[(row, column)]));
    let mut svd = Svd { u, values: (0..size).map(|index| found.S()[index] / factor).collect(), v };
    let levels = (size / (LEAF_SIZE + 1)).ilog2() + 1;
    Signs { b, svd: &mut svd, precision }.settle(0..size, levels, Vec::from_iter(0..size));
    (svd.u.is_finite() && svd.v.is_finite()).then_some(svd)
}

/// Follows the tree of cuts that `bdsdc` makes.
struct Signs<'a> {
    b: &'a Bidiagonal,
    svd: &'a mut Svd<f64>,
    precision: Precision,
}

impl Signs<'_> {
    /// A left vector from the secular equation is negative in the row that was cut out. A deflated one, which is
    /// negligible there, keeps the sign that it got in its half.
    fn settle(&mut self, rows: Range<usize>, levels: u32, columns: Vec<usize>) {
        if columns.is_empty() {
            return;
        }
        if levels == 0 {
            if let Some(leaf) = self.left_vectors(rows.clone()) {
                for column in columns {
                    self.multiply(column, leaf.sign_of_nearest_column(&self.svd.u.column(column)[rows.clone()]));
                }
            }
            return;
        }
        let cut = rows.start + rows.len() / 2;
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for column in columns {
            let u = self.svd.u.column(column);
            match () {
                () if u[cut].abs() > 8.0 * self.precision.roundoff() => self.multiply(column, -u[cut].signum()),
                () if norm(&u[rows.start..cut]) > norm(&u[cut..rows.end]) => above.push(column),
                () => below.push(column),
            }
        }
        self.settle(rows.start..cut, levels - 1, above);
        self.settle(cut + 1..rows.end, levels - 1, below);
    }

    /// Every leaf but the last has one more column than rows.
    fn left_vectors(&self, rows: Range<usize>) -> Option<Matrix<f64>> {
        let off_diagonal = self.b.off_diagonal[rows.start..rows.end.min(self.b.len() - 1)].to_vec();
        let leaf = Bidiagonal { diagonal: self.b.diagonal[rows].to_vec(), off_diagonal };
        Some(leaf.leaf_svd(self.precision).ok()?.u)
    }

    fn multiply(&mut self, column: usize, sign: f64) {
        scale(self.svd.u.column_mut(column), sign);
        scale(self.svd.v.column_mut(column), sign);
    }
}
