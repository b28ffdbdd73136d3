//! The items of `backend` in a build without LLVM. Each refuses to generate code.

use hlo_kernel::ir::Kernel;
use hlo_target::{GpuArch, Target};

use crate::{Error, HostFunction, Processor, Result};

pub fn check_available() -> Result<()> {
    Err(Error::Absent)
}

pub fn llvm_ir(_: &[(impl AsRef<str> + Sync, &Kernel)], _: Target) -> Result<String> {
    Err(Error::Absent)
}

pub fn ptx(_: &[(impl AsRef<str> + Sync, &Kernel)], _: GpuArch) -> Result<String> {
    Err(Error::Absent)
}

pub fn objects(_: &[(impl AsRef<str> + Sync, &Kernel)], _: &Processor) -> Result<Vec<Vec<u8>>> {
    Err(Error::Absent)
}

impl Processor {
    pub fn host() -> Self {
        Self { name: "generic".into(), features: String::new() }
    }
}

#[derive(Debug)]
pub enum HostCode {}

impl HostCode {
    /// # Safety
    ///
    /// It loads nothing, so it asks nothing.
    #[expect(unsafe_code, reason = "it has the signature of the real one")]
    pub unsafe fn load<'a>(_: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<Self> {
        Err(Error::Absent)
    }

    pub fn functions(&self) -> &[HostFunction] {
        match *self {}
    }
}
