//! Every routine in every element type.

mod factors;
mod harness;
mod spectral;

use hlo_ir::Routine;
use hlo_ir::ops::{Transposition, TriangularSolve};

use self::harness::{Dense, ELEMENTS, Element, noise};

/// The bytes of each result of each routine on square matrices.
fn run_all(element: Element, matrices: &[Dense]) -> Vec<Vec<u8>> {
    let order = matrices[0].rows();
    let taus = vec![element.random(1, order, 0.0); matrices.len()];
    let solve =
        TriangularSolve { left_side: true, lower: true, unit_diagonal: false, transpose_a: Transposition::None };
    let order = order as i64;
    let calls: [(_, &[&[Dense]]); 7] = [
        (Routine::Potrf { lower: true }, &[matrices]),
        (Routine::Trsm(solve), &[matrices, matrices]),
        (Routine::Getrf, &[matrices]),
        (Routine::Geqrf, &[matrices]),
        (Routine::Ungqr { reflectors: order }, &[matrices, &taus]),
        (Routine::Heevd { lower: true, has_vectors: true }, &[matrices]),
        (Routine::Gesdd { has_vectors: true, u_columns: order, vt_rows: order }, &[matrices]),
    ];
    calls.iter().flat_map(|(routine, operands)| element.run_batch(routine, operands)).map(|it| it.0).collect()
}

#[test]
fn bits_do_not_depend_on_the_number_of_threads() {
    for element in ELEMENTS {
        let a = [element.random(530, 530, 100.0)];
        let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(on(1).install(|| run_all(element, &a)) == on(3).install(|| run_all(element, &a)), "{element:?}");
    }
}

#[test]
fn a_matrix_does_not_depend_on_its_batch_and_nothing_panics() {
    for (element, order) in ELEMENTS.into_iter().flat_map(|it| [(it, 5), (it, 37), (it, 135)]) {
        let largest = if element.is_single() { f32::MAX.into() } else { f64::MAX };
        let with =
            |entry: f64| element.matrix(order, order, |i, j| if (i + j) % 3 == 0 { entry.into() } else { noise(i, j) });
        let subnormal = element.matrix(order, order, |i, j| noise(i, j) / largest / 1000.0);
        let kinds = [with(f64::NAN), element.random(order, order, 20.0), with(f64::INFINITY), with(largest), subnormal];
        let copies = (400 / order).min(40);
        let together = run_all(element, &Vec::from_iter(kinds.iter().cycle().take(5 * copies).cloned()));
        for (together, alone) in together.iter().zip(run_all(element, &kinds[1..2])) {
            assert!(together.chunks(alone.len()).skip(1).step_by(5).all(|it| it == alone), "{element:?} {order}");
        }
    }
}
