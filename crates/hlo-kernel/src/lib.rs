//! The kernel IR, and how a fusion becomes one.
//!
//! Start at [`lower`], which turns a fusion into an [`ir::Kernel`].
//!
//! # Invariants
//!
//! - Lanes are explicit, so no back end has to vectorise.
//! - A kernel calls nothing: every function is expanded in line, in the same way for every target.
//! - No operation traps or is undefined on the values that reach it, and every access is inside its buffer.
//! - Nothing here knows LLVM.

mod build;
mod cpu;
mod emit;
mod gpu;
pub mod ir;
pub mod math;
mod schedule;
mod tile;

pub use build::{Builder, Operand, Val};
pub use hlo_fusion::Overwrite;
pub use schedule::{Program, lower, lower_in_place, lower_sections};
