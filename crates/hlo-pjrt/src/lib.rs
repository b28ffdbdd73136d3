//! PJRT's C API over the `hlo` crate: one client, with one device and its one memory.
//!
//! Start at [`api`], whose table names the function behind each entry.
//!
//! # Invariants
//!
//! - Work is done when a call returns, so every event is ready and a failure is that call's error.
//! - No panic leaves a call.
//! - Making a client opens no device, since JAX makes one for every plugin that is installed.
//! - What the table lacks is "unimplemented", with its name.

#![expect(unsafe_code, reason = "it implements a C interface")]

mod abi;
mod buffer;
mod client;
mod element;
mod error;
mod event;
mod executable;
mod table;

pub use executable::{CallbackHandler, set_callback_handler};
pub use table::api;
