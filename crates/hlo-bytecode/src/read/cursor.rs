//! The primitives of the format, read from a stretch of the file.

use crate::ReadError;
use crate::codes::{PADDING, section};

pub type Result<T> = std::result::Result<T, ReadError>;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    /// Where `rest` ends in the file.
    end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: file, end: file.len() }
    }

    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> ReadError {
        ReadError { offset: self.offset(), message: message.into() }
    }

    /// Checks that all of `what` has been read.
    pub fn finish(&self, what: &str) -> Result<()> {
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(self.error(format!("{what} has more bytes than we know how to read")))
        }
    }

    #[inline]
    pub fn bytes(&mut self, count: u64) -> Result<&'a [u8]> {
        let left = self.rest.len();
        let taken = usize::try_from(count).ok().and_then(|count| self.rest.split_off(..count));
        taken.ok_or_else(|| {
            self.error(format!("{count} bytes are needed, and {left} are left; the file is cut short or damaged"))
        })
    }

    pub fn part(&mut self, length: u64) -> Result<Self> {
        Ok(Self { rest: self.bytes(length)?, end: self.offset() })
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.bytes(1)?[0])
    }

    /// The trailing zeros of the first byte count the bytes that follow it.
    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        let first = self.byte()?;
        if first & 1 == 1 {
            return Ok(u64::from(first >> 1));
        }
        let more = first.trailing_zeros();
        let high = self.bytes(more.into())?.iter().rev().fold(0, |high, byte| high << 8 | u64::from(*byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub fn signed(&mut self) -> Result<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number, and the flag in its lowest bit.
    #[inline]
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        self.varint().map(|both| (both >> 1, both & 1 == 1))
    }

    /// A number of items that each take at least a byte of what is left, so that room may be made for them.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.varint()?;
        self.bounded(count)
    }

    #[inline]
    pub fn bounded(&self, count: u64) -> Result<usize> {
        let left = self.rest.len();
        let fitting = usize::try_from(count).ok().filter(|count| *count <= left);
        fitting.ok_or_else(|| self.error(format!("{count} items cannot fit in the {left} bytes that are left")))
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    pub fn integers(&mut self) -> Result<Vec<i64>> {
        self.list(Self::signed)
    }

    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let length = self.varint()?;
        self.bytes(length)
    }

    pub fn terminated_string(&mut self) -> Result<&'a [u8]> {
        let length = self.rest.iter().position(|byte| *byte == 0).unwrap_or(self.rest.len());
        Ok(&self.bytes(length as u64 + 1)?[..length])
    }

    /// Checks `index` against a table of `length` of `what`.
    #[inline]
    pub fn within(&self, index: u64, length: usize, what: &str) -> Result<usize> {
        let index_there = usize::try_from(index).ok().filter(|index| *index < length);
        index_there.ok_or_else(|| self.error(format!("there is no {what} {index}; the file has {length}")))
    }

    #[inline]
    pub fn index(&mut self, length: usize, what: &str) -> Result<usize> {
        let index = self.varint()?;
        self.within(index, length, what)
    }

    pub fn align(&mut self, alignment: u64) -> Result<()> {
        if !alignment.is_power_of_two() {
            return Err(self.error(format!("the alignment {alignment} is not a power of two")));
        }
        let gap = self.bytes((self.offset() as u64).wrapping_neg() & (alignment - 1))?;
        if gap.iter().all(|byte| *byte == PADDING) { Ok(()) } else { Err(self.error("expected padding before this")) }
    }

    pub fn section(&mut self) -> Result<(u8, Self)> {
        let (id, length) = (self.byte()?, self.varint()?);
        if id & section::IS_ALIGNED != 0 {
            let alignment = self.varint()?;
            self.align(alignment)?;
        }
        Ok((id & !section::IS_ALIGNED, self.part(length)?))
    }

    pub fn utf8(&self, bytes: &'a [u8]) -> Result<&'a str> {
        str::from_utf8(bytes).map_err(|_| self.error("this name is not UTF-8"))
    }
}
