//! Each factorization multiplies back to its matrix, with unitary factors, on matrices that trouble such algorithms.
//! `testdata/traps/lapack_*.mlir` hold LAPACK's own signs and orders.

use hlo_lapack::*;
use num_complex::Complex64;

type Dense = Matrix<Complex64>;

/// On both sides of the size at which divide and conquer begins.
const SIZES: [usize; 9] = [0, 1, 2, 3, 4, 9, 25, 26, 140];
const SCALES: [f64; 3] = [1.0, 1e-300, 1e300];

fn noise(row: usize, column: usize) -> f64 {
    let mixed = (row as u64 * 1_000_003 + column as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 11) as f64 / 2f64.powi(52) - 1.0
}

/// Calls `check` with each kind of matrix of this shape, with entries of about 1.
fn each_matrix<T: Field>(rows: usize, columns: usize, mut check: impl FnMut(&str, Matrix<T>)) {
    let unit = if T::IS_COMPLEX { T::real(-1.0).sqrt() } else { T::zero() };
    let random = |row: usize, column: usize| T::real(noise(row, column)) + unit * noise(column + 999, row);
    let flag = |is_set: bool| T::real(f64::from(is_set));
    type Entry<'a, T> = &'a dyn Fn(usize, usize) -> T;
    let kinds: [(&str, Entry<T>); 11] = [
        ("random", &random),
        ("zero", &|_, _| T::zero()),
        ("identity", &|row, column| flag(row == column)),
        ("ones", &|_, _| T::one()),
        ("rank two", &|row, column| random(row, 0) * random(1, column) + random(row, 2) * random(3, column)),
        ("graded", &|row, column| random(row, column) * 0.1f64.powi((row + column) as i32)),
        ("Hilbert", &|row, column| T::real(1.0 / (row + column + 1) as f64)),
        ("Jordan", &|row, column| flag(row == column || row == column + 1)),
        ("cycle", &|row, column| flag(row == (column + 1) % rows)),
        ("sparse", &|row, column| flag(noise(row, column) > 0.8)),
        ("Wilkinson", &|row, column| {
            flag(row.abs_diff(column) == 1) + flag(row == column) * (row % 21).abs_diff(10) as f64
        }),
    ];
    for (kind, entry) in kinds {
        check(&format!("{kind} {rows}x{columns}"), Matrix::from_fn(rows, columns, entry));
    }
}

fn scaled<T: Field>(a: &Matrix<T>, factor: f64) -> Matrix<T> {
    Matrix::from_fn(a.rows(), a.columns(), |row, column| a[(row, column)] * factor)
}

fn dense<T: Field>(a: &Matrix<T>) -> Dense {
    Matrix::from_fn(a.rows(), a.columns(), |row, column| a[(row, column)].into())
}

fn times<T: Field, U: Field>(a: &Matrix<T>, b: &Matrix<U>) -> Dense {
    let (a, b) = (dense(a), dense(b));
    Matrix::from_fn(a.rows(), b.columns(), |row, column| (0..b.rows()).map(|k| a[(row, k)] * b[(k, column)]).sum())
}

fn diagonal<T: Field>(rows: usize, columns: usize, values: &[T], scale: f64) -> Matrix<T> {
    Matrix::from_fn(rows, columns, |row, column| if row == column { values[row] / scale } else { T::zero() })
}

#[track_caller]
fn assert_close<T: Field>(name: &str, found: &Dense, expected: &Matrix<T>) {
    let (expected, tolerance) = (dense(expected), 1e-13 * found.rows().max(found.columns()) as f64);
    assert_eq!((found.rows(), found.columns()), (expected.rows(), expected.columns()), "{name}");
    for (found, expected) in found.elements().iter().zip(expected.elements()) {
        assert!((found - expected).norm() <= tolerance, "{name}: {found} for {expected}");
    }
}

#[track_caller]
fn assert_orthonormal<T: Field>(name: &str, q: &Matrix<T>) {
    assert_close(name, &times(&q.adjoint(), q), &Dense::identity(q.columns(), q.columns()));
}

/// The largest size is too slow to try at every scale.
fn scales(size: usize) -> impl Iterator<Item = f64> {
    SCALES.into_iter().take(if size > 100 { 1 } else { SCALES.len() })
}

fn qr<T: Field>() {
    for (rows, columns) in [(0, 0), (3, 0), (1, 1), (4, 4), (9, 4), (30, 26)] {
        each_matrix::<T>(rows, columns, |name, a| {
            for scale in SCALES {
                let mut packed = scaled(&a, scale);
                let (taus, order) = geqp3(&mut packed, &vec![false; columns]);
                let upper = |row, column| if row <= column { packed[(row, column)] / scale } else { T::zero() };
                let (q, r) = (ungqr(&packed, &taus), Matrix::from_fn(columns, columns, upper));
                let permuted = Matrix::from_fn(rows, columns, |row, column| a[(row, order[column])]);
                assert_orthonormal(name, &q);
                assert_close(name, &times(&q, &r), &permuted);
                assert_close(
                    name,
                    &dense(&unmqr(&packed, &taus, true, permuted)),
                    &Matrix::from_fn(rows, columns, upper),
                );
            }
        });
    }
}

fn hermitian<T: Field>() {
    for size in SIZES {
        each_matrix::<T>(size, size, |name, a| {
            let a = Matrix::from_fn(size, size, |row, column| a[(row, column)] + a[(column, row)].conj());
            for (scale, triangle) in scales(size).zip([Triangle::Lower, Triangle::Upper, Triangle::Lower]) {
                let (values, vectors) = heevd(&scaled(&a, scale), triangle, Precision::Double).expect(name);
                assert!(values.is_sorted(), "{name}");
                assert_orthonormal(name, &vectors);
                assert_close(name, &times(&a, &vectors), &times(&vectors, &diagonal(size, size, &values, scale)));
            }
        });
    }
}

fn singular<T: Field>() {
    let oblong = [(0, 3), (3, 0), (1, 5), (5, 1), (4, 5), (5, 4), (3, 9), (9, 3), (27, 30), (60, 27)];
    for (rows, columns) in SIZES.map(|size| (size, size)).into_iter().chain(oblong) {
        each_matrix::<T>(rows, columns, |name, a| {
            let ways = [
                (SvdVectors::Full, SvdMethod::Gesdd),
                (SvdVectors::Thin, SvdMethod::Gesvd),
                (SvdVectors::Thin, SvdMethod::Gesdd),
            ];
            for (scale, (vectors, method)) in scales(rows).zip(ways) {
                let Svd { u, values, v } = svd(scaled(&a, scale), vectors, method, Precision::Double).expect(name);
                assert!(values.iter().rev().is_sorted() && values.iter().all(|value| *value >= 0.0), "{name}");
                assert_orthonormal(name, &u);
                assert_orthonormal(name, &v);
                let middle = diagonal(u.columns(), v.columns(), &values, scale);
                assert_close(name, &times(&times(&u, &middle), &v.adjoint()), &a);
                let alone = svd(a.clone(), SvdVectors::None, method, Precision::Double).expect(name).values;
                assert_close(name, &dense(&diagonal(u.columns(), v.columns(), &alone, 1.0)), &middle);
            }
        });
    }
}

fn general<T: Field>() {
    for size in SIZES.into_iter().filter(|size| *size < 100) {
        each_matrix::<T>(size, size, |name, a| {
            for scale in SCALES {
                let Schur { form, vectors } = gees(scaled(&a, scale), Precision::Double).expect(name);
                assert_orthonormal(name, &vectors);
                assert_close(name, &times(&a, &vectors), &times(&vectors, &scaled(&form, 1.0 / scale)));
                let subdiagonals = usize::from(!T::IS_COMPLEX);
                assert!((0..size).all(|row| (0..row.saturating_sub(subdiagonals)).all(|at| form[(row, at)].is_zero())));

                let Eigen { values, left, right } =
                    geev(scaled(&a, scale), &[Side::Left, Side::Right], Precision::Double).expect(name);
                let values = diagonal(size, size, &values, scale);
                assert_close(name, &times(&a, &right), &times(&right, &values));
                assert_close(name, &times(&left.adjoint(), &a), &times(&values, &left.adjoint()));
                for lengths in [&left, &right].map(|vectors| times(&vectors.adjoint(), vectors)) {
                    assert!((0..size).all(|at| (lengths[(at, at)].re - 1.0).abs() < 1e-13), "{name}");
                }
            }
        });
    }
}

#[test]
fn qr_factors() {
    qr::<f64>();
    qr::<Complex64>();
}

#[test]
fn hermitian_eigenpairs() {
    hermitian::<f64>();
    hermitian::<Complex64>();
}

#[test]
fn singular_vectors() {
    singular::<f64>();
    singular::<Complex64>();
}

#[test]
fn schur_forms_and_eigenpairs() {
    general::<f64>();
    general::<Complex64>();
}

#[test]
fn a_matrix_that_is_not_finite_is_reported() {
    for bad in [f64::NAN, f64::INFINITY] {
        let a = Matrix::from_fn(30, 30, |row, column| if (row, column) == (7, 5) { bad } else { noise(row, column) });
        assert_eq!(svd(a.clone(), SvdVectors::Full, SvdMethod::Gesdd, Precision::Double).err(), Some(Info(-4)));
        assert_eq!(geev(a.clone(), &[Side::Left, Side::Right], Precision::Double).err(), Some(Info(-4)));
        assert!(gees(a.clone(), Precision::Double).is_err());
        assert!(heevd(&a, Triangle::Lower, Precision::Double).is_err());
        assert!(heevd(&a, Triangle::Upper, Precision::Double).is_ok());
    }
}

#[test]
fn a_complex_pivot_may_be_huge_or_tiny() {
    for size in [1.5e308, 1e160, 1e-170, 1e-320] {
        let pivot = Complex64::new(size, size);
        let mut a = Matrix::from_columns(2, 1, &[pivot, pivot.conj()]);
        assert_eq!(getrf(&mut a), (vec![0], Ok(())));
        assert_eq!(a[(1, 0)], -Complex64::I);

        let mut b = Matrix::from_columns(1, 1, &[pivot.conj()]);
        assert_eq!(gtsv([&mut [], &mut [pivot], &mut []], &mut b), Ok(()));
        assert_eq!(b[(0, 0)], -Complex64::I);
    }
}

#[test]
fn a_singular_tridiagonal_system_is_reported_or_perturbed() {
    let mut b = Matrix::from_columns(2, 1, &[1.0, 0.0]);
    assert_eq!(gtsv([&mut [1.0], &mut [1.0, 1.0], &mut [1.0]], &mut b.clone()), Err(Info(2)));
    solve_perturbed([&mut [1.0], &mut [1.0, 1.0], &mut [1.0]], &mut b, Precision::Double);
    assert_eq!(b.elements(), [1.0 / f64::EPSILON + 1.0, -1.0 / f64::EPSILON]);
}
