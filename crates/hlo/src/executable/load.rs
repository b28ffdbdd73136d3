//! Turns decompositions into kernels that a device can launch.

use std::sync::{Arc, Mutex, PoisonError};

use hlo_analysis::kernel_names;
use hlo_fusion::state_bounds;
use hlo_ir::{FpMode, Function, Module, Symbol, names};
use hlo_llvm::HostCode;
use hlo_runtime::{Cuda, Kernel, LaunchShape, RuntimeError};
use hlo_target::{GpuArch, Target};
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::codegen::{Binary, Generator, Launch, StoredKernel, Unit, internal_error};
use crate::{Error, ErrorKind, Options, Result};

/// The kernels that came with a module and fit the device, by the name of their decomposition.
#[derive(Default)]
pub(super) struct StoredKernels(IndexMap<Symbol, StoredKernel>);

impl StoredKernels {
    pub fn all_in(module: &mut Module, arch: GpuArch, fp: FpMode) -> Self {
        // A kernel relies on the ranges of its arguments, which an edit to its callers may have outdated.
        if module.functions().any(|function| function.attributes.get(names::KERNEL).is_some()) {
            state_bounds(module, &kernel_names(module));
        }
        let stored = |function: &Function| Some((function.name().clone(), StoredKernel::of(function, arch, fp)?));
        Self(module.functions().filter_map(stored).collect())
    }

    /// The name of a function that is gone may be given to another.
    pub fn forget_all_but(&mut self, module: &Module) {
        self.0.retain(|name, _| module.function(name).is_some());
    }

    /// A stored kernel overwrites no argument.
    pub fn get(&self, unit: &Unit) -> Option<&StoredKernel> {
        self.0.get(unit.function.name()).filter(|_| unit.overwrites.is_empty())
    }
}

/// A fusion on a device.
pub(super) struct Loaded {
    pub launches: Vec<Kernel>,
    pub scratch_bytes: usize,
}

/// Is told how many kernels are ready, of how many.
pub(super) type Observer = Box<dyn Fn(usize, usize) + Send + Sync>;

/// Does `work` for each unit and its place, in parallel. Of several errors, it gives the first.
fn for_each<T: Send>(
    units: &[Unit],
    observer: &Observer,
    work: impl Fn(usize, Unit) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let ready = Mutex::new(0);
    let count = |_: &Result<T>| {
        let mut ready = ready.lock().unwrap_or_else(PoisonError::into_inner);
        *ready += 1;
        observer(*ready, units.len());
    };
    let results = units.par_iter().with_max_len(1).enumerate().map(|(number, unit)| work(number, *unit));
    results.inspect(count).collect::<Vec<_>>().into_iter().collect()
}

#[expect(unsafe_code, reason = "this is where generated code enters the process")]
pub(super) fn on_host(units: &[Unit], options: &Options, observer: &Observer) -> Result<Vec<Loaded>> {
    let generator = Generator::new(Target::host(), options);
    let binaries = for_each(units, observer, |number, unit| generator.binary(number, unit))?;
    let _span = tracing::info_span!("link").entered();
    let launches = binaries.iter().flat_map(|binary| binary.launches.iter().zip(&binary.objects));
    let objects = IndexMap::<&str, &[u8]>::from_iter(launches.map(|(launch, object)| (&*launch.entry, &object[..])));
    // SAFETY: LLVM made these. One from the cache has its checksum, and no other user could have written it.
    let code = unsafe { HostCode::load(objects.iter().map(|(symbol, object)| (*symbol, *object))) };
    let code = Arc::new(code.map_err(internal_error)?);
    let kernel = |launch: &Launch| {
        let place = objects.get_index_of(&*launch.entry).expect("every launch has an object");
        Kernel::host(code.functions()[place], launch.grid as u64, code.clone())
    };
    let load =
        |it: &Binary| Loaded { launches: it.launches.iter().map(kernel).collect(), scratch_bytes: it.scratch_bytes };
    Ok(binaries.iter().map(load).collect())
}

pub(super) fn on_gpu(
    cuda: &Cuda,
    arch: GpuArch,
    units: &[Unit],
    stored: &StoredKernels,
    options: &Options,
    observer: &Observer,
) -> Result<Vec<Loaded>> {
    let generator = Generator::new(Target::Gpu(arch), options);
    for_each(units, observer, |number, unit| {
        let binary = match stored.get(&unit) {
            Some(kernel) => &kernel.binary,
            None => &generator.binary(number, unit)?,
        };
        let _span = tracing::info_span!("load", name = %unit.function.name()).entered();
        let module = cuda.load(unit.function.name(), &binary.ptx).map_err(device_error)?;
        let launches =
            binary.launches.iter().map(|launch| module.kernel(&launch.entry, shape(launch)?).map_err(device_error));
        Ok(Loaded { launches: launches.collect::<Result<_>>()?, scratch_bytes: binary.scratch_bytes })
    })
}

fn shape(launch: &Launch) -> Result<LaunchShape> {
    let narrow = |size: usize| {
        u32::try_from(size)
            .map_err(|_| Error::new(ErrorKind::Device, format!("{} is too large to launch", launch.entry)))
    };
    Ok(LaunchShape {
        grid: [narrow(launch.grid)?, 1, 1],
        block: [narrow(launch.block)?, 1, 1],
        dynamic_shared_bytes: narrow(launch.shared_bytes)?,
    })
}

pub(crate) fn device_error(error: RuntimeError) -> Error {
    Error::new(ErrorKind::Device, error.to_string())
}
