//! The first CUDA device, through the driver.

mod graph;
mod memory;
mod module;
mod tensor_map;

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use cudarc::driver::sys::{self, CUevent_flags, CUresult, CUstream};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};

pub use graph::Graph;
pub use memory::CudaMemory;
pub use module::{CudaKernel, CudaModule, LaunchShape};
pub use tensor_map::TensorMap;

use crate::{Result, RuntimeError};

/// CUDA 12.0, the first to read PTX 8.0.
const OLDEST_DRIVER: i32 = 12000;

/// Only the end of the process stops a kernel, and until then most calls of the driver would wait for it.
static HANG: OnceLock<RuntimeError> = OnceLock::new();

/// A CUDA device with one stream of work. Cloning is cheap, and shares the stream.
#[derive(Clone)]
pub struct Cuda(Arc<State>);

struct State {
    stream: Arc<CudaStream>,
    name: String,
    compute_capability: (u32, u32),
    timeout: Option<Duration>,
    /// The last kernel launched since the stream was known to be idle. A GPU reports a fault late.
    pending: Mutex<Option<Arc<str>>>,
}

#[derive(Clone, Copy)]
struct Handle<T>(T);

// SAFETY: the driver's handles may be used from any thread.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

impl Cuda {
    /// Opens the first device that `CUDA_VISIBLE_DEVICES` leaves.
    pub fn open() -> Result<Self> {
        Self::open_with_timeout(None)
    }

    /// A wait for a kernel that takes longer than `timeout` is an error, and so is every later call of this process.
    pub fn open_with_timeout(timeout: Option<Duration>) -> Result<Self> {
        HANG.get().cloned().map_or(Ok(()), Err)?;
        // SAFETY: this only loads the driver's library. Any other call would panic without it.
        if !unsafe { sys::is_culib_present() } {
            return Err(RuntimeError::NoDriver);
        }
        let starting = |error: DriverError| match error.0 {
            CUresult::CUDA_ERROR_NO_DEVICE | CUresult::CUDA_ERROR_INVALID_DEVICE => RuntimeError::NoDevice,
            _ => failure("starting the CUDA driver", error),
        };
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        unsafe { sys::cuDriverGetVersion(&raw mut version) }.result().map_err(starting)?;
        check_version(version)?;
        Self::connect(timeout).map_err(starting)
    }

    fn connect(timeout: Option<Duration>) -> std::result::Result<Self, DriverError> {
        let context = CudaContext::new(0)?;
        // Tracking would wait for the whole context, which is an error while any thread records a graph.
        // SAFETY: it concerns only `cudarc`'s own buffers, and there are none.
        unsafe { context.disable_event_tracking() };
        let (major, minor) = context.compute_capability()?;
        let compute_capability = (major as u32, minor as u32);
        let (stream, name) = (context.new_stream()?, context.name()?);
        Ok(Self(Arc::new(State { stream, name, compute_capability, timeout, pending: Mutex::default() })))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// `(9, 0)` for `sm_90`.
    pub fn compute_capability(&self) -> (u32, u32) {
        self.0.compute_capability
    }

    pub(crate) fn memory_bytes(&self) -> Result<u64> {
        self.call("measuring device memory", |_| result::mem_get_info()).map(|(_, total)| total as u64)
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        self.check_progress()?;
        // SAFETY: the stream is alive.
        self.call("waiting for the device", |stream| unsafe { result::stream::synchronize(stream) })?;
        *self.pending() = None;
        Ok(())
    }

    pub(crate) fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let action = "timing a kernel";
        let mark = || self.call(action, |_| self.0.stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT)));
        let start = mark()?;
        work()?;
        let end = mark()?;
        self.check_progress()?;
        let milliseconds = self.call(action, |_| start.elapsed_ms(&end))?;
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1e3))
    }

    /// With a timeout, waits that long for the kernels that are pending.
    fn check_progress(&self) -> Result<()> {
        let (Some(timeout), Some(kernel)) = (self.0.timeout, self.pending().clone()) else { return Ok(()) };
        // SAFETY: the stream is alive.
        let is_busy = |stream| match unsafe { sys::cuStreamQuery(stream) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(true),
            status => status.result().map(|()| false),
        };
        let start = Instant::now();
        while self.call("waiting for the device", is_busy)? {
            if start.elapsed() > timeout {
                // Closing the context would wait too.
                std::mem::forget(self.clone());
                return Err(HANG.get_or_init(|| RuntimeError::Hang { kernel: kernel.to_string(), timeout }).clone());
            }
            std::hint::spin_loop();
        }
        Ok(())
    }

    /// Makes a driver call with the context current on this thread.
    fn call<T>(
        &self,
        action: impl Display,
        call: impl FnOnce(CUstream) -> std::result::Result<T, DriverError>,
    ) -> Result<T> {
        HANG.get().cloned().map_or(Ok(()), Err)?;
        let stream = &self.0.stream;
        let outcome = stream.context().bind_to_thread().and_then(|()| call(stream.cu_stream()));
        outcome.map_err(|error| match &*self.pending() {
            Some(kernel) if is_kernel_fault(error) => {
                let hint = "CUDA_LAUNCH_BLOCKING=1 tells which";
                failure(format_args!("{action}, or kernel `{kernel}` or one before it ({hint}),"), error)
            }
            _ => failure(action, error),
        })
    }

    fn pending(&self) -> MutexGuard<'_, Option<Arc<str>>> {
        self.0.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn check_version(version: i32) -> Result<()> {
    match version {
        OLDEST_DRIVER.. => Ok(()),
        _ => Err(RuntimeError::OldDriver { major: version / 1000, minor: version % 1000 / 10 }),
    }
}

/// The driver numbers the errors that a running kernel raises from 700 to 719.
fn is_kernel_fault(error: DriverError) -> bool {
    (700..720).contains(&(error.0 as u32))
}

fn failure(action: impl Display, error: DriverError) -> RuntimeError {
    let reason = match error.error_string() {
        Ok(text) => format!("{} ({:?})", text.to_string_lossy(), error.0),
        Err(_) => format!("{:?}", error.0),
    };
    RuntimeError::Driver { action: action.to_string(), reason }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_that_cannot_read_ptx_8_is_refused() {
        assert_eq!(check_version(11080), Err(RuntimeError::OldDriver { major: 11, minor: 8 }));
        assert_eq!(check_version(12000), Ok(()));
    }
}
