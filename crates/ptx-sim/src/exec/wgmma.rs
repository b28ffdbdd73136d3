//! `wgmma`. Each warp of a warpgroup computes its 16 rows at the issue, and holds the registers and the shared memory
//! that the instruction uses until its wait.

use super::access::Outcome;
use super::groups::Groups;
use super::volume;
use super::warp::{Step, Warp};
use crate::kernel::Kernel;
use crate::matrix::{Core, Descriptor, InShared, Input, Panel, Source, Wgmma, transpose};
use crate::memory::SharedMemory;
use crate::registers::{Mask, Reg, WARP_SIZE, first_lane};
use crate::{Fault, Result};

pub const WARPGROUP_WARPS: usize = 4;

/// What all the threads of a warpgroup must agree on.
#[derive(PartialEq, Eq)]
pub struct Issue {
    pub pc: usize,
    descriptors: Vec<u64>,
    accumulates: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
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
struct Reads {
    line: u32,
    addresses: Vec<u64>,
}

/// A warp's part in the `wgmma` of its warpgroup.
#[derive(Default)]
pub struct Wgmmas {
    groups: Groups<Reads>,
    uses: Vec<Use>,
    fences: u64,
    /// Since the last barrier.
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
        for Reads { line, addresses } in self.groups.wait(pending) {
            addresses.into_iter().for_each(|address| shared.end_wgmma_read(warp, line, address));
        }
    }

    /// Notes the registers of an ordinary instruction.
    pub fn touch(&mut self, registers: &[Reg], step: Step) -> Outcome {
        self.claim(registers, Role::Ordinary, step.line).map_err(|error| step.fault(first_lane(step.mask), error))
    }

    /// A register leaves a role in a `wgmma` only after a wait, and takes one only after a fence.
    fn claim(&mut self, registers: &[Reg], role: Role, line: u32) -> Result<()> {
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

impl Warp<'_> {
    pub fn wgmma(&mut self, wgmma: &Wgmma, step: Step, shared: &mut SharedMemory) -> Result<()> {
        let Wgmma { product, d, a, b, negated, .. } = wgmma;
        let accumulates = self.issue(wgmma, step)?;
        let mut reads = Reads { line: step.line, addresses: Vec::new() };
        let mut a = match a {
            Source::Registers(fragment) => product.a.unpack_a(&self.registers, fragment),
            Source::Shared(a) => {
                let panels = self.read_panels(*a, product.a, 2 * WARPGROUP_WARPS, &mut reads, shared)?;
                [0, 1].map(|half| panels[self.index % WARPGROUP_WARPS * 2 + half])
            }
        };
        if *negated {
            a.as_flattened_mut().as_flattened_mut().iter_mut().for_each(|value| *value = -*value);
        }
        for (d, b) in d.chunks(4).zip(&self.read_panels(*b, product.b, d.len() / 4, &mut reads, shared)?) {
            product.accumulate(&mut self.registers, d, &a, b, accumulates.then_some(d));
        }
        self.wgmmas.groups.push(reads);
        Ok(())
    }

    /// Checks all but the shared memory, and returns whether the old accumulators count.
    fn issue(&mut self, wgmma: &Wgmma, step: Step) -> Result<bool> {
        let threads = (self.index + 1).next_multiple_of(WARPGROUP_WARPS) * WARP_SIZE;
        if threads as u64 > volume(self.grid.shape.block) {
            return Err(Fault::DivergentBarrier.with("a wgmma in a warpgroup of fewer than 128 threads"));
        }
        self.wgmmas.claim(&wgmma.d, Role::Accumulator(wgmma.d.len()), step.line)?;
        let mut descriptors = vec![&self.registers[wgmma.b.descriptor]];
        match &wgmma.a {
            Source::Registers(fragment) => self.wgmmas.claim(fragment, Role::FragmentOfA, step.line)?,
            Source::Shared(a) => descriptors.push(&self.registers[a.descriptor]),
        }
        let accumulating = self.passing(wgmma.accumulates);
        if !matches!(accumulating, 0 | Mask::MAX) || descriptors.iter().any(|&lanes| *lanes != [lanes[0]; WARP_SIZE]) {
            return Err(Fault::DivergentBarrier.with("the lanes of a warp differ in the operands of a wgmma"));
        }
        let (descriptors, accumulates) = (descriptors.iter().map(|lanes| lanes[0]).collect(), accumulating != 0);
        self.wgmmas.issued.push(Issue { pc: step.pc, descriptors, accumulates });
        Ok(accumulates)
    }

    fn read_panels(
        &self,
        matrix: InShared,
        input: Input,
        count: usize,
        reads: &mut Reads,
        shared: &mut SharedMemory,
    ) -> Result<Vec<Panel>> {
        let descriptor = Descriptor::new(self.registers[matrix.descriptor][0], matrix.transposed)?;
        let mut read_core = |outer, inner| {
            let mut core = Core::default();
            for (index, row) in (0..).zip(&mut core) {
                let address = descriptor.address(outer, inner, index);
                *row = shared.begin_wgmma_read(self.index, reads.line, address)?;
                reads.addresses.push(address);
            }
            Ok(if matrix.transposed { transpose(core) } else { core })
        };
        let panel = |outer| Ok(input.unpack([read_core(outer, 0)?, read_core(outer, 1)?].into_iter()));
        (0..count as u64).map(panel).collect()
    }
}
