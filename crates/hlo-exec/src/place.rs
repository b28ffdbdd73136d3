//! Where a buffer is during a run.

use hlo_runtime::{Device, Result, Span};

use crate::array::Array;

/// Where the buffer of a slot is at the moment.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// Among those of the run, the first of which is the entry's arena.
    pub array: usize,
    pub offset: usize,
    pub bytes: usize,
}

pub(crate) fn span(arrays: &[Array], place: Place) -> Span<'_> {
    arrays[place.array].buffer().span(place.offset, place.bytes)
}

pub(crate) fn copy(device: &Device, arrays: &[Array], to: Place, from: Place) -> Result<()> {
    // SAFETY: a plan writes only the run's own memory, and buffers that are live together do not overlap.
    unsafe { device.copy(span(arrays, to), span(arrays, from)) }
}
