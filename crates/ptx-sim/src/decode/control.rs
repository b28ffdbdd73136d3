//! Branches, barriers, and the instructions by which the lanes of a warp exchange values.

use super::decoder::Decoder;
use super::memory::integer_combiner;
use super::symbols::POISON;
use crate::Result;
use crate::kernel::{Collective, Op, Stop};
use crate::registers::{Guard, Mask, Reg, Registers, WARP_SIZE, each, first_lane, lanes};
use crate::types::Type;

pub fn jump(d: &mut Decoder) -> Result<Op> {
    d.flag("uni");
    match d.opcode {
        "bra" => d.name().and_then(|name| d.symbols.label(name)).map(Op::Branch),
        "brx" => {
            d.require(&["idx"])?;
            let (index, list) = (d.input(Type::B32)?, d.name()?);
            Ok(Op::BranchIndexed { index, targets: d.symbols.branch_targets(list)? })
        }
        "trap" => Ok(Op::Trap),
        _ => Ok(Op::Exit),
    }
}

pub fn barrier(d: &mut Decoder) -> Result<Op> {
    let aligned = d.opcode == "bar" || d.flag("aligned");
    if d.flag("cluster") {
        d.needs("sm_90")?;
        if d.require(&["arrive", "wait"])? == "wait" {
            d.flag("acquire");
            return Ok(Op::Stop(Stop::ClusterWait));
        }
        return Ok(Op::Stop(Stop::ClusterArrive { releases: d.one_of(&["release", "relaxed"]) != Some("relaxed") }));
    }
    let waits = d.require(&["sync", "arrive"])? == "sync";
    if waits && d.flag("warp") {
        return Ok(Op::Collective { members: d.input(Type::B32)?, action: Collective::Sync });
    }
    d.flag("cta");
    let id = d.input(Type::B32)?;
    Ok(Op::Barrier {
        id,
        threads: (!waits || d.has_operand()).then(|| d.input(Type::B32)).transpose()?,
        aligned,
        waits,
    })
}

pub fn set_registers(d: &mut Decoder) -> Result<Op> {
    ["sync", "aligned", "u32"].iter().try_for_each(|name| d.require(&[name]).map(drop))?;
    d.needs("sm_90a")?;
    let (grows, count) = (d.require(&["inc", "dec"])? == "inc", d.immediate()?);
    if !(24..=256).contains(&count) || !count.is_multiple_of(8) {
        return Err(d.invalid("needs a multiple of 8 from 24 to 256"));
    }
    if d.symbols.kernel.register_limit.is_none() {
        return Err(d.invalid("needs `.maxnreg`, or `.minnctapersm` and a size of block"));
    }
    Ok(Op::Stop(Stop::Registers { count: count as u32, grows }))
}

/// The lowest member is the leader.
pub fn elect(d: &mut Decoder) -> Result<Op> {
    d.require(&["sync"])?;
    d.needs("sm_90")?;
    let ([to, is_leader], members) = (d.two_outputs()?, d.input(Type::B32)?);
    Ok(collective(members, move |registers, mask| {
        let leaders = registers[members].map(|members| first_lane(members as Mask & mask));
        registers.set(to, mask, |lane| leaders[lane] as u64);
        registers.set(is_leader, mask, |lane| (leaders[lane] == lane).into());
    }))
}

pub fn active_mask(d: &mut Decoder) -> Result<Op> {
    d.require(&["b32"])?;
    let to = d.output()?;
    Ok(Op::Compute(Box::new(move |registers, mask| registers.set(to, mask, |_| mask.into()))))
}

fn collective(members: Reg, action: impl Fn(&mut Registers, Mask) + Send + Sync + 'static) -> Op {
    Op::Collective { members, action: Collective::Compute(Box::new(action)) }
}

#[derive(Clone, Copy)]
enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

impl Shuffle {
    /// The lane to read from, unless it is out of range. `control` holds a segment mask above a bound.
    #[inline]
    fn source(self, lane: usize, operand: u64, control: u64) -> Option<usize> {
        let [operand, bound, segment] = each([operand, control, control >> 8], |field| field as usize % WARP_SIZE);
        let limit = lane & segment | bound & !segment;
        let source = match self {
            Shuffle::Up => return lane.checked_sub(operand).filter(|&source| source >= limit),
            Shuffle::Down => lane + operand,
            Shuffle::Butterfly => lane ^ operand,
            Shuffle::Index => lane & segment | operand & !segment,
        };
        (source <= limit).then_some(source)
    }
}

pub fn shuffle(d: &mut Decoder) -> Result<Op> {
    d.require(&["sync"])?;
    d.require(&["b32"])?;
    let mode = match d.require(&["up", "down", "bfly", "idx"])? {
        "up" => Shuffle::Up,
        "down" => Shuffle::Down,
        "bfly" => Shuffle::Butterfly,
        _ => Shuffle::Index,
    };
    let ([to, in_range], inputs @ [.., members]) = (d.two_outputs()?, d.inputs([Type::B32; 4])?);
    Ok(collective(members, move |registers, mask| {
        let [value, operand, control, members] = inputs.map(|input| &registers[input]);
        let (mut values, mut found) = ([0; WARP_SIZE], [0; WARP_SIZE]);
        for lane in 0..WARP_SIZE {
            let source = mode.source(lane, operand[lane], control[lane]);
            found[lane] = source.is_some().into();
            let source = source.unwrap_or(lane) % WARP_SIZE;
            // Reading a lane that takes no part is allowed, but what it gives is undefined.
            values[lane] = if (mask & members[lane] as Mask) >> source & 1 != 0 { value[source] } else { POISON };
        }
        registers.set(to, mask, |lane| values[lane]);
        registers.set(in_range, mask, |lane| found[lane]);
    }))
}

pub fn vote(d: &mut Decoder) -> Result<Op> {
    d.require(&["sync"])?;
    let mode = d.require(&["all", "any", "uni", "ballot"])?;
    d.require(&[if mode == "ballot" { "b32" } else { "pred" }])?;
    let tally: fn(Mask, Mask) -> Mask = match mode {
        "all" => |ayes, voters| (ayes == voters).into(),
        "any" => |ayes, _| (ayes != 0).into(),
        "uni" => |ayes, voters| (ayes == 0 || ayes == voters).into(),
        _ => |ayes, _| ayes,
    };
    let (to, operand) = (d.output()?, d.operand()?);
    let (Guard { predicate, negated }, members) = (d.condition(operand)?, d.input(Type::B32)?);
    Ok(collective(members, move |registers, mask| {
        let ayes = registers.truth(predicate) ^ if negated { Mask::MAX } else { 0 };
        let voters = registers[members].map(|members| members as Mask & mask);
        registers.set(to, mask, |lane| tally(ayes & voters[lane], voters[lane]).into());
    }))
}

pub fn reduce(d: &mut Decoder) -> Result<Op> {
    d.require(&["sync"])?;
    let ty = d.ty(|ty| ty.is_integer() && ty.bits() == 32)?;
    let combine = d.modifier(integer_combiner).ok_or_else(|| d.unknown())?;
    let (to, [value, members]) = (d.output()?, d.inputs([ty; 2])?);
    Ok(collective(members, move |registers, mask| {
        let (values, members) = (registers[value], registers[members]);
        registers.set(to, mask, |lane| {
            let others = lanes(members[lane] as Mask & mask & !(1 << lane));
            others.fold(ty.integer(values[lane]), |total, other| combine(total, ty.integer(values[other]))) as u64
        });
    }))
}
