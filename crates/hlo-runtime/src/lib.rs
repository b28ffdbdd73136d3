//! Buffers and kernel launches, on the host's cores or on a CUDA device.
//!
//! Start at [`Device`]. A [`Kernel`] comes from [`Kernel::host`] or from [`CudaModule::kernel`].
//!
//! # Invariants
//!
//! - Nothing here knows how a kernel was made, or what the bytes of a buffer mean.
//! - Work on one device takes effect in the order it was asked for. A launch may return before its kernel ends;
//!   [`Device::download`] and [`Device::synchronize`] wait.
//! - Buffers and kernels keep alive whatever they need, and everything is `Send + Sync`.
//! - The CUDA driver is loaded at run time. Its absence, like a lack of memory, is an error and never a panic.

#![expect(unsafe_code, reason = "this crate is the edge: it calls the CUDA driver and generated code")]

mod cuda;
mod device;
mod error;
mod host;

pub use cuda::{Cuda, CudaKernel, CudaModule, Graph, LaunchShape, TensorMap};
pub use device::{Buffer, Device, Kernel, Span};
pub use error::{Result, RuntimeError};
pub use host::HostEntry;

/// The pointers that a kernel takes, kept off the heap for all but the widest kernels.
type Arguments<T> = smallvec::SmallVec<[T; 16]>;
