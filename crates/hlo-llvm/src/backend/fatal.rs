//! Makes a panic of each error on which LLVM would end the process, so that a panic hook can report it.
//!
//! LLVM cannot be unwound, so the process aborts once the hook has run.
#![expect(unsafe_code, reason = "LLVM calls back through C")]

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{LLVMContextSetDiagnosticHandler, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::support::error_handling::install_fatal_error_handler;

pub fn install_handler() {
    // SAFETY: the handler never returns, and calls nothing in LLVM.
    unsafe { install_fatal_error_handler(fail) }
}

/// Some errors go to the context and not to the handler, and by default they exit.
pub fn context() -> Context {
    let context = Context::create();
    // SAFETY: the context is alive, and `diagnose` needs no data.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(diagnose), ptr::null_mut()) };
    context
}

extern "C" fn diagnose(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: LLVM lends a valid diagnostic.
    unsafe {
        if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSError {
            fail(LLVMGetDiagInfoDescription(diagnostic));
        }
    }
}

extern "C" fn fail(reason: *const c_char) {
    // SAFETY: LLVM passes text that ends in a zero.
    panic!("LLVM failed: {}", unsafe { CStr::from_ptr(reason) }.to_string_lossy());
}
