//! The C library's functions in quadruple precision, which are the reference for `f64`.
#![expect(unsafe_code, reason = "it calls the C library")]

use std::arch::asm;
use std::arch::x86_64::__m128i;
use std::mem::transmute;

use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert};

/// Stable Rust has no type for `_Float128`, so the call is made by hand. A function of one operand ignores `y`.
macro_rules! functions {
    ($($name:ident $symbol:ident),*) => {$(
        pub fn $name(x: Quad, y: Quad) -> Quad {
            #[link(name = "m")]
            unsafe extern "C" {
                fn $symbol();
            }
            // SAFETY: the System V convention passes `_Float128` in xmm0 and xmm1, and any 128 bits are valid.
            unsafe {
                let [mut x, y] = [x, y].map(|value| transmute::<u128, __m128i>(value.to_bits()));
                let function: unsafe extern "C" fn() = $symbol;
                asm!("call {}", in(reg) function, inout("xmm0") x, in("xmm1") y, clobber_abi("C"));
                Quad::from_bits(transmute::<__m128i, u128>(x))
            }
        }
    )*};
}

functions!(
    exp expf128, expm1 expm1f128, log logf128, log1p log1pf128, tanh tanhf128, sin sinf128, cos cosf128, tan tanf128,
    cbrt cbrtf128, sqrt sqrtf128, atan2 atan2f128, pow powf128, fmod fmodf128, asin asinf128, acos acosf128,
    atan atanf128, sinh sinhf128, cosh coshf128, asinh asinhf128, acosh acoshf128, atanh atanhf128, erf erff128,
    erfc erfcf128, exp2 exp2f128, log2 log2f128
);

pub fn logistic(x: Quad, y: Quad) -> Quad {
    (of(1.0) / (of(1.0) + exp(-x, y)).value).value
}

pub fn rsqrt(x: Quad, y: Quad) -> Quad {
    (of(1.0) / sqrt(x, y)).value
}

pub fn of(value: f64) -> Quad {
    Double::from_bits(value.to_bits().into()).convert(&mut false).value
}

/// The nearest `f64`, and what is left.
pub fn split(value: Quad) -> (f64, f64) {
    let nearest = |value: Quad| {
        let double: Double = value.convert(&mut false).value;
        f64::from_bits(double.to_bits() as u64)
    };
    (nearest(value), nearest((value - of(nearest(value))).value))
}
