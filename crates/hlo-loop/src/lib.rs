//! A loop of a plan, with the small kernels inside it, as one kernel.
//!
//! Start at [`choose`], which marks the loops that gain. A [`Source`] is then lowered to the kernel IR.
//!
//! # Invariants
//!
//! - An inlined kernel is the same code as a launched one, so a loop gives the same bits either way.
//! - On the host, a loop's kernel hands every step that is not inlined back to its caller. On a GPU it is one block,
//!   and has no such step.
//! - Nothing here reads a StableHLO function, or knows LLVM.

mod buffers;
mod choose;
mod lower;
mod source;

pub use choose::{KernelCost, choose};
pub use source::Source;
