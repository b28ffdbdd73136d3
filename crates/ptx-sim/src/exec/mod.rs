//! Runs a launch: clusters in parallel, the warps of a cluster in turn, the lanes of a warp together.

mod access;
mod block;
mod bulk;
mod cluster;
mod copies;
mod copy;
mod fragments;
mod groups;
mod mbarrier;
mod order;
mod paths;
mod step;
mod warp;
mod wgmma;
mod wgmmas;

use std::sync::Mutex;

use rayon::prelude::*;

use crate::arch::{Arch, DEFAULT_SHARED_BYTES, MAX_BLOCK, MAX_CLUSTER_BLOCKS, MAX_GRID};
use crate::counters::Counters;
use crate::kernel::Kernel;
use crate::memory::GlobalMemory;
use crate::{Fault, Result};
use cluster::Cluster;

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u64,
    /// The kernel's own limit on dynamic shared memory, if it has asked for one.
    pub dynamic_shared_limit: Option<u64>,
}

impl Launch {
    /// A launch without dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Launch {
        Launch { grid, block, dynamic_shared_bytes: 0, dynamic_shared_limit: None }
    }

    fn check(&self, kernel: &Kernel, arch: Arch) -> Result<()> {
        let Launch { grid, block, dynamic_shared_bytes: dynamic, .. } = *self;
        let within = |size: [u32; 3], max: [u32; 3]| (0..3).all(|axis| (1..=max[axis]).contains(&size[axis]));
        let shared_limit = kernel.dynamic_shared_limit(self.dynamic_shared_limit, arch);
        let cluster = kernel.cluster;
        let problem = if !within(grid, MAX_GRID) {
            format!("grid {grid:?} is empty or exceeds {MAX_GRID:?}")
        } else if !within(block, MAX_BLOCK) {
            format!("block {block:?} is empty or exceeds {MAX_BLOCK:?}")
        } else if let Some(required) = kernel.required_block.filter(|&required| required != block) {
            format!("block {block:?} differs from .reqntid {required:?}")
        } else if volume(block) > kernel.max_threads.into() {
            format!("block {block:?} has more than {} threads", kernel.max_threads)
        } else if !within(cluster, grid) || volume(cluster) > MAX_CLUSTER_BLOCKS {
            format!("cluster {cluster:?} is empty, or exceeds the grid or {MAX_CLUSTER_BLOCKS} blocks")
        } else if (0..3).any(|axis| grid[axis] % cluster[axis] != 0) {
            format!("cluster {cluster:?} does not divide grid {grid:?}")
        } else if dynamic > shared_limit {
            format!("{dynamic} bytes of dynamic shared memory exceed the limit of {shared_limit}")
        } else {
            return Ok(());
        };
        Err(Fault::InvalidLaunch.with(problem))
    }
}

impl Kernel {
    /// The most dynamic shared memory that a launch may use, given the limit asked for.
    pub(crate) fn dynamic_shared_limit(&self, asked: Option<u64>, arch: Arch) -> u64 {
        let used = self.shared.bytes();
        asked.unwrap_or(DEFAULT_SHARED_BYTES - used).min(arch.max_shared_bytes - used)
    }
}

/// What all the blocks of a launch share.
struct Grid<'a> {
    kernel: &'a Kernel,
    shape: Launch,
    params: Vec<u8>,
    global: &'a GlobalMemory,
    launch_number: u64,
    seed: u64,
    counters: Option<&'a Mutex<Counters>>,
}

impl Grid<'_> {
    fn clusters(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.shape.grid[axis] / self.kernel.cluster[axis])
    }
}

/// Of several faults, the one in the lowest cluster is reported.
pub fn run(
    kernel: &Kernel,
    shape: Launch,
    args: &[&[u8]],
    global: &mut GlobalMemory,
    arch: Arch,
    seed: u64,
    counters: Option<&Mutex<Counters>>,
) -> Result<()> {
    let params = shape.check(kernel, arch).and_then(|()| pack_params(kernel, args));
    let params = params.map_err(|error| error.at(format_args!("kernel {}", kernel.name)))?;
    let grid = Grid { kernel, shape, params, launch_number: global.start_launch(), global, seed, counters };
    let clusters = (0..volume(grid.clusters()) as usize).into_par_iter();
    let outcomes = clusters.map_init(|| Cluster::new(&grid), Cluster::run);
    outcomes.find_first(Result::is_err).unwrap_or(Ok(()))
}

fn pack_params(kernel: &Kernel, args: &[&[u8]]) -> Result<Vec<u8>> {
    let given: Vec<_> = args.iter().map(|arg| arg.len() as u64).collect();
    let wanted: Vec<_> = kernel.params.sizes().collect();
    if given != wanted {
        return Err(Fault::InvalidLaunch.with(format_args!("arguments of {given:?} bytes, parameters of {wanted:?}")));
    }
    let mut params = vec![0; kernel.params.end() as usize];
    for (param, arg) in kernel.params.variables.iter().zip(args) {
        params[param.start as usize..param.end as usize].copy_from_slice(arg);
    }
    Ok(params)
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).product()
}

/// The point at `index` in a box whose x varies fastest.
fn coordinates(index: usize, size: [u32; 3]) -> [usize; 3] {
    let [x, y, _] = size.map(|extent| extent as usize);
    [index % x, index / x % y, index / x / y]
}
