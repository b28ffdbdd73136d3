//! A chain of products, such as attention, whose scores stay in registers or in L1.
//!
//! A block has some rows. It walks the columns a tile at a time, and keeps the totals of each sink. A softmax keeps them
//! relative to the largest score so far, and rescales them when that rises.

mod check;
mod common;
mod gpu;
mod host;
mod join;

use hlo_tile::Chain;

use self::common::ChainSite;
use crate::site::{Grid, Site};

/// Writes the kernel of this `number`.
pub(crate) fn emit(site: &Site, chain: &Chain, number: usize) -> Grid {
    let site = ChainSite::new(site, chain);
    match number.checked_sub(chain.mask.iter().count()) {
        None => check::emit(&site),
        Some(0) if site.site.machine.warp == 1 => host::emit(&site),
        Some(0) => gpu::emit(&site),
        Some(_) => join::emit(&site),
    }
}
