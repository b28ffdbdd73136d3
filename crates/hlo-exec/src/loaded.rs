//! The part of a program that no run changes.

use hlo_ir::{Module, Symbol};
use hlo_plan::{Layout, Plan, Slot};
use hlo_runtime::{Device, Kernel};

use crate::array::Array;
use crate::library::PreparedCall;
use crate::place::Place;

/// A fusion or a loop on a device. Each launch takes its tensors, and then scratch memory if there is any.
pub struct LoadedKernel {
    pub name: Symbol,
    pub launches: Vec<Kernel>,
    pub scratch_bytes: usize,
}

pub(crate) struct Loaded {
    pub device: Device,
    /// Without its constants.
    pub plan: Plan,
    /// By routine. The entry's arena ends with the scratch memory that all kernels share.
    pub layouts: Vec<Layout>,
    pub scratch_offset: usize,
    /// By routine.
    pub constants: Vec<Vec<(Slot, Array)>>,
    /// These two have one for each of the plan's. The kernels end with those of its loops.
    pub kernels: Vec<LoadedKernel>,
    pub library_calls: Vec<PreparedCall>,
    /// What interpreted ops call.
    pub module: Module,
}

impl Loaded {
    pub fn scratch(&self, bytes: usize) -> Place {
        Place { array: 0, offset: if bytes == 0 { 0 } else { self.scratch_offset }, bytes }
    }
}
