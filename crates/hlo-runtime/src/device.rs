//! One interface over both kinds of device.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use crate::cuda::{Cuda, CudaKernel, CudaMemory};
use crate::host::{HostEntry, HostKernel, HostMemory};
use crate::{Result, RuntimeError};

/// The pointers that a kernel takes, kept off the heap for all but the widest kernels.
pub(crate) type Arguments<T> = SmallVec<[T; 16]>;

/// Where buffers live and kernels run. Cloning is cheap.
#[derive(Clone)]
pub enum Device {
    /// The cores of the current `rayon` pool.
    Host,
    Cuda(Cuda),
}

/// Memory on a device, aligned to at least 64 bytes.
pub struct Buffer {
    memory: Memory,
    bytes: usize,
}

enum Memory {
    Host(HostMemory),
    Cuda(CudaMemory),
}

/// Code with the size of its launch. Cloning is cheap.
#[derive(Clone)]
pub struct Kernel(pub(crate) Code);

#[derive(Clone)]
pub(crate) enum Code {
    Host(HostKernel),
    Cuda(CudaKernel),
}

impl Device {
    /// `cpu`, or the name that the CUDA driver gives.
    pub fn name(&self) -> &str {
        match self {
            Self::Host => "cpu",
            Self::Cuda(cuda) => cuda.name(),
        }
    }

    /// All the memory that it has. The host may grant more than that, and kill the process that uses it.
    pub fn memory_bytes(&self) -> Result<u64> {
        match self {
            Self::Host => Ok(HostMemory::installed_bytes()),
            Self::Cuda(cuda) => cuda.memory_bytes(),
        }
    }

    /// A buffer with unspecified contents. It may be empty.
    pub fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let memory = match self {
            Self::Host => Memory::Host(HostMemory::allocate(bytes)?),
            Self::Cuda(cuda) => Memory::Cuda(CudaMemory::allocate(cuda, bytes)?),
        };
        Ok(Buffer { memory, bytes })
    }

    /// Overwrites the start of `to` with `data`, and waits for that.
    pub fn upload(&self, to: &mut Buffer, data: &[u8]) -> Result<()> {
        to.check_holds(data.len())?;
        match (self, &mut to.memory) {
            (Self::Host, Memory::Host(memory)) => memory.write(data),
            (Self::Cuda(_), Memory::Cuda(memory)) => memory.write(data)?,
            _ => return Err(RuntimeError::WrongDevice),
        }
        Ok(())
    }

    /// Fills `data` from the start of `from`.
    pub fn download(&self, data: &mut [u8], from: &Buffer) -> Result<()> {
        from.check_holds(data.len())?;
        match (self, &from.memory) {
            (Self::Host, Memory::Host(memory)) => data.copy_from_slice(&memory.as_slice()[..data.len()]),
            (Self::Cuda(_), Memory::Cuda(memory)) => memory.read(data)?,
            _ => return Err(RuntimeError::WrongDevice),
        }
        Ok(())
    }

    /// Copies the first `bytes` of `from` over the start of `to`.
    pub fn copy(&self, to: &mut Buffer, from: &Buffer, bytes: usize) -> Result<()> {
        to.check_holds(bytes).and(from.check_holds(bytes))?;
        match (self, &mut to.memory, &from.memory) {
            (Self::Host, Memory::Host(to), Memory::Host(from)) => to.write(&from.as_slice()[..bytes]),
            (Self::Cuda(cuda), Memory::Cuda(to), Memory::Cuda(from)) => to.copy_from(cuda, from, bytes)?,
            _ => return Err(RuntimeError::WrongDevice),
        }
        Ok(())
    }

    /// Runs `kernel` with one pointer for each of `buffers`.
    ///
    /// # Safety
    ///
    /// The kernel takes exactly these buffers and stays within them, and no other thread uses one that it writes.
    pub unsafe fn launch<'a>(&self, kernel: &Kernel, buffers: impl IntoIterator<Item = &'a Buffer>) -> Result<()> {
        match (self, &kernel.0) {
            (Self::Host, Code::Host(kernel)) => {
                // Collecting a `Result` would move the whole list about, which costs more than the call.
                let mut pointers = Arguments::new();
                for buffer in buffers {
                    pointers.push(buffer.host_pointer()?);
                }
                // SAFETY: the caller's contract.
                unsafe { kernel.launch(&pointers) };
                Ok(())
            }
            (Self::Cuda(cuda), Code::Cuda(kernel)) => {
                let addresses: Arguments<_> = buffers.into_iter().map(Buffer::cuda_address).collect::<Result<_>>()?;
                // SAFETY: the caller's contract.
                unsafe { kernel.launch(cuda, addresses) }
            }
            _ => Err(RuntimeError::WrongDevice),
        }
    }

    /// Waits for what `work` asks of this device, and gives how long that took by the device's clock.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let start = Instant::now();
        match self {
            Self::Host => work().map(|()| start.elapsed()),
            Self::Cuda(cuda) => cuda.time(work),
        }
    }

    /// Waits for all the work asked of this device, and reports a fault in it.
    pub fn synchronize(&self) -> Result<()> {
        match self {
            Self::Host => Ok(()),
            Self::Cuda(cuda) => cuda.synchronize(),
        }
    }
}

impl Buffer {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn check_holds(&self, bytes: usize) -> Result<()> {
        if bytes <= self.bytes { Ok(()) } else { Err(RuntimeError::BufferTooSmall { bytes, capacity: self.bytes }) }
    }

    fn host_pointer(&self) -> Result<*mut u8> {
        match &self.memory {
            Memory::Host(memory) => Ok(memory.start()),
            Memory::Cuda(_) => Err(RuntimeError::WrongDevice),
        }
    }

    fn cuda_address(&self) -> Result<u64> {
        match &self.memory {
            Memory::Cuda(memory) => Ok(memory.address()),
            Memory::Host(_) => Err(RuntimeError::WrongDevice),
        }
    }
}

impl Kernel {
    /// A launch calls `entry` once for each task in `0..tasks`, on any thread and in any order. `owner` keeps the code
    /// of `entry` in memory.
    pub fn host(entry: HostEntry, tasks: u64, owner: Arc<dyn Any + Send + Sync>) -> Self {
        Self(Code::Host(HostKernel { entry, tasks, _owner: owner }))
    }
}
