//! Shares tasks among threads.
//!
//! A parallel iterator would put the calling thread to sleep and wait for the pool to wake, which takes longer than a
//! small kernel runs. Here the caller starts on the tasks at once, and `rayon`'s threads join it as they arrive. It
//! waits only for tasks that have begun, never for a thread.

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

/// Enough chunks to even out a late or slow thread.
const CHUNKS_PER_SHARE: usize = 16;
const SPINS_BEFORE_YIELDING: u32 = 256;

/// Takes the number of its thread, and some tasks.
type Work<'a> = dyn Fn(usize, Range<usize>) + Sync + 'a;

thread_local! {
    /// Whether this thread is in a loop that has work for the whole pool, so that an inner loop would find no help.
    static IS_POOL_BUSY: Cell<bool> = const { Cell::new(false) };
}

/// A thread may find a launch after it has ended. No task is left then, so it does not follow `work`.
struct Launch {
    work: *const Work<'static>,
    /// One run of tasks for each thread, so that successive loops find their data in that core's cache.
    shares: SmallVec<[Share; 4]>,
    chunk: usize,
    fills_pool: bool,
    unfinished: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

#[repr(align(64))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

// SAFETY: `work` is `Sync`, and is called only for tasks, which `run` outlasts.
unsafe impl Send for Launch {}
// SAFETY: as above.
unsafe impl Sync for Launch {}

pub(crate) fn run(tasks: usize, most_threads: usize, work: &Work) {
    let pool = if tasks <= 1 || IS_POOL_BUSY.get() { 1 } else { rayon::current_num_threads() };
    let threads = pool.min(tasks).min(most_threads);
    if threads <= 1 {
        return work(0, 0..tasks);
    }
    let boundary = |share: usize| tasks / threads * share + share.min(tasks % threads);
    let share = |index| Share { next: boundary(index).into(), end: boundary(index + 1) };
    let launch = Arc::new(Launch {
        // SAFETY: only the lifetime changes, and this function waits for every call.
        work: unsafe { std::mem::transmute::<*const Work, *const Work<'static>>(work) },
        shares: (0..threads).map(share).collect(),
        chunk: tasks.div_ceil(threads * CHUNKS_PER_SHARE),
        fills_pool: threads == pool,
        unfinished: tasks.into(),
        panic: Mutex::new(None),
    });
    launch.take_part(0);
    launch.wait();
    if let Some(payload) = launch.panic.lock().expect("nothing panics under the lock").take() {
        panic::resume_unwind(payload);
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
        let was_busy = IS_POOL_BUSY.replace(self.fills_pool);
        let (before, from_own) = self.shares.split_at(own);
        let finished = from_own.iter().chain(before).map(|share| self.drain(share, own)).sum();
        IS_POOL_BUSY.set(was_busy);
        self.unfinished.fetch_sub(finished, Ordering::Release);
    }

    /// Runs chunks of `share` until none is left, and counts the tasks in them.
    fn drain(&self, share: &Share, thread: usize) -> usize {
        let claim = |next| (next < share.end).then(|| next + self.chunk);
        let mut finished = 0;
        while let Ok(start) = share.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) {
            let tasks = start..share.end.min(start + self.chunk);
            finished += tasks.len();
            // SAFETY: these tasks count as unfinished, so `run` has not returned.
            let work = unsafe { &*self.work };
            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(thread, tasks))) {
                self.panic.lock().expect("nothing panics under the lock").get_or_insert(payload);
            }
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
