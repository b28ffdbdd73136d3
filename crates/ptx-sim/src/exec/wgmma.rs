//! `wgmma`. Each warp of a warpgroup computes its 16 rows at the issue, and holds the registers and the shared memory
//! that the instruction uses until its wait.

use super::step::Step;
use super::volume;
use super::warp::Warp;
use super::wgmmas::{Issue, Reads, Role};
use crate::matrix::{Core, Descriptor, InShared, Input, Panel, ROW_BYTES, Source, Wgmma, transpose};
use crate::memory::SharedMemory;
use crate::registers::{Mask, WARP_SIZE};
use crate::{Fault, Result};

pub const WARPGROUP_WARPS: usize = 4;

impl Warp<'_> {
    pub fn wgmma(&mut self, wgmma: &Wgmma, step: Step, shared: &mut SharedMemory) -> Result<()> {
        let Wgmma { product, d, a, b, negated, .. } = wgmma;
        let accumulates = self.issue(wgmma, step)?;
        let mut reads = Reads { line: step.line, rows: Vec::new() };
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
        let view = shared.clock.common_view(self.group(Mask::MAX));
        let mut read_core = |outer, inner| {
            let mut core = Core::default();
            for (index, row) in (0..).zip(&mut core) {
                let address = descriptor.address(outer, inner, index);
                let (span, data) = shared.begin_read((&view, None), reads.line, address, ROW_BYTES)?;
                *row = bytemuck::pod_read_unaligned(data);
                reads.rows.push(span);
            }
            Ok(if matrix.transposed { transpose(core) } else { core })
        };
        let panel = |outer| Ok(input.unpack([read_core(outer, 0)?, read_core(outer, 1)?].into_iter()));
        (0..count as u64).map(panel).collect()
    }
}
