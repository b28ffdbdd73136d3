//! The state spaces. Each checks what is done to it.

mod global;
mod local;
mod shared;

use std::ops::Range;

pub use global::{Allocation, GlobalMemory};
pub use local::LocalMemory;
pub use shared::{Arrival, BLOCK_BITS, Group, Phase, SharedMemory, Touch, View, in_block};

use crate::{Fault, Result};

/// Unused bytes around each variable, so that overrunning one does not land in the next.
const GAP_BYTES: u64 = 128;
/// The alignment that the hardware gives to a block's shared memory.
const BLOCK_ALIGN: u64 = 1024;

/// Where a kernel's variables lie in shared, local or parameter space.
#[derive(Clone, Default)]
pub struct Layout {
    pub variables: Vec<Range<u64>>,
    /// What the declarations of dynamic shared memory ask for.
    pub dynamic_align: u64,
}

impl Layout {
    /// Places a variable, and returns its address.
    pub fn push(&mut self, bytes: u64, align: u64) -> u64 {
        let start = (self.end() + GAP_BYTES).next_multiple_of(align);
        self.variables.push(start..start + bytes);
        start
    }

    /// Places dynamic shared memory. Alone, it starts where a block's memory does. After a variable it is aligned as
    /// declared, and no better.
    pub fn push_dynamic(&mut self, bytes: u64) -> u64 {
        let align = self.dynamic_align.max(if self.variables.is_empty() { BLOCK_ALIGN } else { 1 });
        let start = (self.end() + GAP_BYTES).next_multiple_of(align) | align;
        self.variables.push(start..start + bytes);
        start
    }

    pub fn end(&self) -> u64 {
        self.variables.last().map_or(0, |variable| variable.end)
    }

    /// The bytes declared, without gaps.
    pub fn bytes(&self) -> u64 {
        self.sizes().sum()
    }

    pub fn sizes(&self) -> impl Iterator<Item = u64> {
        self.variables.iter().map(|variable| variable.end - variable.start)
    }

    #[inline]
    pub fn check(&self, space: &str, address: u64, bytes: u64) -> Result<()> {
        let end = address.saturating_add(bytes);
        if self.variables.iter().any(|variable| variable.start <= address && end <= variable.end) {
            return Ok(());
        }
        let declared = &self.variables;
        Err(Fault::OutOfBounds.with(format_args!("{bytes} bytes at {space} address {address}, outside {declared:?}")))
    }
}

/// The little-endian value of 1, 2, 4 or 8 bytes.
#[inline]
pub fn read_le(memory: &[u8], address: u64, bytes: u64) -> u64 {
    match memory[address as usize..][..bytes as usize] {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        ref other => other.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}
