//! Device memory. Callers have checked that each copy fits.

use cudarc::driver::sys::{CUdeviceptr, CUresult};
use cudarc::driver::{DriverError, result};

use super::Cuda;
use crate::{Result, RuntimeError};

pub struct CudaMemory {
    cuda: Cuda,
    address: CUdeviceptr,
}

impl CudaMemory {
    pub fn allocate(cuda: &Cuda, bytes: usize) -> Result<Self> {
        // SAFETY: the memory is read only by the device and by copies. The driver refuses to allocate nothing.
        let address =
            cuda.call("allocating device memory", |_| match unsafe { result::malloc_sync(bytes.max(1)) } {
                Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
                outcome => outcome.map(Some),
            })?;
        Ok(Self { cuda: cuda.clone(), address: address.ok_or(RuntimeError::OutOfMemory { memory: "device", bytes })? })
    }

    pub fn address(&self) -> CUdeviceptr {
        self.address
    }
}

/// Each address is that of so many bytes of live memory, and no other thread uses those that are written.
impl Cuda {
    pub(crate) unsafe fn write(&self, to: CUdeviceptr, data: &[u8]) -> Result<()> {
        // SAFETY: the copy fits, and ends before `data` is given back.
        self.call("copying to the device", |on| unsafe { result::memcpy_htod_async(to, data, on) })?;
        self.synchronize()
    }

    pub(crate) unsafe fn read(&self, data: &mut [u8], from: CUdeviceptr) -> Result<()> {
        self.check_progress()?;
        // SAFETY: the copy fits, and ends before `data` is given back.
        self.call("copying from the device", |on| unsafe { result::memcpy_dtoh_async(data, from, on) })?;
        self.synchronize()
    }

    pub(crate) unsafe fn copy(&self, to: CUdeviceptr, from: CUdeviceptr, bytes: usize) -> Result<()> {
        // SAFETY: the copy fits, and does not overlap itself.
        self.call("copying on the device", |on| unsafe { result::memcpy_dtod_async(to, from, bytes, on) })
    }
}

impl Drop for CudaMemory {
    fn drop(&mut self) {
        // A failure here is an earlier kernel's, and the next call reports it again.
        let _ = self.cuda.synchronize();
        // SAFETY: the allocation is ours, and no work that uses it is left.
        let _ = self.cuda.call("freeing device memory", |_| unsafe { result::free_sync(self.address) });
    }
}
