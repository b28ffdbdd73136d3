//! Cholesky and LU factors, and triangular and tridiagonal systems.

use hlo_ir::ops::{Transposition, TriangularSolve};
use hlo_ir::{Literal, TensorType};
use hlo_lapack::{Matrix, Triangle};

use super::Element;
use super::call::{Call, output, places, status};
use crate::error::Result;
use crate::tensor::triangular;

pub(super) fn potrf<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let ([n], triangle) = (call.sizes(0)?, call.triangle()?);
    call.for_each::<T>(&[call.values([n, n])], &[call.values([n, n]), call.integers([])], &|inputs| {
        let mut a = Matrix::from_columns(n, n, inputs[0]);
        let info = hlo_lapack::potrf(&mut a, triangle);
        vec![output(a.elements()), status(info)]
    })
}

pub(super) fn getrf<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let [m, n] = call.sizes(0)?;
    let results = [call.values([m, n]), call.integers([m.min(n)]), call.integers([])];
    call.for_each::<T>(&results[..1], &results, &|inputs| {
        let mut a = Matrix::from_columns(m, n, inputs[0]);
        let (pivots, info) = hlo_lapack::getrf(&mut a);
        vec![output(a.elements()), places(&pivots), status(info)]
    })
}

pub(super) fn trsm<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let transpositions = [('N', Transposition::None), ('T', Transposition::Transpose), ('C', Transposition::Adjoint)];
    let op = TriangularSolve {
        left_side: call.choice("side", &[('L', true), ('R', false)])?,
        lower: call.triangle()? == Triangle::Lower,
        unit_diagonal: call.choice("diag", &[('U', true), ('N', false)])?,
        transpose_a: call.choice("trans_x", &transpositions)?,
    };
    let [m, n] = call.sizes(1)?;
    let order = if op.left_side { m } else { n };
    call.for_each::<T>(&[call.values([order, order]), call.values([m, n])], &[call.values([m, n])], &|inputs| {
        let (a, b) = (Matrix::from_columns(order, order, inputs[0]), Matrix::from_columns(m, n, inputs[1]));
        vec![output(triangular::solve(&op, a, b).elements())]
    })
}

pub(super) fn gtsv<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let [n, width] = call.sizes(3)?;
    let operands = tridiagonal_system(call, n, width);
    call.for_each::<T>(&operands, &[&operands[..], &[call.integers([])]].concat(), &|inputs| {
        let (mut bands, mut b) =
            ([0, 1, 2].map(|band| inputs[band].to_vec()), Matrix::from_columns(n, width, inputs[3]));
        let info = hlo_lapack::gtsv(unpadded(&mut bands), &mut b);
        vec![output(&bands[0]), output(&bands[1]), output(&bands[2]), output(b.elements()), status(info)]
    })
}

pub(super) fn solve_perturbed<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let [n, width] = call.sizes(3)?;
    let operands = tridiagonal_system(call, n, width);
    call.for_each::<T>(&operands, &operands[3..], &|inputs| {
        let (mut bands, mut b) =
            ([0, 1, 2].map(|band| inputs[band].to_vec()), Matrix::from_columns(n, width, inputs[3]));
        hlo_lapack::solve_perturbed(unpadded(&mut bands), &mut b, call.precision());
        vec![output(b.elements())]
    })
}

fn tridiagonal_system(call: &Call, n: usize, width: usize) -> [TensorType; 4] {
    [call.values([n]), call.values([n]), call.values([n]), call.values([n, width])]
}

/// JAX pads the subdiagonal at its start, and the superdiagonal at its end.
fn unpadded<T>([below, diagonal, above]: &mut [Vec<T>; 3]) -> [&mut [T]; 3] {
    let (size, links) = (diagonal.len(), diagonal.len().saturating_sub(1));
    [&mut below[size - links..], diagonal, &mut above[..links]]
}
