//! Similarities that make eigenvalues easier to find, as in `gebal`.

use std::ops::Range;

use crate::field::{largest_part, norm, scale, two_to};
use crate::{Field, Matrix, Side};

pub(crate) struct Balance {
    /// Outside these rows, the balanced matrix is triangular.
    pub active: Range<usize>,
    /// The row of the original that each one was.
    order: Vec<usize>,
    scales: Vec<f64>,
}

impl Balance {
    /// Moves to the ends the rows and the columns that show an eigenvalue by having no other entry.
    pub fn by_permuting<T: Field>(a: &mut Matrix<T>) -> Self {
        let size = a.rows();
        let mut balance = Self { active: 0..size, order: Vec::from_iter(0..size), scales: vec![1.0; size] };
        while balance.isolate_rows(a) {}
        while balance.isolate_columns(a) {}
        balance
    }

    fn isolate_rows<T: Field>(&mut self, a: &mut Matrix<T>) -> bool {
        let before = self.active.clone();
        for row in before.clone().rev() {
            if self.active.clone().all(|column| column == row || a[(row, column)].is_zero()) {
                self.active.end -= 1;
                self.swap(a, row, self.active.end);
            }
        }
        self.active != before
    }

    fn isolate_columns<T: Field>(&mut self, a: &mut Matrix<T>) -> bool {
        let before = self.active.clone();
        for column in before.clone() {
            if self.active.clone().all(|row| column == row || a[(row, column)].is_zero()) {
                self.swap(a, column, self.active.start);
                self.active.start += 1;
            }
        }
        self.active != before
    }

    fn swap<T: Field>(&mut self, a: &mut Matrix<T>, first: usize, second: usize) {
        a.swap_rows(first, second);
        a.swap_columns(first, second);
        self.order.swap(first, second);
    }

    /// Scales by powers of two until each row is about as long as its column.
    pub fn equilibrate<T: Field>(&mut self, a: &mut Matrix<T>) {
        // Each change shrinks the norm, so this ends.
        while self.active.clone().filter(|index| self.equilibrate_one(a, *index)).count() > 0 {}
    }

    fn equilibrate_one<T: Field>(&mut self, a: &mut Matrix<T>, index: usize) -> bool {
        const LIMIT: f64 = two_to(900);
        let (row, column) = (a.row(index), a.column(index));
        let (r, c) = (norm(&row[self.active.clone()]), norm(&column[self.active.clone()]));
        if r == 0.0 || c == 0.0 {
            return false;
        }
        let highest = LIMIT / largest_part(column).max(self.scales[index]).max(1.0);
        let lowest = largest_part(&row).max(1.0 / self.scales[index]).max(1.0) / LIMIT;
        let mut factor = 1.0;
        while c * factor < r / factor / 2.0 && factor < highest {
            factor *= 2.0;
        }
        while c * factor / 2.0 >= r / factor && factor > lowest {
            factor /= 2.0;
        }
        if c * factor + r / factor >= 0.95 * (c + r) {
            return false;
        }
        self.scales[index] *= factor;
        scale(a.column_mut(index), factor);
        (0..a.columns()).for_each(|column| a[(index, column)] = a[(index, column)] / factor);
        a[(index, index)] = row[index];
        true
    }

    /// Takes left or right vectors of the balanced matrix to those of the original.
    pub fn undo<T: Field>(&self, vectors: &Matrix<T>, side: Side) -> Matrix<T> {
        let mut original = vectors.clone();
        for column in 0..vectors.columns() {
            for ((x, row), scale) in vectors.column(column).iter().zip(&self.order).zip(&self.scales) {
                original[(*row, column)] = if side == Side::Left { *x / *scale } else { *x * *scale };
            }
        }
        original
    }
}
