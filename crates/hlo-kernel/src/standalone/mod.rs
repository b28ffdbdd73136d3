//! The kernels of scans, sorts and scatters. Each serves every machine: a CPU's schedules have one thread and more lanes.

mod carry;
mod items;
mod scan;
mod scatter;
mod sort;
mod spread;

pub(crate) use self::scan::emit as scan;
pub(crate) use self::scatter::emit as scatter;
pub(crate) use self::sort::emit as sort;
