//! DLPack, by which libraries of arrays share the host's memory.

use std::ffi::{CStr, c_void};
use std::ptr;

use hlo::{Device, DeviceTensor, ErrorKind, ForeignArray, TensorType};
use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;

use crate::boundary::{exception, of_kind};

const CPU: i32 = 1;
/// Pinned memory, which the CPU reads as any other.
const CUDA_HOST: i32 = 3;

/// A capsule is renamed when its tensor is taken.
const PLAIN: [&CStr; 2] = [c"dltensor", c"used_dltensor"];
const VERSIONED: [&CStr; 2] = [c"dltensor_versioned", c"used_dltensor_versioned"];

/// Each element type, with its code and its bits.
#[rustfmt::skip]
const ELEMENTS: &[(&str, u8, u8)] = &[
    ("i8", 0, 8), ("i16", 0, 16), ("i32", 0, 32), ("i64", 0, 64), ("ui8", 1, 8), ("ui16", 1, 16), ("ui32", 1, 32),
    ("ui64", 1, 64), ("f16", 2, 16), ("f32", 2, 32), ("f64", 2, 64), ("bf16", 4, 16), ("complex<f32>", 5, 64),
    ("complex<f64>", 5, 128), ("i1", 6, 8), ("f8E3M4", 7, 8), ("f8E4M3", 8, 8), ("f8E4M3B11FNUZ", 9, 8),
    ("f8E4M3FN", 10, 8), ("f8E4M3FNUZ", 11, 8), ("f8E5M2", 12, 8), ("f8E5M2FNUZ", 13, 8), ("f8E8M0FNU", 14, 8),
];

#[repr(C)]
struct Descriptor {
    data: *mut u8,
    device_kind: i32,
    device_id: i32,
    rank: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements. Null means row-major.
    strides: *const i64,
    offset: u64,
}

type Deleter = Option<unsafe extern "C" fn(*mut c_void)>;

#[repr(C)]
struct Plain {
    descriptor: Descriptor,
    context: *mut c_void,
    deleter: Deleter,
}

#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: Deleter,
    flags: u64,
    descriptor: Descriptor,
}

/// Gives a tensor back to its library when it is dropped.
struct Owner(*mut c_void, Deleter);

// SAFETY: DLPack lets any thread call the deleter.
unsafe impl Send for Owner {}
// SAFETY: a shared one gives access to nothing.
unsafe impl Sync for Owner {}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: it came with this tensor, and is called once.
        self.1.into_iter().for_each(|deleter| unsafe { deleter(self.0) });
    }
}

/// What `capsule` holds, if it has the first of `names`. It then gets the second.
fn take(capsule: &Bound<PyAny>, [fresh, used]: [&'static CStr; 2]) -> Option<*mut c_void> {
    // SAFETY: any object may be asked, and the others are called only for a capsule of that name.
    unsafe {
        (ffi::PyCapsule_IsValid(capsule.as_ptr(), fresh.as_ptr()) == 1).then(|| {
            let pointer = ffi::PyCapsule_GetPointer(capsule.as_ptr(), fresh.as_ptr());
            ffi::PyCapsule_SetName(capsule.as_ptr(), used.as_ptr());
            pointer
        })
    }
}

pub fn import(capsule: &Bound<PyAny>, device: Device, element: Option<&str>) -> PyResult<DeviceTensor> {
    let refusal = |why: &str| of_kind(ErrorKind::Input, why.to_owned());
    // SAFETY: the name of a capsule says what it points to, which lives until its deleter is called.
    let (descriptor, owner) = unsafe {
        if let Some(pointer) = take(capsule, VERSIONED) {
            (&(*pointer.cast::<Versioned>()).descriptor, Owner(pointer, (*pointer.cast::<Versioned>()).deleter))
        } else {
            let pointer = take(capsule, PLAIN).ok_or_else(|| refusal("expected an unused capsule of DLPack"))?;
            (&(*pointer.cast::<Plain>()).descriptor, Owner(pointer, (*pointer.cast::<Plain>()).deleter))
        }
    };
    if ![CPU, CUDA_HOST].contains(&descriptor.device_kind) {
        return Err(refusal("an array of another library must be in the host's memory"));
    }
    let known = ELEMENTS.iter().find(|it| (it.1, it.2, 1) == (descriptor.code, descriptor.bits, descriptor.lanes));
    let (own, width) = (
        known.ok_or_else(|| refusal("this array's type is none that StableHLO has"))?.0,
        isize::from(descriptor.bits / 8),
    );
    // SAFETY: each list has an item for each axis.
    let list = |start: *const i64| (0..descriptor.rank as usize).map(move |axis| unsafe { *start.add(axis) });
    let shape = Vec::from_iter(list(descriptor.shape).map(|size| size as usize));
    let (stored, ty) = (
        TensorType::new(&shape, own).map_err(exception)?,
        TensorType::new(&shape, element.unwrap_or(own)).map_err(exception)?,
    );
    if stored.byte_size().ok() != ty.byte_size().ok() {
        return Err(refusal(&format!("the elements of a {stored} are not as wide as those of a {ty}")));
    }
    let strides =
        (!descriptor.strides.is_null()).then(|| list(descriptor.strides).map(|it| it as isize * width).collect());
    let array = ForeignArray {
        data: descriptor.data.wrapping_add(descriptor.offset as usize),
        strides,
        owner: Some(Box::new(owner)),
    };
    // SAFETY: the descriptor says where the elements are, and the owner keeps them there.
    unsafe { DeviceTensor::from_foreign(device, &ty, array) }.map_err(exception)
}

/// `tensor` is on the host.
pub fn export(python: Python, tensor: DeviceTensor) -> PyResult<Py<PyAny>> {
    #[repr(C)]
    struct Exported {
        plain: Plain,
        _kept: (DeviceTensor, Vec<i64>),
    }
    unsafe extern "C" fn delete(exported: *mut c_void) {
        // SAFETY: it was boxed below, and is deleted once.
        drop(unsafe { Box::from_raw(exported.cast::<Exported>()) });
    }
    unsafe extern "C" fn delete_unless_taken(capsule: *mut ffi::PyObject) {
        // SAFETY: it is the capsule that was made below.
        unsafe {
            if ffi::PyCapsule_IsValid(capsule, PLAIN[0].as_ptr()) == 1 {
                delete(ffi::PyCapsule_GetPointer(capsule, PLAIN[0].as_ptr()));
            }
        }
    }
    let (ty, shape) = (tensor.ty(), Vec::from_iter(tensor.shape().into_iter().map(|size| size as i64)));
    let known = ELEMENTS.iter().find(|it| it.0 == ty.element_name());
    let &(_, code, bits) = known.ok_or_else(|| PyBufferError::new_err(format!("DLPack cannot hold a {ty}")))?;
    let (data, rank) = (ptr::with_exposed_provenance_mut(tensor.address() as usize), shape.len() as i32);
    let descriptor = Descriptor {
        data,
        device_kind: CPU,
        device_id: 0,
        rank,
        code,
        bits,
        lanes: 1,
        shape: shape.as_ptr(),
        strides: ptr::null(),
        offset: 0,
    };
    let exported = Exported {
        plain: Plain { descriptor, context: ptr::null_mut(), deleter: Some(delete) },
        _kept: (tensor, shape),
    };
    let pointer = Box::into_raw(Box::new(exported)).cast();
    // SAFETY: the name is static, and the result is a new reference or null.
    unsafe {
        Bound::from_owned_ptr_or_err(python, ffi::PyCapsule_New(pointer, PLAIN[0].as_ptr(), Some(delete_unless_taken)))
    }
    .map(Bound::unbind)
}
