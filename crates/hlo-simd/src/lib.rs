//! The choice of vector instructions for the libraries on the host, and the transpose that they share.
//!
//! A kernel is an `#[inline(always)]` function that is generic over [`pulp::Simd`], and [`dispatch!`] calls it.

#![expect(unsafe_code, reason = "a transpose is written in intrinsics, on strided memory")]

mod transpose;

use std::sync::atomic::{AtomicUsize, Ordering};

use pulp::Arch;
pub use transpose::transpose;

/// No vector is wider, so memory that is aligned and padded to this is whole vectors on any processor.
pub const LINE_BYTES: usize = 64;

static MOST_BYTES: AtomicUsize = AtomicUsize::new(LINE_BYTES);

/// Hides the instruction sets with wider vectors from the whole process, so that the others can be tested.
pub fn limit_vector_bytes(bytes: usize) {
    MOST_BYTES.store(bytes, Ordering::Relaxed);
}

/// The widest instruction set that the processor has.
#[inline]
pub fn arch() -> Arch {
    match (Arch::new(), MOST_BYTES.load(Ordering::Relaxed)) {
        (_, ..32) => Arch::Scalar,
        #[cfg(target_arch = "x86_64")]
        (Arch::V4(simd), ..64) => Arch::V3(*simd),
        (widest, _) => widest,
    }
}

/// Calls a kernel, compiled for [`arch`], with that instruction set before its other arguments.
///
/// `pulp`'s own dispatch reaches a closure through a shim, which LLVM may leave out of line and so without the features.
#[macro_export]
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        match $crate::arch() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(simd) => $crate::with_avx512(simd, #[inline(always)] || $kernel(simd, $($argument),*)),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(simd) => $crate::with_avx2(simd, #[inline(always)] || $kernel(simd, $($argument),*)),
            _ => $kernel(pulp::Scalar, $($argument),*),
        }
    };
}

#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
#[inline(always)]
pub fn with_avx512<R>(_: pulp::x86::V4, kernel: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    fn avx512<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
    // SAFETY: a `V4` exists only where the processor has these.
    unsafe { avx512(kernel) }
}

#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
#[inline(always)]
pub fn with_avx2<R>(_: pulp::x86::V3, kernel: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    fn avx2<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }
    // SAFETY: a `V3` exists only where the processor has these.
    unsafe { avx2(kernel) }
}
