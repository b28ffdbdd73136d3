//! Runs a kernel's tasks on all cores.
//!
//! A parallel iterator would put the calling thread to sleep and wait for the pool to wake, which takes longer than a
//! small kernel runs. Here the caller starts on the tasks at once, and `rayon`'s threads join it as they arrive. It
//! waits only for tasks that have begun, never for a thread.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use crate::Arguments;

/// One task of a kernel, given a pointer to each buffer.
pub type HostEntry = unsafe extern "C" fn(buffers: *const *mut u8, task: i64);

/// Enough chunks to even out a late or slow thread.
const CHUNKS_PER_SHARE: u64 = 16;
const SPINS_BEFORE_YIELDING: u32 = 256;

#[derive(Clone)]
pub struct HostKernel {
    pub entry: HostEntry,
    pub tasks: u64,
    pub _owner: Arc<dyn Any + Send + Sync>,
}

/// A thread may find a launch after it has ended. No task is left then, so it follows none of the pointers.
struct Launch {
    entry: HostEntry,
    buffers: Arguments<*mut u8>,
    /// One run of tasks for each thread, so that successive kernels find their data in that core's cache.
    shares: SmallVec<[Share; 4]>,
    chunk: u64,
    unfinished: AtomicU64,
}

#[repr(align(64))]
struct Share {
    next: AtomicU64,
    end: u64,
}

// SAFETY: the pointers are only handed to tasks, which `HostKernel::launch` outlasts.
unsafe impl Send for Launch {}
// SAFETY: as above.
unsafe impl Sync for Launch {}

impl HostKernel {
    /// # Safety
    ///
    /// Every task may be called on `buffers`, concurrently.
    pub unsafe fn launch(&self, buffers: &[*mut u8]) {
        let threads = if self.tasks <= 1 { 1 } else { self.tasks.min(rayon::current_num_threads() as u64) };
        if threads == 1 {
            // SAFETY: the caller's contract.
            return (0..self.tasks).for_each(|task| unsafe { (self.entry)(buffers.as_ptr(), task as i64) });
        }
        let boundary = |share: u64| self.tasks / threads * share + share.min(self.tasks % threads);
        let share = |index| Share { next: boundary(index).into(), end: boundary(index + 1) };
        let launch = Arc::new(Launch {
            entry: self.entry,
            buffers: Arguments::from_slice(buffers),
            shares: (0..threads).map(share).collect(),
            chunk: self.tasks.div_ceil(threads * CHUNKS_PER_SHARE),
            unfinished: self.tasks.into(),
        });
        launch.take_part(0);
        launch.wait();
    }
}

impl Launch {
    /// Calls up to two more threads, runs the share `own`, then helps with the others.
    fn take_part(self: &Arc<Self>, own: usize) {
        if self.unfinished.load(Ordering::Relaxed) == 0 {
            return;
        }
        for helper in (2 * own + 1..self.shares.len()).take(2) {
            let launch = Arc::clone(self);
            rayon::spawn(move || launch.take_part(helper));
        }
        let (before, from_own) = self.shares.split_at(own);
        let finished = from_own.iter().chain(before).map(|share| self.drain(share)).sum();
        self.unfinished.fetch_sub(finished, Ordering::Release);
    }

    /// Runs chunks of `share` until none is left, and counts the tasks in them.
    fn drain(&self, share: &Share) -> u64 {
        let claim = |next| (next < share.end).then(|| next + self.chunk);
        let mut finished = 0;
        while let Ok(start) = share.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) {
            let end = share.end.min(start + self.chunk);
            // SAFETY: these tasks count as unfinished, so `HostKernel::launch` has not returned.
            (start..end).for_each(|task| unsafe { (self.entry)(self.buffers.as_ptr(), task as i64) });
            finished += end - start;
        }
        finished
    }

    fn wait(&self) {
        let mut spins = 0..SPINS_BEFORE_YIELDING;
        while self.unfinished.load(Ordering::Acquire) != 0 {
            if spins.next().is_some() { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
    }
}
