//! `cp.async`, and the fence between the generic and asynchronous proxies.

use super::decoder::Decoder;
use super::memory::{access_at, skip_cache_hints};
use super::symbols::Symbol;
use crate::Result;
use crate::kernel::Op;
use crate::syntax::Operand;
use crate::types::{Space, Type};

pub fn copy(d: &mut Decoder) -> Result<Op> {
    d.require(&["async"])?;
    d.needs("sm_80")?;
    let sizes: &[u64] = match d.require(&["commit_group", "wait_group", "wait_all", "ca", "cg"])? {
        "commit_group" => return Ok(Op::GroupCopies { commit: true, pending: None }),
        "wait_group" => return Ok(Op::GroupCopies { commit: false, pending: Some(d.immediate()?) }),
        "wait_all" => return Ok(Op::GroupCopies { commit: true, pending: Some(0) }),
        "ca" => &[4, 8, 16],
        _ => &[16],
    };
    if [d.modifier(Space::named), d.modifier(Space::named)] != [Some(Space::Shared), Some(Space::Global)] {
        return Err(d.unknown());
    }
    skip_cache_hints(d);
    let (mut to, mut from) = (access_at(d, Space::Shared, Type::B32, 0)?, access_at(d, Space::Global, Type::B32, 0)?);
    let bytes = d.immediate()?;
    if !sizes.contains(&bytes) {
        return Err(d.invalid(&format!("cannot copy {bytes} bytes")));
    }
    (to.bytes, from.bytes) = (bytes, bytes);
    let has_policy = d.flag("L2::cache_hint");
    let (mut source_bytes, mut ignore) = (d.symbols.constant(bytes), None);
    if d.operands_left() > usize::from(has_policy) {
        match d.operand()? {
            operand if is_predicate(d, operand)? => ignore = Some(d.condition(operand)?),
            operand => source_bytes = d.readable(operand, Type::B32)?,
        }
    }
    if has_policy {
        d.input(Type::B64)?;
    }
    Ok(Op::Copy { to, from, source_bytes, ignore })
}

fn is_predicate<'a>(d: &mut Decoder<'_, 'a>, operand: &Operand<'a>) -> Result<bool> {
    Ok(match operand {
        Operand::Name(name) => matches!(d.resolve(name)?, Symbol::Register(_, Type::Pred)),
        other => matches!(other, Operand::Not(_)),
    })
}
