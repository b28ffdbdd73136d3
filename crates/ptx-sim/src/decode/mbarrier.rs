//! `mbarrier`, and `mapa`, which gives an address in another block of the cluster.

use super::decoder::Decoder;
use super::memory::access_at;
use crate::Result;
use crate::kernel::{MbarrierOp, Op};
use crate::memory::in_block;
use crate::types::{Space, Type};

pub fn mbarrier(d: &mut Decoder) -> Result<Op> {
    let name = d.require(&["init", "inval", "arrive", "expect_tx", "test_wait", "try_wait"])?;
    let expects_bytes = name == "expect_tx" || name == "arrive" && d.flag("expect_tx");
    d.needs(if expects_bytes || name == "try_wait" { "sm_90" } else { "sm_80" })?;
    d.require(&["b64"])?;
    d.one_of(&["cta", "cluster"]);
    let op = match name {
        "init" => MbarrierOp::Init,
        "inval" => MbarrierOp::Invalidate,
        "arrive" => {
            d.flag("release");
            MbarrierOp::Arrive { to: d.output()?, expects_bytes, arrives: true }
        }
        "expect_tx" => {
            d.flag("relaxed");
            MbarrierOp::Arrive { to: d.symbols.sink, expects_bytes, arrives: false }
        }
        _ => {
            d.flag("acquire");
            MbarrierOp::Wait { to: d.output()?, by_parity: d.flag("parity") }
        }
    };
    let space = d.modifier(|name| Space::named(name).filter(|space| *space == Space::Shared));
    let access = access_at(d, space.unwrap_or(Space::Generic), Type::B64, 8)?;
    let is_implied = name == "inval" || name == "arrive" && !expects_bytes && !d.has_operand();
    let operand = if is_implied { d.symbols.constant(1) } else { d.input(Type::B32)? };
    if name == "try_wait" && d.has_operand() {
        // How long it may sleep.
        d.input(Type::B32)?;
    }
    Ok(Op::Mbarrier { access, op, operand })
}

pub fn map_address(d: &mut Decoder) -> Result<Op> {
    d.needs("sm_90")?;
    d.flag("shared::cluster");
    let ty = d.ty(|ty| matches!(ty, Type::Unsigned(32 | 64)))?;
    d.map_raw([ty, Type::B32], |[address, rank]| in_block(address, (rank as u32).into()))
}
