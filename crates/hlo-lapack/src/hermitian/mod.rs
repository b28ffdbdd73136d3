//! The symmetric or Hermitian eigenproblem, by way of a real tridiagonal matrix.

mod divide_and_conquer;
mod iteration;

use std::ops::Range;

use crate::field::{add_multiple, dot, first_largest, scale};
use crate::reflector::{Reflector, product, taus};
use crate::{Field, Info, LEAF_SIZE, Matrix, Precision, Triangle};

/// A real symmetric matrix.
#[derive(Clone, Debug)]
pub struct Tridiagonal {
    pub diagonal: Vec<f64>,
    pub off_diagonal: Vec<f64>,
}

/// Reduces `a` to tridiagonal form. Leaves the reflectors in the triangle that it reads, and gives their `tau`s.
pub fn hetrd<T: Field>(a: &mut Matrix<T>, triangle: Triangle) -> (Tridiagonal, Vec<T>) {
    let (tridiagonal, reflectors) = reduce(a, triangle);
    let mut taus = taus(&reflectors);
    if triangle == Triangle::Upper {
        taus.reverse();
    }
    (tridiagonal, taus)
}

/// The eigenvalues in ascending order, and the eigenvectors as columns.
pub fn heevd<T: Field>(a: &Matrix<T>, triangle: Triangle, precision: Precision) -> Result<(Vec<f64>, Matrix<T>), Info> {
    let size = a.rows();
    let mut a = Matrix::from_fn(size, size, |row, column| match () {
        () if row == column => T::real(a[(row, row)].re()),
        () if (row > column) == (triangle == Triangle::Lower) => a[(row, column)],
        () => T::zero(),
    });
    if !a.is_finite() {
        return Err(Info::NO_CONVERGENCE);
    }
    let factor = a.scale_into_range();
    let (tridiagonal, reflectors) = reduce(&mut a, triangle);
    let (mut values, vectors) = tridiagonal.eigenpairs(precision)?;
    scale(&mut values, 1.0 / factor);
    let orient = |a: Matrix<T>| if triangle == Triangle::Upper { a.reversed() } else { a };
    Ok((values, orient(product(&reflectors, orient(vectors.map(T::real))))))
}

/// The upper triangle is reduced from its last column, so its reflectors are those of the reversed matrix.
fn reduce<T: Field>(a: &mut Matrix<T>, triangle: Triangle) -> (Tridiagonal, Vec<Reflector<T>>) {
    let size = a.rows();
    if triangle == Triangle::Upper {
        let mut reversed = a.clone().reversed();
        let (mut tridiagonal, reflectors) = reduce(&mut reversed, Triangle::Lower);
        *a = reversed.reversed();
        tridiagonal.diagonal.reverse();
        tridiagonal.off_diagonal.reverse();
        return (tridiagonal, reflectors);
    }
    let step = |start: usize| {
        let reflector = Reflector::in_column(a, start..size, start - 1);
        if !reflector.tau.is_zero() {
            reflect_both_sides(a, &reflector);
        }
        reflector
    };
    let reflectors = (1..size).map(step).collect();
    (0..size).for_each(|row| a[(row, row)] = T::real(a[(row, row)].re()));
    let band = |offset: usize| (offset..size).map(|row| a[(row, row - offset)].re()).collect();
    (Tridiagonal { diagonal: band(0), off_diagonal: band(1) }, reflectors)
}

/// `a = Hᴴ a H`, as an update of rank two to the lower triangle.
fn reflect_both_sides<T: Field>(a: &mut Matrix<T>, Reflector { start, vector: v, tau }: &Reflector<T>) {
    let mut w = vec![T::zero(); v.len()];
    for (index, column) in (*start..a.rows()).enumerate() {
        let (diagonal, below) = (a[(column, column)].re(), &a.column(column)[column + 1..]);
        w[index] += v[index] * diagonal + dot(below, &v[index + 1..]);
        add_multiple(&mut w[index + 1..], v[index], below);
    }
    w.iter_mut().for_each(|w| *w *= *tau);
    let correction = *tau * dot(&w, v) * -0.5;
    add_multiple(&mut w, correction, v);
    for (index, column) in (*start..a.rows()).enumerate() {
        let target = &mut a.column_mut(column)[column..];
        add_multiple(target, -w[index].conj(), &v[index..]);
        add_multiple(target, -v[index].conj(), &w[index..]);
    }
}

impl Tridiagonal {
    fn len(&self) -> usize {
        self.diagonal.len()
    }

    fn block(&self, rows: Range<usize>) -> Self {
        Self {
            off_diagonal: self.off_diagonal[rows.start..rows.end - 1].to_vec(),
            diagonal: self.diagonal[rows].to_vec(),
        }
    }

    /// Whether the entry between this row and the next can be taken for zero.
    fn splits_after(&self, row: usize, precision: Precision) -> bool {
        let mean = self.diagonal[row].abs().sqrt() * self.diagonal[row + 1].abs().sqrt();
        self.off_diagonal[row].abs() <= precision.roundoff() * mean + f64::MIN_POSITIVE.sqrt()
    }

    /// The blocks that have no negligible off-diagonal entry.
    pub fn blocks(&self, precision: Precision) -> Vec<Range<usize>> {
        let ends = (1..=self.len()).filter(|end| *end == self.len() || self.splits_after(end - 1, precision));
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
    }

    /// In ascending order.
    pub fn eigenpairs(&self, precision: Precision) -> Result<(Vec<f64>, Matrix<f64>), Info> {
        let size = self.len();
        let (mut values, mut vectors) = (Vec::new(), Matrix::identity(size, size));
        for rows in self.blocks(precision) {
            let block = self.block(rows.clone());
            let divided = (rows.len() > LEAF_SIZE).then(|| divide_and_conquer::eigenpairs(&block, precision));
            let (block_values, block_vectors) =
                divided.flatten().map_or_else(|| iteration::eigenpairs(block, precision), Ok)?;
            values.extend(block_values);
            for (index, column) in rows.clone().enumerate() {
                vectors.column_mut(column)[rows.clone()].copy_from_slice(block_vectors.column(index));
            }
        }
        // Selection sort, which leaves equal eigenvalues in LAPACK's order.
        for place in 0..size {
            let least = place + first_largest(values[place..].iter().map(|value| -value));
            values.swap(place, least);
            vectors.swap_columns(place, least);
        }
        Ok((values, vectors))
    }
}
