//! The parallel loop of kernels and libraries on the host, on the threads of the current `rayon` pool.
//!
//! Start at [`for_each`].
//!
//! # Invariants
//!
//! - Every task runs once, and all have ended when a loop returns. A task's panic reaches the caller.
//! - The caller never sleeps. A loop of one task allocates nothing and wakes no thread.
//! - Tasks are the caller's to define, so a result that depends only on them is the same on any number of threads.

#![expect(unsafe_code, reason = "threads that outlive a loop borrow from it")]

mod launch;

use std::num::NonZeroUsize;
use std::sync::LazyLock;

/// Waking a thread takes about as long as copying this much.
const COPY_BYTES_PER_TASK: usize = 512 << 10;

/// How many threads the machine runs at once, whatever the size of the pool.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
    *CORES
}

/// Runs `work` on each of `0..tasks`. The caller starts with the first.
#[inline]
pub fn for_each(tasks: usize, work: impl Fn(usize) + Sync) {
    match tasks {
        1 => work(0),
        _ => launch::run(tasks, usize::MAX, &|_, tasks| tasks.for_each(&work)),
    }
}

/// Runs `work` on each chunk of `size` elements and its index. The last may be shorter.
pub fn for_each_chunk<T: Send>(data: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let tasks = data.len().div_ceil(size);
    let chunks = Chunks::new(data, size);
    // SAFETY: each task runs once.
    for_each(tasks, |task| work(task, unsafe { chunks.get_mut(task) }));
}

/// Like [`for_each`], and lends each thread `size` elements of `scratch`. Only as many threads take part as it has room
/// for, which must be at least one.
pub fn for_each_with<T: Send>(tasks: usize, scratch: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    if tasks == 1 {
        return work(0, &mut scratch[..size]);
    }
    let threads = scratch.len().checked_div(size).unwrap_or(usize::MAX);
    assert!(threads > 0, "there is scratch memory for one thread");
    let chunks = Chunks::new(scratch, size);
    // SAFETY: each thread has a number of its own, and runs one task at a time.
    launch::run(tasks, threads, &|thread, tasks| tasks.for_each(|task| work(task, unsafe { chunks.get_mut(thread) })));
}

/// Like `copy_from_slice`.
#[inline]
pub fn copy<T: Copy + Send + Sync>(to: &mut [T], from: &[T]) {
    if size_of_val(from) < 2 * COPY_BYTES_PER_TASK {
        return to.copy_from_slice(from);
    }
    assert_eq!(to.len(), from.len());
    let size = COPY_BYTES_PER_TASK.div_ceil(size_of::<T>());
    for_each_chunk(to, size, |index, to| to.copy_from_slice(&from[index * size..][..to.len()]));
}

/// A slice whose chunks go to different threads.
pub struct Chunks<'a, T> {
    start: *mut T,
    len: usize,
    size: usize,
    _borrow: std::marker::PhantomData<&'a mut [T]>,
}

// SAFETY: the callers of `get_mut` give each chunk to one thread at a time, and `get` needs `T: Sync`.
unsafe impl<T: Send> Sync for Chunks<'_, T> {}

impl<'a, T> Chunks<'a, T> {
    pub fn new(data: &'a mut [T], size: usize) -> Self {
        Self { start: data.as_mut_ptr(), len: data.len(), size, _borrow: std::marker::PhantomData }
    }

    /// Empty past the end.
    fn chunk(&self, index: usize) -> *mut [T] {
        let first = index.saturating_mul(self.size).min(self.len);
        std::ptr::slice_from_raw_parts_mut(self.start.wrapping_add(first), self.size.min(self.len - first))
    }

    /// # Safety
    ///
    /// Nothing writes this chunk while the result lives.
    pub unsafe fn get(&self, index: usize) -> &'a [T]
    where
        T: Sync,
    {
        // SAFETY: it lies in the slice, and the caller's contract.
        unsafe { &*self.chunk(index) }
    }

    /// # Safety
    ///
    /// Nothing else uses this chunk while the result lives.
    pub unsafe fn get_mut(&self, index: usize) -> &'a mut [T] {
        // SAFETY: it lies in the slice, and the caller's contract.
        unsafe { &mut *self.chunk(index) }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    }

    #[test]
    fn every_task_of_nested_loops_runs_once() {
        for (threads, outer, inner) in [(1, 3, 5), (4, 0, 1), (4, 2, 100), (3, 1000, 7)] {
            let counts = Vec::from_iter((0..outer * inner).map(|_| AtomicUsize::new(0)));
            let count = |task: usize| _ = counts[task].fetch_add(1, Ordering::Relaxed);
            on_threads(threads, || for_each(outer, |row| for_each(inner, |column| count(row * inner + column))));
            assert!(counts.into_iter().all(|count| count.into_inner() == 1));
        }
    }

    #[test]
    fn threads_do_not_share_scratch_memory() {
        let mut scratch = [0; 5];
        let count = |_, own: &mut [usize]| {
            let before = own[1];
            std::thread::yield_now();
            own[1] = before + 1;
        };
        on_threads(4, || for_each_with(1000, &mut scratch, 2, count));
        assert_eq!((scratch[1] + scratch[3], scratch[4]), (1000, 0));
    }

    #[test]
    fn a_large_copy_has_a_ragged_end() {
        let from = Vec::from_iter(0..COPY_BYTES_PER_TASK as u32 + 3);
        let mut to = vec![0; from.len()];
        on_threads(3, || copy(&mut to, &from));
        assert!(to == from);
    }

    #[test]
    #[should_panic(expected = "planted")]
    fn a_panic_reaches_the_caller() {
        on_threads(4, || for_each(100, |task| assert!(task != 77, "planted")));
    }
}
