//! The factorizations into Householder reflectors, and products of those.

use hlo_ir::Literal;
use hlo_lapack::Matrix;

use super::Element;
use super::call::{Call, output, places, status};
use crate::error::{EvalError, Result};

pub(super) fn geqrf<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let [m, n] = call.sizes(0)?;
    call.for_each::<T>(&[call.values([m, n])], &[call.values([m, n]), call.values([m.min(n)])], &|inputs| {
        let mut a = Matrix::from_columns(m, n, inputs[0]);
        let taus = hlo_lapack::geqrf(&mut a);
        vec![output(a.elements()), output(&taus)]
    })
}

pub(super) fn geqp3<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let [m, n] = call.sizes(0)?;
    let results = [call.values([m, n]), call.integers([n]), call.values([m.min(n)])];
    call.for_each::<T>(&results[..2], &results, &|inputs| {
        let mut a = Matrix::from_columns(m, n, inputs[0]);
        let (taus, order) = hlo_lapack::geqp3(&mut a, &Vec::from_iter(inputs[1].iter().map(|flag| !flag.is_zero())));
        vec![output(a.elements()), places(&order), output(&taus)]
    })
}

pub(super) fn ungqr<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let ([m, n], [k]) = (call.sizes(0)?, call.sizes(1)?);
    if k > n || n > m {
        return Err(EvalError::new(format!("cannot make a {m}x{n} matrix with orthonormal columns of {k} reflectors")));
    }
    call.for_each::<T>(&[call.values([m, n]), call.values([k])], &[call.values([m, n])], &|inputs| {
        vec![output(hlo_lapack::ungqr(&Matrix::from_columns(m, n, inputs[0]), inputs[1]).elements())]
    })
}

pub(super) fn unmqr<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let (is_left, is_adjoint) = (call.integer("left")? != 0, call.integer("transpose")? != 0);
    let ([stored], [k], [m, n]) = (call.sizes(0)?, call.sizes(1)?, call.sizes(2)?);
    let order = if is_left { m } else { n };
    if k > order.min(stored) {
        return Err(EvalError::new(format!("cannot find {k} reflectors in a {order}x{stored} matrix")));
    }
    let operands = [call.values([order, stored]), call.values([k]), call.values([m, n])];
    call.for_each::<T>(&operands, &operands[2..], &|inputs| {
        let (a, c) = (Matrix::from_columns(order, stored, inputs[0]), Matrix::from_columns(m, n, inputs[2]));
        let product = match is_left {
            true => hlo_lapack::unmqr(&a, inputs[1], is_adjoint, c),
            false => hlo_lapack::unmqr(&a, inputs[1], !is_adjoint, c.adjoint()).adjoint(),
        };
        vec![output(product.elements())]
    })
}

pub(super) fn gehrd<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let ([n], low, high) = (call.sizes(0)?, call.integer("low")?, call.integer("high")?);
    if n > 0 && !(1 <= low && low <= high && high <= n as i128) {
        return Err(EvalError::new(format!("expects 1 <= low <= high <= {n}, found {low} and {high}")));
    }
    let active = if n > 0 { low as usize - 1..high as usize } else { 0..0 };
    let results = [call.values([n, n]), call.values([n.saturating_sub(1)]), call.integers([])];
    call.for_each::<T>(&results[..1], &results, &|inputs| {
        let mut a = Matrix::from_columns(n, n, inputs[0]);
        let taus = hlo_lapack::gehrd(&mut a, active.clone());
        vec![output(a.elements()), output(&taus), status(Ok(()))]
    })
}

pub(super) fn hetrd<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let ([n], triangle) = (call.sizes(0)?, call.triangle()?);
    let links = [n.saturating_sub(1)];
    let results = [call.values([n, n]), call.reals([n]), call.reals(links), call.values(links), call.integers([])];
    call.for_each::<T>(&results[..1], &results, &|inputs| {
        let mut a = Matrix::from_columns(n, n, inputs[0]);
        let (t, taus) = hlo_lapack::hetrd(&mut a, triangle);
        vec![output(a.elements()), output(&t.diagonal), output(&t.off_diagonal), output(&taus), status(Ok(()))]
    })
}
