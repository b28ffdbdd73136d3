//! Launches, copies and swaps that follow one another with no decision of the host between them.

use std::time::Duration;

use hlo_plan::{Step, Task};
use hlo_runtime::{Device, Result};

use crate::array::Array;
use crate::graphs::Graphs;
use crate::loaded::Loaded;
use crate::place::{Place, copy, span};

/// How often a kernel has run, and for how long in all.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub runs: usize,
    pub time: Duration,
}

pub(crate) struct Queue<'a> {
    pub program: &'a Loaded,
    pub arrays: &'a [Array],
    pub steps: &'a [Step],
}

impl Queue<'_> {
    pub fn run(&self, places: &mut [Place], graphs: &mut Graphs) -> Result<()> {
        let device = &self.program.device;
        let launches = |step: &Step| match step {
            Step::Run { task: Task::Kernel(kernel), .. } => self.program.kernels[*kernel].launches.len(),
            other => usize::from(matches!(other, Step::Copy { .. })),
        };
        let cuda = match device {
            Device::Cuda(cuda) if self.steps.iter().map(launches).sum::<usize>() > 1 => cuda,
            _ => return self.steps.iter().try_for_each(|step| self.submit(device, step, places)),
        };
        let mut memory = vec![span(self.arrays, Place::default()).address()];
        for step in self.steps {
            for place in step.operands().iter().chain(step.results()).map(|slot| places[*slot]) {
                memory.push(span(self.arrays, place).address());
                // A kernel takes only addresses, but the driver may tie a copy to the allocation itself.
                memory.extend(matches!(step, Step::Copy { .. }).then(|| self.arrays[place.array].buffer().serial()));
            }
            swap(step, places);
        }
        // The swaps have been made, since a graph that is replayed makes none.
        let submit = |on: &Device| {
            self.steps.iter().rev().for_each(|step| swap(step, places));
            self.steps.iter().try_for_each(|step| self.submit(on, step, places))
        };
        // SAFETY: a step stays where it is in the plan, and `memory` has the scratch memory and every buffer.
        unsafe { graphs.run(cuda, self.steps.as_ptr().addr(), memory, submit) }
    }

    /// Like [`Queue::run`], one kernel at a time. It adds to `timings`, which has an entry for each of the plan's.
    pub fn time(&self, places: &mut [Place], timings: &mut [Timing]) -> Result<()> {
        let device = &self.program.device;
        for step in self.steps {
            let time = device.time(|| self.submit(device, step, places))?;
            if let Step::Run { task: Task::Kernel(kernel), .. } = step {
                timings[*kernel].runs += 1;
                timings[*kernel].time += time;
            }
        }
        Ok(())
    }

    fn submit(&self, device: &Device, step: &Step, places: &mut [Place]) -> Result<()> {
        let Self { program, arrays, .. } = self;
        swap(step, places);
        match step {
            Step::Copy { to, from } => copy(device, arrays, places[*to], places[*from]),
            Step::Run { task: Task::Kernel(number), operands, results } => {
                let _span = tracing::info_span!("launch", name = %program.plan.kernels[*number].name).entered();
                let kernel = &program.kernels[*number];
                let scratch = (kernel.scratch_bytes > 0).then(|| program.scratch(kernel.scratch_bytes));
                let all = operands.iter().chain(results).map(|slot| places[*slot]).chain(scratch);
                let spans = all.map(|place| span(arrays, place));
                // SAFETY: the plan sized these for the kernel's signature, and it writes only this run's own.
                kernel.launches.iter().try_for_each(|launch| unsafe { device.launch(launch, spans.clone()) })
            }
            _ => Ok(()),
        }
    }
}

fn swap(step: &Step, places: &mut [Place]) {
    if let Step::Swap(one, other) = step {
        places.swap(*one, *other);
    }
}
