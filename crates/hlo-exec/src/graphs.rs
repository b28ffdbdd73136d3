//! Work goes to a GPU launch by launch at first, and as one CUDA graph when it comes again on the same memory.

use hlo_runtime::{Cuda, Device, Graph, Result};
use rustc_hash::FxHashMap;

/// A graph has its addresses built in, so a queue needs one for each arrangement of its buffers. Swaps make several,
/// and so do results that feed the next run.
const MAX_ARRANGEMENTS: usize = 8;

/// By queue, with the arrangement that was used last at the end.
#[derive(Default)]
pub(crate) struct Graphs(FxHashMap<usize, Vec<Arrangement>>);

struct Arrangement {
    memory: Vec<u64>,
    /// Work that is done only once is not worth recording.
    graph: Option<Graph>,
}

impl Graphs {
    /// Does what `submit` asks of the device that it is given.
    ///
    /// # Safety
    ///
    /// Calls with the same `queue` and `memory` submit the same work on the same addresses.
    pub unsafe fn run(
        &mut self,
        cuda: &Cuda,
        queue: usize,
        memory: Vec<u64>,
        submit: impl FnOnce(&Device) -> Result<()>,
    ) -> Result<()> {
        let seen = self.0.entry(queue).or_default();
        let Some(place) = seen.iter().position(|it| it.memory == memory) else {
            if seen.len() == MAX_ARRANGEMENTS {
                seen.remove(0);
            }
            seen.push(Arrangement { memory, graph: None });
            return submit(&Device::Cuda(cuda.clone()));
        };
        seen[place..].rotate_left(1);
        let graph = match &mut seen.last_mut().expect("it was found").graph {
            Some(graph) => graph,
            none => none.insert(cuda.record(|recorder| submit(&Device::Cuda(recorder.clone())))?),
        };
        let _span = tracing::info_span!("launch graph").entered();
        // SAFETY: it does what `submit` would.
        unsafe { graph.replay() }
    }
}
