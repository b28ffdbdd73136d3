//! The `wgmma` instructions that a warp has in flight, and the registers that they hold.

use std::ops::Range;

use super::groups::Groups;
use super::step::{Outcome, Step};
use crate::kernel::Kernel;
use crate::memory::{Group, SharedMemory};
use crate::registers::{Reg, first_lane};
use crate::{Fault, Result};

/// What all the threads of a warpgroup must agree on.
#[derive(PartialEq, Eq)]
pub struct Issue {
    pub pc: usize,
    pub descriptors: Vec<u64>,
    pub accumulates: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Ordinary,
    FragmentOfA,
    /// One of this many.
    Accumulator(usize),
}

/// The last use of a register.
#[derive(Clone, Copy, Default)]
struct Use {
    role: Role,
    line: u32,
    /// How many fences came before it.
    fences: u64,
    group: u64,
}

/// The rows of shared memory that one instruction reads.
pub struct Reads {
    pub line: u32,
    pub rows: Vec<Range<usize>>,
}

/// A warp's part in the `wgmma` of its warpgroup.
#[derive(Default)]
pub struct Wgmmas {
    pub groups: Groups<Reads>,
    uses: Vec<Use>,
    fences: u64,
    /// Since the warp last began to run.
    pub issued: Vec<Issue>,
}

impl Wgmmas {
    pub fn start(&mut self, kernel: &Kernel) {
        if kernel.has_wgmma {
            *self = Wgmmas { uses: vec![Use::default(); kernel.registers.len()], ..Wgmmas::default() };
        }
    }

    pub fn fence(&mut self) {
        self.fences += 1;
    }

    pub fn commit(&mut self) {
        self.groups.commit();
    }

    pub fn wait(&mut self, pending: u64, warp: usize, shared: &mut SharedMemory) {
        for Reads { line, rows } in self.groups.wait(pending) {
            rows.iter().for_each(|row| shared.end_read(row, Group { warp, mask: 0 }, line));
        }
    }

    /// Notes the registers of an ordinary instruction.
    pub fn touch(&mut self, registers: &[Reg], step: Step) -> Outcome {
        self.claim(registers, Role::Ordinary, step.line).map_err(|error| step.fault(first_lane(step.mask), error))
    }

    /// A register leaves a role in a `wgmma` only after a wait, and takes one only after a fence.
    pub fn claim(&mut self, registers: &[Reg], role: Role, line: u32) -> Result<()> {
        let now = Use { role, line, fences: self.fences, group: self.groups.open() };
        for reg in registers {
            let last = std::mem::replace(&mut self.uses[reg.0 as usize], now);
            let line = last.line;
            if last.role == role {
                continue;
            }
            if last.role != Role::Ordinary && !self.groups.is_complete(last.group) {
                return Err(Fault::InFlight.with(format_args!("a register is in use by the wgmma on line {line}")));
            }
            if role != Role::Ordinary && last.fences == self.fences {
                return Err(Fault::MissingFence.with(match self.fences {
                    0 => "no wgmma.fence before the first wgmma".to_owned(),
                    _ => format!("no wgmma.fence since one of its registers was used on line {line}"),
                }));
            }
        }
        Ok(())
    }
}
