//! The Schur form, by QR iteration on a Hessenberg matrix, as in `lahqr`.

mod complex;
mod real;

use std::ops::Range;

use num_complex::Complex64;

use crate::balance::Balance;
use crate::reflector::{Reflector, product};
use crate::{Field, Info, Matrix, Precision, Side, Vectors, hessenberg};

/// `vectors form vectorsᴴ`. A real form has a 2×2 block, with equal diagonal entries, for each conjugate pair.
#[derive(Clone, Debug)]
pub struct Schur<T> {
    pub form: Matrix<T>,
    pub vectors: Matrix<T>,
}

pub fn gees<T: Field>(mut a: Matrix<T>, precision: Precision) -> Result<Schur<T>, Info> {
    if !a.is_finite() {
        return Err(Info::NO_CONVERGENCE);
    }
    let factor = a.scale_into_range();
    let balance = Balance::by_permuting(&mut a);
    let Schur { mut form, vectors } = Schur::of(a, balance.active.clone(), Vectors::Wanted, precision)?;
    form.scale(1.0 / factor);
    Ok(Schur { form, vectors: balance.undo(&vectors, Side::Right) })
}

/// Where an exceptional shift is taken from. One comes every so often, to break a cycle.
#[derive(Clone, Copy, PartialEq)]
enum Exceptional {
    Top,
    Bottom,
}

impl<T: Field> Schur<T> {
    /// Of a finite matrix that is already triangular outside `active`.
    pub(crate) fn of(
        mut a: Matrix<T>,
        active: Range<usize>,
        vectors: Vectors,
        precision: Precision,
    ) -> Result<Self, Info> {
        let (size, reflectors) = (a.rows(), hessenberg::reduce(&mut a, active.clone()));
        a.clear_below(1);
        let vectors = if vectors == Vectors::Wanted {
            product(&reflectors, Matrix::identity(size, size))
        } else {
            Matrix::identity(0, size)
        };
        let mut schur = Self { form: a, vectors };
        let (mut end, mut sweeps) = (active.end, 0);
        while end > active.start {
            let split = (active.start + 1..end).rfind(|row| schur.splits_before(*row, &active, precision));
            split.inspect(|row| schur.form[(*row, row - 1)] = T::zero());
            let block = split.unwrap_or(active.start)..end;
            if block.len() == 1 || block.len() == 2 && !T::IS_COMPLEX {
                if block.len() == 2 {
                    real::standardize_pair(&mut schur, block.start, precision);
                }
                (end, sweeps) = (block.start, 0);
                continue;
            }
            sweeps += 1;
            if sweeps > 30 * active.len().max(10) {
                return Err(Info::at(end - 1));
            }
            let exceptional = match sweeps % 20 {
                0 => Some(Exceptional::Bottom),
                10 => Some(Exceptional::Top),
                _ => None,
            };
            match T::IS_COMPLEX {
                true => complex::sweep(&mut schur, block, exceptional, precision),
                false => real::sweep(&mut schur, block, exceptional, precision),
            }
        }
        Ok(schur)
    }

    /// In the order of the diagonal. Of a conjugate pair, the one with the positive imaginary part comes first.
    pub fn eigenvalues(&self) -> Vec<Complex64> {
        let t = &self.form;
        let mut values: Vec<Complex64> = (0..t.rows()).map(|row| t[(row, row)].into()).collect();
        for row in (1..t.rows()).filter(|row| !t[(*row, row - 1)].is_zero()) {
            let imaginary = t[(row, row - 1)].abs().sqrt() * t[(row - 1, row)].abs().sqrt();
            (values[row - 1].im, values[row].im) = (imaginary, -imaginary);
        }
        values
    }

    /// Whether the subdiagonal entry of this row can be taken for zero, by the test of Ahues and Tisseur.
    fn splits_before(&self, row: usize, active: &Range<usize>, precision: Precision) -> bool {
        let (h, ulp) = (&self.form, precision.ulp());
        let (size, tiny) = (|row, column| h[(row, column)].l1_norm(), f64::MIN_POSITIVE * active.len() as f64 / ulp);
        let (below, above) = (h[(row, row - 1)].abs(), size(row - 1, row));
        let mut neighbours = size(row - 1, row - 1) + size(row, row);
        if neighbours == 0.0 {
            let rows = [row - 1, row + 1].into_iter().filter(|row| (active.start + 1..active.end).contains(row));
            neighbours = rows.map(|row| size(row, row - 1)).sum();
        }
        let (corner, gap) = (size(row, row), (h[(row - 1, row - 1)] - h[(row, row)]).l1_norm());
        let scale = below.max(above) + corner.max(gap);
        let product = |x: f64, y: f64| x.min(y) * (x.max(y) / scale);
        below <= tiny || below <= ulp * neighbours && product(below, above) <= tiny.max(ulp * product(corner, gap))
    }

    /// Starts a bulge with a reflector made from `first_column`, and chases it off the end of `rows`.
    fn chase(&mut self, rows: Range<usize>, first_column: Vec<T>) {
        let (h, width) = (&mut self.form, first_column.len());
        let mut reflector = Reflector::annihilating(rows.start, first_column).0;
        if rows.start > 0 {
            // The rest of that column is negligible.
            h[(rows.start, rows.start - 1)] *= T::one() - reflector.tau.conj();
        }
        for row in rows.start..rows.end - 1 {
            let end = rows.end.min(row + width);
            if row > rows.start {
                reflector = Reflector::in_column(h, row..end, row - 1);
                h.column_mut(row - 1)[row + 1..end].fill(T::zero());
            }
            reflector.apply_adjoint(h, row..h.columns());
            reflector.apply_on_right(h, 0..rows.end.min(end + 1));
            let height = self.vectors.rows();
            reflector.apply_on_right(&mut self.vectors, 0..height);
        }
    }
}
