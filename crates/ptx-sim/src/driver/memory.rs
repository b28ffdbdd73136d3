//! Allocation, copies and fills.

use super::graph::{Node, submit};
use super::{Driver, FIRST_HANDLE, Handle, Out, current, driver, on_stream, put, put_bytes, slice};
use crate::arch::MEMORY_BYTES;
use crate::{Fault, Result};

const DEFAULT_STREAM: Handle = 0;

/// An asynchronous copy to the device. It reads the host's memory as late as it may: at the next use of its stream.
pub struct Upload {
    to: u64,
    from: usize,
    bytes: usize,
}

impl Driver {
    pub(super) fn finish_upload(&mut self, stream: Handle) -> Result<()> {
        let Some(Upload { to, from, bytes }) = self.uploads.remove(&stream) else { return Ok(()) };
        // SAFETY: whoever starts a copy keeps its source until it ends.
        self.device.write(to, unsafe { slice(std::ptr::with_exposed_provenance(from), bytes) }?)
    }

    pub(super) fn finish_uploads(&mut self) -> Result<()> {
        Vec::from_iter(self.uploads.keys().copied()).into_iter().try_for_each(|stream| self.finish_upload(stream))
    }
}

/// An empty allocation is the null pointer.
fn allocate(address: Out<u64>, bytes: u64, stream: Handle) -> Result<()> {
    let mut driver = on_stream(stream)?;
    put(address, if bytes == 0 { 0 } else { driver.device.allocate(bytes)? })
}

fn free(address: u64) -> Result<()> {
    let mut driver = driver()?;
    driver.finish_uploads()?;
    if address == 0 { Ok(()) } else { driver.device.free(address) }
}

/// # Safety
///
/// `from` points to `bytes` bytes until the copy ends.
unsafe fn upload(to: u64, from: *const u8, bytes: usize, stream: Handle) -> Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    let mut driver = on_stream(stream)?;
    driver.uploads.insert(stream, Upload { to, from: from.expose_provenance(), bytes });
    if stream < FIRST_HANDLE { driver.finish_upload(stream) } else { Ok(()) }
}

/// # Safety
///
/// `to` has room for `bytes` bytes.
unsafe fn download(to: *mut u8, from: u64, bytes: usize, stream: Handle) -> Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    // The caller's buffer may be uninitialised, so it cannot be lent as a slice.
    let mut data = vec![0; bytes];
    on_stream(stream)?.device.read(from, &mut data)?;
    // SAFETY: the caller's contract.
    unsafe { put_bytes(to, &data) }
}

fn copy(to: u64, from: u64, bytes: u64, stream: Handle) -> Result<()> {
    if bytes == 0 { Ok(()) } else { submit(stream, Node::Copy { to, from, bytes }) }
}

fn fill(to: u64, pattern: &[u8], count: usize, stream: Handle) -> Result<()> {
    if !to.is_multiple_of(pattern.len() as u64) {
        return Err(Fault::InvalidValue.with(format_args!("{to:#x} is not aligned to {} bytes", pattern.len())));
    }
    if count == 0 { Ok(()) } else { on_stream(stream)?.device.fill(to, pattern, count) }
}

fn allocate_host(pointer: Out<*mut u128>, bytes: usize) -> Result<()> {
    let words = bytes.div_ceil(size_of::<u128>()).max(1);
    let mut buffer = bytemuck::try_zeroed_vec(words).map_err(|()| Fault::OutOfMemory.with("on the host"))?;
    let start: *mut u128 = buffer.as_mut_ptr();
    current()?.host_buffers.insert(start.addr(), buffer);
    put(pointer, start)
}

export! {
    fn cuMemGetInfo_v2(free: Out<u64>, total: Out<u64>) {
        put(free, current()?.device.free_bytes())?;
        put(total, MEMORY_BYTES)
    }

    fn cuMemAlloc_v2(address: Out<u64>, bytes: u64) {
        if bytes == 0 {
            return Err(Fault::InvalidValue.with("an allocation of no bytes"));
        }
        driver()?.check_thread_is_not_capturing()?;
        allocate(address, bytes, DEFAULT_STREAM)
    }
    fn cuMemAllocAsync(address: Out<u64>, bytes: u64, stream: Handle) { allocate(address, bytes, stream) }
    fn cuMemFree_v2(address: u64) {
        driver()?.check_thread_is_not_capturing()?;
        free(address)
    }
    fn cuMemFreeAsync(address: u64, _: Handle) { free(address) }

    fn cuMemHostAlloc(pointer: Out<*mut u128>, bytes: usize, _: u32) { allocate_host(pointer, bytes) }
    fn cuMemAllocHost_v2(pointer: Out<*mut u128>, bytes: usize) { allocate_host(pointer, bytes) }
    fn cuMemFreeHost(pointer: usize) {
        driver()?.host_buffers.remove(&pointer).map(drop).ok_or_else(|| Fault::InvalidValue.with("not a host buffer"))
    }

    fn cuMemcpyHtoD_v2(to: u64, from: *const u8, bytes: usize) {
        // SAFETY: the caller gives `bytes` bytes.
        unsafe { upload(to, from, bytes, DEFAULT_STREAM) }
    }
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, bytes: usize, stream: Handle) {
        // SAFETY: the caller gives `bytes` bytes, and keeps them.
        unsafe { upload(to, from, bytes, stream) }
    }
    fn cuMemcpyDtoH_v2(to: *mut u8, from: u64, bytes: usize) {
        // SAFETY: the caller gives room for `bytes` bytes.
        unsafe { download(to, from, bytes, DEFAULT_STREAM) }
    }
    fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: u64, bytes: usize, stream: Handle) {
        // SAFETY: the caller gives room for `bytes` bytes.
        unsafe { download(to, from, bytes, stream) }
    }
    fn cuMemcpyDtoD_v2(to: u64, from: u64, bytes: u64) { copy(to, from, bytes, DEFAULT_STREAM) }
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: u64, stream: Handle) { copy(to, from, bytes, stream) }
    fn cuMemcpyPeerAsync(to: u64, _: Handle, from: u64, _: Handle, bytes: u64, stream: Handle) {
        copy(to, from, bytes, stream)
    }

    fn cuMemsetD8_v2(to: u64, value: u8, count: usize) { fill(to, &[value], count, DEFAULT_STREAM) }
    fn cuMemsetD16_v2(to: u64, value: u16, count: usize) { fill(to, &value.to_le_bytes(), count, DEFAULT_STREAM) }
    fn cuMemsetD32_v2(to: u64, value: u32, count: usize) { fill(to, &value.to_le_bytes(), count, DEFAULT_STREAM) }
    fn cuMemsetD8Async(to: u64, value: u8, count: usize, on: Handle) { fill(to, &[value], count, on) }
    fn cuMemsetD16Async(to: u64, value: u16, count: usize, on: Handle) { fill(to, &value.to_le_bytes(), count, on) }
    fn cuMemsetD32Async(to: u64, value: u32, count: usize, on: Handle) { fill(to, &value.to_le_bytes(), count, on) }
}
