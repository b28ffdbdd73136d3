//! Computing only the part of a value that is used.
//!
//! [`sweep`] finds the parts, last op first. Ops that hand parts to each other are then rebuilt and priced together.

mod axes;
mod narrowing;
mod part;
mod readers;
mod sort;
mod sweep;
mod windows;

use hlo_ir::{FpMode, Function, Op, OpKind, Position, Region, Value};
use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(super) use self::part::Part;
pub(super) use self::readers::extract;
use self::sweep::{Demands, Place, Role, demands};
use crate::costed::{Draft, Judge, costed_rewrites};
use crate::rules::shape_of;

costed_rewrites! {
    /// Ops whose results are only sliced or gathered compute just those parts, from parts of their operands.
    DEMANDED_PART = "demanded_part";
    /// A sort of which only one end is used is a `top_k`. Ties keep their order.
    SORT_TO_TOP_K = "sort_to_top_k";
    /// Sorting by a permutation that an earlier sort made is a scatter.
    SORT_BY_PERMUTATION = "sort_by_permutation";
}

pub fn run(function: &mut Function, judge: &Judge) {
    let (mut regions, mut sorts) = (IndexSet::<Region, FxBuildHasher>::default(), Vec::new());
    for op in function.walk(function.body()) {
        match function.kind(op) {
            OpKind::Slice(_) | OpKind::DynamicSlice(_) | OpKind::Gather(_) => regions.extend(function.parent(op)),
            OpKind::Sort(_) => sorts.push(op),
            _ => {}
        }
    }
    for op in sorts {
        if !function.is_erased(op) {
            sort::rewrite(function, op, judge);
        }
    }
    if !judge.allows(&DEMANDED_PART, FpMode::Strict) {
        return;
    }
    for region in regions {
        let demands = demands(function, region, judge);
        for group in groups(function, &demands) {
            if let Some(draft) = rebuild(function, &demands.ops, &group) {
                judge.settle(draft, &DEMANDED_PART, FpMode::Strict);
            }
        }
    }
}

type Group<'a> = Vec<&'a (Place, Role)>;

/// Each narrowed op, with the ops that use its parts.
fn groups<'a>(function: &Function, Demands { ops, roles }: &'a Demands) -> Vec<Group<'a>> {
    let (mut sets, mut narrowed) = (UnionFind::new(roles.len()), FxHashMap::<Op, usize>::default());
    for (index, (place, role)) in roles.iter().enumerate() {
        for producer in function.operands(ops[*place]).iter().filter_map(|operand| function.defining_op(*operand)) {
            narrowed.get(&producer).inspect(|other| _ = sets.union(index, **other));
        }
        if matches!(role, Role::Narrowed(_)) {
            narrowed.insert(ops[*place], index);
        }
    }
    let mut groups = IndexMap::<usize, Group, FxBuildHasher>::default();
    roles.iter().enumerate().for_each(|(index, role)| groups.entry(sets.find_mut(index)).or_default().push(role));
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// The parts of values that have been built, each with the place from which it may be used.
type Built = FxHashMap<Value, Vec<(Part, Place, Value)>>;

fn rebuild<'f>(function: &'f mut Function, ops: &[Op], group: &Group) -> Option<Draft<'f>> {
    // An earlier group may have dropped the last use of one of these.
    group.iter().all(|(place, _)| !function.is_erased(ops[*place])).then_some(())?;
    let (mut draft, mut built) = (Draft::new(function, ops[group.last()?.0]), Built::default());
    for (place, role) in group {
        let op = ops[*place];
        let operands = draft.function().operands(op).to_vec();
        match role {
            Role::Reader(reader) => {
                draft.move_to(Position::Before(op), op);
                let part = part_of(&mut draft, &built, operands[0], &reader.part, *place)?;
                let result = reader.result(&mut draft, part);
                draft.replace(draft.function().result(op), result);
            }
            Role::Narrowed(narrowings) => {
                for (narrowing, place) in narrowings {
                    draft.move_to(Position::Before(ops[*place]), op);
                    let wanted =
                        operands.iter().zip(&narrowing.operands).filter_map(|(it, part)| Some((*it, part.as_ref()?)));
                    let parts = wanted.map(|(operand, part)| part_of(&mut draft, &built, operand, part, *place));
                    let parts: Vec<Value> = parts.collect::<Option<_>>()?;
                    for (result, part) in draft.function().results(op).zip(narrowing.build(&mut draft, op, &parts)) {
                        built.entry(result).or_default().push((narrowing.part.clone(), *place, part));
                    }
                }
            }
        }
    }
    Some(draft)
}

fn part_of(draft: &mut Draft, built: &Built, value: Value, part: &Part, place: Place) -> Option<Value> {
    let Some(built) = built.get(&value) else { return extract(draft, value, part) };
    let shape = shape_of(draft.function(), value);
    let mut ready = built.iter().filter(|(_, from, _)| *from <= place);
    let (source, inner) = ready.find_map(|(outer, _, source)| Some((*source, part.within(outer, shape)?)))?;
    extract(draft, source, &inner)
}
