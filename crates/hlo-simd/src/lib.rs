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
#[macro_export]
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        match $crate::arch() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(simd) => simd.vectorize(#[inline(always)] || $kernel(simd, $($argument),*)),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(simd) => simd.vectorize(#[inline(always)] || $kernel(simd, $($argument),*)),
            _ => $kernel(pulp::Scalar, $($argument),*),
        }
    };
}
