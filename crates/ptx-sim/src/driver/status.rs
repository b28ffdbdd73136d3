//! `CUresult`: the codes, their names, and the way from a Rust result to one.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use super::{Out, put};
use crate::{Fault, Result, error::say};

pub type Status = u32;

const SUCCESS: Status = 0;
const UNKNOWN: Status = 999;

const DESCRIPTIONS: &[(Status, &CStr, &CStr)] = &[
    (SUCCESS, c"CUDA_SUCCESS", c"no error"),
    (1, c"CUDA_ERROR_INVALID_VALUE", c"invalid argument"),
    (2, c"CUDA_ERROR_OUT_OF_MEMORY", c"out of memory"),
    (101, c"CUDA_ERROR_INVALID_DEVICE", c"no such device"),
    (201, c"CUDA_ERROR_INVALID_CONTEXT", c"no valid context"),
    (218, c"CUDA_ERROR_INVALID_PTX", c"the PTX was refused"),
    (222, c"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", c"the PTX is newer than the driver"),
    (301, c"CUDA_ERROR_FILE_NOT_FOUND", c"file not found"),
    (400, c"CUDA_ERROR_INVALID_HANDLE", c"invalid handle"),
    (500, c"CUDA_ERROR_NOT_FOUND", c"symbol not found"),
    (600, c"CUDA_ERROR_NOT_READY", c"the work has not ended"),
    (700, c"CUDA_ERROR_ILLEGAL_ADDRESS", c"illegal memory access"),
    (716, c"CUDA_ERROR_MISALIGNED_ADDRESS", c"misaligned address"),
    (719, c"CUDA_ERROR_LAUNCH_FAILED", c"the kernel failed"),
    (801, c"CUDA_ERROR_NOT_SUPPORTED", c"operation not supported"),
    (900, c"CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", c"not allowed while the stream is capturing"),
    (UNKNOWN, c"CUDA_ERROR_UNKNOWN", c"unknown error"),
];

/// What a real driver returns. A fault that hardware would not notice takes the nearest code.
fn status(fault: Fault, function: &str) -> Status {
    let in_kernel = matches!(function, "cuLaunchKernel" | "cuGraphLaunch");
    match fault {
        Fault::OutOfBounds | Fault::Unwritten | Fault::ReadOnly if in_kernel => 700,
        Fault::OutOfBounds | Fault::Unwritten | Fault::ReadOnly | Fault::InvalidValue | Fault::InvalidLaunch => 1,
        Fault::OutOfMemory => 2,
        Fault::InvalidDevice => 101,
        Fault::InvalidContext => 201,
        Fault::InvalidPtx | Fault::UnknownInstruction | Fault::UnsupportedTarget => 218,
        Fault::UnsupportedVersion => 222,
        Fault::FileNotFound => 301,
        Fault::InvalidHandle => 400,
        Fault::NotFound => 500,
        Fault::NotReady => 600,
        Fault::Misaligned => 716,
        Fault::Race | Fault::InFlight | Fault::MissingFence | Fault::DivergentBarrier | Fault::Trap => 719,
        Fault::Phase | Fault::Deadlock => 719,
        Fault::NotSupported => 801,
        Fault::Capture => 900,
    }
}

/// Runs the body of an exported function. A failure becomes one line on stderr, and a code.
pub fn report(function: &str, body: impl FnOnce() -> Result<()>) -> Status {
    static IS_LOGGED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("PTX_SIM_CALLS").is_some_and(|it| it == "1"));
    if *IS_LOGGED {
        say(format_args!("call {function}"));
    }
    let (message, status) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return SUCCESS,
        Ok(Err(error)) if error.fault == Fault::NotReady => return status(error.fault, function),
        Ok(Err(error)) => (error.to_string(), status(error.fault, function)),
        Err(_) => ("the simulator panicked".to_owned(), UNKNOWN),
    };
    say(format_args!("{function}: {message}"));
    status
}

fn describe(status: Status) -> Result<&'static (Status, &'static CStr, &'static CStr)> {
    let found = DESCRIPTIONS.iter().find(|description| description.0 == status);
    found.ok_or_else(|| Fault::InvalidValue.with(format_args!("error code {status}")))
}

export! {
    fn cuGetErrorName(status: Status, name: Out<*const c_char>) { put(name, describe(status)?.1.as_ptr()) }
    fn cuGetErrorString(status: Status, text: Out<*const c_char>) { put(text, describe(status)?.2.as_ptr()) }
}
