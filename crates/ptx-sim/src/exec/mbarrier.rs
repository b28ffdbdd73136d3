//! The instructions on an `mbarrier`.

use super::access::{Target, each, lanes_where};
use super::paths::Poll;
use super::step::{Step, WarpFault};
use super::warp::Warp;
use crate::kernel::{Access, MbarrierOp};
use crate::memory::{Arrival, Phase, SharedMemory};
use crate::registers::{Mask, Reg, first_lane};
use crate::{Fault, Result};

impl Warp<'_> {
    /// Returns the lanes whose wait has failed.
    pub fn mbarrier(
        &mut self,
        access: &Access,
        (op, operand): (MbarrierOp, Reg),
        step: Step,
        shared: &mut SharedMemory,
    ) -> Result<Mask, WarpFault> {
        let (mut failed, operands) = (0, self.registers[operand].map(|value| u64::from(value as u32)));
        self.by_target(access, step, |warp, target, addresses, mut step| {
            if !matches!(target, Target::Shared) {
                return each(step, |_| Err(Fault::OutOfBounds.with("an mbarrier outside shared memory")));
            }
            while step.mask != 0 {
                let lane = first_lane(step.mask);
                let (address, operand) = (addresses[lane], operands[lane]);
                let alike = lanes_where(addresses, |it| it == address) & lanes_where(&operands, |it| it == operand);
                let mask = step.mask & alike;
                let outcome = warp.on_mbarrier(op, address, operand, Step { mask, ..step }, shared);
                failed |= if outcome.map_err(|error| step.fault(lane, error))? { 0 } else { mask };
                step.mask &= !mask;
            }
            Ok(())
        })?;
        Ok(failed)
    }

    fn on_mbarrier(
        &mut self,
        op: MbarrierOp,
        address: u64,
        operand: u64,
        step: Step,
        shared: &mut SharedMemory,
    ) -> Result<bool> {
        let (group, Step { pc, line, mask }, lane) = (self.group(step.mask), step, first_lane(step.mask));
        match op {
            MbarrierOp::Init => shared.init_mbarrier(self.toucher(step)(lane), address, operand as u32)?,
            MbarrierOp::Invalidate => shared.invalidate_mbarrier(group, line, address)?,
            MbarrierOp::Arrive { to, expects_bytes, arrives } => {
                let [count, bytes] = if expects_bytes { [arrives.into(), operand as u32] } else { [operand as u32, 0] };
                let phase = shared.arrive(group, line, address, Arrival { count, bytes })?;
                self.registers.set(to, mask, |_| phase);
            }
            MbarrierOp::Wait { to, by_parity } => {
                let asked = if by_parity { Phase::Parity(operand) } else { Phase::Number(operand) };
                let (is_complete, phase) = shared.test_wait(group, line, address, asked)?;
                let last = self.poll.take().filter(|last| (last.pc, last.lane, last.address) == (pc, lane, address));
                if let Some(Poll { phase: missed, .. }) = last.filter(|last| phase > last.phase + 1) {
                    return Err(Fault::Phase.with(format_args!(
                        "the mbarrier at shared address {address} reached phase {phase} during a wait for phase {missed}"
                    )));
                }
                self.poll = (!is_complete).then_some(Poll { pc, lane, address, phase });
                self.registers.set(to, mask, |_| is_complete.into());
                return Ok(is_complete);
            }
        }
        Ok(true)
    }
}
