//! The custom calls behind JAX's linear algebra on a CPU: the operands, options and results of each.
//!
//! Each takes a batch of matrices in the last two axes, and computes in `f64` with `hlo-lapack`.

mod call;
mod layout;
mod solvers;
mod spectral;
mod unitary;

use hlo_ir::ops::CustomCall;
use hlo_ir::{ElementType, Function, Literal, Op};
use hlo_lapack::Field;
use num_complex::Complex64;

use self::call::Call;
use super::number::Number;
use crate::datum::{Datum, from_tensors, into_tensors};
use crate::error::Result;

type Routine = fn(&Call) -> Result<Vec<Literal>>;

trait Element: Field + Number {}

impl<T: Field + Number> Element for T {}

/// Gives `None` if the target is not one of these.
pub(crate) fn run(function: &Function, op: Op, call: &CustomCall, operands: &[Datum]) -> Option<Result<Vec<Datum>>> {
    let (routine, element) = routine(&call.call_target_name, operands)?;
    let results = Vec::from_iter(function.results(op).map(|result| function.ty(result).clone()));
    Some(into_tensors(operands.to_vec()).and_then(|operands| {
        let attributes = function.op_attributes(op);
        routine(&Call { op: call, attributes, operands: &operands, results: &results, element }).map(from_tensors)
    }))
}

/// The one that a target such as `lapack_spotrf_ffi` names, and the element type that it works on.
fn routine(target: &str, operands: &[Datum]) -> Option<(Routine, ElementType)> {
    let types = [ElementType::F32, ElementType::F64, ElementType::C64, ElementType::C128];
    if target == "tridiagonal_solve_perturbed_ffi" {
        let given = operands.last().and_then(|b| Some(b.ty().as_tensor()?.element()));
        return Some(match given.filter(|given| types.contains(given)).unwrap_or(ElementType::F32) {
            element if element.is_complex() => (solvers::solve_perturbed::<Complex64>, element),
            element => (solvers::solve_perturbed::<f64>, element),
        });
    }
    let (name, element) = CustomCall::lapack_routine(target)?;
    Some((if element.is_complex() { named::<Complex64>(name) } else { named::<f64>(name) }?, element))
}

fn named<T: Element>(name: &str) -> Option<Routine> {
    Some(match (name, T::IS_COMPLEX) {
        ("potrf", _) => solvers::potrf::<T>,
        ("getrf", _) => solvers::getrf::<T>,
        ("trsm", _) => solvers::trsm::<T>,
        ("gtsv", _) => solvers::gtsv::<T>,
        ("geqrf", _) => unitary::geqrf::<T>,
        ("geqp3", _) => unitary::geqp3::<T>,
        ("orgqr", false) | ("ungqr", true) => unitary::ungqr::<T>,
        ("ormqr", false) | ("unmqr", true) => unitary::unmqr::<T>,
        ("gehrd", _) => unitary::gehrd::<T>,
        ("sytrd", false) | ("hetrd", true) => unitary::hetrd::<T>,
        ("syevd", false) | ("heevd", true) => spectral::heevd::<T>,
        ("gesdd", _) => spectral::gesdd::<T>,
        ("gesvd", _) => spectral::gesvd::<T>,
        ("geev", _) => spectral::geev::<T>,
        ("gees", _) => spectral::gees::<T>,
        _ => return None,
    })
}

pub(crate) fn is_routine(target: &str) -> bool {
    routine(target, &[]).is_some()
}
