//! The kernel IR, how a fusion becomes one, and the order in which a program launches them.
//!
//! Start at [`lower`], which turns a fusion into an [`ir::Kernel`], and then [`Plan`].
//!
//! # Invariants
//!
//! - Lanes are explicit, so no back end has to vectorise.
//! - A kernel calls nothing: every function is expanded in line, in the same way for every target.
//! - No operation traps or is undefined on the values that reach it, and every access is inside its buffer.
//! - Nothing here knows LLVM.

mod build;
mod emit;
pub mod ir;
pub mod math;
mod plan;
mod schedule;

pub use build::{Builder, Operand, Val};
pub use plan::{Cost, Plan, Routine, Slot, Step, Totals, Unplannable, Variant, Work};
pub use schedule::{Overwrite, Program, lower, lower_in_place, lower_tiled};
