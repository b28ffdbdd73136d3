//! Errors, and the boundary that turns a result or a panic into one.

use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use hlo::ErrorKind;

use crate::abi::{Args, Handle, Query, Slice, Text};

#[derive(Clone, Copy)]
pub enum Code {
    Unknown = 2,
    InvalidArgument = 3,
    FailedPrecondition = 9,
    Unimplemented = 12,
    Internal = 13,
}

pub struct Error {
    code: Code,
    message: String,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl From<hlo::Error> for Error {
    fn from(error: hlo::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Compile => Code::Unimplemented,
            ErrorKind::Internal => Code::Internal,
            ErrorKind::Device | ErrorKind::Run => Code::FailedPrecondition,
            _ => Code::InvalidArgument,
        };
        Self::new(code, error.to_string())
    }
}

/// Gives the fields of `args` to `call`. The caller owns any error.
///
/// # Safety
///
/// `args` are those of the entry that `call` implements.
pub unsafe fn boundary<T>(args: *mut Args<T>, call: impl FnOnce(&mut T) -> Result) -> *mut Error {
    // SAFETY: the caller's contract.
    let fields = unsafe { &mut (*args).fields };
    let result = panic::catch_unwind(AssertUnwindSafe(|| call(fields))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(Code::Internal, format!("a fault in hlo-opt: {}", text.unwrap_or("a panic"))))
    });
    result.err().map_or(ptr::null_mut(), |error| Box::into_raw(Box::new(error)))
}

pub fn destroy(error: &mut Handle<Error>) -> Result {
    error.destroy();
    Ok(())
}

pub fn message(query: &mut Query<Error, Text>) -> Result {
    query.answer = Slice::of(query.subject.get().message.as_bytes());
    Ok(())
}

pub fn code(query: &mut Query<Error, i32>) -> Result {
    query.answer = query.subject.get().code as i32;
    Ok(())
}
