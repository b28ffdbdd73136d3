//! Happens-before between the accesses of a cluster to shared memory, by vector clocks.
//!
//! Threads are numbered through the cluster, in whole warps. The copies that complete on one `mbarrier` count as a further
//! thread, an agent.

use std::rc::Rc;

use crate::registers::{Mask, WARP_SIZE, first_lane, lanes};
use crate::{Error, Fault, Result};

/// Who makes an access, and the PTX line.
#[derive(Clone, Copy)]
pub struct Touch {
    pub thread: u16,
    pub line: u32,
}

impl Touch {
    #[inline(always)]
    pub fn group(self) -> Group {
        Group { warp: usize::from(self.thread) / WARP_SIZE, mask: 1 << (usize::from(self.thread) % WARP_SIZE) }
    }
}

/// Some lanes of a warp.
#[derive(Clone, Copy)]
pub struct Group {
    pub warp: usize,
    pub mask: Mask,
}

impl Group {
    fn threads(self) -> impl Iterator<Item = usize> {
        lanes(self.mask).map(move |lane| self.warp * WARP_SIZE + lane)
    }
}

/// The latest access of one kind to a cell, and a link to those that it does not stand for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct History {
    pub time: u32,
    pub line: u32,
    /// None for what the warp has waited for as a whole, so that any lane can pass it on.
    lanes: Mask,
    warp: u32,
    /// One more than a place in [`Clock::earlier`].
    earlier: u32,
}

impl History {
    /// Once the earlier accesses are known to precede a write, they can race with nothing that it does not.
    pub fn forget_earlier(&mut self) {
        self.earlier = 0;
    }

    #[inline]
    fn precedes(self, times: &[u32]) -> bool {
        let precedes = |lane| times.get(self.warp as usize * WARP_SIZE + lane).is_some_and(|&time| self.time < time);
        if self.lanes == 0 { (0..WARP_SIZE).any(precedes) } else { lanes(self.lanes).all(precedes) }
    }
}

/// For each thread, the time before which its accesses are ordered before the holder's.
#[derive(Clone, Default)]
pub struct View {
    seen: Vec<u32>,
    /// The same, by a way that passes a proxy fence.
    fenced: Vec<u32>,
}

impl View {
    pub fn join(&mut self, other: &View) {
        raise(&mut self.seen, &other.seen);
        raise(&mut self.fenced, &other.fenced);
    }
}

fn raise(times: &mut Vec<u32>, others: &[u32]) {
    times.resize(times.len().max(others.len()), 0);
    times.iter_mut().zip(others).for_each(|(time, other)| *time = (*time).max(*other));
}

fn lower(times: &mut Vec<u32>, others: &[u32]) {
    times.truncate(others.len());
    times.iter_mut().zip(others).for_each(|(time, other)| *time = (*time).min(*other));
}

/// Time advances at each synchronisation, so old histories lapse without being cleared.
#[derive(Default)]
pub struct Clock {
    now: u32,
    pub started: u32,
    /// Every thread has seen all before this. It spares the views in a kernel whose barriers are all block-wide.
    floor: u32,
    threads: usize,
    agents: usize,
    /// Of each thread, or empty until one is needed. Lanes that synchronise together share theirs.
    views: Vec<Rc<View>>,
    earlier: Vec<History>,
}

impl Clock {
    pub fn start(&mut self, warps: usize) {
        (self.threads, self.agents) = (warps * WARP_SIZE, 0);
        self.views.clear();
        self.raise_floor();
        self.started = self.now;
    }

    pub fn new_agent(&mut self) -> Group {
        let thread = self.threads + self.agents;
        self.agents += 1;
        Group { warp: thread / WARP_SIZE, mask: 1 << (thread % WARP_SIZE) }
    }

    /// Adds to `view` all that `group` has done or seen.
    pub fn release(&mut self, group: Group, view: &mut View) {
        self.now += 1;
        let mut last: Option<&Rc<View>> = None;
        for own in group.threads().filter_map(|thread| self.views.get(thread)) {
            if last.replace(own).is_none_or(|last| !Rc::ptr_eq(last, own)) {
                view.join(own);
            }
        }
        view.seen.resize(view.seen.len().max((group.warp + 1) * WARP_SIZE), 0);
        group.threads().for_each(|thread| view.seen[thread] = self.now);
    }

    pub fn acquire(&mut self, group: Group, view: &View) {
        self.update(group, |own| own.join(view));
    }

    /// A barrier among `groups`, which others have released `view` to.
    pub fn meet(&mut self, groups: &[Group], mut view: View) {
        let is_everyone = self.agents == 0 && groups.len() * WARP_SIZE == self.threads;
        if !is_everyone || !self.views.is_empty() {
            groups.iter().for_each(|group| self.release(*group, &mut view));
            self.views.resize(self.threads, Rc::default());
            let view = Rc::new(view);
            groups.iter().flat_map(|group| group.threads()).for_each(|thread| self.views[thread] = view.clone());
        }
        if is_everyone {
            self.raise_floor();
        }
    }

    /// As [`Self::meet`], for lanes that may be only part of their warp.
    pub fn sync_warp(&mut self, group: Group) {
        let mut view = View::default();
        self.release(group, &mut view);
        self.update(group, |own| own.join(&view));
    }

    /// Shows the asynchronous proxy all that `group` has done or seen.
    pub fn fence_proxy(&mut self, group: Group) {
        self.now += 1;
        let mut times = vec![self.floor; self.threads];
        group.threads().for_each(|thread| times[thread] = self.now);
        self.update(group, |View { seen, fenced }| {
            raise(fenced, seen);
            raise(fenced, &times);
        });
    }

    /// What every lane of `group` has seen.
    pub fn common_view(&self, group: Group) -> Rc<View> {
        let common = |mut common: Rc<View>, own: Rc<View>| {
            if !Rc::ptr_eq(&common, &own) {
                let common = Rc::make_mut(&mut common);
                lower(&mut common.seen, &own.seen);
                lower(&mut common.fenced, &own.fenced);
            }
            common
        };
        group.threads().filter_map(|thread| self.views.get(thread).cloned()).reduce(common).unwrap_or_default()
    }

    /// Fails unless all of `history`, the `kind` of accesses to `address`, happens before `touch`.
    #[inline(always)]
    pub fn check(&self, history: &History, kind: &str, touch: Touch, address: u64) -> Result<()> {
        if history.time < self.floor { Ok(()) } else { self.check_recent(*history, kind, touch, address) }
    }

    fn check_recent(&self, history: History, kind: &str, touch: Touch, address: u64) -> Result<()> {
        let Group { warp, mask } = touch.group();
        for mut access in self.accesses(history) {
            if access.warp as usize == warp && access.lanes & mask != 0 {
                access.lanes &= !mask;
                if access.lanes == 0 {
                    continue;
                }
            }
            if !self.has_seen(touch, &access) {
                return Err(self.race(address, kind, access));
            }
        }
        Ok(())
    }

    /// Whether a synchronisation lies between the latest access of `history` and `touch`.
    #[inline]
    pub fn has_seen(&self, touch: Touch, history: &History) -> bool {
        history.time < self.floor
            || self.views.get(usize::from(touch.thread)).is_some_and(|view| history.precedes(&view.seen))
    }

    /// Fails unless the holder of `view` has seen all of `history`, whoever made it.
    #[inline]
    pub fn check_seen(&self, history: &History, kind: &str, view: &View, address: u64) -> Result<()> {
        let unseen = self.accesses(*history).find(|access| !access.precedes(&view.seen));
        unseen.map_or(Ok(()), |access| Err(self.race(address, kind, access)))
    }

    /// Fails unless a proxy fence lies between each write that a thread made and the holder of `view`.
    #[inline]
    pub fn check_fenced(&self, writes: &History, kind: &str, view: &View, address: u64) -> Result<()> {
        let lacks_fence = |it: &History| it.time >= self.started && !self.is_agent(it) && !it.precedes(&view.fenced);
        let Some(History { line, .. }) = self.accesses(*writes).chain([*writes]).find(lacks_fence) else {
            return Ok(());
        };
        Err(Fault::MissingFence
            .with(format_args!("shared address {address}, with no fence.proxy.async since the {kind} on line {line}")))
    }

    #[inline(always)]
    pub fn record(&mut self, history: &mut History, Group { warp, mask }: Group, line: u32) {
        let mut latest = History { time: self.now, line, lanes: mask, warp: warp as u32, earlier: 0 };
        if history.time >= self.floor {
            let is_alike = history.warp == latest.warp && (history.lanes == 0) == (mask == 0);
            if is_alike && (history.time == self.now || history.lanes & !mask == 0) {
                (latest.lanes, latest.earlier) = (history.lanes | mask, history.earlier);
            } else {
                // Neighbouring cells mostly have the same past.
                if self.earlier.last() != Some(history) {
                    self.earlier.push(*history);
                }
                latest.earlier = self.earlier.len() as u32;
            }
        }
        *history = latest;
    }

    /// Those above the floor, latest first.
    #[inline]
    fn accesses(&self, history: History) -> impl Iterator<Item = History> {
        let earlier = |access: &History| access.earlier.checked_sub(1).map(|place| self.earlier[place as usize]);
        std::iter::successors(Some(history).filter(|it| it.time >= self.floor), earlier)
    }

    fn raise_floor(&mut self) {
        self.now += 1;
        self.floor = self.now;
        self.earlier.clear();
    }

    fn update(&mut self, group: Group, change: impl Fn(&mut View)) {
        self.views.resize_with(self.threads, {
            let empty = Rc::<View>::default();
            move || empty.clone()
        });
        let mut last: Option<[Rc<View>; 2]> = None;
        for thread in group.threads() {
            let own = &mut self.views[thread];
            let [old, new] = last.take().filter(|[old, _]| Rc::ptr_eq(old, own)).unwrap_or_else(|| {
                let mut new = View::clone(own);
                change(&mut new);
                [own.clone(), Rc::new(new)]
            });
            *own = new.clone();
            last = Some([old, new]);
        }
    }

    fn is_agent(&self, access: &History) -> bool {
        access.warp as usize * WARP_SIZE >= self.threads
    }

    #[cold]
    fn race(&self, address: u64, kind: &str, access: History) -> Error {
        let History { line, lanes, warp, .. } = access;
        let who = match lanes {
            _ if self.is_agent(&access) => "a bulk copy".to_owned(),
            0 => format!("warp {warp}"),
            _ => format!("thread {}", warp as usize * WARP_SIZE + first_lane(lanes)),
        };
        Fault::Race
            .with(format_args!("shared address {address}, with no barrier since the {kind} by {who} on line {line}"))
    }
}
