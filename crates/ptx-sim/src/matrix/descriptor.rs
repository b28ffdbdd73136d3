//! The descriptor by which `wgmma` finds a matrix in shared memory.

use super::ROW_BYTES;
use crate::{Fault, Result};

#[derive(Clone, Copy)]
pub struct Descriptor {
    start: u64,
    /// The leading dimension byte offset.
    leading: u64,
    /// The stride dimension byte offset.
    stride: u64,
    /// How many core matrices lie side by side in a swizzle atom: 1 without a swizzle.
    width: u64,
    transposed: bool,
}

impl Descriptor {
    pub fn new(bits: u64, transposed: bool) -> Result<Descriptor> {
        if bits >> 49 & 7 != 0 {
            return Err(Fault::NotSupported.with(format_args!("the base offset of the descriptor {bits:#x}")));
        }
        let [start, leading, stride] = [0, 16, 32].map(|field| (bits >> field & 0x3fff) * ROW_BYTES);
        Ok(Descriptor { start, leading, stride, width: [1, 8, 4, 2][(bits >> 62) as usize], transposed })
    }

    /// The address of a row of the core matrix that is number `outer` along M or N, and number `inner` along K.
    #[inline]
    pub fn address(self, outer: u64, inner: u64, row: u64) -> u64 {
        let Descriptor { start, leading, stride, width, transposed } = self;
        let core = match (width, transposed) {
            (1, _) => outer * stride + inner * leading,
            (_, false) => outer * stride + inner * ROW_BYTES,
            (_, true) => (outer >> width.ilog2()) * leading + (outer & (width - 1)) * ROW_BYTES + inner * stride,
        };
        // The swizzle acts on the address itself, not on the offset from the start.
        let address = start + core + row * width * ROW_BYTES;
        address ^ ((address >> 7 & (width - 1)) * ROW_BYTES)
    }
}
