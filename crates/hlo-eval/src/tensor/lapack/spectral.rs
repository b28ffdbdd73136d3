//! Eigenvalues and singular values, with their vectors.

use hlo_ir::{Literal, TensorType};
use hlo_lapack::{Info, Matrix, SvdMethod, SvdVectors};
use num_complex::Complex64;

use super::Element;
use super::call::{Call, Output, output, status};
use crate::error::Result;

const VECTORS: [(char, bool); 2] = [('V', true), ('N', false)];

pub(super) fn heevd<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let ([n], triangle, wants_vectors) = (call.sizes(0)?, call.triangle()?, call.choice("mode", &VECTORS)?);
    iterate::<T>(call, [n, n], vec![call.values([n, n]), call.reals([n])], &|a| {
        let (values, vectors) = hlo_lapack::heevd(&a, triangle, call.precision())?;
        Ok(vec![output(if wants_vectors { vectors.elements() } else { &[] }), output(&values)])
    })
}

pub(super) fn gesdd<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    svd::<T>(call, SvdMethod::Gesdd)
}

pub(super) fn gesvd<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    svd::<T>(call, SvdMethod::Gesvd)
}

fn svd<T: Element>(call: &Call, method: SvdMethod) -> Result<Vec<Literal>> {
    let vectors = call.choice("mode", &[('A', SvdVectors::Full), ('S', SvdVectors::Thin), ('N', SvdVectors::None)])?;
    let [m, n] = call.sizes(0)?;
    let k = m.min(n);
    // JAX declares the vectors even where it does not ask for them, with either shape.
    let is_square = |result: usize, size: usize| match vectors {
        SvdVectors::None => {
            let written = call.results.get(result).and_then(|ty| ty.as_tensor()?.shape().last_chunk());
            written == Some(&[size as i64; 2])
        }
        _ => vectors == SvdVectors::Full,
    };
    let (u, vt) = ([m, if is_square(2, m) { m } else { k }], [if is_square(3, n) { n } else { k }, n]);
    iterate::<T>(call, [m, n], vec![call.values([m, n]), call.reals([k]), call.values(u), call.values(vt)], &|a| {
        let svd = hlo_lapack::svd(a, vectors, method, call.precision())?;
        Ok(vec![Output::new(), output(&svd.values), output(svd.u.elements()), output(svd.v.adjoint().elements())])
    })
}

pub(super) fn geev<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let mut sides = Vec::new();
    for (option, side) in [("compute_left", hlo_lapack::Side::Left), ("compute_right", hlo_lapack::Side::Right)] {
        sides.extend(call.choice(option, &VECTORS)?.then_some(side));
    }
    let [n] = call.sizes(0)?;
    let results = [eigenvalue_types::<T>(call, n), vec![call.complexes([n, n]); 2]].concat();
    iterate::<T>(call, [n, n], results, &|a| {
        let eigen = hlo_lapack::geev(a, &sides, call.precision())?;
        Ok([eigenvalues::<T>(&eigen.values), vec![output(eigen.left.elements()), output(eigen.right.elements())]]
            .concat())
    })
}

/// The last result before the status counts the eigenvalues that were sorted to the front, which JAX never asks for.
pub(super) fn gees<T: Element>(call: &Call) -> Result<Vec<Literal>> {
    let ([n], wants_vectors, ()) = (call.sizes(0)?, call.choice("mode", &VECTORS)?, call.choice("sort", &[('N', ())])?);
    let results = [vec![call.values([n, n]); 2], eigenvalue_types::<T>(call, n), vec![call.integers([])]].concat();
    iterate::<T>(call, [n, n], results, &|a| {
        let schur = hlo_lapack::gees(a, call.precision())?;
        let vectors = output(if wants_vectors { schur.vectors.elements() } else { &[] });
        Ok([vec![output(schur.form.elements()), vectors], eigenvalues::<T>(&schur.eigenvalues())].concat())
    })
}

/// Those of a real matrix come as their real and their imaginary parts.
fn eigenvalue_types<T: Element>(call: &Call, n: usize) -> Vec<TensorType> {
    vec![call.values([n]); if T::IS_COMPLEX { 1 } else { 2 }]
}

fn eigenvalues<T: Element>(values: &[Complex64]) -> Vec<Output> {
    let imaginary = (!T::IS_COMPLEX).then(|| values.iter().map(|value| value.im.into()).collect());
    [output(values)].into_iter().chain(imaginary).collect()
}

type Iteration<'a, T> = dyn Fn(Matrix<T>) -> std::result::Result<Vec<Output>, Info> + Sync + 'a;

/// Runs a routine of one matrix, and adds its status as the last result. A failure makes the others NaN.
fn iterate<T: Element>(
    call: &Call,
    [m, n]: [usize; 2],
    mut results: Vec<TensorType>,
    routine: &Iteration<T>,
) -> Result<Vec<Literal>> {
    results.push(call.integers([]));
    call.for_each::<T>(&[call.values([m, n])], &results, &|inputs| {
        let nans = |ty: &TensorType| vec![Complex64::new(f64::NAN, f64::NAN); ty.element_count().unwrap_or(0) as usize];
        let (mut outputs, info) = match routine(Matrix::from_columns(m, n, inputs[0])) {
            Ok(outputs) => (outputs, Ok(())),
            Err(info) => (results.iter().map(nans).collect(), Err(info)),
        };
        outputs.resize(results.len() - 1, Output::new());
        outputs.push(status(info));
        outputs
    })
}
