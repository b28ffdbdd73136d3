//! PTX modules and their kernels.

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::result;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::sys::CUjit_option::{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
use cudarc::driver::sys::{self, CUdeviceptr, CUfunction, CUmodule};

use super::{Cuda, Handle, TensorMap};
use crate::{Arguments, Result, RuntimeError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

/// Loaded PTX. Its kernels keep it loaded.
pub struct CudaModule(Arc<Loaded>);

struct Loaded {
    cuda: Cuda,
    handle: Handle<CUmodule>,
}

#[derive(Clone)]
pub struct CudaKernel {
    _module: Arc<Loaded>,
    function: Handle<CUfunction>,
    name: Arc<str>,
    shape: LaunchShape,
    tensor_maps: Arc<[TensorMap]>,
    has_run: Arc<AtomicBool>,
}

impl Cuda {
    /// Has the driver compile `ptx`. An error calls it `name`, and quotes the driver's log.
    pub fn load(&self, name: &str, ptx: &str) -> Result<CudaModule> {
        let action = format!("loading the PTX of `{name}`");
        let ptx = c_string(ptx, &action)?;
        let (mut handle, mut log) = (ptr::null_mut(), [0u8; 2048]);
        let mut keys = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
        // SAFETY: the text ends in a zero, and each key has the value that the driver documents.
        let outcome = self.call(action, |_| unsafe {
            sys::cuModuleLoadDataEx(&raw mut handle, ptx.as_ptr().cast(), 2, keys.as_mut_ptr(), values.as_mut_ptr())
                .result()
        });
        outcome.map_err(|mut error| {
            if let RuntimeError::Driver { reason, .. } = &mut error {
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                log.lines().for_each(|line| reason.extend(["; ", line]));
            }
            error
        })?;
        Ok(CudaModule(Arc::new(Loaded { cuda: self.clone(), handle: Handle(handle) })))
    }
}

impl CudaModule {
    /// The entry called `name`, whose parameters are all pointers.
    pub fn kernel(&self, name: &str, shape: LaunchShape) -> Result<CudaKernel> {
        let action = format!("preparing kernel `{name}`");
        let symbol = c_string(name, &action)?;
        // SAFETY: the module is loaded, so its function is valid.
        let function = self.0.cuda.call(action, |_| unsafe {
            let function = result::module::get_function(self.0.handle.0, symbol)?;
            // The limit only ever rises: another launch of this entry may need more.
            let limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let needed = shape.dynamic_shared_bytes.try_into().unwrap_or(i32::MAX);
            if needed > result::function::get_function_attribute(function, limit)? {
                result::function::set_function_attribute(function, limit, needed)?;
            }
            Ok(Handle(function))
        })?;
        Ok(CudaKernel {
            _module: Arc::clone(&self.0),
            function,
            name: name.into(),
            shape,
            tensor_maps: Arc::new([]),
            has_run: Arc::default(),
        })
    }

    /// An entry that shares its work among however many blocks it gets. It gets no more than one for each
    /// multiprocessor, since the rest would wait for a second wave, and no half of a cluster of two.
    pub fn persistent_kernel(&self, name: &str, mut shape: LaunchShape) -> Result<CudaKernel> {
        let cuda = &self.0.cuda;
        let count = |_| cuda.0.stream.context().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        shape.grid[0] = shape.grid[0].min(cuda.call("counting multiprocessors", count)?.max(2) as u32 & !1);
        self.kernel(name, shape)
    }
}

impl CudaKernel {
    /// It takes these after its pointers.
    #[must_use]
    pub fn with_tensor_maps(self, maps: impl IntoIterator<Item = TensorMap>) -> Self {
        Self { tensor_maps: maps.into_iter().collect(), ..self }
    }

    /// # Safety
    ///
    /// `addresses` are the kernel's parameters, and it stays within their allocations.
    pub(crate) unsafe fn launch(&self, cuda: &Cuda, mut addresses: Arguments<CUdeviceptr>) -> Result<()> {
        let LaunchShape { grid, block, dynamic_shared_bytes } = self.shape;
        if grid.contains(&0) {
            return Ok(());
        }
        cuda.call(format_args!("kernel `{}`", self.name), |on| {
            let maps = self.tensor_maps.iter().map(|map| map.encode(&addresses));
            let mut maps = maps.collect::<std::result::Result<Vec<_>, _>>()?;
            let mut pointers: Arguments<*mut c_void> =
                addresses.iter_mut().map(|to| ptr::from_mut(to).cast()).collect();
            pointers.extend(maps.iter_mut().map(|map| ptr::from_mut(map).cast()));
            let function = self.function.0;
            // SAFETY: the caller's contract.
            unsafe {
                result::launch_kernel(function, grid.into(), block.into(), dynamic_shared_bytes, on, &mut pointers)
            }
        })?;
        *cuda.pending() = Some(Arc::clone(&self.name));
        // A kernel that hangs mostly does so at once, and a wait here blames the right one.
        if self.has_run.swap(true, Ordering::Relaxed) { Ok(()) } else { cuda.check_progress() }
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // A failure here is an earlier kernel's, and the next call reports it again.
        let _ = self.cuda.synchronize();
        // SAFETY: none of the module's kernels is left, or running.
        let _ = self.cuda.call("unloading PTX", |_| unsafe { result::module::unload(self.handle.0) });
    }
}

fn c_string(text: &str, action: &str) -> Result<CString> {
    CString::new(text).map_err(|error| RuntimeError::Driver { action: action.into(), reason: error.to_string() })
}
