//! The compile driver. [`Module::emit`] prints one of its stages, and an [`Executable`](crate::Executable) loads the last.
//!
//! The stages are [`make_static`], [`Compilation::fuse`], [`Compilation::plan`], and for each of the plan's kernels
//! [`Compilation::lower`] or [`Compilation::binaries`].

mod emit;
mod summary;

use std::sync::{Mutex, PoisonError};

use hlo_exec::LibraryCall;
use hlo_fusion::{Overwrite, Refusal, Reuse, Section, check_kernel, role};
use hlo_ir::{Function, Op, Type};
use hlo_loop::KernelCost;
use hlo_plan::{Alias, Backend, Kernel, Plan};
use hlo_runtime::Device;
use hlo_target::Target;
use rayon::prelude::*;

pub use self::emit::Form;
pub(crate) use self::summary::Totals;
use crate::autotune::{Tuning, tune};
use crate::codegen::{Binary, FusionUnit, Generator, Lowered, StoredKernels, Unit};
use crate::{ErrorKind, Module, Options, Pipeline, Result};

/// Leaves one function to fuse. Shardings and other hints mean nothing on one device.
const FLATTEN: &str = "inline{composites=true provisional=true drop-attributes=true},symbol-dce";

/// Is told how many kernels are ready, of how many.
pub(crate) type Observer = dyn Fn(usize, usize) + Send + Sync;

/// Gives the values of `module` plain types, and static sizes for an `entry` whose arguments have these types.
pub(crate) fn make_static(module: &mut Module, entry: Option<(&str, &[Type])>, options: &Options) -> Result<()> {
    Pipeline::parse("physicalize")?.run_as_stage(module, options)?;
    let Some((entry, types)) = entry.filter(|_| module.ir.functions().any(has_dynamic_size)) else { return Ok(()) };
    hlo_passes::refine_shapes(&mut module.ir, entry, types)
        .map_err(|error| module.error_at(ErrorKind::Compile, &error.location, error.message))
}

fn has_dynamic_size(function: &Function) -> bool {
    let results = function.walk(function.body()).flat_map(|op| function.results(op));
    let mut values = function.arguments(function.body()).iter().copied().chain(results);
    values.any(|value| function.ty(value).expressed_tensor().is_some_and(|ty| !ty.is_static()))
        || function.walk(function.body()).any(|op| hlo_passes::takes_sizes(function.kind(op)))
}

/// A module that has been fused for a target.
pub(crate) struct Compilation<'a> {
    pub module: Module,
    stored: StoredKernels,
    target: Target,
    options: &'a Options,
}

impl<'a> Compilation<'a> {
    /// Inlines, runs `optimizer`, and fuses.
    pub fn fuse(mut module: Module, optimizer: Pipeline, target: Target, options: &'a Options) -> Result<Self> {
        // The optimizer may touch a decomposition, which still computes what its kernel does.
        let mut stored = match target {
            Target::Gpu(arch) => StoredKernels::all_in(&mut module.ir, arch, options.fp.internal()),
            Target::Cpu(_) => StoredKernels::default(),
        };
        Pipeline::parse(FLATTEN)?.then(optimizer).run_as_stage(&mut module, options)?;
        if hlo_fusion::release_chains(&mut module.ir, target, options.fp.internal()) {
            Pipeline::parse(FLATTEN)?.run_as_stage(&mut module, options)?;
        }
        stored.forget_all_but(&module.ir);
        Pipeline::parse("fuse")?
            .run_as_stage(&mut module, &Options { device_target: Some(target), ..options.clone() })?;
        Ok(Self { module, stored, target, options })
    }

    /// The plan of one of the module's functions, with its buffers assigned and its loops chosen.
    pub fn plan(&self, entry: &Function) -> Result<Plan> {
        let _span = tracing::info_span!("plan").entered();
        let mut plan = Plan::new(&self.module.ir, entry, self).map(Plan::assign_buffers).map_err(|it| {
            self.module.error_at(ErrorKind::Compile, &it.location, format!("no buffer can hold a {}", it.ty))
        })?;
        let cost = |kernel: &&Kernel| {
            let unit = FusionUnit::of(&self.module.ir, kernel);
            let sections = unit.schedule(self.target, self.options.fp.internal());
            let can_be_inlined = self.stored.get(unit).is_none() && !sections.iter().any(Section::has_producer);
            KernelCost {
                launches: hlo_fusion::launches(&sections),
                ops: can_be_inlined.then(|| unit.function.walk(unit.function.body()).count()),
            }
        };
        hlo_loop::choose(&mut plan, &self.target.machine(), |kernels| kernels.par_iter().map(cost).collect());
        Ok(plan)
    }

    /// The code that came with the module for `unit`, if that fits.
    pub fn stored_binary(&self, unit: &Unit) -> Option<&Binary> {
        if let Unit::Fusion(fusion) = unit { self.stored.get(*fusion).map(|kernel| &kernel.binary) } else { None }
    }

    pub fn lower(&self, units: &[Unit]) -> Result<Vec<Lowered>> {
        let generator = Generator::new(self.target, self.options);
        let lower = |number, unit: &Unit| {
            generator.dump_ir(number, unit)?;
            Ok(unit.lower(&unit.symbol(), self.target, self.options.fp.internal()))
        };
        for_each(units, &|_, _| {}, lower)
    }

    /// Each comes with the module, or from the cache, or else is lowered and compiled.
    pub fn binaries(&self, units: &[Unit], observer: &Observer) -> Result<Vec<Binary>> {
        let generator = Generator::new(self.target, self.options);
        for_each(units, observer, |number, unit| match self.stored_binary(unit) {
            Some(binary) => Ok(binary.clone()),
            None => generator.binary(number, unit),
        })
    }

    /// As [`Self::binaries`], but each fusion that is compiled has its schedules timed on `device`, one after another.
    pub fn tuned(&self, units: &[Unit], device: &Device, observer: &Observer) -> Result<(Vec<Binary>, Vec<Tuning>)> {
        let (generator, mut binaries, mut tunings) =
            (Generator::new(self.target, self.options), Vec::new(), Vec::new());
        for (number, unit) in units.iter().enumerate() {
            let (binary, tuning) = match (self.stored_binary(unit), unit) {
                (Some(binary), _) => (binary.clone(), None),
                (None, Unit::Fusion(fusion)) => tune(*fusion, &generator, &self.options.cache, device)?,
                (None, Unit::Loop(..)) => (generator.binary(number, unit)?, None),
            };
            binaries.push(binary);
            tunings.extend(tuning);
            observer(binaries.len(), units.len());
        }
        Ok((binaries, tunings))
    }
}

impl Backend for Compilation<'_> {
    fn kernel(&self, decomposition: &Function) -> Result<Vec<Alias>, String> {
        check_kernel(decomposition).map_err(|refusal| refusal.to_string())?;
        let updates = Overwrite::all(decomposition);
        // Saving a buffer is no reason to pass over the code that came with the module.
        if !updates.is_empty() || self.stored.get(FusionUnit { function: decomposition, aliases: &[] }).is_some() {
            return Ok(updates.iter().map(|it| Alias { argument: it.argument, result: it.result }).collect());
        }
        let reuses = Reuse::all(decomposition, self.target, self.options.fp.internal());
        Ok(reuses.iter().map(|it| Alias { argument: it.argument, result: it.result }).collect())
    }

    fn library_call(&self, function: &Function, op: Op) -> Result<(), String> {
        let refusal = || role(function, op).err().unwrap_or(Refusal::TooLarge).to_string();
        LibraryCall::of(function, op).map(drop).ok_or_else(refusal)
    }
}

/// Does `work` for each unit and its place, in parallel. Of several errors, it gives the first.
fn for_each<T: Send>(
    units: &[Unit],
    observer: &Observer,
    work: impl Fn(usize, &Unit) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let ready = Mutex::new(0);
    let count = |_: &Result<T>| {
        let mut ready = ready.lock().unwrap_or_else(PoisonError::into_inner);
        *ready += 1;
        observer(*ready, units.len());
    };
    // Loops come last, and take the longest.
    let results = units.par_iter().with_max_len(1).enumerate().rev().map(|(number, unit)| work(number, unit));
    results.inspect(count).collect::<Vec<_>>().into_iter().rev().collect()
}
