//! Eigenvalues and singular values by their residuals, and the signs of vectors beside `hlo-lapack`.

use hlo_ir::Routine;
use hlo_lapack::{Precision, SvdMethod, SvdVectors, Triangle};
use num_complex::Complex64;

use crate::harness::{Dense, ELEMENTS, Element, kept, noise, product, row_of};

/// Matrices that deflate in each way, or that need scaling.
fn hard_matrices(element: Element, m: usize, n: usize) -> Vec<Dense> {
    let extreme = 2f64.powi(if element.is_single() { 110 } else { 1000 });
    let entries: [&dyn Fn(usize, usize) -> Complex64; 10] = [
        &noise,
        &|_, _| 0.0.into(),
        &|_, _| 1.0.into(),
        &|i, j| f64::from(i == j).into(),
        &|i, j| f64::from(i.abs_diff(j) == 1).into(),
        // Wilkinson's matrices, glued together.
        &|i, j| match i.abs_diff(j) {
            0 => ((i % 21).abs_diff(10) as f64).into(),
            1 => if i.max(j) % 21 == 0 { 1e-6 } else { 1.0 }.into(),
            _ => 0.0.into(),
        },
        &|i, j| noise(i, j) * 1e-5 + f64::from(i == j),
        &|i, j| noise(i, j) * 0.7f64.powi((i + j) as i32),
        &|i, j| noise(i, j) * extreme,
        &|i, j| noise(i, j) / extreme,
    ];
    entries[..if m * n > 20_000 { 1 } else { entries.len() }].iter().map(|entry| element.matrix(m, n, entry)).collect()
}

/// A backward error is relative to the 2-norm, which is the largest of the values.
#[track_caller]
fn assert_rebuilds(element: Element, a: &Dense, u: &Dense, values: &[f64], v: &Dense) {
    let scaled = Dense::from_fn(u.rows(), values.len(), |row, column| u[(row, column)] * values[column]);
    let thin = Dense::from_fn(values.len(), v.rows(), |row, column| v[(column, row)].conj());
    let norm = values.iter().fold(0.0, |norm, value| value.abs().max(norm));
    element.assert_within(&product(&scaled, &thin), a, 50 + values.len(), norm);
}

#[track_caller]
fn assert_orthonormal(element: Element, q: &Dense) {
    element.assert_close(&product(&q.adjoint(), q), &Dense::identity(q.columns(), q.columns()), 30 + q.rows());
}

#[test]
fn eigenpairs_rebuild_their_matrix() {
    for (element, n) in ELEMENTS.into_iter().flat_map(|it| [0, 1, 2, 3, 25, 26, 53, 105, 260].map(|n| (it, n))) {
        for (a, lower) in hard_matrices(element, n, n).iter().flat_map(|a| [(a, true), (a, false)]) {
            let whole = Dense::from_fn(n, n, |i, j| match () {
                () if i == j => a[(i, i)].re.into(),
                () if (i > j) == lower => a[(i, j)],
                () => a[(j, i)].conj(),
            });
            let [results, alone] =
                [true, false].map(|has_vectors| element.run(&Routine::Heevd { lower, has_vectors }, &[a]));
            let (q, values) = (results[0].matrix(n, n), results[1].reals());
            assert!(values.is_sorted() && results[2].integers() == [0] && alone[2].integers() == [0]);
            assert_orthonormal(element, &q);
            assert_rebuilds(element, &whole, &q, &values, &q);
            element.assert_close(&row_of(&alone[1].reals()), &row_of(&values), 30 + n);
        }
    }
}

fn gesdd(has_vectors: bool, [u_columns, vt_rows]: [usize; 2]) -> Routine {
    Routine::Gesdd { has_vectors, u_columns: u_columns as i64, vt_rows: vt_rows as i64 }
}

#[test]
fn singular_triples_rebuild_their_matrix() {
    let shapes = [[0, 3], [1, 1], [4, 1], [3, 3], [9, 7], [26, 26], [70, 53], [130, 40], [105, 105], [270, 200]];
    for (element, [m, n]) in ELEMENTS.into_iter().flat_map(|it| shapes.map(|shape| (it, shape))) {
        for a in hard_matrices(element, m, n).into_iter().flat_map(|a| [a.adjoint(), a]) {
            let (m, n, k) = (a.rows(), a.columns(), m.min(n));
            let alone = element.run(&gesdd(false, [k, k]), &[&a]);
            for counts in [[k, k], [m, n]] {
                let results = element.run(&gesdd(true, counts), &[&a]);
                let (u, v) = (results[2].matrix(m, counts[0]), results[3].matrix(counts[1], n).adjoint());
                let values = results[1].reals();
                assert!(values.iter().rev().is_sorted() && values.iter().all(|value| *value >= 0.0));
                assert!(results[4].integers() == [0] && alone[4].integers() == [0]);
                [&u, &v].into_iter().for_each(|side| assert_orthonormal(element, side));
                assert_rebuilds(element, &a, &u, &values, &v);
                element.assert_close(&row_of(&alone[1].reals()), &row_of(&values), 50 + k);
            }
        }
    }
}

/// In `f64`, where no vector of a random matrix is near enough to deflating for rounding to decide.
#[test]
fn vectors_have_the_signs_of_the_interpreter() {
    for element in ELEMENTS.into_iter().filter(|it| !it.is_single()) {
        for (n, lower) in [(1, true), (6, false), (30, true), (60, false)] {
            let (a, triangle) = (element.random(n, n, 0.0), if lower { Triangle::Lower } else { Triangle::Upper });
            let found = element.run(&Routine::Heevd { lower, has_vectors: true }, &[&a])[0].matrix(n, n);
            element.assert_close(&found, &hlo_lapack::heevd(&a, triangle, Precision::Double).unwrap().1, 10_000);
        }
        for [m, n] in [[1, 1], [7, 6], [30, 30], [40, 55], [30, 90], [90, 30]] {
            let (a, k) = (element.random(m, n, 0.0), m.min(n));
            let found = element.run(&gesdd(true, [k, k]), &[&a])[2].matrix(m, k);
            let expected = hlo_lapack::svd(a, SvdVectors::Thin, SvdMethod::Gesdd, Precision::Double).unwrap();
            element.assert_close(&found, &expected.u, 10_000);
        }
    }
}

#[test]
fn a_diagonal_matrix_has_exact_values() {
    for element in ELEMENTS {
        let a = kept(&element.matrix(30, 30, |i, _| (i as f64).into()), |i, j| i == j);
        let values = Vec::from_iter((0..30).map(f64::from));
        assert_eq!(element.run(&Routine::Heevd { lower: true, has_vectors: false }, &[&a])[1].reals(), values);
        assert!(element.run(&gesdd(false, [30, 30]), &[&a])[1].reals().iter().rev().eq(&values));
    }
}

#[test]
fn input_that_is_not_finite_gives_nan_and_an_info() {
    for (element, bad) in ELEMENTS.into_iter().flat_map(|it| [(it, f64::NAN), (it, f64::NEG_INFINITY)]) {
        let mut a = element.random(40, 40, 0.0);
        a[(30, 3)] = bad.into();
        let heevd = |lower| Routine::Heevd { lower, has_vectors: true };
        for (routine, first, info) in [(heevd(true), 0, 1), (gesdd(true, [40, 40]), 1, -4)] {
            let mut results = element.run(&routine, &[&a]);
            assert_eq!(results.pop().unwrap().integers(), [info]);
            assert!(results[first..].iter().flat_map(|it| it.reals()).all(f64::is_nan));
        }
        assert_eq!(element.run(&heevd(false), &[&a])[2].integers(), [0]);
    }
}
