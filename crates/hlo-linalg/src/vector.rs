//! Loops over slices that are whole cache lines, so that they need no remainder and no mask.

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_lapack::Field;
use hlo_simd::dispatch;
use num_complex::ComplexFloat;
use pulp::Simd;

use crate::element::Element;

/// The start of the cache line that holds an element.
#[inline(always)]
pub(crate) fn line_start<T: Element>(index: usize) -> usize {
    index / T::LINE * T::LINE
}

#[inline(always)]
pub(crate) fn vectors<S: Simd, T: Element>(_: S, x: &[T]) -> &[T::Vector<S>] {
    cast_slice(x)
}

#[inline(always)]
pub(crate) fn vectors_mut<S: Simd, T: Element>(_: S, x: &mut [T]) -> &mut [T::Vector<S>] {
    cast_slice_mut(x)
}

/// The part from `start` on of each of `N` columns.
#[inline(always)]
pub(crate) fn group<const N: usize, S: Simd, T: Element>(
    simd: S,
    columns: &mut [T],
    start: usize,
    len: usize,
) -> [&mut [T::Vector<S>]; N] {
    let (stride, mut rest) = (columns.len() / N, columns);
    let mut group = [(); N].map(|()| &mut [][..]);
    for member in &mut group {
        let column;
        (column, rest) = rest.split_at_mut(stride);
        *member = &mut vectors_mut(simd, &mut column[start..])[..len];
    }
    group
}

/// `y += factor x`
#[inline(always)]
pub(crate) fn add_multiple_in<S: Simd, T: Element>(simd: S, y: &mut [T], factor: T, x: &[T]) {
    let factor = T::splat(simd, factor);
    for (y, x) in vectors_mut(simd, y).iter_mut().zip(vectors(simd, x)) {
        *y = T::mul_add(simd, factor, *x, *y);
    }
}

pub(crate) fn add_multiple<T: Element>(y: &mut [T], factor: T, x: &[T]) {
    dispatch!(add_multiple_in(y, factor, x))
}

/// `xᴴ y`
#[inline(always)]
pub(crate) fn dot_in<S: Simd, T: Element>(simd: S, x: &[T], y: &[T]) -> T {
    let mut sum = T::splat(simd, T::zero());
    for (x, y) in vectors(simd, x).iter().zip(vectors(simd, y)) {
        sum = T::conj_mul_add(simd, *x, *y, sum);
    }
    T::sum(simd, sum)
}

pub(crate) fn dot<T: Element>(x: &[T], y: &[T]) -> T {
    dispatch!(dot_in(x, y))
}

#[inline(always)]
pub(crate) fn scale_in<S: Simd, T: Element>(simd: S, x: &mut [T], factor: T) {
    let factor = T::splat(simd, factor);
    for x in vectors_mut(simd, x) {
        *x = T::times(simd, factor, *x);
    }
}

pub(crate) fn scale<T: Element>(x: &mut [T], factor: T) {
    dispatch!(scale_in(x, factor))
}

/// Overflows or underflows only where a quotient does.
#[inline(always)]
pub(crate) fn divide_in<S: Simd, T: Element>(simd: S, x: &mut [T], divisor: T) {
    let wide = divisor.wide();
    if wide.im() == 0.0 {
        for x in vectors_mut(simd, x) {
            *x = T::over_real(simd, *x, wide.re());
        }
    } else if is_moderate::<T>(wide.largest_part()) {
        scale_in(simd, x, T::narrow(wide.conj() / (wide * wide.conj()).re()));
    } else {
        x.iter_mut().for_each(|x| *x = x.over(divisor));
    }
}

/// The largest size whose square, and that of its reciprocal, are far from the ends of `T`'s range.
pub(crate) const fn moderate_bound<T: Element>() -> f64 {
    two_to(if size_of::<T::Real>() == 4 { 40 } else { 400 })
}

#[inline(always)]
pub(crate) fn is_moderate<T: Element>(size: f64) -> bool {
    (1.0 / moderate_bound::<T>()..=moderate_bound::<T>()).contains(&size)
}

const fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// A power of two that brings `size` near 1.
pub(crate) fn scale_to_one(size: f64) -> f64 {
    two_to((1023 - (size.abs().to_bits() >> 52) as i64).clamp(-1000, 1000))
}

/// The largest real or imaginary part, or NaN if there is one.
pub(crate) fn largest_part<T: Element>(x: &[T]) -> f64 {
    #[inline(always)]
    fn largest<S: Simd, T: Element>(_: S, x: &[T]) -> f64 {
        match size_of::<T::Real>() {
            4 => f32::from_bits(cast_slice::<T, u32>(x).iter().fold(0, |most, x| most.max(x << 1)) >> 1).into(),
            _ => f64::from_bits(cast_slice::<T, u64>(x).iter().fold(0, |most, x| most.max(x << 1)) >> 1),
        }
    }
    dispatch!(largest(x))
}
