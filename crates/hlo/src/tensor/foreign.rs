//! Tensors to and from the memory of other libraries.

#![expect(unsafe_code, reason = "another library gives its arrays as addresses")]

use std::any::Any;

use hlo_exec::Array;
use hlo_ir::ElementType;

use super::{DeviceTensor, TensorType, invalid};
use crate::device::{run_error, shared_device};
use crate::{Device, Result};

/// The elements of an array in the host's memory, for [`DeviceTensor::from_foreign`].
pub struct ForeignArray {
    /// Where its first element is.
    pub data: *const u8,
    /// The bytes from one element to the next along each axis, or `None` for row-major order.
    pub strides: Option<Vec<isize>>,
    /// What keeps the elements in memory. With it, they may be used where they are.
    pub owner: Option<Box<dyn Any + Send + Sync>>,
}

impl DeviceTensor {
    /// The elements of `array` on `device`. They are copied unless that is the CPU, the array has an owner, and it is
    /// row-major and aligned to 64 bytes. An element narrower than a byte takes the low bits of one.
    ///
    /// # Safety
    ///
    /// Each element of a `ty` can be read where `array` says. None changes during this call, nor, if the array has an
    /// owner, while a run reads the tensor.
    pub unsafe fn from_foreign(device: Device, ty: &TensorType, array: ForeignArray) -> Result<Self> {
        let (device, size, element) = (shared_device(device)?, ty.byte_size()?, ty.0.element());
        let strides = array.strides.filter(|strides| size > 0 && !is_row_major(ty, strides));
        let tensor = |array: Result<Array, hlo_exec::Error>| {
            Ok(Self { ty: ty.clone(), device: device.clone(), array: array.map_err(|error| run_error(error, None))? })
        };
        if strides.as_ref().is_some_and(|strides| strides.len() != ty.0.rank()) {
            return Err(invalid(format!("a {ty} needs a stride for each axis")));
        }
        if strides.is_none() && element.bits() >= 8 && size > 0 {
            // SAFETY: the caller's contract.
            let lent = array.owner.and_then(|owner| unsafe { Array::lent(&device, array.data, size, owner) });
            // SAFETY: as above.
            return tensor(lent.map_or_else(
                || Array::from_bytes(&device, unsafe { std::slice::from_raw_parts(array.data, size) }),
                Ok,
            ));
        }
        let mut bytes = ty.allocate()?;
        match strides {
            // SAFETY: as above.
            Some(strides) => unsafe { gather(&mut bytes, array.data, ty, &strides) },
            // SAFETY: as above.
            None if size > 0 => unsafe { array.data.copy_to(bytes.as_mut_ptr(), size) },
            None => {}
        }
        match element.bits() {
            _ if element == ElementType::Bool => bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0)),
            bits @ ..8 => bytes.iter_mut().for_each(|byte| *byte &= (1 << bits) - 1),
            _ => {}
        }
        tensor(Array::from_bytes(&device, &bytes))
    }

    /// What its elements take.
    pub fn byte_size(&self) -> usize {
        self.array.span().bytes()
    }

    /// Whether its memory is the host's.
    pub fn is_on_host(&self) -> bool {
        matches!(self.device, hlo_runtime::Device::Host)
    }

    /// Where its elements are in the memory of its device, in row-major order, for as long as a clone of it lives.
    pub fn address(&self) -> u64 {
        self.array.span().address()
    }

    /// Fills `bytes` with its elements, which must take as many.
    pub fn copy_to(&self, bytes: &mut [u8]) -> Result<()> {
        if bytes.len() != self.byte_size() {
            return Err(invalid(format!(
                "a {} has {} bytes of elements, not {}",
                self.ty,
                self.byte_size(),
                bytes.len()
            )));
        }
        self.device.download(bytes, self.array.span()).map_err(crate::device::device_error)
    }
}

fn is_row_major(ty: &TensorType, strides: &[isize]) -> bool {
    let mut expected = ty.0.element().bytes() as isize;
    strides.len() == ty.0.rank()
        && ty.0.shape().iter().zip(strides).rev().all(|(size, stride)| {
            let fits = *size == 1 || *stride == expected;
            expected *= *size as isize;
            fits
        })
}

/// # Safety
///
/// As for [`DeviceTensor::from_foreign`]. The type has an axis and an element, and `bytes` its size.
unsafe fn gather(bytes: &mut [u8], first: *const u8, ty: &TensorType, strides: &[isize]) {
    let (shape, mut run, mut axes) = (ty.0.shape(), ty.0.element().bytes(), strides.len());
    while axes > 0 && strides[axes - 1] == run as isize {
        axes -= 1;
        run *= shape[axes] as usize;
    }
    let (mut index, mut offset) = (vec![0; axes], 0);
    for piece in bytes.chunks_exact_mut(run) {
        // SAFETY: `offset` is that of an element, and the rest of the piece follows it.
        unsafe { first.offset(offset).copy_to(piece.as_mut_ptr(), run) };
        for axis in (0..axes).rev() {
            (index[axis], offset) = (index[axis] + 1, offset + strides[axis]);
            if index[axis] < shape[axis] {
                break;
            }
            (index[axis], offset) = (0, offset - strides[axis] * shape[axis] as isize);
        }
    }
}
