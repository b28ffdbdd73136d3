//! `cuTensorMapEncodeTiled`.

use super::{current, put_bytes, slice};
use crate::tensor_map::ALIGN;
use crate::{Fault, TensorMap};

export! {
    fn cuTensorMapEncodeTiled(
        map: *mut u8, data_type: u32, rank: u32, address: u64,
        sizes: *const u64, strides: *const u64, box_sizes: *const u32, steps: *const u32,
        interleave: u32, swizzle: u32, l2_promotion: u32, fill: u32,
    ) {
        drop(current()?);
        if !(map.addr() as u64).is_multiple_of(ALIGN) {
            return Err(Fault::InvalidValue.with("a tensor map that is not aligned to 64 bytes"));
        }
        if !(1..=5).contains(&rank) || interleave > 2 || l2_promotion > 3 || fill > 1 {
            let choices = format!("interleave {interleave}, L2 promotion {l2_promotion} and fill {fill}");
            return Err(Fault::InvalidValue.with(format_args!("a tensor map of rank {rank}, with {choices}")));
        }
        let rank = rank as usize;
        // SAFETY: the caller gives a value for each axis, and a stride for all but the first.
        let (sizes, strides, box_sizes, steps) = unsafe {
            (slice(sizes, rank)?.into(), slice(strides, rank - 1)?.into(), slice(box_sizes, rank)?.into(), slice(steps, rank)?)
        };
        if steps.iter().any(|step| !(1..=8).contains(step)) {
            return Err(Fault::InvalidValue.with(format_args!("element strides {steps:?}, which must be from 1 to 8")));
        }
        if interleave != 0 || steps[1..].iter().any(|step| *step != 1) {
            return Err(Fault::NotSupported.with("a tensor map with an interleave or element strides"));
        }
        let encoded = TensorMap { data_type, address, sizes, strides, box_sizes, swizzle, fills_with_nan: fill == 1 }.encode()?;
        // SAFETY: the caller gives room for a map.
        unsafe { put_bytes(map, &encoded) }
    }
}
