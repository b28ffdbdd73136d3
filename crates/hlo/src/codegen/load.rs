//! Puts compiled kernels on a device.

use std::sync::Arc;

use hlo_exec::LoadedKernel;
use hlo_llvm::HostCode;
use hlo_runtime::{Cuda, Device, Kernel, LaunchShape};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Binary, Launch, TensorMap, Unit, internal_error};
use crate::device::device_error;
use crate::{Error, ErrorKind, Result};

/// `binaries` are those of `units`.
pub(crate) fn load(device: &Device, units: &[Unit], binaries: &[Binary]) -> Result<Vec<LoadedKernel>> {
    match device {
        Device::Cuda(cuda) => on_gpu(cuda, units, binaries),
        Device::Host => on_host(units, binaries),
    }
}

#[expect(unsafe_code, reason = "this is where generated code enters the process")]
fn on_host(units: &[Unit], binaries: &[Binary]) -> Result<Vec<LoadedKernel>> {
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
    let load = |(unit, it): (&Unit, &Binary)| LoadedKernel {
        name: unit.name(),
        launches: it.launches.iter().map(kernel).collect(),
        scratch_bytes: it.scratch_bytes,
    };
    Ok(units.iter().zip(binaries).map(load).collect())
}

/// The driver compiles them in parallel, and of several errors this gives the first.
fn on_gpu(cuda: &Cuda, units: &[Unit], binaries: &[Binary]) -> Result<Vec<LoadedKernel>> {
    let load = |(unit, binary): (&Unit, &Binary)| {
        let _span = tracing::info_span!("load", name = %unit.name()).entered();
        let module = cuda.load(&unit.name(), &binary.ptx).map_err(device_error)?;
        let kernel = |it: &Launch| {
            let kernel = match it.is_persistent {
                true => module.persistent_kernel(&it.entry, shape(it)?),
                false => module.kernel(&it.entry, shape(it)?),
            };
            Ok(kernel.map_err(device_error)?.with_tensor_maps(it.tensor_maps.iter().map(tensor_map)).into())
        };
        let launches = binary.launches.iter().map(kernel).collect::<Result<_>>()?;
        Ok(LoadedKernel { name: unit.name(), launches, scratch_bytes: binary.scratch_bytes })
    };
    units.par_iter().zip(binaries).with_max_len(1).map(load).collect::<Vec<_>>().into_iter().collect()
}

/// A number that does not fit becomes one that the driver refuses.
fn tensor_map(map: &TensorMap) -> hlo_runtime::TensorMap {
    let unsigned = |numbers: &[i64]| numbers.iter().map(|number| *number as u64).collect();
    hlo_runtime::TensorMap {
        argument: map.argument,
        start_bytes: map.start_bytes as u64,
        sizes: unsigned(&map.sizes),
        stride_bytes: unsigned(&map.stride_bytes),
        box_sizes: map.box_sizes.iter().map(|size| u32::try_from(*size).unwrap_or(0)).collect(),
    }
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
