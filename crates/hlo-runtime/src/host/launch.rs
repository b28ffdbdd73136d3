//! Runs a kernel's tasks on all cores.

use std::any::Any;
use std::sync::Arc;

/// One task of a kernel, given a pointer to each buffer.
pub type HostEntry = unsafe extern "C" fn(buffers: *const *mut u8, task: i64);

#[derive(Clone)]
pub struct HostKernel {
    pub entry: HostEntry,
    pub tasks: u64,
    pub _owner: Arc<dyn Any + Send + Sync>,
}

struct Buffers<'a>(&'a [*mut u8]);

// SAFETY: the pointers are only handed to tasks, which may run concurrently.
unsafe impl Sync for Buffers<'_> {}

impl HostKernel {
    /// # Safety
    ///
    /// Every task may be called on `buffers`, concurrently.
    pub unsafe fn launch(&self, buffers: &[*mut u8]) {
        let buffers = &Buffers(buffers);
        // SAFETY: the caller's contract.
        let run = move |task| unsafe { (self.entry)(buffers.0.as_ptr(), task as i64) };
        hlo_threads::for_each(self.tasks as usize, run);
    }
}
