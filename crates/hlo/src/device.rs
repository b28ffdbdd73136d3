//! The devices that a program can run on.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;
use std::time::Duration;

use hlo_runtime::{Cuda, RuntimeError};
use hlo_target::GpuArch;

use crate::options::spelled_by_name;
use crate::source::Source;
use crate::{Error, ErrorKind, Result};

/// Where a program runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// A GPU if there is one, or else the CPU. In a build without the feature `llvm`, the interpreter.
    #[default]
    Auto,
    /// The first GPU that the CUDA driver shows.
    Cuda,
    /// This machine's cores, running compiled kernels.
    Cpu,
    /// The reference interpreter, which runs the module as written.
    Interp,
}

impl Device {
    /// Every device.
    pub const ALL: &[Self] = &[Self::Auto, Self::Cuda, Self::Cpu, Self::Interp];

    /// The spelling that [`str::parse`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cuda => "cuda",
            Self::Cpu => "cpu",
            Self::Interp => "interp",
        }
    }
}

spelled_by_name!(Device, "device");

/// Where tensors for `device` are kept. A GPU is slow to open, so it stays open.
pub(crate) fn shared_device(device: Device) -> Result<hlo_runtime::Device> {
    static GPU: OnceLock<hlo_runtime::Device> = OnceLock::new();
    match (device, GPU.get()) {
        (Device::Cpu | Device::Interp, _) => Ok(hlo_runtime::Device::Host),
        (Device::Auto, _) if hlo_llvm::check_available().is_err() => Ok(hlo_runtime::Device::Host),
        (_, Some(gpu)) => Ok(gpu.clone()),
        (Device::Auto, None) => shared_device(Device::Cuda).or(Ok(hlo_runtime::Device::Host)),
        (Device::Cuda, None) => {
            open_gpu(None).map(|(cuda, _)| GPU.get_or_init(|| hlo_runtime::Device::Cuda(cuda)).clone())
        }
    }
}

pub(crate) fn open_gpu(timeout: Option<Duration>) -> Result<(Cuda, GpuArch)> {
    let cuda = Cuda::open_with_timeout(timeout).map_err(device_error)?;
    let (major, minor) = cuda.compute_capability();
    let too_old = || format!("{} has compute capability {major}.{minor}, and kernels need 7.5", cuda.name());
    let arch = GpuArch::for_capability((major, minor)).ok_or_else(|| Error::new(ErrorKind::Device, too_old()))?;
    Ok((cuda, arch))
}

pub(crate) fn device_error(error: RuntimeError) -> Error {
    Error::new(ErrorKind::Device, error.to_string())
}

/// Quotes `source`, if there is one and a part of it is to blame.
pub(crate) fn run_error(error: hlo_exec::Error, source: Option<&Source>) -> Error {
    match (error, source) {
        (hlo_exec::Error::Device(message), _) => Error::new(ErrorKind::Device, message),
        (hlo_exec::Error::Run { location, message }, Some(source)) => {
            source.error_at(ErrorKind::Run, &location, message)
        }
        (hlo_exec::Error::Run { message, .. }, None) => Error::new(ErrorKind::Run, message),
    }
}
