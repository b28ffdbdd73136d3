//! `ldmatrix` and `stmatrix`. A row counts as accessed by the lane that gives its address.

use std::array::from_fn;

use super::access::{Target, each};
use super::step::{Outcome, Step};
use super::warp::Warp;
use crate::kernel::Fragments;
use crate::matrix::{Core, ROW_BYTES, core_of, transpose};
use crate::memory::{SharedMemory, Touch};
use crate::registers::{Mask, WARP_SIZE};
use crate::{Fault, Result};

impl Fragments {
    fn orient(&self, core: Core) -> Core {
        if self.transposed { transpose(core) } else { core }
    }
}

impl Warp<'_> {
    pub fn load_fragments(&mut self, fragments: &Fragments, step: Step, shared: &mut SharedMemory) -> Outcome {
        let mut cores = [Core::default(); 4];
        self.each_row(fragments, step, |lane, touch, address| {
            cores[lane / 8][lane % 8] = bytemuck::pod_read_unaligned(shared.read(touch, address, ROW_BYTES)?);
            Ok(())
        })?;
        for (&reg, core) in fragments.registers.iter().zip(cores) {
            let core = fragments.orient(core);
            self.registers[reg] = from_fn(|lane| core[lane / 4][lane % 4].into());
        }
        Ok(())
    }

    pub fn store_fragments(&mut self, fragments: &Fragments, step: Step, shared: &mut SharedMemory) -> Outcome {
        let cores: Vec<_> =
            fragments.registers.iter().map(|&reg| fragments.orient(core_of(&self.registers[reg]))).collect();
        self.each_row(fragments, step, |lane, touch, address| {
            let [low, high]: [u64; 2] = bytemuck::cast(cores[lane / 8][lane % 8]);
            shared.store(touch, address, 8, low)?;
            shared.store(touch, address + 8, 8, high)
        })
    }

    fn each_row(
        &mut self,
        fragments: &Fragments,
        step: Step,
        mut act: impl FnMut(usize, Touch, u64) -> Result<()>,
    ) -> Outcome {
        let (mask, touch) = (Mask::MAX >> (WARP_SIZE - 8 * fragments.registers.len()), self.toucher(step));
        self.by_target(&fragments.rows, Step { mask, ..step }, |_, target, addresses, step| match target {
            Target::Shared => each(step, |lane| act(lane, touch(lane), addresses[lane])),
            _ => each(step, |_| Err(Fault::OutOfBounds.with("a row of a matrix outside shared memory"))),
        })
    }
}
