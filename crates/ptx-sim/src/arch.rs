//! The devices that can be simulated, and their limits.

use crate::{Fault, Result};

pub(crate) const MAX_THREADS_PER_BLOCK: u32 = 1024;
pub(crate) const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub(crate) const NAMED_BARRIERS: usize = 16;
pub(crate) const MAX_CLUSTER_BLOCKS: u64 = 8;
pub(crate) const REGISTERS_PER_MULTIPROCESSOR: u32 = 1 << 16;
pub(crate) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// What a block may use without asking for more, and all that it may declare statically.
pub(crate) const DEFAULT_SHARED_BYTES: u64 = 48 << 10;
pub(crate) const MAX_LOCAL_BYTES: u64 = 512 << 10;
pub(crate) const MAX_CONST_BYTES: u64 = 64 << 10;
pub(crate) const MEMORY_BYTES: u64 = 8 << 30;
/// The CUDA release whose driver is imitated, and the newest PTX that it reads.
pub(crate) const DRIVER_VERSION: i32 = 12090;
pub(crate) const MAX_PTX_VERSION: (u32, u32) = (8, 8);

/// The limits that differ between generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arch {
    /// The compute capability: 90 for `sm_90`.
    pub(crate) sm: u32,
    pub(crate) multiprocessors: u32,
    pub(crate) threads_per_multiprocessor: u32,
    pub(crate) blocks_per_multiprocessor: u32,
    /// The most shared memory that a kernel can ask for.
    pub(crate) max_shared_bytes: u64,
    pub(crate) l2_bytes: u32,
}

impl Arch {
    /// The limits of a T4.
    pub const SM_75: Arch = Arch::new(75, 40, 1024, 16, 64, 4);
    /// The limits of an A100.
    pub const SM_80: Arch = Arch::new(80, 108, 2048, 32, 163, 40);
    /// The limits of an A10.
    pub const SM_86: Arch = Arch::new(86, 72, 1536, 16, 99, 6);
    /// The limits of an L40.
    pub const SM_89: Arch = Arch::new(89, 142, 1536, 24, 99, 96);
    /// The limits of an H100.
    pub const SM_90: Arch = Arch::new(90, 132, 2048, 32, 227, 50);

    /// `threads` and `blocks` are the most on a multiprocessor, and `shared_kib` is the most that one block can ask for.
    const fn new(sm: u32, multiprocessors: u32, threads: u32, blocks: u32, shared_kib: u64, l2_mib: u32) -> Arch {
        Arch {
            sm,
            multiprocessors,
            threads_per_multiprocessor: threads,
            blocks_per_multiprocessor: blocks,
            max_shared_bytes: shared_kib << 10,
            l2_bytes: l2_mib << 20,
        }
    }

    /// The device called `name`, such as `sm_90`.
    pub fn named(name: &str) -> Result<Arch> {
        let all = [Arch::SM_75, Arch::SM_80, Arch::SM_86, Arch::SM_89, Arch::SM_90];
        let names = all.map(|arch| format!("sm_{}", arch.sm));
        let place = names.iter().position(|known| known == name);
        let unknown = || Fault::InvalidValue.with(format_args!("`{name}` is not one of {}", names.join(", ")));
        place.map(|place| all[place]).ok_or_else(unknown)
    }

    /// Code for an older target runs on a newer device, unless a suffix (`sm_90a`) ties it to its own.
    pub(crate) fn check_runs(self, target: &str) -> Result<()> {
        if includes(&format!("sm_{}a", self.sm), target) {
            return Ok(());
        }
        Err(Fault::UnsupportedTarget.with(format_args!("`.target {target}` cannot run on sm_{}", self.sm)))
    }
}

/// Whether `target` has every instruction of `other`.
pub(crate) fn includes(target: &str, other: &str) -> bool {
    let number = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
    target == other || number(other).is_some_and(|other| Some(other) <= number(target.trim_end_matches('a')))
}
