//! Loads, stores, atomics and address conversions.

use super::MAX_ACCESS_BYTES;
use super::decoder::Decoder;
use super::float::{Mode, both_halves};
use super::symbols::Symbol;
use crate::Result;
use crate::float::Format;
use crate::kernel::{Access, Op, Update};
use crate::syntax::{Literal, Operand};
use crate::types::{Space, Type};

const ORDERINGS: &[&str] = &["weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"];
const SCOPES: &[&str] = &["cta", "cluster", "gpu", "gl", "sys"];
const CACHE_OPERATORS: &[&str] = &["ca", "cg", "cs", "lu", "cv", "wb", "wt"];

pub fn load(d: &mut Decoder) -> Result<Op> {
    let non_coherent = d.flag("nc") || d.opcode == "ldu";
    let to = d.elements()?.iter().map(|element| d.writable(element)).collect::<Result<Vec<_>>>()?;
    let access = access(d)?;
    check_length(d, &access, to.len())?;
    skip_cache_policy(d)?;
    Ok(Op::Load { access, to, non_coherent })
}

pub fn store(d: &mut Decoder) -> Result<Op> {
    let access = access(d)?;
    let from = d.elements()?.iter().map(|element| d.readable(element, access.element)).collect::<Result<Vec<_>>>()?;
    check_length(d, &access, from.len())?;
    skip_cache_policy(d)?;
    Ok(Op::Store { access, from })
}

/// `atom`, and `red`, which drops the old value.
pub fn atomic(d: &mut Decoder) -> Result<Op> {
    let to = if d.opcode == "atom" { d.output()? } else { d.symbols.sink };
    let access = access(d)?;
    let (ty, swaps) = (access.element, d.flag("cas"));
    if access.bytes != ty.bytes() {
        return Err(d.unknown());
    }
    let operands = if swaps { d.inputs([ty; 2])? } else { [d.input(ty)?; 2] };
    let update: Update = match ty.format() {
        None if swaps => Box::new(move |old, expected, new| if (old ^ expected) & ty.mask() == 0 { new } else { old }),
        None => integer_update(d, ty)?,
        Some(format) => float_update(d, format, &access)?,
    };
    skip_cache_policy(d)?;
    Ok(Op::Atomic { access, to, operands, update })
}

pub fn integer_combiner(name: &str) -> Option<fn(i128, i128) -> i128> {
    Some(match name {
        "add" => |a, b| a + b,
        "min" => i128::min,
        "max" => i128::max,
        "and" => |a, b| a & b,
        "or" => |a, b| a | b,
        "xor" => |a, b| a ^ b,
        _ => return None,
    })
}

fn integer_update(d: &mut Decoder, ty: Type) -> Result<Update> {
    let combine: fn(i128, i128) -> i128 = match d.one_of(&["exch", "inc", "dec"]) {
        Some("exch") => |_, new| new,
        Some("inc") => |old, limit| if old >= limit { 0 } else { old + 1 },
        Some(_) => |old, limit| if old == 0 || old > limit { limit } else { old - 1 },
        None => d.modifier(integer_combiner).ok_or_else(|| d.unknown())?,
    };
    Ok(Box::new(move |old, operand, _| combine(ty.integer(old), ty.integer(operand)) as u64))
}

fn float_update(d: &mut Decoder, format: Format, access: &Access) -> Result<Update> {
    d.require(&["add"])?;
    if format.bits() == 16 {
        d.require(&["noftz"])?;
    }
    // Single-precision atomics on global memory flush subnormals.
    let mode = Mode { flush: format == Format::F32 && access.space != Space::Shared, ..Mode::plain(format) };
    let add = move |[a, b]: [u64; 2]| mode.write(mode.read(a) + mode.read(b));
    Ok(match access.element {
        Type::Pair(_) => Box::new(move |old, operand, _| both_halves([old, operand], add)),
        _ => Box::new(move |old, operand, _| add([old, operand])),
    })
}

pub fn convert_address(d: &mut Decoder) -> Result<Op> {
    let window = d.modifier(Space::named).ok_or_else(|| d.unknown())?.window();
    let shift = if d.flag("to") { window.wrapping_neg() } else { window };
    let ty = d.ty(|ty| ty == Type::Unsigned(64))?;
    d.map_raw([ty], move |[address]| address.wrapping_add(shift))
}

pub fn fence(d: &mut Decoder) -> Result<Op> {
    if d.flag("proxy") {
        return proxy_fence(d);
    }
    if d.flag("mbarrier_init") {
        d.needs("sm_90")?;
    }
    d.one_of(ORDERINGS);
    d.require(SCOPES)?;
    Ok(Op::Fence)
}

/// Claims the modifiers that describe an access, and reads its address.
fn access(d: &mut Decoder) -> Result<Access> {
    for hints in [ORDERINGS, SCOPES, CACHE_OPERATORS] {
        d.one_of(hints);
    }
    skip_cache_hints(d);
    let space = d.modifier(Space::named).unwrap_or(Space::Generic);
    let element = d.ty(|ty| ty != Type::Pred)?;
    let bytes = element.bytes() * d.one_of(&["v2", "v4"]).map_or(1, |vector| if vector == "v2" { 2 } else { 4 });
    if bytes > MAX_ACCESS_BYTES {
        return Err(d.unknown());
    }
    access_at(d, space, element, bytes)
}

/// Reads the address of an access.
pub fn access_at(d: &mut Decoder, space: Space, element: Type, bytes: u64) -> Result<Access> {
    match d.operand()? {
        Operand::Address(address) => access_of(d, address, space, element, bytes),
        _ => Err(d.invalid("needs an address")),
    }
}

pub fn access_of<'a>(
    d: &mut Decoder<'_, 'a>,
    address: &Operand<'a>,
    space: Space,
    element: Type,
    bytes: u64,
) -> Result<Access> {
    if matches!(space, Space::Shared | Space::Generic) {
        let cell_bytes = &mut d.symbols.kernel.shared_cell_bytes;
        *cell_bytes = element.bytes().min(*cell_bytes);
    }
    let (symbol, mut offset) = match *address {
        Operand::Name(name) => (d.resolve(name)?, 0),
        Operand::Offset(name, offset) => (d.resolve(name)?, offset),
        Operand::Literal(Literal::Integer(at)) => (Symbol::ReadOnly(d.symbols.constant(0), None), at),
        _ => return Err(d.invalid("needs an address")),
    };
    let (base, address_mask) = match symbol {
        Symbol::Register(reg, ty) => (reg, ty.mask()),
        Symbol::ReadOnly(reg, None) => (reg, u64::MAX),
        Symbol::ReadOnly(reg, Some(home)) if space == home || space == Space::Generic => {
            offset = offset.wrapping_add(home.window() - space.window());
            (reg, u64::MAX)
        }
        Symbol::ReadOnly(..) => return Err(d.invalid("names a variable of another space")),
    };
    Ok(Access { space, base, address_mask, offset, element, bytes })
}

fn check_length(d: &Decoder, access: &Access, elements: usize) -> Result<()> {
    let fits = access.element.bytes() * elements as u64 == access.bytes;
    if fits { Ok(()) } else { Err(d.invalid("has the wrong number of elements")) }
}

pub fn skip_cache_hints(d: &mut Decoder) {
    let is_cache_hint = |name: &str| (name.starts_with("L1::") || name.starts_with("L2::")) && name != "L2::cache_hint";
    while d.modifier(|name| is_cache_hint(name).then_some(())).is_some() {}
}

pub fn skip_cache_policy(d: &mut Decoder) -> Result<()> {
    if d.flag("L2::cache_hint") {
        d.input(Type::B64)?;
    }
    Ok(())
}

fn proxy_fence(d: &mut Decoder) -> Result<Op> {
    d.require(&["async"])?;
    d.needs("sm_90")?;
    Ok(match d.one_of(&["global", "shared::cta", "shared::cluster"]) {
        Some("global") => Op::Compute(Box::new(|_, _| {})),
        _ => Op::ProxyFence,
    })
}
