//! A PTX interpreter for tests, stricter than hardware, behind a stand-in `libcuda.so`.
//!
//! Start at [`Device`]. Text passes through `syntax` and `decode` once, when a module is loaded; `exec` then runs
//! the decoded `kernel` a warp at a time against `memory`, which does the checking. `driver` is the C interface.
//!
//! # Invariants
//!
//! - An instruction runs only if its opcode and every modifier are understood; otherwise its module does not load.
//! - A fault in a kernel names the kernel, the thread and the PTX line.
//! - Work is finished when the call that asked for it returns. Time on a GPU is not modelled.
//! - Only `driver` is `unsafe`, and no panic leaves it.
//! - Nothing here knows the compiler whose output it judges.

mod arch;
mod counters;
mod decode;
mod device;
mod driver;
mod error;
mod exec;
mod float;
mod kernel;
mod matrix;
mod memory;
mod registers;
mod syntax;
mod tensor_map;
mod testing;
mod types;

pub use arch::Arch;
pub use counters::Counters;
pub use device::{Device, Module};
pub use error::{Error, Fault, Result};
pub use exec::Launch;
pub use kernel::Kernel;
pub use tensor_map::TensorMap;
pub use testing::{stderr_with_driver, with_driver};
