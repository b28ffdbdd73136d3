//! Comparisons and selections.

use std::num::FpCategory;

use super::decoder::{Decoder, Pure, compute, with_integer};
use super::float::Mode;
use crate::Result;
use crate::kernel::Op;
use crate::registers::{Guard, Reg, Value};
use crate::types::Type;

/// The outcomes for which a comparison holds.
#[derive(Clone, Copy)]
struct Relation {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Relation {
    fn named(name: &str, ty: Type) -> Option<Relation> {
        let (float, unsigned) = (ty.format().is_some(), matches!(ty, Type::Unsigned(_)));
        let ordered = name.strip_suffix('u').filter(|_| float);
        let (less, equal, greater) = match (ordered.unwrap_or(name), unsigned) {
            ("eq", _) => (false, true, false),
            ("ne", _) => (true, false, true),
            ("lt", _) | ("lo", true) => (true, false, false),
            ("le", _) | ("ls", true) => (true, true, false),
            ("gt", _) | ("hi", true) => (false, false, true),
            ("ge", _) | ("hs", true) => (false, true, true),
            ("num", _) if float => (true, true, true),
            ("nan", _) if float => (false, false, false),
            _ => return None,
        };
        Some(Relation { less, equal, greater, unordered: ordered.is_some() || name == "nan" })
    }

    /// Free of branches, so that it vectorises.
    #[inline]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        less & self.less | equal & self.equal | greater & self.greater | !(less | equal | greater) & self.unordered
    }
}

/// `setp` and `set`.
pub fn set(d: &mut Decoder) -> Result<Op> {
    let result = if d.opcode == "set" { d.ty(|ty| ty.bits() >= 16)? } else { Type::Pred };
    let ty = d.ty(|ty| ty.bits() >= 16)?;
    let relation = d.modifier(|name| Relation::named(name, ty)).ok_or_else(|| d.unknown())?;
    let mode = ty.format().map(|format| Mode { flush: d.flag("ftz"), ..Mode::plain(format) });
    let combiner = d.one_of(&["and", "or", "xor"]);
    let (to, from) = (d.two_outputs()?, d.inputs([ty; 2])?);
    if result == Type::Pred && combiner.is_none() && to[1] == d.symbols.sink {
        match mode {
            None => return with_integer!(d, ty, T => Ok(simple::<T>(to[0], from, relation))),
            Some(mode) if ty == Type::F32 && !mode.flush => return Ok(simple::<f32>(to[0], from, relation)),
            Some(_) => {}
        }
    }
    let test = move |a, b| match mode {
        Some(mode) => relation.holds(mode.read(a), mode.read(b)),
        None => relation.holds(ty.integer(a), ty.integer(b)),
    };
    general(d, to, from, [result, ty], combiner, test)
}

fn simple<T: Value + PartialOrd>(to: Reg, from: [Reg; 2], relation: Relation) -> Op {
    compute([to], from, move |[a, b]| [relation.holds(T::from_lane(a), T::from_lane(b)).into()])
}

/// The second outcome is that of the upper halves of a pair, and otherwise the opposite of the first.
fn general(
    d: &mut Decoder,
    to: [Reg; 2],
    [a, b]: [Reg; 2],
    [result, ty]: [Type; 2],
    combiner: Option<&str>,
    test: impl Fn(u64, u64) -> bool + Pure,
) -> Result<Op> {
    let Guard { predicate, negated } = match combiner {
        Some(_) => d.operand().and_then(|operand| d.condition(operand))?,
        None => Guard { predicate: d.symbols.constant(0), negated: false },
    };
    let combine: fn(bool, bool) -> bool = match combiner {
        Some("and") => |a, b| a & b,
        Some("xor") => |a, b| a ^ b,
        _ => |a, b| a | b,
    };
    let pair = matches!(ty, Type::Pair(_));
    let truth = result.format().map_or(result.mask(), |format| Mode::plain(format).write(1.0));
    Ok(compute(to, [a, b, predicate], move |[a, b, c]| {
        let outcomes = [test(a, b), if pair { test(a >> 16, b >> 16) } else { !test(a, b) }];
        let [first, second] =
            outcomes.map(|outcome| truth * u64::from(combine(outcome, bool::from_lane(c) != negated)));
        [if pair && result != Type::Pred { first & 0xffff | second << 16 } else { first }, second]
    }))
}

pub fn select(d: &mut Decoder) -> Result<Op> {
    let ty = d.ty(|ty| ty.bits() >= 16)?;
    d.map_raw([ty, ty, Type::Pred], |[a, b, condition]| if bool::from_lane(condition) { a } else { b })
}

pub fn classify(d: &mut Decoder) -> Result<Op> {
    use FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let classes: &[FpCategory] =
        match d.require(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])? {
            "finite" => &[Zero, Subnormal, Normal],
            "infinite" => &[Infinite],
            "number" => &[Zero, Subnormal, Normal, Infinite],
            "notanumber" => &[Nan],
            // PTX counts the zeros as normal.
            "normal" => &[Zero, Normal],
            _ => &[Subnormal],
        };
    match d.ty(|ty| matches!(ty, Type::F32 | Type::F64))? {
        Type::F32 => d.map(Type::F32, move |[a]: [f32; 1]| classes.contains(&a.classify())),
        ty => d.map(ty, move |[a]: [f64; 1]| classes.contains(&a.classify())),
    }
}
