//! Global memory: allocations that all blocks use at once, and that know which of their bytes were written.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::arch::MEMORY_BYTES;
use crate::types::Space;
use crate::{Error, Fault, Result};

/// No 32-bit index of words reaches from one allocation to the next. Addresses are never reused.
const GAP_BYTES: u64 = 1 << 35;
const ALIGN: u64 = 256;

// A word holds four bytes of data, then three sets of flags with one bit for each byte, then the number of the launch
// to which the last two sets belong. One atomic operation thus covers data and flags.
const WRITTEN: u32 = 32;
const WRITTEN_IN_LAUNCH: u32 = 36;
const CACHED_IN_LAUNCH: u32 = 40;
const LAUNCH: u32 = 44;
/// The part of a word that outlives a launch.
const LASTING: u64 = (1 << WRITTEN_IN_LAUNCH) - 1;

#[derive(Default)]
pub struct GlobalMemory {
    allocations: BTreeMap<u64, Allocation>,
    last_end: u64,
    used_bytes: u64,
    launch: u64,
    /// Held during an atomic instruction.
    pub atomics: Mutex<()>,
}

pub struct Allocation {
    base: u64,
    bytes: u64,
    constant: bool,
    words: Box<[AtomicU64]>,
}

impl GlobalMemory {
    pub fn free_bytes(&self) -> u64 {
        MEMORY_BYTES - self.used_bytes
    }

    /// Kernels cannot write to [`Space::Const`].
    pub fn allocate(&mut self, bytes: u64, space: Space) -> Result<u64> {
        let free = self.free_bytes();
        let full = || Fault::OutOfMemory.with(format_args!("{bytes} bytes asked for, {free} free"));
        if bytes > free {
            return Err(full());
        }
        let words = bytemuck::try_zeroed_slice_box(bytes.div_ceil(4) as usize).map_err(|()| full())?;
        let base = (self.last_end + GAP_BYTES).next_multiple_of(ALIGN);
        self.allocations.insert(base, Allocation { base, bytes, constant: space == Space::Const, words });
        self.last_end = base + bytes;
        self.used_bytes += bytes;
        Ok(base)
    }

    pub fn free(&mut self, base: u64) -> Result<()> {
        let unknown = || Fault::InvalidValue.with(format_args!("{base:#x} is not the start of a live allocation"));
        self.used_bytes -= self.allocations.remove(&base).ok_or_else(unknown)?.bytes;
        Ok(())
    }

    /// Numbers a new launch, for [`Allocation::load`] and [`Allocation::store`].
    pub fn start_launch(&mut self) -> u64 {
        self.launch = (self.launch + 1) % (1 << (64 - LAUNCH));
        if self.launch == 0 {
            let words = self.allocations.values_mut().flat_map(|allocation| &mut allocation.words);
            words.for_each(|word| *word.get_mut() &= LASTING);
        }
        self.launch
    }

    /// The allocation that holds all of the given bytes.
    pub fn find(&self, address: u64, bytes: u64) -> Result<&Allocation> {
        let nearest = self.allocations.range(..=address.saturating_add(GAP_BYTES / 2)).next_back();
        match nearest.map(|(_, allocation)| allocation) {
            Some(allocation) if allocation.holds(address, bytes) => Ok(allocation),
            Some(allocation) if address.abs_diff(allocation.base) < allocation.bytes + GAP_BYTES / 2 => {
                Err(allocation.fault(Fault::OutOfBounds, address, bytes, ""))
            }
            _ => Err(Fault::OutOfBounds.with(format_args!("{bytes} bytes at {address:#x}, in no live allocation"))),
        }
    }

    pub fn write(&mut self, address: u64, data: &[u8]) -> Result<()> {
        let allocation = self.find(address, data.len() as u64)?;
        for piece in allocation.pieces(address, data.len()) {
            let value = super::read_le(data, piece.position as u64, piece.bytes);
            piece.word.store(piece.merge(piece.word.load(Relaxed), value), Relaxed);
        }
        Ok(())
    }

    pub fn read(&self, address: u64, data: &mut [u8]) -> Result<()> {
        let allocation = self.find(address, data.len() as u64)?;
        for piece in allocation.pieces(address, data.len()) {
            let word = piece.word.load(Relaxed);
            if !piece.is_written(word) {
                return Err(allocation.fault(Fault::Unwritten, address + piece.position as u64, piece.bytes, ""));
            }
            let targets = data[piece.position..].iter_mut().take(piece.bytes as usize);
            targets.zip(piece.value(word).to_le_bytes()).for_each(|(target, byte)| *target = byte);
        }
        Ok(())
    }

    /// Copies bytes, each with whether it was written.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<()> {
        let (target, source) = (self.find(to, bytes)?, self.find(from, bytes)?);
        if to != from && to.abs_diff(from) < bytes {
            return Err(Fault::InvalidValue.with(format_args!("{bytes} bytes at {from:#x} and at {to:#x} overlap")));
        }
        let step = if (to | from | bytes).is_multiple_of(4) { 4 } else { 1 };
        for position in (0..bytes).step_by(step as usize) {
            let (target, source) = (target.piece(to + position, step), source.piece(from + position, step));
            let word = source.word.load(Relaxed);
            let unwritten = (!word & source.flags(WRITTEN)) >> source.first << target.first;
            target.word.store(target.merge(target.word.load(Relaxed), source.value(word)) & !unwritten, Relaxed);
        }
        Ok(())
    }
}

impl Allocation {
    #[inline]
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        address >= self.base && (address - self.base).saturating_add(bytes) <= self.bytes
    }

    /// Reads an aligned value. `cached_in` is the launch, if the read goes through the non-coherent cache.
    #[inline(always)]
    pub fn load(&self, address: u64, bytes: u64, cached_in: Option<u64>) -> Result<u64> {
        let low = self.load_piece(address, bytes.min(4), cached_in)?;
        Ok(if bytes == 8 { low | self.load_piece(address + 4, 4, cached_in)? << 32 } else { low })
    }

    /// Writes an aligned value.
    #[inline(always)]
    pub fn store(&self, address: u64, bytes: u64, value: u64, launch: u64) -> Result<()> {
        if self.constant {
            return Err(self.fault(Fault::ReadOnly, address, bytes, " of constants"));
        }
        self.store_piece(address, bytes.min(4), value, launch)?;
        if bytes == 8 { self.store_piece(address + 4, 4, value >> 32, launch) } else { Ok(()) }
    }

    #[inline(always)]
    fn load_piece(&self, address: u64, bytes: u64, cached_in: Option<u64>) -> Result<u64> {
        let piece = self.piece(address, bytes);
        let mut word = piece.word.load(Relaxed);
        if !piece.is_written(word) {
            return Err(self.fault(Fault::Unwritten, address, bytes, ""));
        }
        if let Some(launch) = cached_in {
            let mark = |word| during(launch, word) | piece.flags(CACHED_IN_LAUNCH);
            if mark(word) != word {
                word = piece.word.update(Relaxed, Relaxed, mark);
            }
            if during(launch, word) & piece.flags(WRITTEN_IN_LAUNCH) != 0 {
                return Err(self.incoherent(address, bytes));
            }
        }
        Ok(piece.value(word))
    }

    #[inline(always)]
    fn store_piece(&self, address: u64, bytes: u64, value: u64, launch: u64) -> Result<()> {
        let piece = self.piece(address, bytes);
        let write = |word| piece.merge(during(launch, word), value) | piece.flags(WRITTEN_IN_LAUNCH);
        let old = piece.word.update(Relaxed, Relaxed, write);
        if during(launch, old) & piece.flags(CACHED_IN_LAUNCH) != 0 {
            return Err(self.incoherent(address, bytes));
        }
        Ok(())
    }

    #[inline]
    fn piece(&self, address: u64, bytes: u64) -> Piece<'_> {
        Piece { word: &self.words[((address - self.base) / 4) as usize], first: address % 4, bytes, position: 0 }
    }

    /// Cuts a span at the boundaries of words.
    fn pieces(&self, address: u64, length: usize) -> impl Iterator<Item = Piece<'_>> {
        let end = address + length as u64;
        (address / 4..end.div_ceil(4)).map(move |word| {
            let start = address.max(4 * word);
            Piece { position: (start - address) as usize, ..self.piece(start, end.min(4 * word + 4) - start) }
        })
    }

    #[cold]
    fn incoherent(&self, address: u64, bytes: u64) -> Error {
        self.fault(Fault::ReadOnly, address, bytes, ", which this launch both writes and reads with ld.global.nc")
    }

    #[cold]
    fn fault(&self, fault: Fault, address: u64, bytes: u64, remark: &str) -> Error {
        let (offset, size) = (address.wrapping_sub(self.base) as i64, self.bytes);
        fault.with(format_args!("{bytes} bytes at offset {offset} of a {size}-byte global allocation{remark}"))
    }
}

/// `word` as a launch sees it: without the flags of earlier ones.
#[inline]
fn during(launch: u64, word: u64) -> u64 {
    if word >> LAUNCH == launch { word } else { word & LASTING | launch << LAUNCH }
}

/// Adjacent bytes of one word.
struct Piece<'m> {
    word: &'m AtomicU64,
    first: u64,
    bytes: u64,
    /// Where they are in the span that they were cut from.
    position: usize,
}

impl Piece<'_> {
    #[inline]
    fn flags(&self, set: u32) -> u64 {
        ((1 << self.bytes) - 1) << self.first << set
    }

    #[inline]
    fn data_mask(&self) -> u64 {
        ((1 << (8 * self.bytes)) - 1) << (8 * self.first)
    }

    #[inline]
    fn is_written(&self, word: u64) -> bool {
        !word & self.flags(WRITTEN) == 0
    }

    #[inline]
    fn value(&self, word: u64) -> u64 {
        (word & self.data_mask()) >> (8 * self.first)
    }

    /// `word` with these bytes written.
    #[inline]
    fn merge(&self, word: u64, value: u64) -> u64 {
        word & !self.data_mask() | value << (8 * self.first) & self.data_mask() | self.flags(WRITTEN)
    }
}
