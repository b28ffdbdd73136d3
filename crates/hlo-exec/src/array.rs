//! Device memory that outlives a run, and comes back to its program when nobody needs it.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use hlo_ir::{Literal, TensorType};
use hlo_runtime::{Buffer, Device, Span};

use crate::error::{Error, Result, check_room};

/// The elements of a tensor. Cloning is cheap, and no work that writes them is pending.
#[derive(Clone)]
pub struct Array(Arc<Allocation>);

struct Allocation {
    /// Taken only when it is dropped.
    buffer: Option<Buffer>,
    home: Weak<Spare>,
}

/// At most one buffer of a result that has been dropped. The next run writes that result there again, so it meets the
/// addresses of its graphs, and neither frees nor faults in any memory.
#[derive(Default)]
pub(crate) struct Spare(Mutex<Option<Buffer>>);

impl Array {
    pub fn upload(device: &Device, literal: &Literal) -> Result<Self> {
        check_room(device, literal.ty().byte_size().unwrap_or(usize::MAX) as u64)?;
        Self::from_bytes(device, &literal.to_bytes())
    }

    pub fn from_bytes(device: &Device, bytes: &[u8]) -> Result<Self> {
        let mut buffer = device.allocate(bytes.len())?;
        device.upload(&mut buffer, bytes)?;
        Ok(Self::new(buffer, Weak::new()))
    }

    /// # Safety
    ///
    /// As for [`Device::adopt`].
    pub unsafe fn lent(
        device: &Device,
        start: *const u8,
        bytes: usize,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Option<Self> {
        // SAFETY: the caller's contract.
        unsafe { device.adopt(start, bytes, owner) }.map(|buffer| Self::new(buffer, Weak::new()))
    }

    pub fn span(&self) -> Span<'_> {
        self.buffer().into()
    }

    /// It holds a `ty`.
    pub fn download(&self, device: &Device, ty: &TensorType) -> Result<Literal> {
        download(device, self.buffer().into(), ty)
    }

    /// Drops it, and frees the memory that would otherwise be kept for the next run.
    pub fn free(mut self) {
        if let Some(allocation) = Arc::get_mut(&mut self.0) {
            allocation.home = Weak::new();
        }
    }

    pub(crate) fn new(buffer: Buffer, home: Weak<Spare>) -> Self {
        Self(Arc::new(Allocation { buffer: Some(buffer), home }))
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.0.buffer.as_ref().expect("it has not been dropped")
    }

    /// Whether nobody else can read it.
    pub(crate) fn is_exclusive(&mut self) -> bool {
        Arc::get_mut(&mut self.0).is_some() && !self.buffer().is_lent()
    }
}

pub(crate) fn download(device: &Device, from: Span, ty: &TensorType) -> Result<Literal> {
    let mut bytes = hlo_eval::allocate(ty).map_err(|error| Error::run(format!("the host {error}")))?;
    device.download(&mut bytes, from)?;
    Ok(Literal::from_bytes(ty.clone(), bytes).expect("the bytes were counted from the type"))
}

impl Spare {
    /// It is always asked for the same `bytes`.
    pub fn take(self: &Arc<Self>, device: &Device, bytes: usize) -> Result<Array> {
        let kept = self.release();
        Ok(Array::new(kept.map_or_else(|| device.allocate(bytes), Ok)?, Arc::downgrade(self)))
    }

    pub fn release(&self) -> Option<Buffer> {
        self.lock().take()
    }

    fn lock(&self) -> MutexGuard<'_, Option<Buffer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(home) = self.home.upgrade() {
            // Freeing a buffer waits for its device, so it is done after the lock is released.
            std::mem::swap(&mut *home.lock(), &mut self.buffer);
        }
    }
}
