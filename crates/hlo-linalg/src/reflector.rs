//! One Householder reflector `I - tau v vᴴ`, with LAPACK's choice of sign and a real `beta`.

use hlo_lapack::Field;
use hlo_simd::dispatch;
use num_complex::ComplexFloat;
use pulp::Simd;

use crate::element::Element;
use crate::vector::{divide_in, dot_in, group, is_moderate, largest_part, line_start, scale_to_one, vectors};

/// The columns that share the loads of a vector.
pub(crate) const GROUP: usize = 4;

/// Finds the reflector whose adjoint leaves of `column[first..]` only a real first element, `beta`, and stores it in
/// the place of the others. Gives `tau`, and sets `v` from the cache line of `first` on.
pub(crate) fn annihilate<T: Element>(column: &mut [T], first: usize, v: &mut [T]) -> T {
    dispatch!(annihilate_in(column, first, v))
}

#[inline(always)]
fn annihilate_in<S: Simd, T: Element>(simd: S, column: &mut [T], first: usize, v: &mut [T]) -> T {
    let start = line_start::<T>(first);
    let (column, v, first) = (&mut column[start..], &mut v[start..], first - start);
    v.copy_from_slice(column);
    v[..=first].fill(T::zero());
    let (mut alpha, mut squares, mut factor) = (column[first].wide(), dot_in(simd, v, v).re(), 1.0);
    if !is_moderate::<T>(squares.sqrt()) || !is_moderate::<T>(alpha.largest_part().max(1.0)) {
        let largest = largest_part(v);
        if largest == 0.0 && alpha.im() == 0.0 {
            v[first] = T::one();
            return T::zero();
        }
        factor = scale_to_one(largest.max(alpha.largest_part()));
        v.iter_mut().for_each(|x| *x = T::narrow(x.wide() * factor));
        (alpha, squares) = (alpha * factor, dot_in(simd, v, v).re());
    }
    // The opposite sign keeps `alpha - beta` from cancelling.
    let beta = -((alpha * alpha.conj()).re() + squares).sqrt().copysign(alpha.re());
    let gap = alpha - Field::real(beta);
    divide_in(simd, v, T::narrow(gap));
    column[first + 1..].copy_from_slice(&v[first + 1..]);
    (column[first], v[first]) = (T::real(beta / factor), T::one());
    T::narrow(-gap / beta)
}

/// Applies a reflector that starts at the row `first` to `columns`, which are as long as `v`.
pub(crate) fn reflect<T: Element>(columns: &mut [T], first: usize, v: &[T], tau: T) {
    dispatch!(reflect_in(columns, first, v, tau))
}

#[inline(always)]
pub(crate) fn reflect_in<S: Simd, T: Element>(simd: S, mut columns: &mut [T], first: usize, v: &[T], tau: T) {
    if tau.is_zero() {
        return;
    }
    let start = line_start::<T>(first);
    while let Some(some) = columns.split_off_mut(..GROUP * v.len()) {
        reflect_group::<GROUP, S, T>(simd, some, start, v, tau);
    }
    while let Some(one) = columns.split_off_mut(..v.len()) {
        reflect_group::<1, S, T>(simd, one, start, v, tau);
    }
}

#[inline(always)]
fn reflect_group<const N: usize, S: Simd, T: Element>(simd: S, columns: &mut [T], start: usize, v: &[T], tau: T) {
    let v = vectors(simd, &v[start..]);
    let (mut columns, mut sums) = (group::<N, S, T>(simd, columns, start, v.len()), [T::splat(simd, T::zero()); N]);
    for (place, v) in v.iter().enumerate() {
        for (sum, column) in sums.iter_mut().zip(&columns) {
            *sum = T::conj_mul_add(simd, *v, column[place], *sum);
        }
    }
    for sum in &mut sums {
        *sum = T::splat(simd, -tau * T::sum(simd, *sum));
    }
    for (place, v) in v.iter().enumerate() {
        for (sum, column) in sums.iter().zip(&mut columns) {
            column[place] = T::mul_add(simd, *sum, *v, column[place]);
        }
    }
}
