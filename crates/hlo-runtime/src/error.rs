//! What can go wrong on a device. Each message is one line.

pub type Result<T> = std::result::Result<T, RuntimeError>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuntimeError {
    #[error("no CUDA driver: libcuda.so was not found")]
    NoDriver,
    #[error("no CUDA device: the driver sees no GPU")]
    NoDevice,
    #[error("the CUDA driver supports CUDA {major}.{minor}, and PTX 8.0 needs CUDA 12.0 (driver 525) or later")]
    OldDriver { major: i32, minor: i32 },
    #[error("out of {memory} memory: cannot allocate {bytes} bytes")]
    OutOfMemory { memory: &'static str, bytes: usize },
    #[error("cannot copy {bytes} bytes with a buffer of {capacity}")]
    BufferTooSmall { bytes: usize, capacity: usize },
    #[error("a buffer or kernel was used on a device other than its own")]
    WrongDevice,
    #[error("kernel `{kernel}` has not ended in {timeout:?}")]
    Hang { kernel: String, timeout: std::time::Duration },
    #[error("{action} failed: {reason}")]
    Driver { action: String, reason: String },
}
