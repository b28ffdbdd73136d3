//! Events, all of which have happened.

use std::ffi::c_void;
use std::ptr;

use crate::abi::Handle;
use crate::error::{Error, Result};

pub struct Event;

#[repr(C)]
pub struct OnReady {
    _event: Handle<Event>,
    callback: unsafe extern "C" fn(*mut Error, *mut c_void),
    context: *mut c_void,
}

pub fn on_ready(args: &mut OnReady) -> Result {
    // SAFETY: the caller gave the two together, and null means success.
    unsafe { (args.callback)(ptr::null_mut(), args.context) };
    Ok(())
}
