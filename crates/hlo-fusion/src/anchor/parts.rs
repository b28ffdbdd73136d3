//! Sharing the ops of one region out among the input fusions and output fusions of its anchors.
//!
//! Anchors and ops with effects are fences, and keep their order. Any other op follows the last fence that it depends
//! on. If that is an anchor, the op is in one of its output fusions. If not, it goes to the fusions that read it.

use std::collections::BTreeSet;

use hlo_ir::{Function, Op, Position, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::Groups;
use crate::{Remark, Role, role};

/// Past this many fusions, a cheap op is computed once and handed to them.
const MAX_COPIES: usize = 8;

/// One function to outline.
pub(super) struct Part {
    pub call: Op,
    pub side: Side,
    /// In an order in which they can run.
    pub ops: Vec<Op>,
    pub results: Vec<Value>,
}

pub(super) enum Side {
    /// It gives the operand with this number.
    Input(usize),
    /// It takes these results of the anchor.
    Output(Vec<Value>),
}

impl Part {
    /// The anchor's results come first, and then the extra operands.
    pub fn inputs(&self, function: &Function) -> Vec<Value> {
        let free = function.free_values(&self.ops).into_iter();
        match &self.side {
            Side::Input(_) if self.ops.is_empty() => self.results.clone(),
            Side::Input(_) => free.collect(),
            Side::Output(own) => own.iter().copied().chain(free.filter(|value| !own.contains(value))).collect(),
        }
    }
}

/// Reorders `region` so that each op comes in the stretch of its fence. Gives the stretches, each with its fence first.
pub(super) fn sort_behind_fences(
    function: &mut Function,
    region: Region,
    is_fence: impl Fn(&Function, Op) -> bool,
) -> Vec<Vec<Op>> {
    let (mut stretches, mut stretch_of) = (vec![Vec::new()], FxHashMap::<Value, usize>::default());
    for op in function.ops(region) {
        let stretch = if is_fence(function, op) {
            stretches.push(Vec::new());
            stretches.len() - 1
        } else {
            function.free_values(&[op]).iter().filter_map(|value| stretch_of.get(value).copied()).max().unwrap_or(0)
        };
        stretches[stretch].push(op);
        stretch_of.extend(function.results(op).map(|result| (result, stretch)));
    }
    stretches.iter().flatten().for_each(|op| function.move_op(*op, Position::EndOf(region)));
    stretches
}

/// The number of a part, or `None` for the ops that stay where they are.
type Reader = Option<usize>;

/// The parts, anchor by anchor with inputs first, and the ops that only they need, from last to first.
pub(super) fn parts(
    function: &Function,
    stretches: &[Vec<Op>],
    anchors: &FxHashMap<Op, Groups>,
) -> Result<(Vec<Part>, Vec<Op>), Vec<Remark>> {
    let (mut parts, mut homes) = (Vec::new(), FxHashMap::<Op, usize>::default());
    let mut readers = FxHashMap::<Value, BTreeSet<Reader>>::default();
    for (&call, followers) in stretches.iter().filter_map(|stretch| stretch.split_first()) {
        let Some(groups) = anchors.get(&call) else { continue };
        for (index, operand) in function.operands(call).iter().enumerate() {
            readers.entry(*operand).or_default().insert(Some(parts.len()));
            parts.push(Part { call, side: Side::Input(index), ops: Vec::new(), results: vec![*operand] });
        }
        for (own, ops) in groups.clone().share_out(function, call, followers)? {
            homes.extend(ops.iter().map(|op| (*op, parts.len())));
            parts.push(Part { call, side: Side::Output(own), ops: Vec::new(), results: Vec::new() });
        }
    }

    let (mut moved, fences) = (Vec::new(), FxHashSet::from_iter(stretches[1..].iter().map(|stretch| stretch[0])));
    for &op in stretches.iter().flatten().rev().filter(|op| !anchors.contains_key(op)) {
        let wanted = function.results(op).filter_map(|result| readers.get(&result)).flatten().copied().collect();
        let places = match homes.get(&op) {
            Some(home) => [Some(*home)].into(),
            None if fences.contains(&op) => [None].into(),
            None => places(function, op, wanted),
        };
        places.iter().flatten().for_each(|part| parts[*part].ops.push(op));
        moved.extend((!places.contains(&None)).then_some(op));
        function.free_values(&[op]).into_iter().for_each(|value| readers.entry(value).or_default().extend(&places));
    }

    let returned = stretches.last().and_then(|last| last.first()).map_or(&[][..], |end| function.operands(*end));
    let ranks: FxHashMap<Value, usize> =
        returned.iter().enumerate().rev().map(|(rank, value)| (*value, rank)).collect();
    for (number, part) in parts.iter_mut().enumerate() {
        part.ops.reverse();
        let Side::Output(own) = &part.side else { continue };
        let defined = own.iter().copied().chain(part.ops.iter().flat_map(|op| function.results(*op)));
        let is_own = |value: &Value| {
            own.contains(value) || function.defining_op(*value).is_some_and(|op| homes.contains_key(&op))
        };
        let is_read_outside =
            |value: &Value| readers.get(value).is_some_and(|all| all.iter().any(|it| *it != Some(number)));
        part.results = defined.filter(is_own).filter(is_read_outside).collect();
        part.results.sort_by_key(|value| ranks.get(value).copied().unwrap_or(usize::MAX));
    }
    Ok((parts, moved))
}

/// Where to compute an op for `readers`. Only what costs little is computed more than once.
fn places(function: &Function, op: Op, readers: BTreeSet<Reader>) -> BTreeSet<Reader> {
    let may_copy = match role(function, op) {
        Ok(Role::View) => true,
        Ok(Role::Cheap) => !readers.contains(&None),
        _ => false,
    };
    let is_constant = function.operands(op).is_empty();
    if readers.len() == 1 || may_copy && (is_constant || readers.len() <= MAX_COPIES) { readers } else { [None].into() }
}
