//! Buffers: tensors that stay on the device until they are deleted or donated.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hlo::{DeviceTensor, ForeignArray, TensorType};

use crate::abi::{Args, Handle, Query, Slice};
use crate::client::{self, Client, Usage};
use crate::element;
use crate::error::{Code, Error, Result};
use crate::event::Event;

pub struct Buffer {
    pub element: i32,
    pub shape: Vec<i64>,
    /// The axes from the last to the first, which is how PJRT says row-major.
    minor_to_major: Vec<i64>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// `None` once it is deleted.
    tensor: Option<(DeviceTensor, Usage)>,
    /// A clone for each user of its address, which keeps that from being freed or updated in place.
    external: Vec<DeviceTensor>,
}

impl Buffer {
    pub fn new(tensor: DeviceTensor, element: i32, shape: Vec<i64>) -> Self {
        let (usage, minor_to_major) = (Usage::of(tensor.byte_size()), (0..shape.len() as i64).rev().collect());
        Self {
            element,
            shape,
            minor_to_major,
            state: Mutex::new(State { tensor: Some((tensor, usage)), external: Vec::new() }),
        }
    }

    /// It only orders effects, and has no elements.
    pub fn token() -> Result<Self> {
        Ok(Self::new(
            hlo::Tensor::from_slice::<bool>(&[0], &[])?.to_device(client::device()?)?,
            element::TOKEN,
            Vec::new(),
        ))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tensor(&self) -> Result<DeviceTensor> {
        let tensor = self.state().tensor.as_ref().map(|(tensor, _)| tensor.clone());
        tensor.ok_or_else(|| Error::new(Code::InvalidArgument, "this buffer has been deleted or donated"))
    }

    pub fn delete(&self) {
        let _freed_without_the_lock = self.state().tensor.take();
    }

    pub fn is_deleted(&self) -> bool {
        self.state().tensor.is_none()
    }
}

#[repr(C)]
pub struct Layout {
    tiled: Args<Tiled>,
    kind: i32,
}

#[repr(C)]
struct Tiled {
    minor_to_major: Slice<i64>,
    tile_sizes: [*const c_void; 2],
    tiles: usize,
}

const TILED: i32 = 0;

/// Null stands for the default.
fn require_row_major(layout: *const Args<Layout>) -> Result {
    // SAFETY: the caller's pointer is null or valid.
    let Some(Args { fields: layout, .. }) = (unsafe { layout.as_ref() }) else { return Ok(()) };
    let is_usual = layout.kind == TILED
        && layout.tiled.fields.tiles == 0
        && layout.tiled.fields.minor_to_major.get().is_sorted_by(|a, b| a > b);
    is_usual
        .then_some(())
        .ok_or_else(|| Error::new(Code::Unimplemented, "hlo-opt keeps every buffer in row-major order"))
}

pub fn layout(query: &mut Query<Buffer, Args<Layout>>) -> Result {
    let minor_to_major = Slice::of(&query.subject.get().minor_to_major);
    query.answer = Args::new(Layout {
        tiled: Args::new(Tiled { minor_to_major, tile_sizes: [std::ptr::null(); 2], tiles: 0 }),
        kind: TILED,
    });
    Ok(())
}

#[repr(C)]
pub struct FromHost {
    data: *const u8,
    element: i32,
    shape: Slice<i64>,
    strides: Slice<isize>,
    _semantics: i32,
    _device_and_memory: [*const c_void; 2],
    layout: *const Args<Layout>,
    done: Handle<Event>,
    buffer: Handle<Buffer>,
}

pub fn from_host(Query { answer: args, .. }: &mut Query<Client, FromHost>) -> Result {
    require_row_major(args.layout)?;
    let buffer = if args.element == element::TOKEN {
        Buffer::token()?
    } else {
        let ty = TensorType::new(
            &Vec::from_iter(args.shape.get().iter().map(|size| *size as usize)),
            element::name(args.element)?,
        )?;
        let array = ForeignArray {
            data: args.data,
            strides: (args.strides.len > 0).then(|| args.strides.get().to_vec()),
            owner: None,
        };
        // SAFETY: the caller keeps the array as it is during the call.
        Buffer::new(
            unsafe { DeviceTensor::from_foreign(client::device()?, &ty, array) }?,
            args.element,
            args.shape.get().to_vec(),
        )
    };
    (args.done, args.buffer) = (Handle::stateless(), Handle::new(buffer));
    Ok(())
}

#[repr(C)]
pub struct ToHost {
    layout: *const Args<Layout>,
    /// Null asks only for the size.
    destination: *mut u8,
    size: usize,
    done: Handle<Event>,
}

pub fn to_host(Query { subject, answer: args }: &mut Query<Buffer, ToHost>) -> Result {
    require_row_major(args.layout)?;
    let tensor = subject.get().tensor()?;
    if args.destination.is_null() {
        args.size = tensor.byte_size();
    } else {
        // SAFETY: the caller has room for `size` bytes there.
        let room = unsafe { std::slice::from_raw_parts_mut(args.destination, args.size.min(tensor.byte_size())) };
        tensor.copy_to(room)?;
    }
    args.done = Handle::stateless();
    Ok(())
}

#[repr(C)]
pub struct CopyTo {
    _place: *const c_void,
    copy: Handle<Buffer>,
}

/// A tensor that has a clone never changes, so the two share their memory.
pub fn copy(Query { subject, answer: args }: &mut Query<Buffer, CopyTo>) -> Result {
    let buffer = subject.get();
    args.copy = Handle::new(Buffer::new(buffer.tensor()?, buffer.element, buffer.shape.clone()));
    Ok(())
}

pub fn add_external_reference(buffer: &mut Handle<Buffer>) -> Result {
    buffer.get().tensor().map(|tensor| buffer.get().state().external.push(tensor))
}

pub fn drop_external_reference(buffer: &mut Handle<Buffer>) -> Result {
    let reference = buffer.get().state().external.pop();
    reference.map(drop).ok_or_else(|| Error::new(Code::InvalidArgument, "this buffer has no external reference"))
}

pub fn address(query: &mut Query<Buffer, u64>) -> Result {
    let held = query.subject.get().state().external.last().cloned();
    query.answer = held.map_or_else(|| query.subject.get().tensor(), Ok)?.address();
    Ok(())
}
