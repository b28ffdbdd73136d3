//! Reduction to upper Hessenberg form.

use std::ops::Range;

use crate::reflector::Reflector;
use crate::{Field, Matrix};

/// Leaves the reflectors below the subdiagonal, and gives their `tau`s. Outside `active`, `a` is already triangular.
pub fn gehrd<T: Field>(a: &mut Matrix<T>, active: Range<usize>) -> Vec<T> {
    let mut taus = vec![T::zero(); a.rows().saturating_sub(1)];
    reduce(a, active).iter().for_each(|reflector| taus[reflector.start - 1] = reflector.tau);
    taus
}

pub(crate) fn reduce<T: Field>(a: &mut Matrix<T>, active: Range<usize>) -> Vec<Reflector<T>> {
    let step = |start: usize| {
        let reflector = Reflector::in_column(a, start..active.end, start - 1);
        reflector.apply_on_right(a, 0..active.end);
        reflector.apply_adjoint(a, start..a.columns());
        reflector
    };
    (active.start + 1..active.end).map(step).collect()
}
