//! One interface over both kinds of device.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::cuda::{Cuda, CudaKernel, CudaMemory};
use crate::host::{HostEntry, HostKernel, HostMemory};
use crate::{Arguments, Result, RuntimeError};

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
    serial: u64,
}

/// A part of a [`Buffer`].
#[derive(Clone, Copy)]
pub struct Span<'a> {
    memory: &'a Memory,
    offset: usize,
    bytes: usize,
}

enum Memory {
    Host(HostMemory),
    Cuda(CudaMemory),
}

/// Code with the size of its launch. Cloning is cheap.
#[derive(Clone)]
pub struct Kernel(Code);

#[derive(Clone)]
enum Code {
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
        Ok(Buffer::new(memory, bytes))
    }

    /// Another library's memory as a buffer that must not be written, if this is the host and it is aligned.
    ///
    /// # Safety
    ///
    /// `owner` keeps `bytes` from `start` readable.
    pub unsafe fn adopt(&self, start: *const u8, bytes: usize, owner: Box<dyn Any + Send + Sync>) -> Option<Buffer> {
        matches!(self, Self::Host)
            .then(|| HostMemory::lent(start, owner))?
            .map(|memory| Buffer::new(Memory::Host(memory), bytes))
    }

    /// Overwrites the start of `to` with `data`, and waits for that.
    pub fn upload(&self, to: &mut Buffer, data: &[u8]) -> Result<()> {
        // SAFETY: the buffer is borrowed exclusively.
        unsafe { self.write((&*to).into(), data) }
    }

    /// Like [`Device::upload`].
    ///
    /// # Safety
    ///
    /// No other thread uses `to`.
    pub unsafe fn write(&self, to: Span, data: &[u8]) -> Result<()> {
        to.check_holds(data.len())?;
        match self {
            // SAFETY: it fits, and the caller's contract.
            Self::Host => unsafe { to.host_pointer()?.copy_from(data.as_ptr(), data.len()) },
            // SAFETY: as above.
            Self::Cuda(cuda) => unsafe { cuda.write(to.cuda_address()?, data) }?,
        }
        Ok(())
    }

    /// Fills `data` from the start of `from`.
    pub fn download<'a>(&self, data: &mut [u8], from: impl Into<Span<'a>>) -> Result<()> {
        let from = from.into();
        from.check_holds(data.len())?;
        match self {
            // SAFETY: it fits, and whoever writes a buffer that is shared keeps other threads from it.
            Self::Host => unsafe { from.host_pointer()?.copy_to(data.as_mut_ptr(), data.len()) },
            // SAFETY: as above.
            Self::Cuda(cuda) => unsafe { cuda.read(data, from.cuda_address()?) }?,
        }
        Ok(())
    }

    /// Copies `from` over the start of `to`.
    ///
    /// # Safety
    ///
    /// They do not overlap, and no other thread uses `to`.
    pub unsafe fn copy(&self, to: Span, from: Span) -> Result<()> {
        to.check_holds(from.bytes)?;
        match self {
            // SAFETY: it fits, and the caller's contract.
            Self::Host => unsafe {
                let to = std::slice::from_raw_parts_mut(to.host_pointer()?, from.bytes);
                hlo_threads::copy(to, std::slice::from_raw_parts(from.host_pointer()?, from.bytes));
            },
            // SAFETY: as above.
            Self::Cuda(cuda) => unsafe { cuda.copy(to.cuda_address()?, from.cuda_address()?, from.bytes) }?,
        }
        Ok(())
    }

    /// Runs `kernel` with one pointer for each of `buffers`.
    ///
    /// # Safety
    ///
    /// The kernel takes exactly these buffers and stays within them, and no other thread uses one that it writes.
    pub unsafe fn launch<'a>(&self, kernel: &Kernel, buffers: impl IntoIterator<Item: Into<Span<'a>>>) -> Result<()> {
        match (self, &kernel.0) {
            (Self::Host, Code::Host(kernel)) => {
                // Collecting a `Result` would move the whole list about, which costs more than the call.
                let mut pointers = Arguments::new();
                for buffer in buffers {
                    pointers.push(buffer.into().host_pointer()?);
                }
                // SAFETY: the caller's contract.
                unsafe { kernel.launch(&pointers) };
                Ok(())
            }
            (Self::Cuda(cuda), Code::Cuda(kernel)) => {
                let addresses: Arguments<_> =
                    buffers.into_iter().map(|it| it.into().cuda_address()).collect::<Result<_>>()?;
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
    fn new(memory: Memory, bytes: usize) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self { memory, bytes, serial: SERIAL.fetch_add(1, Ordering::Relaxed) }
    }

    /// Whether it came from [`Device::adopt`].
    pub fn is_lent(&self) -> bool {
        matches!(&self.memory, Memory::Host(memory) if memory.is_lent())
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// A number that no other buffer has, even one that later gets the same address.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// Panics unless these bytes lie within it.
    pub fn span(&self, offset: usize, bytes: usize) -> Span<'_> {
        assert!(offset <= self.bytes && bytes <= self.bytes - offset, "a span lies outside its buffer");
        Span { memory: &self.memory, offset, bytes }
    }
}

impl<'a> From<&'a Buffer> for Span<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        buffer.span(0, buffer.bytes)
    }
}

impl Span<'_> {
    pub fn bytes(self) -> usize {
        self.bytes
    }

    /// In the memory of its device.
    pub fn address(self) -> u64 {
        match self.memory {
            Memory::Host(memory) => (memory.start().addr() + self.offset) as u64,
            Memory::Cuda(memory) => memory.address() + self.offset as u64,
        }
    }

    pub fn host_pointer(self) -> Result<*mut u8> {
        match self.memory {
            Memory::Host(memory) => Ok(memory.start().wrapping_add(self.offset)),
            Memory::Cuda(_) => Err(RuntimeError::WrongDevice),
        }
    }

    fn cuda_address(self) -> Result<u64> {
        matches!(self.memory, Memory::Cuda(_)).then(|| self.address()).ok_or(RuntimeError::WrongDevice)
    }

    fn check_holds(self, bytes: usize) -> Result<()> {
        if bytes <= self.bytes { Ok(()) } else { Err(RuntimeError::BufferTooSmall { bytes, capacity: self.bytes }) }
    }
}

impl From<CudaKernel> for Kernel {
    fn from(kernel: CudaKernel) -> Self {
        Self(Code::Cuda(kernel))
    }
}

impl Kernel {
    /// A launch calls `entry` once for each task in `0..tasks`, on any thread and in any order. `owner` keeps the code
    /// of `entry` in memory.
    pub fn host(entry: HostEntry, tasks: u64, owner: Arc<dyn Any + Send + Sync>) -> Self {
        Self(Code::Host(HostKernel { entry, tasks, _owner: owner }))
    }

    /// Runs the first task of a kernel of the host on this thread.
    ///
    /// # Safety
    ///
    /// As for [`Device::launch`], with the addresses in `table`.
    pub unsafe fn run_here(&self, table: *mut *mut u8) -> Result<()> {
        let Code::Host(kernel) = &self.0 else { return Err(RuntimeError::WrongDevice) };
        // SAFETY: the caller's contract.
        unsafe { (kernel.entry)(table, 0) };
        Ok(())
    }
}
