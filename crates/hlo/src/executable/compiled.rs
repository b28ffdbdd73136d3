//! A function as kernels on the CPU or a GPU.

use std::sync::Arc;

use hlo_analysis::for_each_reference;
use hlo_ir::{Function, Literal, TensorType, Type};
use hlo_plan::{Cost, Plan, Routine, Step};
use hlo_runtime::{Buffer, Cuda};
use hlo_target::GpuArch;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::backend::{Backend, Binding, Counts};
use super::execution::Execution;
use super::interpreter::Interpreter;
use super::load::{self, Loaded, Observer, StoredKernels, device_error};
use super::memory::{Place, check_room};
use crate::codegen::{FLATTEN, Unit};
use crate::{Device, DeviceTensor, Error, ErrorKind, Module, Options, Pipeline, Result};

pub(super) struct Compiled {
    /// Only the kernels, and what interpreted ops call.
    pub module: Module,
    pub device: hlo_runtime::Device,
    pub memory_bytes: u64,
    pub plan: Plan,
    /// One for each of the plan's kernels.
    pub kernels: Vec<Loaded>,
    pub constants: Vec<Buffer>,
    /// By routine and slot. All but the constants are unbound.
    pub constant_places: Vec<Vec<Place>>,
    pub output_types: Vec<TensorType>,
    kernels_compiled: usize,
    warnings: Vec<String>,
}

/// Compiles one function of a module for a device that is open.
pub(super) struct Compiler {
    pub device: hlo_runtime::Device,
    pub why_not_gpu: Option<Arc<str>>,
    gpu: Option<(Cuda, GpuArch)>,
    entry: String,
    options: Options,
    observer: Observer,
}

impl Compiler {
    pub fn open(device: Device, entry: &str, options: &Options, observer: Observer) -> Result<Self> {
        let (gpu, why_not_gpu) = match device {
            Device::Cuda => (Some(open_gpu()?), None),
            Device::Auto => {
                open_gpu().map_or_else(|error| (None, Some(error.to_string().into())), |gpu| (Some(gpu), None))
            }
            _ => (None, None),
        };
        let gpu = gpu.map(|(cuda, arch)| (cuda, options.allowed_of(arch)));
        let device =
            gpu.as_ref().map_or(hlo_runtime::Device::Host, |(cuda, _)| hlo_runtime::Device::Cuda(cuda.clone()));
        Ok(Self { device, why_not_gpu, gpu, entry: entry.to_owned(), options: options.clone(), observer })
    }

    /// Optimizes, fuses and compiles the entry for arguments of these static `types`.
    pub fn compile(&self, source: &Module, types: &[Type]) -> Result<Arc<dyn Backend>> {
        let Self { entry, options, device, .. } = self;
        let _span = tracing::info_span!("compile", name = %entry, device = %device.name()).entered();
        let interpret = |error: Error| -> Result<Arc<dyn Backend>> {
            let warning = format!("{error}, so `@{entry}` is interpreted");
            if options.fallback { Ok(Arc::new(Interpreter::new(source, entry)?.warning(warning))) } else { Err(error) }
        };
        let (fp, mut module) = (options.fp.internal(), source.clone());
        if let Err(error) = Pipeline::parse("physicalize")?.run_as_stage(&mut module, options) {
            return interpret(error);
        }
        if module.ir.functions().any(has_dynamic_size)
            && let Err(error) = hlo_passes::refine_shapes(&mut module.ir, entry, types)
        {
            return interpret(module.error_at(ErrorKind::Compile, &error.location, error.message));
        }
        // The optimizer may touch a decomposition, which still computes what its kernel does.
        let stored = self.gpu.as_ref().map(|(_, arch)| StoredKernels::all_in(&mut module.ir, *arch, fp));
        let mut stored = stored.unwrap_or_default();
        Pipeline::parse(FLATTEN)?.then(Pipeline::standard()).run_as_stage(&mut module, options)?;
        module.check_calls([entry.as_str()])?;
        stored.forget_all_but(&module.ir);
        Pipeline::parse("fuse")?.run_as_stage(&mut module, options)?;

        let function = module.ir.function(entry).expect("passes keep public functions");
        let mut plan = match tracing::info_span!("plan").in_scope(|| module.plan(function)) {
            Ok(plan) => plan,
            Err(error) => return interpret(error),
        };
        let (warnings, memory_bytes) =
            (fallback_warnings(&module, &plan, options)?, device.memory_bytes().map_err(device_error)?);
        check_room(device, plan.routines.iter().map(Routine::bytes).fold(0, u64::saturating_add), memory_bytes)
            .map_err(|error| blame_largest_buffer(&plan, error))?;
        let units = Unit::all_in(&module.ir, &plan);
        let kernels_compiled = units.iter().filter(|unit| stored.get(unit).is_none()).count();
        let kernels = match &self.gpu {
            Some((cuda, arch)) => load::on_gpu(cuda, *arch, &units, &stored, options, &self.observer)?,
            None => load::on_host(&units, options, &self.observer)?,
        };
        let (constants, constant_places) = upload_constants(device, &mut plan)?;
        let returned = function.returned(function.body()).iter();
        let output_types = returned.filter_map(|value| function.ty(*value).expressed_tensor().cloned()).collect();
        keep_only_what_runs(&mut module.ir, &plan);
        Ok(Arc::new(Compiled {
            module,
            device: device.clone(),
            memory_bytes,
            plan,
            kernels,
            constants,
            constant_places,
            output_types,
            kernels_compiled,
            warnings,
        }))
    }
}

fn has_dynamic_size(function: &Function) -> bool {
    let results = function.walk(function.body()).flat_map(|op| function.results(op));
    let mut values = function.arguments(function.body()).iter().copied().chain(results);
    values.any(|value| function.ty(value).expressed_tensor().is_some_and(|ty| !ty.is_static()))
        || function.walk(function.body()).any(|op| hlo_passes::takes_sizes(function.kind(op)))
}

fn blame_largest_buffer(plan: &Plan, error: Error) -> Error {
    let uses = plan.routines.iter().flat_map(|routine| {
        routine
            .launches()
            .flat_map(move |(kernel, slots)| slots.iter().map(move |slot| (routine.buffer_bytes[*slot], kernel)))
    });
    let Some((bytes, kernel)) = uses.max() else { return error };
    error.with_help(format!("kernel `{}` uses a buffer of {bytes} bytes", plan.kernels[kernel].name))
}

pub(super) fn open_gpu() -> Result<(Cuda, GpuArch)> {
    let cuda = Cuda::open().map_err(device_error)?;
    let (major, minor) = cuda.compute_capability();
    let too_old = || format!("{} has compute capability {major}.{minor}, and kernels need 7.5", cuda.name());
    let arch = GpuArch::for_capability((major, minor)).ok_or_else(|| Error::new(ErrorKind::Device, too_old()))?;
    Ok((cuda, arch))
}

/// One line for each reason to interpret an op, at the first op that has it.
fn fallback_warnings(module: &Module, plan: &Plan, options: &Options) -> Result<Vec<String>> {
    let mut reasons = IndexMap::new();
    for step in plan.steps() {
        if let Step::Interpret { function, refusal: Some(refusal), .. } = step {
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

/// Drops the functions that the plan stands for, and with them the host's copy of their constants.
fn keep_only_what_runs(module: &mut hlo_ir::Module, plan: &Plan) {
    let mut kept = FxHashSet::from_iter(plan.kernels.iter().map(|kernel| kernel.name.clone()));
    let interpreted = plan.steps().filter_map(|step| match step {
        Step::Interpret { function, .. } => Some(&**function),
        _ => None,
    });
    let (mut pending, mut reached) = (Vec::from_iter(interpreted), FxHashSet::default());
    while let Some(function) = pending.pop() {
        for_each_reference(module, function, &mut |named, _| {
            pending.extend(reached.insert(named.name().clone()).then_some(named));
        });
    }
    kept.extend(reached);
    module.retain(|function| kept.contains(function.name()));
    module.resources.clear();
}

/// Moves the constants from the plan to the device.
fn upload_constants(device: &hlo_runtime::Device, plan: &mut Plan) -> Result<(Vec<Buffer>, Vec<Vec<Place>>)> {
    let (mut constants, mut all_places) = (Vec::new(), Vec::new());
    for routine in &mut plan.routines {
        let mut places = vec![Place::Unbound; routine.buffer_bytes.len()];
        for (slot, literal) in std::mem::take(&mut routine.constants) {
            let mut buffer = device.allocate(routine.buffer_bytes[slot]).map_err(device_error)?;
            device.upload(&mut buffer, &literal.to_bytes()).map_err(device_error)?;
            places[slot] = Place::Constant(constants.len());
            constants.push(buffer);
        }
        all_places.push(places);
    }
    Ok((constants, all_places))
}

impl Backend for Compiled {
    fn device_name(&self) -> &str {
        self.device.name()
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn counts(&self) -> Counts {
        let costs = self.kernels.iter().map(|it| Cost { launches: it.launches.len(), scratch_bytes: it.scratch_bytes });
        let totals = self.plan.totals(&costs.collect::<Vec<_>>());
        Counts { kernels: self.kernels_compiled, launches: totals.launches, bytes: totals.bytes_moved }
    }

    fn specialize(self: Arc<Self>, _: &[crate::TensorType]) -> Result<Arc<dyn Backend>> {
        Ok(self)
    }

    fn bind(self: Arc<Self>, inputs: Vec<Literal>) -> Result<Box<dyn Binding>> {
        Ok(Box::new(Execution::new(self, inputs)?))
    }

    fn run_on(self: Arc<Self>, _: &hlo_runtime::Device, inputs: &[DeviceTensor]) -> Result<Vec<DeviceTensor>> {
        Execution::run_on(self, inputs)
    }
}
