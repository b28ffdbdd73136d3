//! Comparators that compare one key of each side, which can then be computed once for each element.

use hlo_ir::ops::Direction;
use hlo_ir::{Definition, ElementType, Function, OpKind, Region, Value};
use rustc_hash::FxHashSet;

/// The comparator is `key(a) < key(b)`, or `>`, on integers or in the total order of floats.
#[derive(Clone, Copy)]
pub struct SortKey {
    /// The key of one side, in the comparator.
    pub value: Value,
    pub is_descending: bool,
}

impl SortKey {
    pub fn of(function: &Function, comparator: Region) -> Option<Self> {
        let op = function.defining_op(function.returned(comparator)[0])?;
        let (OpKind::Compare(compare), &[lhs, rhs]) = (function.kind(op), function.operands(op)) else { return None };
        let element = function.tensor_type(lhs).element();
        let is_total = !element.is_complex() && (!element.is_float() || compare.is_total_order());
        let is_greater = match compare.comparison_direction {
            Direction::Lt if is_total => false,
            Direction::Gt if is_total => true,
            _ => return None,
        };
        let sides = [([lhs, rhs], is_greater), ([rhs, lhs], !is_greater)];
        let (pair, is_descending) = sides.into_iter().find(|(pair, _)| mirror(function, comparator, *pair))?;
        (function.parent(op) == Some(comparator)).then_some(Self { value: pair[0], is_descending })
    }

    /// The width of the unsigned integer that has the order of a key. The smallest floats are ordered as `f32`.
    pub fn rank_bits(key: ElementType) -> u32 {
        if key.is_float() && key.bytes() == 1 { 32 } else { 8 * key.bytes() as u32 }
    }
}

/// Whether the second of `pair` is the same function of the right arguments as the first is of the left ones.
fn mirror(function: &Function, comparator: Region, pair: [Value; 2]) -> bool {
    let (mut pending, mut seen) = (vec![pair], FxHashSet::default());
    let is_inside = |value: Value| match function.definition(value) {
        Definition::Argument { region, .. } => region == comparator,
        Definition::Result { op, .. } => function.parent(op) == Some(comparator),
    };
    while let Some([a, b]) = pending.pop() {
        let is_given = function.arguments(comparator).chunks(2).any(|arguments| arguments == [a, b]);
        if is_given || a == b && !is_inside(a) || !seen.insert([a, b]) {
            continue;
        }
        let [Some(left), Some(right)] = [a, b].map(|value| function.defining_op(value)) else { return false };
        let is_alike = function.kind(left) == function.kind(right) && function.ty(a) == function.ty(b);
        let operands = [left, right].map(|op| function.operands(op));
        let is_simple = function.regions(left).is_empty() && function.results(left).count() == 1;
        if !is_alike || !is_simple || operands[0].len() != operands[1].len() {
            return false;
        }
        pending.extend(operands[0].iter().zip(operands[1]).map(|(a, b)| [*a, *b]));
    }
    true
}

/// The places of the operands of a sort that its comparator reads.
pub fn compared_operands(function: &Function, comparator: Region) -> Vec<usize> {
    let is_read = |pair: &[Value]| pair.iter().any(|argument| !function.uses(*argument).is_empty());
    function.arguments(comparator).chunks(2).enumerate().filter(|(_, pair)| is_read(pair)).map(|it| it.0).collect()
}
