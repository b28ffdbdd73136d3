//! Loads object code into this process, with ORC's C interface, which inkwell does not wrap.
#![expect(unsafe_code, reason = "it calls ORC's C interface")]

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_void};
use std::{mem, ptr};

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::LLVMOrcExecutionSessionSetErrorReporter;
use inkwell::llvm_sys::orc2::lljit::{
    LLVMOrcCreateLLJIT, LLVMOrcDisposeLLJIT, LLVMOrcLLJITAddObjectFile, LLVMOrcLLJITGetExecutionSession,
    LLVMOrcLLJITGetMainJITDylib, LLVMOrcLLJITLookup, LLVMOrcLLJITRef,
};

use super::machine;
use crate::{Error, HostFunction, Result};

/// Loaded kernels. Their functions are valid until this is dropped.
#[derive(Debug)]
pub struct HostCode {
    jit: LLVMOrcLLJITRef,
    functions: Vec<HostFunction>,
}

// SAFETY: after loading, the JIT is touched only to dispose of it, which any thread may do.
unsafe impl Send for HostCode {}
// SAFETY: a shared reference reaches only the addresses of the functions.
unsafe impl Sync for HostCode {}

impl HostCode {
    /// Links each object, and finds the symbol given with it. An undefined symbol is an error.
    ///
    /// # Safety
    ///
    /// The objects are what [`crate::objects`] gave: linking trusts them.
    pub unsafe fn load<'a>(objects: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<Self> {
        machine::initialize();
        let mut jit = ptr::null_mut();
        // SAFETY: a null builder asks for the defaults, and `jit` is used only if it was made.
        unsafe {
            check(LLVMOrcCreateLLJIT(&mut jit, ptr::null_mut()))?;
            LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), report, ptr::null_mut());
        }
        let mut code = Self { jit, functions: Vec::new() };
        for (symbol, object) in objects {
            let symbol = CString::new(symbol).map_err(|error| Error::Load(error.to_string()))?;
            let mut address = 0;
            // SAFETY: the JIT takes over the copy of `object`, whose one function has the type `HostFunction`.
            code.functions.push(unsafe {
                let copy =
                    LLVMCreateMemoryBufferWithMemoryRangeCopy(object.as_ptr().cast(), object.len(), symbol.as_ptr());
                check(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), copy))?;
                check(LLVMOrcLLJITLookup(jit, &mut address, symbol.as_ptr()))?;
                mem::transmute::<usize, HostFunction>(address as usize)
            });
        }
        Ok(code)
    }

    /// In the order in which the kernels were given.
    pub fn functions(&self) -> &[HostFunction] {
        &self.functions
    }
}

impl Drop for HostCode {
    fn drop(&mut self) {
        // SAFETY: this owns the JIT. A failure to unmap its pages only leaks them.
        let _ = unsafe { check(LLVMOrcDisposeLLJIT(self.jit)) };
    }
}

thread_local! {
    /// ORC links on the thread that looks a symbol up, and reports why that failed apart from the failure.
    static CAUSE: RefCell<Option<String>> = const { RefCell::new(None) };
}

extern "C" fn report(_: *mut c_void, error: LLVMErrorRef) {
    // SAFETY: ORC hands over an error that is not null.
    CAUSE.set(Some(unsafe { into_message(error) }));
}

/// `error` is null, or owned by the caller.
unsafe fn check(error: LLVMErrorRef) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: it is not null.
    let message = unsafe { into_message(error) };
    Err(Error::Load(CAUSE.take().unwrap_or(message)))
}

/// `error` is owned by the caller, and not null.
unsafe fn into_message(error: LLVMErrorRef) -> String {
    // SAFETY: taking the message consumes the error, and the message is copied before it is freed.
    unsafe {
        let text = LLVMGetErrorMessage(error);
        let message = CStr::from_ptr(text).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(text);
        message
    }
}
