//! Launches, copies and swaps that follow one another with no decision of the host between them.

use hlo_plan::{Slot, Step};
use hlo_runtime::{Device, Result};

use crate::array::Array;
use crate::graphs::Graphs;
use crate::loaded::Loaded;
use crate::place::{Place, copy, span};
use crate::profile::{Part, Profile};

pub(crate) struct Queue<'a> {
    pub program: &'a Loaded,
    pub arrays: &'a [Array],
    pub steps: &'a [Step],
}

impl Queue<'_> {
    pub fn run(&self, places: &mut [Place], graphs: &mut Graphs) -> Result<()> {
        let device = &self.program.device;
        let launches = |step: &Step| match step.kernel() {
            Some(kernel) => self.program.kernels[kernel].launches.len(),
            None => usize::from(matches!(step, Step::Copy { .. })),
        };
        let cuda = match device {
            Device::Cuda(cuda) if self.steps.iter().map(launches).sum::<usize>() > 1 => cuda,
            _ => return self.steps.iter().try_for_each(|step| self.submit(device, step, places)),
        };
        let mut memory = vec![span(self.arrays, Place::default()).address()];
        for step in self.steps {
            for place in arguments(step).map(|slot| places[slot]) {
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

    /// Like [`Queue::run`], one step at a time.
    pub fn time(&self, places: &mut [Place], profile: &mut Profile) -> Result<()> {
        let device = &self.program.device;
        for step in self.steps {
            let time = device.time(|| self.submit(device, step, places))?;
            match (step, step.kernel()) {
                (_, Some(kernel)) => profile.add(Part::Kernel(kernel), time, 0),
                (Step::Copy { to, .. }, _) => profile.add(Part::Copies, time, 2 * places[*to].bytes as u64),
                _ => {}
            }
        }
        Ok(())
    }

    fn submit(&self, device: &Device, step: &Step, places: &mut [Place]) -> Result<()> {
        let Self { program, arrays, .. } = self;
        swap(step, places);
        if let Step::Copy { to, from } = step {
            return copy(device, arrays, places[*to], places[*from]);
        }
        let Some(kernel) = step.kernel().map(|number| &program.kernels[number]) else { return Ok(()) };
        let _span = tracing::info_span!("launch", name = %kernel.name).entered();
        let scratch = (kernel.scratch_bytes > 0).then(|| program.scratch(kernel.scratch_bytes));
        let spans = arguments(step).map(|slot| places[slot]).chain(scratch).map(|place| span(arrays, place));
        // SAFETY: the plan sized these for the kernel's signature, and it writes only this run's own.
        kernel.launches.iter().try_for_each(|launch| unsafe { device.launch(launch, spans.clone()) })
    }
}

fn arguments(step: &Step) -> impl Iterator<Item = Slot> + Clone {
    let (of_loop, own) = match step {
        Step::Loop(it) => (it.kernel.as_ref(), [&[][..]; 2]),
        other => (None, [other.operands(), other.results()]),
    };
    of_loop.into_iter().flat_map(|kernel| &kernel.slots).chain(own[0]).chain(own[1]).copied()
}

fn swap(step: &Step, places: &mut [Place]) {
    if let Step::Swap { to, from, .. } = step {
        places.swap(*to, *from);
    }
}
