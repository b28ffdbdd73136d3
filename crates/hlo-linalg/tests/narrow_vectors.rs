//! The routines with fewer vector instructions. The limit holds for the whole process, so this is a program of its own.

#[expect(dead_code, reason = "the other tests use more of it")]
#[path = "routines/harness.rs"]
mod harness;

use hlo_ir::Routine;
use hlo_ir::ops::{Transposition, TriangularSolve};

use self::harness::{Dense, ELEMENTS, Element, kept, row_of};

const ORDER: usize = 70;

/// The results that rounding changes only a little.
fn results(element: Element) -> Vec<Dense> {
    let (a, order) = (element.random(ORDER, ORDER, ORDER as f64), ORDER as i64);
    let solve =
        TriangularSolve { left_side: false, lower: true, unit_diagonal: false, transpose_a: Transposition::Adjoint };
    let mut results = Vec::from_iter(
        [Routine::Cholesky { lower: true }, Routine::Getrf, Routine::Geqrf].map(|it| element.run(&it, &[&a])),
    );
    results.push(element.run(&Routine::Trsm(solve), &[&a, &kept(&a, |row, column| row <= column)]));
    let mut results = Vec::from_iter(results.iter().map(|it| it[0].matrix(ORDER, ORDER)));
    for has_vectors in [true, false] {
        let spectral = [
            Routine::Heevd { lower: true, has_vectors },
            Routine::Gesdd { has_vectors, u_columns: order, vt_rows: order },
        ];
        results.extend(spectral.map(|it| row_of(&element.run(&it, &[&a])[1].reals())));
    }
    results
}

#[test]
fn avx2_and_scalar_code_agree_with_the_widest() {
    let widest = ELEMENTS.map(results);
    for bytes in [32, 16] {
        hlo_simd::limit_vector_bytes(bytes);
        for (element, widest) in ELEMENTS.into_iter().zip(&widest) {
            results(element).iter().zip(widest).for_each(|(found, widest)| element.assert_close(found, widest, 50));
        }
    }
}
