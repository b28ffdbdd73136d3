//! Cholesky, LU, QR and the solves, beside `hlo-lapack`.

use hlo_ir::Routine;
use hlo_ir::ops::{Transposition, TriangularSolve};
use hlo_lapack::Triangle;

use crate::harness::{Dense, ELEMENTS, kept, noise, product, row_of};

/// On both sides of the size of a leaf and of a block.
const SHAPES: [[usize; 2]; 14] = [
    [0, 3],
    [3, 0],
    [1, 1],
    [1, 40],
    [40, 1],
    [5, 5],
    [17, 17],
    [33, 32],
    [20, 150],
    [65, 65],
    [300, 40],
    [140, 270],
    [290, 131],
    [270, 270],
];

#[test]
fn cholesky_reads_and_writes_one_triangle() {
    for (element, lower) in ELEMENTS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        for order in [0, 1, 2, 17, 32, 33, 100, 129, 300] {
            let is_read = |row, column| row == column || (row > column) == lower;
            let a = element.random(order, order, order as f64 + 1.0);
            let a = Dense::from_fn(order, order, |i, j| if is_read(i, j) { a[(i, j)] } else { f64::NAN.into() });
            let mut expected = a.clone();
            hlo_lapack::potrf(&mut expected, if lower { Triangle::Lower } else { Triangle::Upper }).unwrap();
            let found = element.run(&Routine::Cholesky { lower }, &[&a])[0].matrix(order, order);
            element.assert_close(&found, &kept(&expected, is_read), 20);

            let a = element.random(order, order, order as f64 + 1.0);
            let results = element.run(&Routine::Potrf { lower }, &[&a]);
            let both = Dense::from_fn(order, order, |i, j| if is_read(i, j) { found[(i, j)] } else { a[(i, j)] });
            assert!(results[0].matrix(order, order) == both && results[1].integers() == [0]);
        }
    }
}

#[test]
fn cholesky_names_the_first_pivot_that_is_not_positive() {
    for (element, (order, row)) in ELEMENTS.into_iter().flat_map(|it| [(it, (3, 0)), (it, (60, 41)), (it, (300, 200))])
    {
        let mut a = element.random(order, order, order as f64 + 1.0);
        (a[(row, row)], a[(row + 1, row + 1)]) = (0.0.into(), (-5.0).into());
        assert_eq!(element.run(&Routine::Potrf { lower: true }, &[&a])[1].integers(), [row as i32 + 1]);
        assert!(element.run(&Routine::Cholesky { lower: true }, &[&a])[0].reals().iter().all(|it| it.is_nan()));
    }
}

#[test]
fn lu_has_lapacks_pivots_and_goes_past_a_zero_one() {
    for (element, [m, n]) in ELEMENTS.into_iter().flat_map(|it| SHAPES.map(|shape| (it, shape))) {
        for zero_column in [n, m.min(n) / 2] {
            let a = kept(&element.random(m, n, 0.0), |_, column| column != zero_column);
            let (results, mut expected) = (element.run(&Routine::Getrf, &[&a]), a.clone());
            let (pivots, status) = hlo_lapack::getrf(&mut expected);
            assert_eq!(results[1].integers(), Vec::from_iter(pivots.iter().map(|row| *row as i32 + 1)));
            assert_eq!(results[2].integers(), [status.err().map_or(0, |info| info.0)]);
            element.assert_close(&results[0].matrix(m, n), &expected, 20 * m);
        }
    }
}

#[test]
fn every_kind_of_triangular_system_is_solved() {
    let transpositions = [Transposition::None, Transposition::Transpose, Transposition::Adjoint];
    for (element, kind) in ELEMENTS.into_iter().flat_map(|it| (0..24).map(move |kind| (it, kind))) {
        let [left_side, lower, unit_diagonal] = [1, 2, 4].map(|bit| kind & bit != 0);
        let op = TriangularSolve { left_side, lower, unit_diagonal, transpose_a: transpositions[kind / 8] };
        for [order, count] in [[0, 2], [2, 0], [1, 1], [7, 3], [70, 1], [33, 17], [100, 230], [300, 2]] {
            let is_read = |row, column| if row == column { !unit_diagonal } else { (row > column) == lower };
            let entry = |i, j| if i == j { noise(i, j) + 2.0 } else { noise(i, j) / order as f64 };
            let given = element.matrix(order, order, |i, j| if is_read(i, j) { entry(i, j) } else { f64::NAN.into() });
            let a = Dense::from_fn(
                order,
                order,
                |i, j| if is_read(i, j) { given[(i, j)] } else { f64::from(i == j).into() },
            );
            let a = [a.clone(), a.transposed(), a.adjoint()][kind / 8].clone();
            let b = if left_side { element.random(order, count, 0.0) } else { element.random(count, order, 0.0) };
            let x = element.run(&Routine::Trsm(op.clone()), &[&given, &b])[0].matrix(b.rows(), b.columns());
            element.assert_close(&if left_side { product(&a, &x) } else { product(&x, &a) }, &b, 20);
        }
    }
}

#[test]
fn qr_has_lapacks_reflectors_at_any_scale() {
    for (element, [m, n]) in ELEMENTS.into_iter().flat_map(|it| SHAPES.map(|shape| (it, shape))) {
        let extreme = 2f64.powi(if element.is_single() { 100 } else { 900 });
        for scale in [1.0, 0.0, extreme, 1.0 / extreme].into_iter().take(if m * n < 5000 { 4 } else { 1 }) {
            let (a, k) = (element.matrix(m, n, |i, j| noise(i, j) * scale), m.min(n));
            let (results, mut expected) = (element.run(&Routine::Geqrf, &[&a]), a.clone());
            let (factors, taus) = (results[0].matrix(m, n), results[1].matrix(1, k));
            element.assert_close(&taus, &row_of(&hlo_lapack::geqrf(&mut expected)), 50 * m);
            for is_r in [true, false] {
                let [found, expected] = [&factors, &expected].map(|it| kept(it, |i, j| (i <= j) == is_r));
                element.assert_close(&found, &expected, 50 * m);
            }
            for (columns, reflectors) in [(k, k), (m, k), (k, k / 2)] {
                let stored = element.matrix(m, columns, |i, j| if j < n { factors[(i, j)] } else { f64::NAN.into() });
                let (taus, routine) =
                    (&taus.elements()[..reflectors], Routine::Ungqr { reflectors: reflectors as i64 });
                let q = element.run(&routine, &[&stored, &row_of(taus)])[0].matrix(m, columns);
                element.assert_close(&q, &hlo_lapack::ungqr(&stored, taus), 100);
            }
        }
    }
}

#[test]
fn tridiagonal_systems_pivot_and_report_a_zero_pivot() {
    for element in ELEMENTS {
        for (order, width, scale) in [(1, 1, 1.0), (2, 0, 1.0), (20, 1, 1.0), (9, 5, 1.0), (4, 2, 0.0)] {
            let bands = [0, 1, 2].map(|band| element.matrix(1, order, |_, column| noise(band, column) * scale));
            let mut b = element.random(order, width, 0.0);
            let results = element.run(&Routine::Gtsv, &[&bands[0], &bands[1], &bands[2], &b]);
            let [mut below, mut diagonal, mut above] = bands.map(|band| band.elements().to_vec());
            let status = hlo_lapack::gtsv([&mut below[1..], &mut diagonal, &mut above[..order - 1]], &mut b);
            assert_eq!(results[4].integers(), [status.err().map_or(0, |info| info.0)]);
            element.assert_close(&results[3].matrix(order, width), &b, 1000);
            for (found, band) in results.iter().zip([below, diagonal, above]) {
                element.assert_close(&found.matrix(1, order), &row_of(&band), 1000);
            }
        }
    }
}
