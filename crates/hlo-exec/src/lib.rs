//! Runs a plan on a device.
//!
//! Start at [`Program`], which takes and gives [`Array`]s.
//!
//! # Invariants
//!
//! - An array that anyone else can reach is never written.
//! - A program keeps its arenas and CUDA graphs, so a warm run allocates at most its results.
//! - Any number of threads may run one program at once. Each run has a workspace to itself.
//! - When a run returns, even with an error, the device has no work of it left.
//! - Nothing here compiles.

#![expect(unsafe_code, reason = "this is where generated code is called, on parts of an arena")]

mod array;
mod error;
mod graphs;
mod host_steps;
mod library;
mod loaded;
mod place;
mod profile;
mod program;
mod queue;
mod run;

pub use array::Array;
pub use error::{Error, Result, check_room};
pub use library::LibraryCall;
pub use loaded::LoadedKernel;
pub use profile::{Part, Profile, Timing};
pub use program::Program;
