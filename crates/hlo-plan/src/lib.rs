//! The order of a program's launches, with its loops and branches, and the memory that they share.
//!
//! Start at [`Plan::new`], which takes a fused module. [`Plan::assign_buffers`] then decides which tensors share a
//! buffer, and [`Layout::of`] where each buffer lies.
//!
//! # Invariants
//!
//! - Loops and branches stay nested, with their state listed, so that a back end can take one whole.
//! - No step writes a constant, or an input that is not donated.
//! - Nothing here knows how kernels are made. What it must know of them, it asks a [`Backend`].

mod assign;
mod build;
mod layout;
mod occupancy;
mod plan;
mod runs;

pub use build::{Backend, Unplannable};
pub use layout::{Home, Layout};
pub use plan::{Alias, Block, Condition, Kernel, Loop, LoopKernel, Plan, Routine, Slot, Step, Task};

/// Runs `work` with room on the stack, which regions that are nested deeply would use up.
fn nested<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
