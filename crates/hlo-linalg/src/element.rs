//! The four element types, as scalars and as vectors.

use std::ops::Neg;

use bytemuck::Pod;
use faer::traits::num_traits::NumAssign;
use faer::{Accum, Conj, MatMut, MatRef, Par};
use hlo_lapack::{Field, Precision};
use num_complex::{Complex, ComplexFloat};
use pulp::Simd;

pub(crate) trait Element: Pod + Send + Sync + NumAssign + Neg<Output = Self> {
    type Real: Element;
    /// What the few scalars of a step are computed in.
    type Wide: Field;
    type Vector<S: Simd>: Pod;

    const IS_COMPLEX: bool = <Self::Wide as Field>::IS_COMPLEX;
    const PRECISION: Precision = if size_of::<Self::Real>() == 4 { Precision::Single } else { Precision::Double };
    /// The elements of a cache line, which is a whole number of vectors.
    const LINE: usize = hlo_simd::LINE_BYTES / size_of::<Self>();

    fn wide(self) -> Self::Wide;
    fn narrow(wide: Self::Wide) -> Self;
    fn conj(self) -> Self;
    /// The bits of `|re| + |im|`, which are in the same order as it. Those of a NaN are zero.
    fn size_key(self) -> u64;

    fn real(number: f64) -> Self {
        Self::narrow(Field::real(number))
    }

    fn re(self) -> f64 {
        self.wide().re()
    }

    fn nan() -> Self {
        // Squaring makes both parts of a complex number NaN.
        Self::real(f64::NAN) * Self::real(f64::NAN)
    }

    fn over(self, divisor: Self) -> Self {
        if Self::IS_COMPLEX { Self::narrow(self.wide().over(divisor.wide())) } else { self / divisor }
    }

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn minus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn times<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    /// `a b + c`
    fn mul_add<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>, c: Self::Vector<S>) -> Self::Vector<S>;
    /// `conj(a) b + c`
    fn conj_mul_add<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>, c: Self::Vector<S>) -> Self::Vector<S>;
    /// Divides real and imaginary parts alike.
    fn over_real<S: Simd>(simd: S, a: Self::Vector<S>, divisor: f64) -> Self::Vector<S>;
    fn sum<S: Simd>(simd: S, a: Self::Vector<S>) -> Self;

    /// On one thread. It is not generic, so `faer`'s matmul is compiled once for each type.
    fn matmul(to: MatMut<Self>, accum: Accum, factors: [(MatRef<Self>, Conj); 2], scale: Self);
}

macro_rules! element {
    (
        $element:ty, $real:ty, $wide:ty, $vector:ident, $widen:expr, $narrow:expr,
        [$splat:ident, $sub:ident, $mul:ident, $mul_add:ident, $conj_mul_add:ident, $sum:ident],
        [$splat_real:ident, $div:ident]
    ) => {
        impl Element for $element {
            type Real = $real;
            type Wide = $wide;
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn wide(self) -> $wide {
                $widen(self)
            }
            #[inline(always)]
            fn narrow(wide: $wide) -> Self {
                $narrow(wide)
            }
            #[inline(always)]
            fn conj(self) -> Self {
                ComplexFloat::conj(self)
            }
            #[inline(always)]
            fn size_key(self) -> u64 {
                let size = ComplexFloat::l1_norm(&self);
                if size > 0.0 { size.to_bits().into() } else { 0 }
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }
            #[inline(always)]
            fn minus<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$sub(a, b)
            }
            #[inline(always)]
            fn times<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$mul(a, b)
            }
            #[inline(always)]
            fn mul_add<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$mul_add(a, b, c)
            }
            #[inline(always)]
            fn conj_mul_add<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$conj_mul_add(a, b, c)
            }
            #[inline(always)]
            fn over_real<S: Simd>(simd: S, mut a: S::$vector, divisor: f64) -> S::$vector {
                // Without SIMD, a complex number is two real vectors.
                for part in bytemuck::cast_slice_mut(std::slice::from_mut(&mut a)) {
                    *part = simd.$div(*part, simd.$splat_real(divisor as $real));
                }
                a
            }
            #[inline(always)]
            fn sum<S: Simd>(simd: S, a: S::$vector) -> Self {
                simd.$sum(a)
            }
            #[inline(never)]
            fn matmul(to: MatMut<Self>, accum: Accum, [a, b]: [(MatRef<Self>, Conj); 2], scale: Self) {
                faer::linalg::matmul::matmul_with_conj(to, accum, a.0, a.1, b.0, b.1, scale, Par::Seq);
            }
        }
    };
}

element! {
    f32, f32, f64, f32s, f64::from, |wide| wide as f32,
    [splat_f32s, sub_f32s, mul_f32s, mul_add_e_f32s, mul_add_e_f32s, reduce_sum_f32s], [splat_f32s, div_f32s]
}
element! {
    f64, f64, f64, f64s, f64::from, f64::from,
    [splat_f64s, sub_f64s, mul_f64s, mul_add_e_f64s, mul_add_e_f64s, reduce_sum_f64s], [splat_f64s, div_f64s]
}
element! {
    Complex<f32>, f32, Complex<f64>, c32s,
    |it: Self| Complex::new(it.re.into(), it.im.into()), |it: Complex<f64>| Complex::new(it.re as f32, it.im as f32),
    [splat_c32s, sub_c32s, mul_e_c32s, mul_add_e_c32s, conj_mul_add_e_c32s, reduce_sum_c32s], [splat_f32s, div_f32s]
}
element! {
    Complex<f64>, f64, Complex<f64>, c64s, Self::from, Self::from,
    [splat_c64s, sub_c64s, mul_e_c64s, mul_add_e_c64s, conj_mul_add_e_c64s, reduce_sum_c64s], [splat_f64s, div_f64s]
}
