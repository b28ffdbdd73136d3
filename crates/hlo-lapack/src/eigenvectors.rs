//! Eigenvalues and eigenvectors of a general matrix, from its Schur form.

use num_complex::Complex64;

use crate::balance::Balance;
use crate::field::{add_multiple, first_largest, largest_part, norm, scale, scale_to_one, two_to};
use crate::{Field, Info, Matrix, Precision, Schur, Side, Vectors};

/// Each vector is a column of length 1, whose largest entry is real. A side that was not asked for is empty.
#[derive(Clone, Debug)]
pub struct Eigen {
    pub values: Vec<Complex64>,
    pub left: Matrix<Complex64>,
    pub right: Matrix<Complex64>,
}

pub fn geev<T: Field>(mut a: Matrix<T>, sides: &[Side], precision: Precision) -> Result<Eigen, Info> {
    if !a.is_finite() {
        return Err(Info::NOT_FINITE);
    }
    let factor = a.scale_into_range();
    let mut balance = Balance::by_permuting(&mut a);
    balance.equilibrate(&mut a);
    let schur = Schur::of(a, balance.active.clone(), Vectors::wanted_if(!sides.is_empty()), precision)?;
    let mut values = schur.eigenvalues();
    let vectors = |side| {
        if !sides.contains(&side) {
            return Matrix::identity(0, 0);
        }
        let mut vectors = balance.undo(&eigenvectors(&schur, side, precision), side);
        for (column, value) in values.iter().enumerate() {
            normalize(vectors.column_mut(column), T::IS_COMPLEX, *value);
        }
        vectors
    };
    let (left, right) = (vectors(Side::Left), vectors(Side::Right));
    scale(&mut values, 1.0 / factor);
    Ok(Eigen { values, left, right })
}

/// The left eigenvectors are the right ones of the adjoint, which is upper triangular again once reversed.
fn eigenvectors<T: Field>(schur: &Schur<T>, side: Side, precision: Precision) -> Matrix<Complex64> {
    let Schur { form, vectors } = schur;
    if side == Side::Right {
        return right_eigenvectors(schur, Complex64::ONE, precision);
    }
    let mirrored = Schur { form: form.adjoint().reversed(), vectors: vectors.clone().reversed() };
    right_eigenvectors(&mirrored, -Complex64::I, precision).reversed()
}

/// The vector of the first of a conjugate pair is multiplied by `phase`.
fn right_eigenvectors<T: Field>(schur: &Schur<T>, phase: Complex64, precision: Precision) -> Matrix<Complex64> {
    let (t, basis): (Matrix<Complex64>, Matrix<Complex64>) = (schur.form.map(T::into), schur.vectors.map(T::into));
    let mut vectors = Matrix::from_fn(t.rows(), t.rows(), |_, _| Complex64::ZERO);
    for (column, value) in schur.eigenvalues().into_iter().enumerate() {
        if column > 0 && t[(column, column - 1)] != Complex64::ZERO {
            let [first, second] = vectors.two_columns(column - 1, column);
            second.iter_mut().zip(first).for_each(|(second, first)| *second = first.conj());
            continue;
        }
        let mut x = vec![Complex64::ZERO; column];
        if column + 1 < t.rows() && t[(column + 1, column)] != Complex64::ZERO {
            let (above, below) = (t[(column, column + 1)].re, t[(column + 1, column)].re);
            let (re, im) = if above.abs() >= below.abs() { (1.0, value.im / above) } else { (-value.im / below, 1.0) };
            x.extend([phase * re, phase * Complex64::new(0.0, im)]);
        } else {
            x.push(Complex64::ONE);
        }
        substitute(&t, value, &mut x, column, precision);
        x.iter().enumerate().for_each(|(row, x)| add_multiple(vectors.column_mut(column), *x, basis.column(row)));
    }
    vectors
}

/// Completes a null vector of `t - value`, of which `x` has the entries from `solved` on.
///
/// A repeated eigenvalue makes a pivot zero, which is then taken to be as large as the rounding errors.
fn substitute(t: &Matrix<Complex64>, value: Complex64, x: &mut [Complex64], mut solved: usize, precision: Precision) {
    let least = (precision.ulp() * value.l1_norm()).max(precision.smallest_normal() / precision.ulp());
    let floored = |pivot: Complex64| if pivot.l1_norm() < least { least.into() } else { pivot };
    let mut end = x.len();
    while solved > 0 {
        let (rest, known) = x.split_at_mut(solved);
        (solved..end).for_each(|column| add_multiple(rest, -known[column - solved], t.column(column)));
        end = solved;
        let last = solved - 1;
        if last > 0 && t[(last, last - 1)] != Complex64::ZERO {
            solved -= 2;
            let mut upper = [t[(solved, solved)] - value, t[(solved, last)]];
            let mut lower = [t[(last, solved)], t[(last, last)] - value];
            if lower[0].l1_norm() > upper[0].l1_norm() {
                (upper, lower) = (lower, upper);
                x.swap(solved, last);
            }
            let factor = lower[0].over(upper[0]);
            x[last] -= factor * x[solved];
            divide_entry(x, last, floored(lower[1] - factor * upper[1]));
            x[solved] -= upper[1] * x[last];
            divide_entry(x, solved, upper[0]);
        } else {
            solved -= 1;
            divide_entry(x, last, floored(t[(last, last)] - value));
        }
    }
}

/// First shrinks the whole vector, if the quotient would be too large to work with.
fn divide_entry(x: &mut [Complex64], index: usize, pivot: Complex64) {
    if x[index].l1_norm() * two_to(-60) > pivot.l1_norm() {
        scale(x, scale_to_one(x[index].l1_norm()));
        scale(x, pivot.l1_norm());
    }
    x[index] = x[index].over(pivot);
}

/// The largest entry becomes positive for a complex matrix, and keeps the sign of its real part for a real one.
fn normalize(vector: &mut [Complex64], is_complex: bool, value: Complex64) {
    scale(vector, scale_to_one(largest_part(vector)));
    scale(vector, 1.0 / norm(vector));
    if is_complex || value.im != 0.0 {
        let largest = first_largest(vector.iter().map(|x| x.norm_sqr()));
        let entry = vector[largest];
        let is_negative = !is_complex && entry.re < 0.0;
        let phase = entry.conj() / if is_negative { -entry.norm() } else { entry.norm() };
        vector.iter_mut().for_each(|x| *x *= phase);
        vector[largest].im = 0.0;
    }
}
