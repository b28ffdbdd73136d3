//! Which accesses to shared memory the barriers and fences of a block put in order.

use crate::arch::MAX_THREADS_PER_BLOCK;
use crate::registers::{Mask, WARP_SIZE, lanes};
use crate::{Error, Fault, Result};

const WARPS: usize = MAX_THREADS_PER_BLOCK as usize / WARP_SIZE;

/// Who makes an access: a thread by its index in the block, and the PTX line.
#[derive(Clone, Copy)]
pub struct Touch {
    pub thread: u16,
    pub line: u32,
}

/// The accesses of one kind to a cell since a barrier: the latest time and line, and the span of their threads.
#[derive(Clone, Copy, Default)]
pub struct History {
    pub time: u32,
    pub line: u32,
    pub lowest: u16,
    pub highest: u16,
}

/// Time advances at each synchronisation, so old histories lapse without being cleared.
#[derive(Default)]
pub struct Clock {
    now: u32,
    pub block_started: u32,
    pub block_synced: u32,
    warp_synced: [u32; WARPS],
    proxy: ProxyFences,
}

/// A proxy fence shows a store to `wgmma` if it lies on the way from the writer to the reader: before the barrier in
/// the writer, after it in the reader, or between two barriers in any thread.
#[derive(Default)]
struct ProxyFences {
    /// Those since the last barrier: the thread, and the time.
    recent: Vec<(usize, u32)>,
    /// Each thread's last fence before a barrier.
    by_writer: Vec<u32>,
    /// The last barrier after which a whole warp has fenced.
    by_reader: [u32; WARPS],
    /// The last barrier that a fence and another barrier have followed.
    by_anyone: u32,
}

impl Clock {
    pub fn sync_block(&mut self) {
        for (thread, time) in self.proxy.recent.drain(..) {
            self.proxy.by_writer.resize(MAX_THREADS_PER_BLOCK as usize, 0);
            self.proxy.by_writer[thread] = time;
            self.proxy.by_anyone = self.block_synced;
        }
        self.now += 1;
        self.block_synced = self.now;
    }

    pub fn sync_warp(&mut self, warp: usize) {
        self.now += 1;
        self.warp_synced[warp] = self.now;
    }

    pub fn fence_proxy(&mut self, warp: usize, mask: Mask) {
        self.now += 1;
        self.proxy.recent.extend(lanes(mask).map(|lane| (warp * WARP_SIZE + lane, self.now)));
        if mask == Mask::MAX {
            self.proxy.by_reader[warp] = self.block_synced;
        }
    }

    /// Whether a proxy fence lies between `stores`, which precede the last barrier, and a `wgmma` of `warp`.
    #[inline]
    pub fn is_fenced(&self, stores: History, warp: usize) -> bool {
        let ProxyFences { by_writer, by_reader, by_anyone, .. } = &self.proxy;
        let fenced_by = |thread: u16| by_writer.get(usize::from(thread)).is_some_and(|&fence| stores.time < fence);
        stores.time < by_reader[warp].max(*by_anyone) || (fenced_by(stores.lowest) && fenced_by(stores.highest))
    }

    /// Whether all of `history` happens before what `thread` does now.
    #[inline]
    fn orders(&self, history: History, thread: u16) -> bool {
        let warp = |thread| usize::from(thread) / WARP_SIZE;
        history.time < self.block_synced
            || [history.lowest, history.highest] == [thread; 2]
            || ([history.lowest, history.highest].map(warp) == [warp(thread); 2]
                && history.time < self.warp_synced[warp(thread)])
    }

    /// Fails unless all of `history`, the `earlier` accesses to `address`, happens before `touch`.
    #[inline(always)]
    pub fn check(&self, history: History, earlier: &str, touch: Touch, address: u64) -> Result<()> {
        if self.orders(history, touch.thread) { Ok(()) } else { Err(race(address, earlier, history)) }
    }

    /// The time of the last barrier that `thread` passed.
    pub fn last_sync(&self, thread: u16) -> u32 {
        self.block_synced.max(self.warp_synced[usize::from(thread) / WARP_SIZE])
    }

    #[inline]
    pub fn record(&self, history: &mut History, Touch { thread, line }: Touch) {
        let (lowest, highest) = match self.orders(*history, thread) {
            true => (thread, thread),
            false => (history.lowest.min(thread), history.highest.max(thread)),
        };
        *history = History { time: self.now, line, lowest, highest };
    }
}

#[cold]
pub fn race(address: u64, earlier: &str, History { line, lowest, highest, .. }: History) -> Error {
    let who = if lowest == highest { format!("thread {lowest}") } else { format!("threads {lowest} to {highest}") };
    Fault::Race
        .with(format_args!("shared address {address}, with no barrier since the {earlier} by {who} on line {line}"))
}
