//! Splitting a function around each call of an `hlo.fusible` one: input fusions, the anchor, and output fusions.
//!
//! Each fusion is a private function, so it may hold any op without effects.

mod describe;
mod groups;
mod parts;

use hlo_analysis::{Effects, kernel_names, unreached_among};
use hlo_ir::ops::Call;
use hlo_ir::{Attribute, Function, Module, NewOp, Op, Position, Region, Symbol, Use, names};
use rustc_hash::FxHashMap;

pub use self::describe::describe_products;
use self::describe::listed;
use self::groups::Groups;
use self::parts::{Part, Side, parts, sort_behind_fences};
use crate::Remark;
use crate::regions::{control_regions, with_open_shapes};

/// Gives a description of each split. An error is one or more places, the most important first.
pub fn split_around_anchors(module: &mut Module) -> Result<Vec<Remark>, Vec<Remark>> {
    let anchors = module.functions().filter(|function| is_anchor(function));
    let anchors = anchors.map(|anchor| Ok((anchor.name().clone(), Groups::of(anchor)?)));
    let anchors: FxHashMap<Symbol, Groups> = anchors.collect::<Result<_, _>>().map_err(|error| vec![error])?;
    if anchors.is_empty() || with_open_shapes(module).is_some() {
        return Ok(Vec::new());
    }
    let (effects, kernels) = (Effects::of(module), kernel_names(module));
    let mut splitter = Splitter { module, anchors, effects, numbers: FxHashMap::default(), notes: Vec::new() };
    let callers = splitter
        .module
        .functions()
        .filter(|function| !kernels.contains(function.name()) && splitter.holds_anchor(function, function.body()));
    for mut function in Vec::from_iter(callers.cloned()) {
        for op in Vec::from_iter(function.walk(function.body())).into_iter().rev() {
            if splitter.effects.is_dead(&function, op) {
                function.erase(op);
            }
        }
        for region in control_regions(&function) {
            splitter.split(&mut function, region)?;
        }
        splitter.module.insert(function);
    }
    let Splitter { anchors, notes, .. } = splitter;
    let unused = unreached_among(module, anchors.into_keys().collect());
    module.retain(|function| !unused.contains(function.name()));
    Ok(notes)
}

fn is_anchor(function: &Function) -> bool {
    function.attributes.get(names::FUSIBLE).is_some_and(|value| *value != Attribute::Scalar(false.into()))
}

/// Whether `function` is an anchor, or one of the fusions around one.
pub(crate) fn borders_anchor(function: &Function) -> bool {
    is_anchor(function) || function.attributes.get(names::FUSED_WITH).is_some()
}

struct Splitter<'a> {
    module: &'a mut Module,
    anchors: FxHashMap<Symbol, Groups>,
    effects: Effects,
    /// The next number for each stem of a name.
    numbers: FxHashMap<String, usize>,
    notes: Vec<Remark>,
}

impl Splitter<'_> {
    fn groups(&self, function: &Function, op: Op) -> Option<&Groups> {
        self.anchors.get(function.kind(op).callee()?)
    }

    fn holds_anchor(&self, function: &Function, region: Region) -> bool {
        function.walk(region).any(|op| self.groups(function, op).is_some())
    }

    /// Whether an earlier run has given `call` its fusions.
    fn is_split(&self, function: &Function, call: Op) -> bool {
        let is_part = |op: Option<Op>| {
            let callee = op.and_then(|op| self.module.function(function.kind(op).callee()?));
            callee.is_some_and(|callee| callee.attributes.get(names::FUSED_WITH).is_some())
        };
        function.operands(call).iter().all(|operand| is_part(function.defining_op(*operand)))
            && function.results(call).flat_map(|result| function.uses(result)).all(|by| is_part(Some(by.op)))
    }

    fn split(&mut self, function: &mut Function, region: Region) -> Result<(), Vec<Remark>> {
        let unsplit = function.ops(region).filter_map(|op| Some((op, self.groups(function, op)?.clone())));
        let calls: FxHashMap<Op, Groups> = unsplit.filter(|(op, _)| !self.is_split(function, *op)).collect();
        if calls.is_empty() {
            return Ok(());
        }
        let stretches = sort_behind_fences(function, region, |function, op| {
            self.groups(function, op).is_some()
                || !self.effects.is_pure(function, op)
                || function.regions(op).iter().any(|inner| self.holds_anchor(function, *inner))
        });
        let (parts, moved) = parts(function, &stretches, &calls)?;
        let names = Vec::from_iter(parts.iter().map(|part| self.outline(function, part)));
        self.describe(function, &parts, &names);
        call_parts(function, &parts, names);
        moved.into_iter().for_each(|op| function.erase(op));
        Ok(())
    }

    fn outline(&mut self, function: &Function, part: &Part) -> Symbol {
        let anchor = anchor_name(function, part.call);
        let stem = format!("{anchor}_{}", if matches!(part.side, Side::Input(_)) { "input" } else { "output" });
        let name = self.module.fresh_name(&stem, self.numbers.entry(stem.clone()).or_default());
        let mut outlined = function.outline(name.clone(), &part.inputs(function), &part.ops, &part.results);
        outlined.attributes.insert(names::FUSED_WITH, Attribute::string(anchor));
        outlined.location = function.op_location(part.call).clone();
        self.module.insert(outlined);
        name
    }

    fn describe(&mut self, function: &Function, parts: &[Part], names: &[Symbol]) {
        let named = Vec::from_iter(parts.iter().zip(names));
        for around in named.chunk_by(|a, b| a.0.call == b.0.call) {
            let (call, inputs) = (around[0].0.call, function.operands(around[0].0.call).len());
            let line = |side: &str, (index, (part, name)): (usize, &(&Part, &Symbol))| {
                format!("{side} fusion {index} is `@{name}`: {}", listed(function, &part.ops))
            };
            let mut lines =
                vec![format!("the split around `@{}` in `@{}`", anchor_name(function, call), function.name())];
            lines.extend(around[..inputs].iter().enumerate().map(|part| line("input", part)));
            lines.push(format!("anchor: {}", listed(function, &[call])));
            lines.extend(around[inputs..].iter().enumerate().map(|part| line("output", part)));
            self.notes.push(Remark { location: function.op_location(call).clone(), message: lines.join("\n  ") });
        }
    }
}

fn anchor_name(function: &Function, call: Op) -> &Symbol {
    function.kind(call).callee().expect("an anchor is called")
}

/// Puts a call of each part next to its anchor, and makes the rest of the region use what they give.
fn call_parts(function: &mut Function, parts: &[Part], names: Vec<Symbol>) {
    let next = |part: &Part| function.next_op(part.call).expect("a region ends with a terminator");
    let places = Vec::from_iter(parts.iter().map(|part| (part.inputs(function), next(part))));
    let mut calls = Vec::new();
    // Outputs go first: what follows one anchor may be the next one, and must come before that one's inputs.
    let mut pending = Vec::from_iter(parts.iter().zip(names).zip(places));
    pending.sort_by_key(|((part, _), _)| matches!(part.side, Side::Input(_)));
    for ((part, callee), (inputs, next)) in pending {
        let new = NewOp::new(Call { callee }, &inputs, function.types(&part.results));
        let before = if matches!(part.side, Side::Input(_)) { part.call } else { next };
        calls.push((part, function.insert(Position::Before(before), new.at(function.op_location(part.call)))));
    }
    for &(part, call) in calls.iter().rev() {
        if let Side::Input(index) = part.side {
            function.set_operand(Use { op: part.call, index: index as u32 }, function.result(call));
            continue;
        }
        for (old, new) in part.results.iter().zip(function.results(call)) {
            let users = Vec::from_iter(function.uses(*old).iter().copied().filter(|by| by.op != call));
            users.into_iter().for_each(|by| function.set_operand(by, new));
        }
    }
}
