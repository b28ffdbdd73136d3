//! What can stop a run.

use hlo_ir::Location;
use hlo_runtime::{Device, RuntimeError};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The device has failed, or has too little memory.
    Device(String),
    /// The program cannot go on.
    Run { location: Location, message: String },
}

impl Error {
    pub(crate) fn run(message: String) -> Self {
        Self::Run { location: Location::default(), message }
    }
}

impl From<RuntimeError> for Error {
    fn from(error: RuntimeError) -> Self {
        Self::Device(error.to_string())
    }
}

/// The host may grant more memory than it has, and kill the process that uses it.
pub fn check_room(device: &Device, needed: u64) -> Result<()> {
    let installed = device.memory_bytes()?;
    if needed <= installed {
        return Ok(());
    }
    Err(Error::Device(format!("out of memory: {} has {installed} bytes, and cannot hold {needed}", device.name())))
}
