//! Aligned host memory.

use std::alloc::{self, Layout};
use std::any::Any;
use std::ptr::NonNull;

use memmap2::{MmapOptions, MmapRaw};

use crate::{Result, RuntimeError};

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// Starts zeroed, which is free for the big ones, so that reading it is always defined.
pub struct HostMemory {
    start: NonNull<u8>,
    source: Source,
}

enum Source {
    Heap(Layout),
    Pages { _mapping: MmapRaw },
    Lent { _owner: Box<dyn Any + Send + Sync> },
}

// SAFETY: the memory is owned, and is written through a shared reference only by the unsafe methods of `Device`.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn installed_bytes() -> u64 {
        nix::sys::sysinfo::sysinfo().map_or(u64::MAX, |machine| machine.ram_total())
    }

    pub fn allocate(bytes: usize) -> Result<Self> {
        let memory = if bytes < HUGE_PAGE { Self::on_heap(bytes) } else { Self::in_huge_pages(bytes) };
        memory.ok_or(RuntimeError::OutOfMemory { memory: "host", bytes })
    }

    /// `None` unless `start` is aligned as our own memory is.
    pub fn lent(start: *const u8, owner: Box<dyn Any + Send + Sync>) -> Option<Self> {
        let start = NonNull::new(start.cast_mut()).filter(|start| start.addr().get().is_multiple_of(CACHE_LINE))?;
        Some(Self { start, source: Source::Lent { _owner: owner } })
    }

    pub fn is_lent(&self) -> bool {
        matches!(self.source, Source::Lent { .. })
    }

    fn on_heap(bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.max(1), CACHE_LINE).ok()?.pad_to_align();
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        Some(Self { start, source: Source::Heap(layout) })
    }

    fn in_huge_pages(bytes: usize) -> Option<Self> {
        // The slack before the first aligned address is never touched, so it takes no memory.
        let mapping = MmapRaw::from(MmapOptions::new().len(bytes.checked_add(HUGE_PAGE)?).map_anon().ok()?);
        // Where the system refuses, ordinary pages serve.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        let start = NonNull::new(mapping.as_mut_ptr().map_addr(|address| address.next_multiple_of(HUGE_PAGE)))?;
        Some(Self { start, source: Source::Pages { _mapping: mapping } })
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Source::Heap(layout) = self.source {
            // SAFETY: `on_heap` allocated it with this layout.
            unsafe { alloc::dealloc(self.start(), layout) };
        }
    }
}
