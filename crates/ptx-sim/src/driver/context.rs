//! The device's description, and contexts. All contexts share the one device's memory.

use std::ffi::c_void;

use super::{CURRENT_CONTEXT, Handle, Out, c_text, current, driver, new_handle, put, put_bytes};
use crate::arch::{Arch, DEFAULT_SHARED_BYTES, DRIVER_VERSION, MAX_BLOCK, MAX_CONST_BYTES, MAX_GRID};
use crate::arch::{MAX_THREADS_PER_BLOCK, MEMORY_BYTES};
use crate::registers::WARP_SIZE;
use crate::{Fault, Result};

const NAME: &str = "ptx-sim (simulator, not a GPU)";
const PRIMARY_CONTEXT: Handle = 1;

fn arch(ordinal: i32) -> Result<Arch> {
    if ordinal == 0 { Ok(driver()?.device.arch) } else { Err(Fault::InvalidDevice.with(ordinal)) }
}

/// The value of a `CUdevice_attribute`. Features that are absent, and clock rates, are zero.
fn attribute(arch: Arch, attribute: usize) -> u32 {
    match attribute {
        1 => MAX_THREADS_PER_BLOCK,
        2..=4 => MAX_BLOCK[attribute - 2],
        5..=7 => MAX_GRID[attribute - 5],
        8 => DEFAULT_SHARED_BYTES as u32,
        9 => MAX_CONST_BYTES as u32,
        10 => WARP_SIZE as u32,
        // Registers for each block and each multiprocessor.
        12 | 82 => 64 << 10,
        16 => arch.multiprocessors,
        38 => arch.l2_bytes,
        39 => arch.threads_per_multiprocessor,
        // Unified addressing, and stream-ordered allocation.
        41 | 115 => 1,
        75 => arch.sm / 10,
        76 => arch.sm % 10,
        // A multiprocessor's shared memory includes a kibibyte that the system keeps.
        81 => arch.max_shared_bytes as u32 + 1024,
        97 => arch.max_shared_bytes as u32,
        106 => arch.blocks_per_multiprocessor,
        _ => 0,
    }
}

fn create(context: Out<Handle>, device: i32) -> Result<()> {
    arch(device)?;
    CURRENT_CONTEXT.set(new_handle());
    put(context, CURRENT_CONTEXT.get())
}

export! {
    fn cuInit(_: u32) { driver().map(drop) }
    fn cuDriverGetVersion(version: Out<i32>) { put(version, DRIVER_VERSION) }

    fn cuDeviceGetCount(count: Out<i32>) { put(count, 1) }
    fn cuDeviceGet(device: Out<i32>, ordinal: i32) { arch(ordinal).and_then(|_| put(device, ordinal)) }
    fn cuDeviceGetAttribute(value: Out<u32>, which: u32, device: i32) {
        put(value, attribute(arch(device)?, which as usize))
    }
    fn cuDeviceTotalMem_v2(bytes: Out<u64>, device: i32) { arch(device).and_then(|_| put(bytes, MEMORY_BYTES)) }
    fn cuDeviceGetUuid(uuid: Out<[u8; 16]>, device: i32) { arch(device).and_then(|_| put(uuid, [0; 16])) }
    fn cuDeviceGetUuid_v2(uuid: Out<[u8; 16]>, device: i32) { arch(device).and_then(|_| put(uuid, [0; 16])) }
    fn cuDeviceGetName(name: *mut u8, capacity: i32, device: i32) {
        arch(device)?;
        // SAFETY: the caller gives `capacity` bytes.
        unsafe { put_bytes(name, &c_text(NAME, capacity.max(0) as usize)) }
    }

    fn cuDevicePrimaryCtxRetain(context: Out<Handle>, device: i32) {
        arch(device).and_then(|_| put(context, PRIMARY_CONTEXT))
    }
    fn cuDevicePrimaryCtxRelease_v2(device: i32) { arch(device).map(drop) }
    fn cuCtxCreate_v2(context: Out<Handle>, _: u32, device: i32) { create(context, device) }
    fn cuCtxCreate_v3(context: Out<Handle>, _: *mut c_void, _: i32, _: u32, device: i32) { create(context, device) }
    fn cuCtxCreate_v4(context: Out<Handle>, _: *mut c_void, _: u32, device: i32) { create(context, device) }
    fn cuCtxDestroy_v2(context: Handle) {
        CURRENT_CONTEXT.with(|current| current.update(|current| if current == context { 0 } else { current }));
        Ok(())
    }
    fn cuCtxGetCurrent(context: Out<Handle>) { put(context, CURRENT_CONTEXT.get()) }
    fn cuCtxSetCurrent(context: Handle) {
        CURRENT_CONTEXT.set(context);
        Ok(())
    }
    fn cuCtxGetDevice(device: Out<i32>) { current().and_then(|_| put(device, 0)) }
    fn cuCtxSynchronize() {
        let mut driver = current()?;
        driver.spoil_captures("waiting for the whole context", |_| true)?;
        driver.finish_uploads()
    }
    fn cuCtxSetFlags(_: u32) { current().map(drop) }
    fn cuCtxSetCacheConfig(_: u32) { current().map(drop) }
    fn cuCtxGetCacheConfig(config: Out<u32>) { put(config, 0) }
    fn cuCtxGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) {
        [least, greatest].into_iter().flatten().try_for_each(|bound| put(Some(bound), 0))
    }
}
