//! The tile IR: what a fusion computes, as loads, stores, reductions and loops on tiles over named axes.
//!
//! Start at [`Program`]. A [`Builder`] writes one by following index maps from a fusion's results back to its arguments.
//!
//! An axis is a variable of [`hlo_index`], and a value is a tile over the axes that it depends on. An [`Axis`] has a
//! layout, which spreads its positions over blocks, rounds of a loop, threads and lanes. An op with an algorithm of its
//! own, such as a dot or a sort, holds its operands as [`Region`]s, which its lowering runs at whatever index it likes.
//!
//! # Invariants
//!
//! - A load outside its buffer gives an unspecified value, and never faults. So padding is a load and a select.
//! - Index expressions are exact wherever every axis is inside its size. Elsewhere nothing is stored or summed.
//! - No op traps, whatever its operands.
//! - Nothing here knows the per-thread IR or LLVM.

mod build;
mod ir;
mod passes;

pub use build::{Builder, build};
pub use ir::*;
pub use passes::run_passes;
