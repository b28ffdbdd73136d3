//! The kernels of scans, sorts and scatters. Each serves every machine: a CPU's schedules have one thread and more lanes.

mod carry;
mod items;
mod scan;
mod scatter;
mod sort;
mod spread;

pub(super) use self::scan::emit as scan;
pub(super) use self::scatter::emit as scatter;
pub(super) use self::sort::emit as sort;
