//! `cp.async.bulk`.

use super::decoder::Decoder;
use super::memory::{access_at, access_of, skip_cache_policy};
use crate::Result;
use crate::kernel::{Access, Bulk, Direction, Extent, Op};
use crate::syntax::Operand;
use crate::tensor_map;
use crate::types::{Space, Type};

pub fn copy(d: &mut Decoder) -> Result<Op> {
    d.needs("sm_90")?;
    match d.one_of(&["commit_group", "wait_group"]) {
        Some("commit_group") => return Ok(Op::GroupBulkStores { commit: true, pending: None }),
        Some(_) => {
            // Global memory is written at the issue, so only the reads are left to wait for.
            d.flag("read");
            return Ok(Op::GroupBulkStores { commit: false, pending: Some(d.immediate()?) });
        }
        None => {}
    }
    let rank = d.flag("tensor").then(|| d.require(&["1d", "2d", "3d", "4d", "5d"])).transpose()?;
    let is_load = match [d.modifier(Space::named), d.modifier(Space::named)] {
        [Some(Space::Shared), Some(Space::Global)] => true,
        [Some(Space::Global), Some(Space::Shared)] => false,
        _ => return Err(d.unknown()),
    };
    d.require(&[if is_load { "mbarrier::complete_tx::bytes" } else { "bulk_group" }])?;
    // The size of an access is its alignment.
    let in_shared = |d: &mut Decoder| access_at(d, Space::Shared, Type::B64, if rank.is_some() { 128 } else { 16 });
    let in_global = |d: &mut Decoder| match rank {
        Some(rank) => tensor(d, rank),
        None => Ok((access_at(d, Space::Global, Type::B64, 16)?, None)),
    };
    let (shared, (global, corner)) = if is_load {
        (in_shared(d)?, in_global(d)?)
    } else {
        let global = in_global(d)?;
        (in_shared(d)?, global)
    };
    let extent = corner.map_or_else(|| d.input(Type::B32).map(Extent::Bytes), Ok)?;
    let direction = match is_load {
        true => Direction::Load {
            mbarrier: access_at(d, Space::Shared, Type::B64, 8)?,
            multicast: d.flag("multicast::cluster").then(|| d.input(Type::Bits(16))).transpose()?,
        },
        false => Direction::Store,
    };
    skip_cache_policy(d)?;
    Ok(Op::Bulk(Box::new(Bulk { shared, global, extent, direction })))
}

/// A hint, which changes no result.
pub fn prefetch(d: &mut Decoder) -> Result<Op> {
    d.require(&["tensormap"])?;
    d.needs("sm_90")?;
    let space = d.modifier(Space::named).unwrap_or(Space::Generic);
    access_at(d, space, Type::B64, tensor_map::ALIGN)?;
    Ok(Op::Compute(Box::new(|_, _| {})))
}

/// The address of a tensor map, and the corner of a box.
fn tensor(d: &mut Decoder, rank: &str) -> Result<(Access, Option<Extent>)> {
    d.flag("tile");
    match d.operand()? {
        Operand::Tensor(map, corner) if format!("{}d", corner.len()) == rank => {
            let corner = corner.iter().map(|at| d.readable(at, Type::B32)).collect::<Result<_>>()?;
            Ok((access_of(d, map, Space::Generic, Type::B64, tensor_map::ALIGN)?, Some(Extent::Box(corner))))
        }
        _ => Err(d.invalid("needs a tensor map, and a coordinate for each axis")),
    }
}
