//! The part of the CUDA driver's C interface that `cudarc` uses, over one [`Device`].
//!
//! Every call but an asynchronous upload finishes its work before it returns, so a kernel's fault is the result of its
//! launch.

// Exporting C symbols and reading through C pointers is unsafe. Callers keep the contracts of the CUDA driver API.
#![allow(unsafe_code, non_snake_case, clippy::too_many_arguments)]

/// Exports functions whose bodies give a `Result<()>`. Pointers that are only written are [`Out`] parameters.
macro_rules! export {
    ($($(#[$doc:meta])* fn $name:ident($($arg:tt: $ty:ty),* $(,)?) $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($arg: $ty),*) -> $crate::driver::status::Status {
            $crate::driver::status::report(stringify!($name), || $body)
        }
    )*};
}

mod context;
mod graph;
mod memory;
mod module;
mod status;
mod stream;
mod tensor_map;
mod unsupported;

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::{Arch, Device, Error, Fault, Result};

/// Where a result goes. `None` is a null pointer.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;
/// An opaque pointer to the caller, a key to us.
type Handle = usize;

struct Driver {
    device: Device,
    modules: Table<module::Loaded>,
    functions: Table<module::Function>,
    streams: Table<graph::Stream>,
    graphs: Table<graph::Graph>,
    /// Graphs that are ready to launch.
    instances: Table<graph::Graph>,
    /// When each was last recorded.
    events: Table<Option<Instant>>,
    host_buffers: FxHashMap<usize, Vec<u128>>,
    /// By stream.
    uploads: FxHashMap<Handle, memory::Upload>,
}

thread_local! {
    static CURRENT_CONTEXT: Cell<Handle> = const { Cell::new(0) };
}

fn driver() -> Result<MutexGuard<'static, Driver>> {
    static DRIVER: LazyLock<Result<Mutex<Driver>>> = LazyLock::new(|| {
        let arch = std::env::var("PTX_SIM_ARCH").map_or(Ok(Arch::SM_90), |name| Arch::named(&name));
        let mut device = Device::new(arch.map_err(|error| error.at("PTX_SIM_ARCH"))?);
        device.reports_counters = std::env::var_os("PTX_SIM_COUNTERS").is_some_and(|value| value == "1");
        if let Ok(seed) = std::env::var("PTX_SIM_SEED") {
            device.seed = seed.parse().map_err(|error| Fault::InvalidValue.with(error).at("PTX_SIM_SEED"))?;
        }
        Ok(Mutex::new(Driver {
            device,
            modules: Table::new(),
            functions: Table::new(),
            streams: Table::new(),
            graphs: Table::new(),
            instances: Table::new(),
            events: Table::new(),
            host_buffers: FxHashMap::default(),
            uploads: FxHashMap::default(),
        }))
    });
    Ok(DRIVER.as_ref().map_err(Error::clone)?.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The driver, for a call that needs a current context.
fn current() -> Result<MutexGuard<'static, Driver>> {
    if CURRENT_CONTEXT.get() == 0 {
        return Err(Fault::InvalidContext.with("this thread has no current context"));
    }
    driver()
}

/// The driver, for a call that queues work. The default streams belong to the current context.
fn on_stream(stream: Handle) -> Result<MutexGuard<'static, Driver>> {
    if stream < FIRST_HANDLE {
        return current();
    }
    let mut driver = driver()?;
    let state = driver.streams.get(stream)?;
    if !matches!(state, graph::Stream::Running) {
        *state = graph::Stream::Spoilt;
        return Err(Fault::Capture.with("only launches and copies on the device can be captured"));
    }
    driver.finish_upload(stream)?;
    Ok(driver)
}

fn put<T>(out: Out<T>, value: T) -> Result<()> {
    out.ok_or_else(null_pointer)?.write(value);
    Ok(())
}

fn null_pointer() -> Error {
    Fault::InvalidValue.with("a null pointer")
}

/// # Safety
///
/// `start` is null or points to `length` readable items.
unsafe fn slice<'a, T>(start: *const T, length: usize) -> Result<&'a [T]> {
    match length {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null_pointer()),
        // SAFETY: the caller's contract.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, length) }),
    }
}

/// Copies bytes to the caller's buffer.
///
/// # Safety
///
/// `to` is null or has room for `bytes`.
unsafe fn put_bytes(to: *mut u8, bytes: &[u8]) -> Result<()> {
    match bytes.len() {
        0 => {}
        _ if to.is_null() => return Err(null_pointer()),
        // SAFETY: the caller's contract.
        length => unsafe { to.copy_from(bytes.as_ptr(), length) },
    }
    Ok(())
}

/// As much of `text` as fits in a C string of `capacity` bytes.
fn c_text(text: &str, capacity: usize) -> Vec<u8> {
    text.bytes().take(capacity.saturating_sub(1)).chain([0]).take(capacity).collect()
}

/// Lower values name the default streams.
const FIRST_HANDLE: Handle = 3;

fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(FIRST_HANDLE);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Objects by handle. Handles are never reused, so a stale one is an error.
struct Table<T>(FxHashMap<Handle, T>);

impl<T> Table<T> {
    fn new() -> Self {
        Table(FxHashMap::default())
    }

    fn insert(&mut self, value: T) -> Handle {
        let handle = new_handle();
        self.0.insert(handle, value);
        handle
    }

    fn get(&mut self, handle: Handle) -> Result<&mut T> {
        self.0.get_mut(&handle).ok_or_else(|| Fault::InvalidHandle.with(handle))
    }

    fn remove(&mut self, handle: Handle) -> Result<T> {
        self.0.remove(&handle).ok_or_else(|| Fault::InvalidHandle.with(handle))
    }
}
