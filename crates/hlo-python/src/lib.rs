//! `hlo._native`: what the Python package in `python/` needs of the `hlo` crate, both programs, and the PJRT plugin.
//!
//! # Invariants
//!
//! - It holds no logic that the library could have. Conveniences are written in Python.
//! - Work that may take long releases the GIL, and gives way to Ctrl-C.
//! - A panic in that work is an `InternalError`.

#![expect(unsafe_code, reason = "DLPack and PJRT are C interfaces")]

mod array;
mod boundary;
mod callbacks;
mod definition;
mod dlpack;
mod module;

use std::ffi::{OsString, c_void};

use pyo3::prelude::*;

/// How a PJRT client finds the plugin in this library.
#[unsafe(export_name = "GetPjrtApi")]
pub extern "C" fn pjrt_api() -> *const c_void {
    hlo_pjrt::api()
}

#[pyfunction]
fn opt_main(python: Python, arguments: Vec<OsString>) -> u8 {
    python.detach(|| hlo_cli::opt::main(arguments))
}

#[pyfunction]
fn run_main(python: Python, arguments: Vec<OsString>) -> u8 {
    python.detach(|| hlo_cli::run::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::array::Array;
    #[pymodule_export]
    use super::callbacks::set_callback_dispatcher;
    #[pymodule_export]
    use super::definition::{Definition, Value, cache_statistics, reset_cache};
    #[pymodule_export]
    use super::module::{Executable, Module, cost_table};
    #[pymodule_export]
    use super::{opt_main, run_main};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
