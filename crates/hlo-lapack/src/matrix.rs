//! A dense matrix in column-major order.

use std::ops::{Index, IndexMut};

use crate::Field;
use crate::field::{dot, first_largest, largest_part, scale, scale_to_one, two_to};

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T> {
    rows: usize,
    columns: usize,
    elements: Vec<T>,
}

/// The half of a matrix that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    Upper,
}

impl<T: Field> Matrix<T> {
    pub fn from_columns(rows: usize, columns: usize, elements: &[T]) -> Self {
        assert_eq!(elements.len(), rows * columns);
        Self { rows, columns, elements: elements.to_vec() }
    }

    pub fn from_fn(rows: usize, columns: usize, element: impl Fn(usize, usize) -> T) -> Self {
        let mut elements = Vec::with_capacity(rows * columns);
        for column in 0..if rows == 0 { 0 } else { columns } {
            elements.extend((0..rows).map(|row| element(row, column)));
        }
        Self { rows, columns, elements }
    }

    pub fn identity(rows: usize, columns: usize) -> Self {
        Self::from_fn(rows, columns, |row, column| if row == column { T::one() } else { T::zero() })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn elements(&self) -> &[T] {
        &self.elements
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)])
    }

    pub fn adjoint(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)].conj())
    }

    pub fn conjugated(mut self) -> Self {
        self.elements.iter_mut().for_each(|element| *element = element.conj());
        self
    }

    /// With the rows and the columns both in reverse order.
    pub(crate) fn reversed(mut self) -> Self {
        self.elements.reverse();
        self
    }

    pub(crate) fn map<U: Field>(&self, convert: impl Fn(T) -> U) -> Matrix<U> {
        Matrix::from_fn(self.rows, self.columns, |row, column| convert(self[(row, column)]))
    }

    /// The top left corner of an identity matrix of this size, replaced by `self`.
    pub(crate) fn in_identity(&self, rows: usize, columns: usize) -> Self {
        Self::from_fn(rows, columns, |row, column| match () {
            () if row < self.rows && column < self.columns => self[(row, column)],
            () if row == column => T::one(),
            () => T::zero(),
        })
    }

    /// Sets to zero all that lies more than `subdiagonals` below the diagonal.
    pub(crate) fn clear_below(&mut self, subdiagonals: usize) {
        for column in 0..self.columns {
            self.column_mut(column).iter_mut().skip(column + subdiagonals + 1).for_each(|x| *x = T::zero());
        }
    }

    pub(crate) fn column(&self, column: usize) -> &[T] {
        &self.elements[column * self.rows..][..self.rows]
    }

    pub(crate) fn column_mut(&mut self, column: usize) -> &mut [T] {
        &mut self.elements[column * self.rows..][..self.rows]
    }

    pub(crate) fn two_columns(&mut self, first: usize, second: usize) -> [&mut [T]; 2] {
        let ranges = [first, second].map(|column| column * self.rows..(column + 1) * self.rows);
        self.elements.get_disjoint_mut(ranges).expect("the columns differ")
    }

    pub(crate) fn row(&self, row: usize) -> Vec<T> {
        (0..self.columns).map(|column| self[(row, column)]).collect()
    }

    pub(crate) fn swap_columns(&mut self, first: usize, second: usize) {
        if first != second {
            let [first, second] = self.two_columns(first, second);
            first.swap_with_slice(second);
        }
    }

    pub(crate) fn swap_rows(&mut self, first: usize, second: usize) {
        (0..self.columns).for_each(|column| self.column_mut(column).swap(first, second));
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        scale(&mut self.elements, factor);
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.elements.iter().all(|element| element.is_finite())
    }

    /// Scales by a power of two, and gives it, so that products of two entries stay in range. A large matrix shrinks
    /// no more than it must, which would cost it its small entries.
    pub(crate) fn scale_into_range(&mut self) -> f64 {
        let to_one = scale_to_one(largest_part(&self.elements));
        let factor = if to_one > 1.0 { to_one } else { (to_one * two_to(450)).min(1.0) };
        self.scale(factor);
        factor
    }
}

impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.elements[column * self.rows + row]
    }
}

impl<T> IndexMut<(usize, usize)> for Matrix<T> {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.elements[column * self.rows + row]
    }
}

impl Matrix<f64> {
    /// The sign of the product of `vector` with the column that it is most nearly parallel to.
    pub(crate) fn sign_of_nearest_column(&self, vector: &[f64]) -> f64 {
        let products = Vec::from_iter((0..self.columns).map(|column| dot(self.column(column), vector)));
        products[first_largest(products.iter().map(|product| product.abs()))].signum()
    }
}
