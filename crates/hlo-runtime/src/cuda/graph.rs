//! Work that is recorded once, and replayed with one call.

use std::ptr;
use std::sync::{Arc, Mutex};

use cudarc::driver::result;
use cudarc::driver::sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
use cudarc::driver::sys::{self, CUgraphExec};

use super::{Cuda, Handle, State};
use crate::Result;

/// A CUDA graph of launches and copies.
pub struct Graph {
    cuda: Cuda,
    handle: Handle<CUgraphExec>,
    last_kernel: Option<Arc<str>>,
}

impl Cuda {
    /// Records, without running them, the launches and copies that `work` asks of the device that it is given.
    pub fn record(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<Graph> {
        const ACTION: &str = "recording a CUDA graph";
        // Other threads go on using the device's own stream.
        let stream = self.call(ACTION, |_| self.0.stream.context().new_stream())?;
        let (name, compute_capability) = (self.0.name.clone(), self.0.compute_capability);
        let recorder =
            Self(Arc::new(State { stream, name, compute_capability, timeout: None, pending: Mutex::default() }));
        // SAFETY: the stream is alive, and nothing else uses it.
        let begin = |on| unsafe { result::stream::begin_capture(on, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) };
        recorder.call(ACTION, begin)?;
        let outcome = work(&recorder);
        // SAFETY: the stream is capturing. An instance does not need the graph that it was made from.
        let instance = recorder.call(ACTION, |on| unsafe {
            let (graph, mut instance) = (result::stream::end_capture(on)?, ptr::null_mut());
            let made = sys::cuGraphInstantiateWithFlags(&raw mut instance, graph, 0).result();
            made.and(result::graph::destroy(graph)).map(|()| Handle(instance))
        });
        let last_kernel = recorder.pending().take();
        outcome.and(instance.map(|handle| Graph { cuda: self.clone(), handle, last_kernel }))
    }
}

impl Graph {
    /// # Safety
    ///
    /// The recorded kernels and buffers are alive, and no other thread uses a buffer that the graph writes.
    pub unsafe fn replay(&mut self) -> Result<()> {
        self.cuda.pending().clone_from(&self.last_kernel);
        // SAFETY: the caller's contract.
        self.cuda.call("replaying a CUDA graph", |on| unsafe { result::graph::launch(self.handle.0, on) })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the instance is ours. The driver lets a replay that has begun run to its end.
        let _ = self.cuda.call("freeing a CUDA graph", |_| unsafe { result::graph::exec_destroy(self.handle.0) });
    }
}
