//! Streams and events. An event's time is the host's, so it measures the simulator.

use std::ffi::c_void;
use std::time::Instant;

use super::graph::Stream;
use super::{Handle, Out, current, driver, null_pointer, on_stream, put};
use crate::{Fault, Result};

fn elapsed(milliseconds: Out<f32>, start: Handle, end: Handle) -> Result<()> {
    let time = |event| driver()?.events.get(event)?.ok_or_else(|| Fault::InvalidHandle.with("an unrecorded event"));
    let (start, end) = (time(start)?, time(end)?);
    put(milliseconds, ((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
}

export! {
    fn cuStreamCreate(stream: Out<Handle>, _: u32) { put(stream, current()?.streams.insert(Stream::Running)) }
    fn cuStreamCreateWithPriority(stream: Out<Handle>, _: u32, _: i32) {
        put(stream, current()?.streams.insert(Stream::Running))
    }
    fn cuStreamDestroy_v2(stream: Handle) {
        let mut driver = driver()?;
        driver.streams.remove(stream)?;
        driver.finish_upload(stream)
    }
    fn cuStreamSynchronize(stream: Handle) { on_stream(stream).map(drop) }
    fn cuStreamQuery(stream: Handle) {
        drop(on_stream(stream)?);
        std::env::var_os("PTX_SIM_HANG").map_or(Ok(()), |_| Err(Fault::NotReady.with("PTX_SIM_HANG is set")))
    }
    fn cuStreamWaitEvent(_: Handle, event: Handle, _: u32) { driver()?.events.get(event).map(drop) }
    fn cuLaunchHostFunc(stream: Handle, function: Option<unsafe extern "C" fn(*mut c_void)>, data: *mut c_void) {
        drop(on_stream(stream)?);
        // SAFETY: the caller gives a function that accepts `data`.
        unsafe { function.ok_or_else(null_pointer)?(data) };
        Ok(())
    }

    fn cuEventCreate(event: Out<Handle>, _: u32) { put(event, current()?.events.insert(None)) }
    fn cuEventDestroy_v2(event: Handle) { driver()?.events.remove(event).map(drop) }
    fn cuEventRecord(event: Handle, stream: Handle) {
        *on_stream(stream)?.events.get(event)? = Some(Instant::now());
        Ok(())
    }
    fn cuEventQuery(event: Handle) { driver()?.events.get(event).map(drop) }
    fn cuEventSynchronize(event: Handle) { driver()?.events.get(event).map(drop) }
    fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) { elapsed(milliseconds, start, end) }
    fn cuEventElapsedTime_v2(milliseconds: Out<f32>, start: Handle, end: Handle) { elapsed(milliseconds, start, end) }
}
