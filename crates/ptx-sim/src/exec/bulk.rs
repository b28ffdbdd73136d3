//! `cp.async.bulk`, of plain bytes or of a box of a tensor.

use std::ops::Range;

use super::access::{Target, each};
use super::step::{Outcome, Step, WarpFault};
use super::warp::Warp;
use crate::kernel::{Access, Bulk, Direction, Extent};
use crate::memory::{SharedMemory, Touch, in_block};
use crate::registers::{first_lane, lanes};
use crate::tensor_map::{self, Row, TensorMap};
use crate::{Fault, Result};

/// More than any block has.
const MAX_BYTES: u64 = 1 << 18;

impl Warp<'_> {
    pub fn bulk_copy(&mut self, bulk: &Bulk, step: Step, shared: &mut SharedMemory) -> Outcome {
        let (addresses, touch) = (self.addresses(&bulk.shared, step)?, self.toucher(step));
        for lane in lanes(step.mask) {
            let (step, address) = (Step { mask: 1 << lane, ..step }, addresses[lane]);
            let fault = |error| step.fault(lane, error);
            let value = |reg| self.registers[reg][lane] as u32;
            let (map, bytes, rows) = match &bulk.extent {
                Extent::Bytes(bytes) => {
                    let (address, bytes) = (self.addresses(&bulk.global, step)?[lane], value(*bytes));
                    (None, bytes.into(), vec![Row { offset: 0, address, bytes: bytes as usize }])
                }
                Extent::Box(corner) => {
                    let corner = Vec::from_iter(corner.iter().map(|reg| i64::from(value(*reg) as i32)));
                    let map = self.tensor_map(&bulk.global, step)?;
                    if matches!(bulk.direction, Direction::Store) && corner.iter().any(|at| *at < 0) {
                        return Err(fault(Fault::OutOfBounds.with(format_args!("a store of a box at {corner:?}"))));
                    }
                    let bytes = map.box_bytes();
                    let rows = if bytes > MAX_BYTES { Vec::new() } else { map.rows(&corner).map_err(fault)? };
                    (Some(map), bytes, rows)
                }
            };
            if !(1..=MAX_BYTES).contains(&bytes) || !bytes.is_multiple_of(16) {
                return Err(fault(Fault::Misaligned.with(format_args!("a bulk copy of {bytes} bytes"))));
            }
            self.count(|counters| rows.iter().for_each(|row| counters.count_span(row.address, row.bytes as u64)));
            let copy = Copy { touch: touch(lane), address, map, bytes, rows };
            match &bulk.direction {
                Direction::Load { mbarrier, multicast } => {
                    let (mbarrier, data) = (self.addresses(mbarrier, step)?[lane], self.fetch(&copy).map_err(fault)?);
                    let mut load = |address, mbarrier| shared.begin_load(copy.touch, address, &data, mbarrier);
                    match multicast.map(|blocks| self.registers[blocks][lane] as u16) {
                        None => load(address, mbarrier),
                        Some(blocks) => lanes(blocks.into())
                            .try_for_each(|rank| load(in_block(address, rank as u64), in_block(mbarrier, rank as u64))),
                    }
                    .map_err(fault)?;
                }
                Direction::Store => {
                    let span = self.put(&copy, shared).map_err(fault)?;
                    self.bulk_stores.push(copy.touch, span);
                }
            }
        }
        Ok(())
    }

    fn tensor_map(&mut self, access: &Access, step: Step) -> Result<TensorMap, WarpFault> {
        let (grid, mut bytes) = (self.grid, [0; tensor_map::BYTES]);
        self.by_target(access, step, |_, target, addresses, step| {
            each(step, |lane| match (&target, addresses[lane]) {
                (Target::Global(_), address) => grid.global.read(address, &mut bytes),
                (Target::Param, address) => {
                    grid.kernel.params.check("param", address, bytes.len() as u64)?;
                    bytes.copy_from_slice(&grid.params[address as usize..][..tensor_map::BYTES]);
                    Ok(())
                }
                _ => Err(Fault::OutOfBounds.with("a tensor map outside parameter, constant and global memory")),
            })
        })?;
        TensorMap::decode(bytes).map_err(|error| step.fault(first_lane(step.mask), error))
    }

    /// The bytes as they are to lie in shared memory.
    fn fetch(&self, Copy { address, map, bytes, rows, .. }: &Copy) -> Result<Vec<u8>> {
        let mut data = map.as_ref().map_or([0; 2], TensorMap::fill).repeat(*bytes as usize / 2);
        rows.iter().try_for_each(|row| self.grid.global.read(row.address, &mut data[row.offset..][..row.bytes]))?;
        map.iter().for_each(|map| map.swizzle(*address, &mut data));
        Ok(data)
    }

    /// Returns the shared memory that the store holds.
    fn put(&self, Copy { touch, address, map, bytes, rows }: &Copy, shared: &mut SharedMemory) -> Result<Range<usize>> {
        let view = shared.clock.common_view(touch.group());
        let (span, data) = shared.begin_read((&view, Some(*touch)), touch.line, *address, *bytes)?;
        let mut data = data.to_vec();
        map.iter().for_each(|map| map.swizzle(*address, &mut data));
        for row in rows {
            let allocation = self.grid.global.find(row.address, row.bytes as u64)?;
            for (address, byte) in (row.address..).zip(&data[row.offset..][..row.bytes]) {
                allocation.store(address, 1, (*byte).into(), self.grid.launch_number)?;
            }
        }
        Ok(span)
    }
}

/// One thread's copy, of `bytes` at the shared `address`.
struct Copy {
    touch: Touch,
    address: u64,
    map: Option<TensorMap>,
    bytes: u64,
    rows: Vec<Row>,
}
