//! The two float types, as scalars and as vectors.

use std::f64::consts::TAU;

use bytemuck::Pod;
use num_complex::{Complex, Complex64};
use pulp::Simd;
use rustfft::{FftDirection, FftNum};

pub(crate) trait Real: FftNum + Pod {
    type Vector<S: Simd>: Pod;
    /// An array of [`Real::LANES`].
    type Line: Pod;

    /// The signals of a tile, which fill a cache line.
    const LANES: usize = hlo_simd::LINE_BYTES / size_of::<Self>();

    fn narrow(wide: f64) -> Self;
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn plus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn minus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn times<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    /// `c + a b`
    fn mul_add<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>, c: Self::Vector<S>) -> Self::Vector<S>;
    /// `c - a b`
    fn mul_sub<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>, c: Self::Vector<S>) -> Self::Vector<S>;
}

macro_rules! real {
    ($real:ty, $vector:ident, $splat:ident, $($name:ident($($operand:ident),*) = $method:ident),*) => {
        impl Real for $real {
            type Vector<S: Simd> = S::$vector;
            type Line = [Self; Self::LANES];

            #[inline(always)]
            fn narrow(wide: f64) -> Self {
                wide as Self
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }
            $(
                #[inline(always)]
                fn $name<S: Simd>(simd: S, $($operand: S::$vector),*) -> S::$vector {
                    simd.$method($($operand),*)
                }
            )*
        }
    };
}

real! {
    f32, f32s, splat_f32s, plus(a, b) = add_f32s, minus(a, b) = sub_f32s, times(a, b) = mul_f32s,
    mul_add(a, b, c) = mul_add_e_f32s, mul_sub(a, b, c) = negate_mul_add_e_f32s
}
real! {
    f64, f64s, splat_f64s, plus(a, b) = add_f64s, minus(a, b) = sub_f64s, times(a, b) = mul_f64s,
    mul_add(a, b, c) = mul_add_e_f64s, mul_sub(a, b, c) = negate_mul_add_e_f64s
}

/// A power of the root of unity of this order. It is exact on the axes.
pub(crate) fn root<T: Real>(power: usize, order: usize, direction: FftDirection) -> Complex<T> {
    let quarters = (4 * (power % order) + order / 2) / order;
    let rest = (4 * (power % order)) as f64 - (quarters * order) as f64;
    let (sin, cos) = (TAU / 4.0 * rest / order as f64).sin_cos();
    let (re, im) = [(cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos)][quarters % 4];
    narrow(Complex64::new(re, if direction == FftDirection::Forward { -im } else { im }))
}

pub(crate) fn narrow<T: Real>(wide: Complex64) -> Complex<T> {
    Complex::new(T::narrow(wide.re), T::narrow(wide.im))
}
