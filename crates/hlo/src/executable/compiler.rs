//! Takes a function through the compile driver, and loads what comes out.

use std::sync::Arc;

use hlo_exec::{Program, check_room};
use hlo_ir::Type;
use hlo_plan::{Layout, Plan, Step, Task};
use hlo_target::Target;
use indexmap::IndexMap;

use super::backend::{Backend, Counts};
use super::compiled::Compiled;
use super::interpreter::Interpreter;
use super::profile::Profiler;
use crate::codegen::{Unit, load};
use crate::compile::{Compilation, Observer, Totals, make_static};
use crate::device::{open_gpu, run_error};
use crate::{Device, Error, ErrorKind, Module, Options, Pipeline, Result};

/// Compiles one function of a module for a device that is open.
pub(super) struct Compiler {
    pub device: hlo_runtime::Device,
    pub why_not_gpu: Option<Arc<str>>,
    target: Target,
    entry: String,
    options: Options,
    observer: Box<Observer>,
}

impl Compiler {
    pub fn open(device: Device, entry: &str, options: &Options, observer: Box<Observer>) -> Result<Self> {
        let (gpu, why_not_gpu) = match device {
            Device::Cuda => (Some(open_gpu(options.kernel_timeout)?), None),
            Device::Auto => open_gpu(options.kernel_timeout)
                .map_or_else(|error| (None, Some(error.to_string().into())), |gpu| (Some(gpu), None)),
            _ => (None, None),
        };
        let (device, target) = match gpu {
            Some((cuda, arch)) => (hlo_runtime::Device::Cuda(cuda), Target::Gpu(options.allowed_of(arch))),
            None => (hlo_runtime::Device::Host, options.host()),
        };
        Ok(Self { device, why_not_gpu, target, entry: entry.to_owned(), options: options.clone(), observer })
    }

    /// Optimizes, fuses and compiles the entry for arguments of these static `types`.
    pub fn compile(&self, source: &Module, types: &[Type]) -> Result<Arc<dyn Backend>> {
        let Self { entry, options, device, .. } = self;
        let _span = tracing::info_span!("compile", name = %entry, device = %device.name()).entered();
        let interpret = |error: Error| -> Result<Arc<dyn Backend>> {
            let warning = format!("{error}, so `@{entry}` is interpreted");
            if options.fallback { Ok(Arc::new(Interpreter::new(source, entry)?.warning(warning))) } else { Err(error) }
        };
        let mut module = source.clone();
        if let Err(error) = make_static(&mut module, Some((entry, types)), options) {
            return interpret(error);
        }
        let compilation = Compilation::fuse(module, Pipeline::standard(), self.target, options)?;
        compilation.module.check_calls([entry.as_str()])?;
        match compilation.plan(compilation.module.ir.function(entry).expect("passes keep public functions")) {
            Ok(plan) => Ok(Arc::new(self.load(compilation, plan)?)),
            Err(error) => interpret(error),
        }
    }

    #[expect(unsafe_code, reason = "this is where kernels are matched with their plan")]
    fn load(&self, compilation: Compilation, plan: Plan) -> Result<Compiled> {
        let (module, device, layouts) = (&compilation.module, self.device.clone(), Layout::of(&plan));
        let warnings = fallback_warnings(module, &plan, &self.options)?;
        check_room(&device, memory_needed(&plan, &layouts))
            .map_err(|error| blame_largest_buffer(&plan, run_error(error, None)))?;
        let units = Unit::all_in(&module.ir, &plan);
        let (binaries, tunings) = match self.options.autotune {
            true => compilation.tuned(&units, &device, &*self.observer)?,
            false => (compilation.binaries(&units, &*self.observer)?, Vec::new()),
        };
        let loaded = load(&device, &units, &binaries)?;
        let each = units.iter().zip(&binaries).map(|(unit, it)| Totals::of(unit, it.launches.len(), it.scratch_bytes));
        let counts = Counts {
            kernels: units.iter().filter(|unit| compilation.stored_binary(unit).is_none()).count(),
            totals: Totals::over(&plan, &Vec::from_iter(each)),
        };
        let profiler = Profiler::new(&plan, &units, &binaries, self.target);
        let entry = module.ir.function(&self.entry).expect("it has been planned");
        let returned = entry.returned(entry.body()).iter();
        let output_types = returned.filter_map(|value| entry.ty(*value).expressed_tensor().cloned()).collect();
        let Module { ir, source } = compilation.module;
        // SAFETY: each kernel was compiled from the decomposition and the aliases that the plan gives for it.
        let program = unsafe { Program::new(device.clone(), ir, plan, layouts, loaded) };
        let program = program.map_err(|error| run_error(error, None))?;
        Ok(Compiled { program, device, source, profiler, output_types, counts, warnings, tunings })
    }
}

/// For one run, in which no call recurses.
fn memory_needed(plan: &Plan, layouts: &[Layout]) -> u64 {
    let (entry, allocations) = (&plan.routines[0], layouts.iter().flat_map(|layout| &layout.allocations));
    let constants = plan.routines.iter().flat_map(|it| it.constants.iter().map(|(slot, _)| &it.bytes[*slot]));
    let inputs = entry.inputs.iter().map(|slot| &entry.bytes[*slot]);
    allocations.chain(constants).chain(inputs).fold(0, |sum, bytes| sum.saturating_add(*bytes as u64))
}

fn blame_largest_buffer(plan: &Plan, error: Error) -> Error {
    let uses = plan.routines.iter().flat_map(|routine| {
        routine.body.walk().filter_map(|(step, _)| {
            let Step::Run { task: Task::Kernel(kernel), operands, results } = step else { return None };
            Some((operands.iter().chain(results).map(|slot| routine.bytes[*slot]).max()?, *kernel))
        })
    });
    let Some((bytes, kernel)) = uses.max() else { return error };
    error.with_help(format!("kernel `{}` uses a buffer of {bytes} bytes", plan.kernels[kernel].name))
}

/// One line for each reason to interpret an op, at the first op that has it.
fn fallback_warnings(module: &Module, plan: &Plan, options: &Options) -> Result<Vec<String>> {
    let mut reasons = IndexMap::new();
    for step in plan.steps() {
        if let Step::Run { task: Task::Interpret { function, refusal: Some(refusal) }, .. } = step {
            reasons.entry(refusal.to_string()).or_insert(&function.location);
        }
    }
    let mut errors =
        reasons.into_iter().map(|(reason, location)| module.error_at(ErrorKind::Compile, location, reason));
    if !options.fallback
        && let Some(error) = errors.next()
    {
        return Err(error);
    }
    Ok(errors.map(|error| format!("{error}, so it is interpreted")).collect())
}
