//! Hands a device its work: launch by launch at first, and as one CUDA graph when the same work comes again.

use hlo_plan::Work;
use hlo_runtime::{Device, Graph, Result};
use indexmap::IndexMap;

use super::compiled::Compiled;
use super::memory::{Memory, Place};
use super::profile::Timing;

/// A graph has its addresses built in, so a loop that swaps buffers needs one for each arrangement of them.
const MAX_ARRANGEMENTS: usize = 8;

/// The graphs of one execution, by routine and step.
#[derive(Default)]
pub(super) struct Graphs(IndexMap<(usize, usize), Vec<Arrangement>>);

struct Arrangement {
    places: Vec<Place>,
    /// Work that is done only once is not worth recording.
    graph: Option<Graph>,
}

pub(super) struct Queue<'a> {
    pub program: &'a Compiled,
    pub work: &'a [Work],
    /// By slot.
    pub places: &'a [Place],
    pub scratch: Place,
}

#[expect(unsafe_code, reason = "this is where generated code is called")]
impl Queue<'_> {
    /// `step` tells this queue from the others that share `graphs`, all of which use `memory`.
    pub fn run(&self, memory: &mut Memory, graphs: &mut Graphs, step: (usize, usize)) -> Result<()> {
        let device = &self.program.device;
        let (Device::Cuda(cuda), [_, _, ..]) = (device, self.work) else { return self.submit(memory, device) };
        let seen = graphs.0.entry(step).or_default();
        let Some(known) = seen.iter_mut().find(|it| self.used().eq(it.places.iter().copied())) else {
            if seen.len() < MAX_ARRANGEMENTS {
                seen.push(Arrangement { places: self.used().collect(), graph: None });
            }
            return self.submit(memory, device);
        };
        let graph = match &mut known.graph {
            Some(graph) => graph,
            none => none.insert(cuda.record(|recorder| self.submit(memory, recorder))?),
        };
        let _span = tracing::info_span!("launch graph", steps = self.work.len()).entered();
        // SAFETY: it was recorded with these very buffers, which an execution keeps as long as its graphs.
        unsafe { graph.replay() }
    }

    /// Like [`Queue::run`], one kernel at a time. It adds to `timings`, which has an entry for each of the plan's.
    pub fn time(&self, memory: &mut Memory, timings: &mut [Timing]) -> Result<()> {
        let device = &self.program.device;
        for work in self.work {
            let time = device.time(|| Self { work: std::slice::from_ref(work), ..*self }.submit(memory, device))?;
            if let Work::Launch { kernel, .. } = work {
                timings[*kernel].runs += 1;
                timings[*kernel].time += time;
            }
        }
        Ok(())
    }

    fn used(&self) -> impl Iterator<Item = Place> {
        let slots = self.work.iter().flat_map(|work| match work {
            Work::Launch { buffers, .. } => buffers.iter().chain(None),
            Work::Copy { to, from, .. } => std::slice::from_ref(to).iter().chain(Some(from)),
        });
        slots.map(|slot| self.places[*slot])
    }

    fn submit(&self, memory: &mut Memory, device: &Device) -> Result<()> {
        let Self { program, places, .. } = *self;
        self.work.iter().try_for_each(|work| match work {
            Work::Copy { to, from, bytes } => memory.copy(program, device, places[*to], places[*from], *bytes),
            Work::Launch { kernel, buffers } => {
                let _span = tracing::info_span!("launch", name = %program.plan.kernels[*kernel].name).entered();
                let kernel = &program.kernels[*kernel];
                let places =
                    buffers.iter().map(|slot| places[*slot]).chain((kernel.scratch_bytes > 0).then_some(self.scratch));
                let buffers = places.map(|place| memory.buffer(program, place));
                // SAFETY: the plan sized these buffers for the kernel's signature, and it writes only this execution's own.
                kernel.launches.iter().try_for_each(|launch| unsafe { device.launch(launch, buffers.clone()) })
            }
        })
    }
}
