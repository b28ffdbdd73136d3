//! Who can see a small change in a float: the sign of a zero, or its last bit.
//!
//! `-0` and `+0` differ only to the caller and to a few ops, such as a division, which makes opposite infinities of
//! them. A last bit matters to an op such as `floor`. The analysis runs backward from those.

mod last_bit;
mod sources;
mod zero_sign;

use hlo_ir::{Definition, FpMode, Function, Module, Op, SideTable, Symbol, Value};
use rustc_hash::FxHashMap;

use self::sources::{for_each_source, origin, returns_to_unknown_owner};
pub use self::zero_sign::is_never_negative_zero;
use crate::{Reference, for_each_reference, for_each_root};

/// The change that an analysis follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    ZeroSign,
    /// Seen by a floor, a rounding, a remainder, a conversion to an integer, a quantization, and any op that is not known.
    LastBit,
}

impl Detail {
    fn observed_operands(self, function: &Function, op: Op) -> &[Value] {
        match self {
            _ if returns_to_unknown_owner(function, op) => function.operands(op),
            Self::ZeroSign => zero_sign::observed_operands(function, op),
            Self::LastBit if last_bit::sees(function, op) => function.operands(op),
            Self::LastBit => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exposure {
    /// Nothing that sees the detail depends on the value.
    #[default]
    Unrelated,
    /// One does, but only through an op such as `abs` that hides the sign.
    Hidden,
    Seen,
}

/// Which values of one function may have a [`Detail`] seen.
///
/// Report each edit with [`Self::op_added`] and [`Self::value_replaced`], and it stays right. That holds even while
/// other functions are edited in parallel: a rewrite here may remove the op that hides a sign, so callers and callees
/// count a hidden sign as seen from the start.
#[derive(Clone, Debug)]
pub struct Observers {
    detail: Detail,
    exposure: SideTable<Value, Exposure>,
}

impl Observers {
    /// The facts for each function of `module`. The caller sees a zero's sign, unless `fp` is `fast`.
    pub fn of(module: &Module, detail: Detail, fp: FpMode) -> FxHashMap<Symbol, Self> {
        let unseen = || Self { detail, exposure: SideTable::default() };
        let mut facts: FxHashMap<Symbol, Self> =
            module.functions().map(|function| (function.name().clone(), unseen())).collect();
        let mut calls = FxHashMap::<&Symbol, Vec<(&Function, Op)>>::default();
        let mut seen = Vec::new();
        if detail == Detail::ZeroSign && fp < FpMode::Fast {
            for_each_root(module, &mut |root| seen.extend(root.returned(root.body()).iter().map(|it| (root, *it))));
        }
        for caller in module.functions().chain([&module.globals]) {
            for_each_reference(module, caller, &mut |callee, reference| match reference {
                Reference::Call(op) if !std::ptr::eq(caller, &module.globals) => {
                    calls.entry(callee.name()).or_default().push((caller, op));
                }
                _ => seen.extend(callee.returned(callee.body()).iter().map(|value| (callee, *value))),
            });
        }
        for function in module.functions() {
            let observed = function.walk(function.body()).flat_map(|op| detail.observed_operands(function, op));
            let unaccounted = if function.is_declaration() { function.arguments(function.body()) } else { &[] };
            seen.extend(observed.chain(unaccounted).map(|value| (function, *value)));
        }
        while let Some((function, value)) = seen.pop() {
            let observers = facts.entry(function.name().clone()).or_insert_with(unseen);
            observers.raise(function, value, Exposure::Seen, |reached| match function.definition(reached) {
                Definition::Argument { region, index } if region == function.body() => {
                    let calls = calls.get(function.name()).into_iter().flatten();
                    seen.extend(calls.map(|(caller, op)| (*caller, caller.operands(*op)[index as usize])));
                }
                Definition::Result { op, index } => {
                    let callee = function.kind(op).callee().and_then(|name| module.function(name));
                    seen.extend(callee.and_then(|f| Some((f, *f.returned(f.body()).get(index as usize)?))));
                }
                Definition::Argument { .. } => {}
            });
        }
        facts
    }

    pub fn is_seen(&self, value: Value) -> bool {
        self.exposure[value] == Exposure::Seen
    }

    pub fn op_added(&mut self, function: &Function, op: Op) {
        let (detail, inner) = (self.detail, function.regions(op).iter().flat_map(|region| function.walk(*region)));
        for operand in inner.chain([op]).flat_map(|op| detail.observed_operands(function, op)) {
            self.raise(function, *operand, Exposure::Seen, |_| {});
        }
    }

    /// `new` takes over the uses of `old`, and is computed from values that `old` was.
    pub fn value_replaced(&mut self, function: &Function, old: Value, new: Value) {
        self.raise(function, new, self.exposure[old], |_| {});
    }

    /// Exposes `value` and what it comes from. Calls `on_reach` with each value that was unrelated until now.
    fn raise(&mut self, function: &Function, value: Value, exposure: Exposure, mut on_reach: impl FnMut(Value)) {
        let mut pending = vec![(value, exposure)];
        while let Some((value, exposure)) = pending.pop() {
            if exposure <= self.exposure[value] {
                continue;
            }
            if std::mem::replace(&mut self.exposure[value], exposure) == Exposure::Unrelated {
                on_reach(value);
            }
            let Some(origin) = origin(function, value) else { continue };
            for_each_source(function, origin, |source| {
                let may_hide = self.detail == Detail::ZeroSign && exposure == Exposure::Seen;
                let is_hidden = may_hide && zero_sign::hides(function, origin.0, source);
                pending.push((source, if is_hidden { Exposure::Hidden } else { exposure }));
            });
        }
    }
}
