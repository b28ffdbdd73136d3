//! A plan with its kernels and constants on a device, and the memory that it keeps between runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hlo_analysis::for_each_reference;
use hlo_eval::Print;
use hlo_ir::Module;
use hlo_plan::{Layout, Plan, Step, Task};
use hlo_runtime::Device;
use rustc_hash::FxHashSet;

use crate::array::{Array, Spare};
use crate::error::Result;
use crate::library::LibraryCall;
use crate::loaded::{Loaded, LoadedKernel};
use crate::profile::Profile;
use crate::run::{Run, Workspace};

pub struct Program {
    loaded: Loaded,
    /// As many as have been in use at once.
    idle: Mutex<Vec<Workspace>>,
    /// One for each of the entry's allocations.
    spares: Vec<Arc<Spare>>,
}

impl Program {
    /// `plan` has its buffers assigned, and was made from `module`.
    ///
    /// # Safety
    ///
    /// `layouts` are those of `plan`. Each of `kernels` is on `device` and is the plan's kernel of that number: it stays
    /// within the tensors of that signature and its scratch memory, and writes none of its operands but the aliased.
    pub unsafe fn new(
        device: Device,
        mut module: Module,
        mut plan: Plan,
        mut layouts: Vec<Layout>,
        kernels: Vec<LoadedKernel>,
    ) -> Result<Self> {
        keep_only_what_is_interpreted(&mut module, &plan);
        let upload = |(slot, literal)| Ok((slot, Array::upload(&device, &literal)?));
        let constants = plan.routines.iter_mut().map(|routine| routine.constants.drain(..).map(upload).collect());
        let constants = constants.collect::<Result<_>>()?;
        let arena = &mut layouts[0].allocations[0];
        let scratch_offset = arena.checked_next_multiple_of(Layout::ALIGN).unwrap_or(usize::MAX);
        let library_calls = Vec::from_iter(LibraryCall::all_in(&plan).map(LibraryCall::prepare));
        let scratch = kernels.iter().map(|it| it.scratch_bytes).chain(library_calls.iter().map(|it| it.scratch_bytes));
        if let Some(scratch @ 1..) = scratch.max() {
            *arena = scratch_offset.saturating_add(scratch);
        }
        let spares = layouts[0].allocations.iter().map(|_| Arc::default()).collect();
        let loaded = Loaded { device, plan, layouts, scratch_offset, constants, kernels, library_calls, module };
        Ok(Self { loaded, idle: Mutex::default(), spares })
    }

    /// Runs the entry and waits for it. A donated input is overwritten if it has no clone, and is copied otherwise.
    ///
    /// With a `profile`, it waits for each step and adds its time.
    pub fn run(&self, inputs: Vec<Array>, print: Print, profile: Option<&mut Profile>) -> Result<Vec<Array>> {
        let mut workspace = self.idle().pop().unwrap_or_default();
        let results = Run::entry(&self.loaded, &mut workspace, &self.spares, inputs, print, profile);
        self.idle().push(workspace);
        results
    }

    /// Frees the memory and the graphs that are kept for later runs.
    pub fn release_memory(&self) {
        let _freed = std::mem::take(&mut *self.idle());
        self.spares.iter().for_each(|spare| drop(spare.release()));
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Workspace>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Drops the functions that the plan stands for, and with them the host's copy of their constants.
fn keep_only_what_is_interpreted(module: &mut Module, plan: &Plan) {
    let interpreted = plan.steps().filter_map(|step| match step {
        Step::Run { task: Task::Interpret { function, .. }, .. } => Some(&**function),
        _ => None,
    });
    let (mut pending, mut reached) = (Vec::from_iter(interpreted), FxHashSet::default());
    while let Some(function) = pending.pop() {
        for_each_reference(module, function, &mut |named, _| {
            pending.extend(reached.insert(named.name().clone()).then_some(named));
        });
    }
    module.retain(|function| reached.contains(function.name()));
    module.resources.clear();
}
