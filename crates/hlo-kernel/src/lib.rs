//! The kernel IR, and how the tile IR becomes it.
//!
//! Start at [`lower`], which turns a program on tiles into [`ir::Kernel`]s.
//!
//! # Invariants
//!
//! - Lanes are explicit, so no back end has to vectorise.
//! - Every function is expanded in line, in the same way for every target. Only a loop's kernel calls anything.
//! - No operation traps or is undefined on the values that reach it, and every access is inside its buffer.
//! - Nothing here knows LLVM, or reads a StableHLO function.

mod build;
mod chain;
mod cpu;
mod emitter;
mod gpu;
pub mod ir;
mod lower;
pub mod math;
mod ops;
mod site;
mod standalone;
mod tile;
mod words;

pub use build::{Builder, Caching, Operand, Val};
pub use lower::lower;
