//! Reads, optimizes, compiles and runs StableHLO programs.
//!
//! Start at [`Module`]. A [`Pipeline`] rewrites one, as far as the [`Options`] allow. An [`Executable`] runs one on
//! [`Tensor`]s, or on [`DeviceTensor`]s that stay on the device. To write the program in Rust instead, start at
//! [`FusionDefinition`].
//!
//! ```
//! use hlo::{Module, Options, Pipeline};
//!
//! let text = "
//!     func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
//!       %0 = stablehlo.negate %x : tensor<4xf32>
//!       %1 = stablehlo.negate %0 : tensor<4xf32>
//!       return %1 : tensor<4xf32>
//!     }";
//! let mut module = Module::parse("twice.mlir", text)?;
//! Pipeline::standard().run(&mut module, &Options::default())?;
//! assert!(module.to_string().contains("return %arg0"));
//! # Ok::<(), hlo::Error>(())
//! ```
//!
//! # Features
//!
//! `llvm`, the default, links LLVM 22 to generate code. Without it the API is the same: passes and [`Device::Interp`]
//! work, [`Device::Auto`] interprets with a warning, and whatever needs generated code gives an [`Error`].
//!
//! # Invariants
//!
//! - A [`Module`] is always valid StableHLO.
//! - A caller's mistake gives an [`Error`], never a panic.
//! - Work is spread over the current `rayon` pool, and results do not depend on its size.
//! - No type of an internal crate appears in this API.
//! - Nothing here writes to the terminal. Its stages are [`tracing`] spans, and its only files are those of a [`Cache`]
//!   and a [`Dump`].

#![deny(missing_docs)]

mod autotune;
mod bytecode;
mod cache;
mod codegen;
mod comparison;
mod compile;
mod cost;
mod definition;
mod device;
mod differences;
mod dot;
mod dump;
mod error;
mod executable;
#[doc(hidden)]
pub mod files;
mod fuse;
mod module;
mod options;
mod pipeline;
mod reduce;
mod report;
mod rules;
mod sizes;
mod source;
mod tensor;
mod validate;

pub use autotune::{Trial, Tuning};
pub use bytecode::{JaxArtifact, Version};
pub use cache::{Cache, CacheStatistics};
pub use comparison::Verdict;
pub use compile::Form;
pub use cost::LineCost;
pub use definition::{DataType, FusionDefinition, Number, Operand, Value};
pub use device::Device;
pub use dump::Dump;
pub use error::{Error, ErrorKind, Position, Result};
pub use executable::{Bound, DebugPrint, EntryRoles, Executable, KernelProfile, ProfileKind};
pub use module::{LocationStyle, Module, PrintOptions};
pub use options::{CpuFeatures, FpMode, Options, Target};
pub use pipeline::{Moment, PassDescription, PassOption, Pipeline};
pub use report::{Remark, Report};
pub use rules::{RuleDescription, Rules};
pub use tensor::{Archive, DeviceTensor, Element, ForeignArray, Tensor, TensorType};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
