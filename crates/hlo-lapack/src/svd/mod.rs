//! The singular value decomposition, by way of a real bidiagonal matrix.

mod divide_and_conquer;
mod iteration;
mod pair;

use crate::field::{first_largest, scale};
use crate::qr::triangularize;
use crate::reflector::{Reflector, product};
use crate::rotation::Rotation;
use crate::{Field, Info, LEAF_SIZE, Matrix, Precision, Triangle, Vectors};

/// `u diag(values) vᴴ`, with the values in descending order.
#[derive(Clone, Debug)]
pub struct Svd<T> {
    pub u: Matrix<T>,
    pub values: Vec<f64>,
    pub v: Matrix<T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SvdVectors {
    /// `u` and `v` are empty.
    None,
    /// A column for each singular value.
    Thin,
    /// Both are square.
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SvdMethod {
    Gesdd,
    Gesvd,
}

pub fn svd<T: Field>(
    mut a: Matrix<T>,
    vectors: SvdVectors,
    method: SvdMethod,
    precision: Precision,
) -> Result<Svd<T>, Info> {
    if !a.is_finite() {
        return Err(Info::NOT_FINITE);
    }
    let factor = a.scale_into_range();
    // A wide matrix is its adjoint's problem, with the sides exchanged.
    let is_wide = a.rows() < a.columns();
    let mut tall = if is_wide { a.adjoint() } else { a };
    let (long, short) = (tall.rows(), tall.columns());
    let (mut outer, mut is_adjoint) = (Vec::new(), is_wide);
    if long >= method.qr_threshold(short, T::IS_COMPLEX) && short > 0 {
        outer = triangularize(&mut tall);
        tall.clear_below(0);
        tall = tall.in_identity(short, short);
        (tall, is_adjoint) = (if is_wide { tall.adjoint() } else { tall }, false);
    }
    let (bidiagonal, [mut left, mut right]) = bidiagonalize(tall);
    if is_adjoint {
        (left, right) = (right, left);
    }
    let triangle = if is_adjoint { Triangle::Lower } else { Triangle::Upper };
    let Svd { u, mut values, v } = bidiagonal.svd(triangle, vectors != SvdVectors::None, method, precision)?;
    scale(&mut values, 1.0 / factor);

    let expand = |inner: Matrix<f64>, reflectors: &[Reflector<T>], is_long_side: bool| {
        let (rows, inner) = (if is_long_side { long } else { short }, inner.map(T::real));
        let columns = if vectors == SvdVectors::Full { rows } else { short };
        match vectors {
            SvdVectors::None => Matrix::identity(0, 0),
            _ if is_long_side && !outer.is_empty() => {
                product(&outer, product(reflectors, inner).in_identity(rows, columns))
            }
            _ => product(reflectors, inner.in_identity(rows, columns)),
        }
    };
    Ok(Svd { u: expand(u, &left, !is_wide), values, v: expand(v, &right, is_wide) })
}

impl Svd<f64> {
    fn swap(&mut self, first: usize, second: usize) {
        self.values.swap(first, second);
        self.u.swap_columns(first, second);
        self.v.swap_columns(first, second);
    }

    /// Descending if `direction` is positive.
    fn selection_sort(&mut self, direction: f64) {
        for place in 0..self.values.len() {
            self.swap(place, place + first_largest(self.values[place..].iter().map(|value| value * direction)));
        }
    }
}

impl SvdMethod {
    /// The length of the long side from which a QR factorization comes first.
    pub fn qr_threshold(self, short: usize, is_complex: bool) -> usize {
        match self {
            Self::Gesdd if is_complex => short * 17 / 9,
            Self::Gesdd => short * 11 / 6,
            Self::Gesvd => short * 8 / 5,
        }
    }
}

/// The upper bidiagonal form of a tall matrix, and the reflectors on its left and on its right.
fn bidiagonalize<T: Field>(mut a: Matrix<T>) -> (Bidiagonal, [Vec<Reflector<T>>; 2]) {
    let (rows, columns) = (a.rows(), a.columns());
    let (mut diagonal, mut off_diagonal, mut left, mut right) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for step in 0..columns {
        let reflector = Reflector::in_column(&mut a, step..rows, step);
        reflector.apply_adjoint(&mut a, step + 1..columns);
        diagonal.push(a[(step, step)].re());
        left.push(reflector);
        if step + 1 < columns {
            let row = (step + 1..columns).map(|column| a[(step, column)].conj()).collect();
            let (reflector, beta) = Reflector::annihilating(step + 1, row);
            reflector.apply_on_right(&mut a, step + 1..rows);
            off_diagonal.push(beta);
            right.push(reflector);
        }
    }
    (Bidiagonal { diagonal, off_diagonal }, [left, right])
}

/// Upper bidiagonal, unless said otherwise.
#[derive(Clone)]
pub struct Bidiagonal {
    pub diagonal: Vec<f64>,
    pub off_diagonal: Vec<f64>,
}

impl Bidiagonal {
    fn len(&self) -> usize {
        self.diagonal.len()
    }

    pub fn svd(
        mut self,
        triangle: Triangle,
        wants_vectors: bool,
        method: SvdMethod,
        precision: Precision,
    ) -> Result<Svd<f64>, Info> {
        let rotations = if triangle == Triangle::Lower { self.change_side() } else { Vec::new() };
        let divides = wants_vectors && method == SvdMethod::Gesdd;
        let mut svd = match self.diagonal[..] {
            // Unlike the iteration, this puts the sign in `u`.
            [only] if divides => {
                let entry = |value: f64| Matrix::from_columns(1, 1, &[value]);
                Svd { u: entry(only.signum()), values: vec![only.abs()], v: entry(1.0) }
            }
            _ => {
                let divided = (divides && self.len() > LEAF_SIZE).then(|| divide_and_conquer::svd(&self, precision));
                divided
                    .flatten()
                    .map_or_else(|| iteration::svd(self, Vectors::wanted_if(wants_vectors), precision), Ok)?
            }
        };
        if divides {
            // `bdsdc` sorts upward and then down again, which settles the order of equal values.
            svd.selection_sort(-1.0);
            svd.selection_sort(1.0);
        }
        if wants_vectors {
            undo(&rotations, &mut svd.u);
        }
        Ok(svd)
    }

    /// As `lasdq` solves a leaf of divide and conquer. One with an off-diagonal entry in its last row has one more column,
    /// and the last column of `v` is its null vector.
    pub fn leaf_svd(mut self, precision: Precision) -> Result<Svd<f64>, Info> {
        let size = self.len();
        if self.off_diagonal.len() < size {
            return iteration::svd(self, Vectors::Wanted, precision);
        }
        let (right, left) = (self.change_side(), self.change_side());
        let mut svd = iteration::svd(self, Vectors::Wanted, precision)?;
        svd.v = svd.v.in_identity(size + 1, size + 1);
        undo(&left, &mut svd.u);
        undo(&right, &mut svd.v);
        Ok(svd)
    }

    /// Moves the off-diagonal to the other side of the diagonal, by a rotation of each row or column with the next.
    /// An entry past the last row is absorbed.
    pub fn change_side(&mut self) -> Vec<Rotation> {
        let Self { diagonal: d, off_diagonal: e } = self;
        let mut rotations = Vec::new();
        for row in 0..e.len() {
            let rotation;
            (rotation, d[row]) = Rotation::annihilating(d[row], e[row]);
            if let Some(next) = d.get_mut(row + 1) {
                (e[row], *next) = rotation.apply(0.0, *next);
            }
            rotations.push(rotation);
        }
        e.truncate(d.len().saturating_sub(1));
        rotations
    }
}

/// Takes left singular vectors back to before [`Bidiagonal::change_side`] made their matrix upper.
fn undo(rotations: &[Rotation], u: &mut Matrix<f64>) {
    rotations.iter().enumerate().rev().for_each(|(row, rotation)| rotation.inverse().apply_to_rows(u, row, row + 1));
}
