//! Runs the kernel of a loop on the host, and the steps that it hands back.

use std::ffi::c_void;
use std::time::{Duration, Instant};

use hlo_plan::{Loop, LoopKernel, Slot, Step};

use super::Run;
use crate::error::{Error, Result};
use crate::place::{Place, span};
use crate::profile::Part;

/// The most that a kernel keeps on the stack: for itself, and for each of its slots.
const STACK_BYTES: [usize; 2] = [1 << 20, 2 << 10];

/// What the kernel's calls come back to.
struct Caller<'a, 'r> {
    run: &'a mut Run<'r>,
    kernel: &'a LoopKernel,
    steps: Vec<&'a Step>,
    places: &'a mut [Place],
    /// The kernel's arguments, which it swaps.
    table: *const *mut u8,
    /// Those of the arguments before any swap.
    homes: Vec<(*mut u8, Place)>,
    time_away: Duration,
    error: Option<Error>,
}

pub(super) fn run(run: &mut Run, root: &Loop, kernel: &LoopKernel, places: &mut [Place]) -> Result<()> {
    let (program, start) = (run.program, Instant::now());
    let code = &program.kernels[kernel.number];
    let _span = tracing::info_span!("launch", name = %code.name).entered();
    let scratch = (code.scratch_bytes > 0).then(|| program.scratch(code.scratch_bytes));
    let all = kernel.slots.iter().map(|slot| places[*slot]).chain(scratch);
    let homes = all.map(|place| Ok((span(&run.arrays, place).host_pointer()?, place))).collect::<Result<Vec<_>>>()?;
    let mut table = Vec::from_iter(homes.iter().map(|home| home.0).chain([hand_back as *mut u8, std::ptr::null_mut()]));
    let (steps, last, table) = (root.steps().collect(), table.len() - 1, table.as_mut_ptr());
    let mut caller = Caller { run, kernel, steps, places, table, homes, time_away: Duration::ZERO, error: None };
    // SAFETY: the plan sized the buffers, and a loop's kernel takes the function and its first argument after them.
    let call = || unsafe {
        table.add(last).write((&raw mut caller).cast());
        code.launches[0].run_here(table)
    };
    let stack = STACK_BYTES[0] + STACK_BYTES[1] * kernel.slots.len();
    stacker::maybe_grow(stack, 2 * stack, call)?;
    kernel.slots.iter().for_each(|slot| caller.follow_swaps(*slot));
    if let Some(profile) = &mut caller.run.profile {
        profile.add(Part::Kernel(kernel.number), start.elapsed().saturating_sub(caller.time_away), 0);
    }
    caller.error.map_or(Ok(()), Err)
}

/// Runs the step of this `number`, and gives 1 if the kernel must stop.
unsafe extern "C" fn hand_back(caller: *mut c_void, number: u32) -> u32 {
    // SAFETY: `run` gave the kernel this pointer, and leaves the caller alone until the kernel returns.
    let caller = unsafe { &mut *caller.cast::<Caller>() };
    let (step, start) = (caller.steps[number as usize], caller.run.profile.is_some().then(Instant::now));
    step.operands().iter().chain(step.results()).for_each(|slot| caller.follow_swaps(*slot));
    caller.error = caller.run.steps(std::slice::from_ref(step), caller.places).err();
    caller.time_away += start.map_or(Duration::ZERO, |start| start.elapsed());
    caller.error.is_some().into()
}

impl Caller<'_, '_> {
    /// Moves `slot` to where the kernel has it.
    fn follow_swaps(&mut self, slot: Slot) {
        let argument = self.kernel.slots.get_index_of(&slot).expect("the loop uses it");
        // SAFETY: the table has an entry for each slot, and the kernel is not running.
        let (address, (first, own)) = (unsafe { self.table.add(argument).read() }, self.homes[argument]);
        let is_there = |(at, place): &&(*mut u8, Place)| *at == address && place.bytes == own.bytes;
        self.places[slot] =
            if address == first { own } else { self.homes.iter().find(is_there).expect("it was swapped").1 };
    }
}
