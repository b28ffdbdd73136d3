//! The primitives of the format, written to a buffer that refers to large constants and does not copy them.

use hlo_ir::Literal;

use crate::codes::{PADDING, section};

/// Smaller constants are copied, so that equal entries can be found by their bytes.
const LARGE: usize = 1 << 12;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Buffer {
    bytes: Vec<u8>,
    /// Each goes before that place in `bytes`.
    constants: Vec<(usize, Literal)>,
    constant_bytes: usize,
}

impl Buffer {
    pub fn with_code(code: u64) -> Self {
        let mut buffer = Self::default();
        buffer.varint(code);
        buffer
    }

    pub fn len(&self) -> usize {
        self.bytes.len() + self.constant_bytes
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.bytes.push(byte);
        self
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    #[inline]
    pub fn varint(&mut self, value: u64) -> &mut Self {
        match (u64::BITS - value.leading_zeros()).div_ceil(7) {
            0 | 1 => self.byte((value as u8) << 1 | 1),
            length @ 2..=8 => self.bytes(&((value << 1 | 1) << (length - 1)).to_le_bytes()[..length as usize]),
            _ => self.byte(0).bytes(&value.to_le_bytes()),
        }
    }

    #[inline]
    pub fn count(&mut self, count: usize) -> &mut Self {
        self.varint(count as u64)
    }

    pub fn signed(&mut self, value: i64) -> &mut Self {
        self.varint((value << 1 ^ value >> 63) as u64)
    }

    #[inline]
    pub fn flagged(&mut self, value: usize, flag: bool) -> &mut Self {
        self.count(value << 1 | usize::from(flag))
    }

    /// The count of a block's ops, where the block has no arguments.
    pub fn bare_block(&mut self, ops: usize) -> &mut Self {
        let has_arguments = false;
        self.flagged(ops, has_arguments)
    }

    pub fn integers(&mut self, values: &[i64]) -> &mut Self {
        values.iter().fold(self.count(values.len()), |buffer, value| buffer.signed(*value))
    }

    pub fn indices(&mut self, indices: &[usize]) -> &mut Self {
        indices.iter().fold(self.count(indices.len()), |buffer, index| buffer.count(*index))
    }

    pub fn blob(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).bytes(bytes)
    }

    /// The bytes of `literal` as it stores them.
    pub fn constant(&mut self, literal: &Literal) -> &mut Self {
        if literal.stored_bytes().len() < LARGE {
            return self.bytes(literal.stored_bytes());
        }
        self.constants.push((self.bytes.len(), literal.clone()));
        self.constant_bytes += literal.stored_bytes().len();
        self
    }

    pub fn append(&mut self, other: &Self) -> &mut Self {
        self.constants.extend(other.constants.iter().map(|(at, literal)| (self.bytes.len() + at, literal.clone())));
        self.constant_bytes += other.constant_bytes;
        self.bytes(&other.bytes)
    }

    pub fn align(&mut self, alignment: usize) -> &mut Self {
        self.bytes.resize(self.bytes.len() + self.len().next_multiple_of(alignment) - self.len(), PADDING);
        self
    }

    pub fn section(&mut self, id: u8, data: &Self) -> &mut Self {
        self.byte(id).count(data.len()).append(data)
    }

    /// For a buffer that starts the file.
    pub fn aligned_section(&mut self, id: u8, data: &Self, alignment: usize) -> &mut Self {
        self.byte(id | section::IS_ALIGNED).count(data.len()).count(alignment).align(alignment).append(data)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        if self.constants.is_empty() {
            return self.bytes;
        }
        let (mut all, mut done) = (Vec::with_capacity(self.len()), 0);
        for (at, literal) in &self.constants {
            all.extend_from_slice(&self.bytes[std::mem::replace(&mut done, *at)..*at]);
            all.extend_from_slice(literal.stored_bytes());
        }
        all.extend_from_slice(&self.bytes[done..]);
        all
    }
}
