//! Loads, stores and atomics. Every access of a warp starts at [`Warp::addresses`], which sees all its lanes at once.

use std::sync::PoisonError;

use super::Grid;
use super::step::{Outcome, Step, WarpFault};
use super::warp::Warp;
use crate::counters::Counters;
use crate::kernel::{Access, Update};
use crate::memory::{Allocation, SharedMemory, Touch, read_le};
use crate::registers::{Lanes, Mask, Reg, WARP_SIZE, first_lane, lanes};
use crate::types::Space;
use crate::{Fault, Result};

/// Lanes whose addresses lie in one space, and in one allocation if that is global.
pub enum Target<'g> {
    Global(&'g Allocation),
    Shared,
    Local,
    Param,
}

impl<'g> Warp<'g> {
    pub fn load(
        &mut self,
        access: &Access,
        to: &[Reg],
        cached: bool,
        step: Step,
        shared: &mut SharedMemory,
    ) -> Outcome {
        let (grid, element, touch) = (self.grid, access.element, self.toucher(step));
        let (bytes, cached_in) = (element.bytes(), cached.then_some(grid.launch_number));
        self.by_target(access, step, |warp, target, addresses, step| {
            for (offset, &reg) in (0..).step_by(bytes as usize).zip(to) {
                let (values, at) = (&mut warp.registers[reg], |lane: usize| addresses[lane] + offset);
                match target {
                    // The commonest width gets a loop of its own.
                    Target::Global(memory) if bytes == 4 => gather(step, values, |i| memory.load(at(i), 4, cached_in)),
                    Target::Global(memory) => gather(step, values, |i| memory.load(at(i), bytes, cached_in)),
                    Target::Shared if bytes == 4 => gather(step, values, |i| shared.load(touch(i), at(i), 4)),
                    Target::Shared => gather(step, values, |i| shared.load(touch(i), at(i), bytes)),
                    Target::Local => gather(step, values, |i| warp.local.load(i, at(i), bytes)),
                    Target::Param => load_param(grid, step, values, at, bytes),
                }?;
                if element.is_signed() {
                    lanes(step.mask).for_each(|lane| values[lane] = element.extend(values[lane]));
                }
            }
            Ok(())
        })
    }

    pub fn store(&mut self, access: &Access, from: &[Reg], step: Step, shared: &mut SharedMemory) -> Outcome {
        let (bytes, launch, touch) = (access.element.bytes(), self.grid.launch_number, self.toucher(step));
        self.by_target(access, step, |warp, target, addresses, step| {
            for (offset, &reg) in (0..).step_by(bytes as usize).zip(from) {
                let (values, at) = (&warp.registers[reg], |lane: usize| addresses[lane] + offset);
                match target {
                    Target::Global(memory) if bytes == 4 => each(step, |i| memory.store(at(i), 4, values[i], launch)),
                    Target::Global(memory) => each(step, |i| memory.store(at(i), bytes, values[i], launch)),
                    Target::Shared => each(step, |i| shared.store(touch(i), at(i), bytes, values[i])),
                    Target::Local => each(step, |i| warp.local.store(i, at(i), bytes, values[i])),
                    Target::Param => each(step, |_| Err(Fault::ReadOnly.with("a kernel parameter"))),
                }?;
            }
            Ok(())
        })
    }

    pub fn atomic(
        &mut self,
        access: &Access,
        to: Reg,
        operands: [Reg; 2],
        update: &Update,
        step: Step,
        shared: &mut SharedMemory,
    ) -> Outcome {
        let (grid, bytes, touch) = (self.grid, access.bytes, self.toucher(step));
        let [b, c] = operands.map(|reg| self.registers[reg]);
        self.by_target(access, step, |warp, target, addresses, step| match target {
            Target::Global(memory) => {
                let _exclusive = grid.global.atomics.lock().unwrap_or_else(PoisonError::into_inner);
                gather(step, &mut warp.registers[to], |i| {
                    let old = memory.load(addresses[i], bytes, None)?;
                    memory.store(addresses[i], bytes, update(old, b[i], c[i]), grid.launch_number)?;
                    Ok(old)
                })
            }
            Target::Shared => gather(step, &mut warp.registers[to], |i| {
                shared.update(touch(i), addresses[i], bytes, |old| update(old, b[i], c[i]))
            }),
            _ => each(step, |_| Err(Fault::OutOfBounds.with("an atomic outside global and shared memory"))),
        })
    }

    pub fn toucher(&self, step: Step) -> impl Fn(usize) -> Touch + use<> {
        let first = self.number * WARP_SIZE;
        move |lane| Touch { thread: (first + lane) as u16, line: step.line }
    }

    #[inline]
    pub fn count(&self, count: impl FnOnce(&mut Counters)) {
        if let Some(counters) = self.grid.counters {
            count(&mut counters.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Each lane's address, checked for alignment.
    pub fn addresses(&self, access: &Access, step: Step) -> Result<Lanes, WarpFault> {
        let addresses = self.registers[access.base].map(|base| base.wrapping_add(access.offset) & access.address_mask);
        let bytes = access.bytes;
        let aligned = |address: u64| address & (bytes - 1) == 0;
        if !aligned(addresses.iter().fold(0, |all, address| all | address)) {
            each(step, |lane| match addresses[lane] {
                address if aligned(address) => Ok(()),
                address => Err(Fault::Misaligned.with(format_args!("{bytes} bytes at address {address:#x}"))),
            })?;
        }
        Ok(addresses)
    }

    /// Calls `act` for each group of lanes with a target in common, with addresses within that target's space.
    #[inline]
    pub fn by_target(
        &mut self,
        access: &Access,
        mut step: Step,
        mut act: impl FnMut(&mut Self, Target<'g>, &Lanes, Step) -> Outcome,
    ) -> Outcome {
        let mut addresses = self.addresses(access, step)?;
        while step.mask != 0 {
            let leader = first_lane(step.mask);
            let (mut space, mut mask) = (access.space, step.mask);
            if space == Space::Generic {
                space = Space::of_generic(addresses[leader]);
                mask &= lanes_where(&addresses, |address| Space::of_generic(address) == space);
                lanes(mask).for_each(|lane| addresses[lane] -= space.window());
            }
            let target = match space {
                Space::Shared => Target::Shared,
                Space::Local => Target::Local,
                Space::Param => Target::Param,
                Space::Generic | Space::Global | Space::Const => {
                    let found = self.grid.global.find(addresses[leader], access.bytes);
                    let allocation = found.map_err(|error| step.fault(leader, error))?;
                    mask &= lanes_where(&addresses, |address| allocation.holds(address, access.bytes));
                    Target::Global(allocation)
                }
            };
            self.count(|counters| match target {
                Target::Global(_) => counters.count_global(&addresses, mask, access.bytes),
                Target::Shared => counters.count_shared(&addresses, mask, access.bytes),
                Target::Local | Target::Param => {}
            });
            act(self, target, &addresses, Step { mask, ..step })?;
            step.mask &= !mask;
        }
        Ok(())
    }
}

/// Nearly always every lane reads the same parameter, which is then read once.
fn load_param(grid: &Grid, step: Step, values: &mut Lanes, at: impl Fn(usize) -> u64, bytes: u64) -> Outcome {
    let read =
        |lane| grid.kernel.params.check("param", at(lane), bytes).map(|()| read_le(&grid.params, at(lane), bytes));
    if step.mask != Mask::MAX || (0..WARP_SIZE).any(|lane| at(lane) != at(0)) {
        return gather(step, values, read);
    }
    values.fill(read(0).map_err(|error| step.fault(0, error))?);
    Ok(())
}

#[inline]
pub fn lanes_where(addresses: &Lanes, test: impl Fn(u64) -> bool) -> Mask {
    addresses.iter().enumerate().fold(0, |mask, (lane, &address)| mask | Mask::from(test(address)) << lane)
}

#[inline(always)]
pub fn each(step: Step, mut act: impl FnMut(usize) -> Result<()>) -> Outcome {
    for lane in lanes(step.mask) {
        act(lane).map_err(|error| step.fault(lane, error))?;
    }
    Ok(())
}

#[inline(always)]
fn gather(step: Step, values: &mut Lanes, mut read: impl FnMut(usize) -> Result<u64>) -> Outcome {
    each(step, |lane| read(lane).map(|value| values[lane] = value))
}
