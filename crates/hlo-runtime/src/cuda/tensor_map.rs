//! The descriptors by which TMA finds a tensor. Each holds an address, so a launch encodes its own.

use std::ptr;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUtensorMapDataType::{CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16};
use cudarc::driver::sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
use cudarc::driver::sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE;
use cudarc::driver::sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
use cudarc::driver::sys::CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B;
use cudarc::driver::sys::{self, CUdeviceptr, CUresult, CUtensorMap};

const MAX_RANK: usize = 5;

/// A tensor inside one of a kernel's arguments, whose boxes are loaded in the 128-byte swizzle with zeros past its edges.
#[derive(Clone, Debug)]
pub struct TensorMap {
    pub argument: usize,
    pub start_bytes: u64,
    /// The fastest axis comes first, and its stride is the size of an element: 1 or 2.
    pub sizes: Vec<u64>,
    pub stride_bytes: Vec<u64>,
    pub box_sizes: Vec<u32>,
}

impl TensorMap {
    /// The context must be current.
    pub(super) fn encode(&self, addresses: &[CUdeviceptr]) -> Result<CUtensorMap, DriverError> {
        let (rank, invalid) = (self.sizes.len(), DriverError(CUresult::CUDA_ERROR_INVALID_VALUE));
        let element = match self.stride_bytes.first() {
            _ if rank > MAX_RANK || [self.stride_bytes.len(), self.box_sizes.len()] != [rank; 2] => {
                return Err(invalid);
            }
            Some(1) => CU_TENSOR_MAP_DATA_TYPE_UINT8,
            Some(2) => CU_TENSOR_MAP_DATA_TYPE_UINT16,
            _ => return Err(invalid),
        };
        let start = addresses.get(self.argument).and_then(|it| it.checked_add(self.start_bytes)).ok_or(invalid)?;
        let mut map = CUtensorMap { opaque: [0; _] };
        // SAFETY: each list has a value for each axis, apart from the first stride, which the driver does not take.
        unsafe {
            sys::cuTensorMapEncodeTiled(
                &raw mut map,
                element,
                rank as u32,
                ptr::without_provenance_mut(start as usize),
                self.sizes.as_ptr(),
                self.stride_bytes[1..].as_ptr(),
                self.box_sizes.as_ptr(),
                [1; MAX_RANK].as_ptr(),
                CU_TENSOR_MAP_INTERLEAVE_NONE,
                CU_TENSOR_MAP_SWIZZLE_128B,
                CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
            )
        }
        .result()
        .map(|()| map)
    }
}
