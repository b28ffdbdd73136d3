//! Sorts that do more than their users need.

use hlo_analysis::uniform_constant;
use hlo_ir::Elementwise::{Negate, Not, Select, Subtract};
use hlo_ir::ops::{CompareType, Direction, Gather, Scatter, ScatterDimensions, TopK};
use hlo_ir::{Definition, ElementType, FpMode, Function, NewOp, Op, OpKind, Region, Trait, Value, ValueMap};

use super::{SORT_BY_PERMUTATION, SORT_TO_TOP_K};
use crate::costed::{Draft, Judge};
use crate::rules::{Node, Run, shape_of};

/// The most steps spent on checking that a comparator treats its two sides alike.
const MAX_KEY_STEPS: usize = 256;

/// A sort whose comparator computes one key from each side, and compares the two.
struct KeyedSort {
    op: Op,
    axis: usize,
    comparator: Region,
    /// In the comparator, from the arguments of the first side.
    key: Value,
    is_ascending: bool,
    /// The mode in which the keys are in a total order.
    needs: FpMode,
}

pub fn rewrite(function: &mut Function, op: Op, judge: &Judge) {
    let Some(sort) = KeyedSort::of(function, op) else { return };
    let is_done = sort.as_top_k(function).is_some_and(|draft| judge.settle(draft, &SORT_TO_TOP_K, sort.needs));
    if !is_done && let Some(draft) = sort.as_scatter(function) {
        judge.settle(draft, &SORT_BY_PERMUTATION, FpMode::Strict);
    }
}

impl KeyedSort {
    fn of(function: &Function, op: Op) -> Option<Self> {
        let OpKind::Sort(sort) = function.kind(op) else { return None };
        let mut values = function.operands(op).iter().copied().chain(function.results(op));
        let is_static =
            values.all(|it| function.ty(it).as_static_tensor().is_some_and(|ty| ty.element_count() > Some(0)));
        let shape = (is_static && function.is_plain(op)).then(|| shape_of(function, function.result(op)))?;
        let (axis, comparator) = (sort.axis(shape.len())?, function.regions(op)[0]);
        let test =
            Node::making(function, function.returned(comparator)[0]).filter(|_| shape[axis] <= i32::MAX.into())?;
        let (OpKind::Compare(compare), &[a, b]) = (&test.kind, &test.operands[..]) else { return None };
        let mirrors = |a, b| mirrors(function, comparator, [a, b], &mut { MAX_KEY_STEPS });
        let (key, direction) = match compare.comparison_direction {
            direction if mirrors(a, b) => (a, direction),
            direction if mirrors(b, a) => (b, direction.swapped()),
            _ => return None,
        };
        let element = function.tensor_type(key).element();
        let needs = match compare.compare_type {
            _ if element.is_integer() => FpMode::Strict,
            // Other floats lack a negative zero or a negative NaN, so negation does not reverse their order.
            _ if !element.is_float() || element.bits() < 16 => return None,
            Some(CompareType::TotalOrder) => FpMode::Strict,
            _ => FpMode::Fast,
        };
        let is_ascending = direction == Direction::Lt;
        (is_ascending || direction == Direction::Gt).then_some(Self { op, axis, comparator, key, is_ascending, needs })
    }

    fn as_top_k<'f>(&self, function: &'f mut Function) -> Option<Draft<'f>> {
        let (axis, operands) = (self.axis, function.operands(self.op).to_vec());
        let mut slices = Vec::new();
        for (result, operand) in function.results(self.op).zip(&operands) {
            for by in function.uses(result) {
                let node = Node::of(function, by.op)?;
                slices.push((node.result, *operand, Run::all_of(&node)?));
            }
        }
        let shape = shape_of(function, operands[0]).to_vec();
        let head = slices.iter().map(|(.., runs)| runs[axis].last() + 1).max()?;
        let tail = slices.iter().map(|(.., runs)| shape[axis] - runs[axis].start).max()?;
        let (k, is_tail) = (head.min(tail), tail < head);

        let mut draft = Draft::new(function, self.op);
        let keys = self.keys(&mut draft, self.key, &mut ValueMap::default());
        // An ordinary comparison ties the two zeros, and `top_k` does not.
        let keys = if self.needs == FpMode::Fast { one_zero(&mut draft, keys) } else { keys };
        // `top_k` puts the earliest of equals first, and the tail of a sort holds the latest.
        let from_end: &[usize] = if is_tail { &[axis] } else { &[] };
        let mut keys = draft.reverse(keys, from_end);
        if self.is_ascending != is_tail {
            keys = draft.elementwise(if draft.ty(keys).element().is_float() { Negate } else { Not }, &[keys]);
        }
        let mut swap = Vec::from_iter(0..shape.len());
        swap.swap(axis, shape.len() - 1);
        let keys = draft.transpose(keys, &swap);
        let best = draft.ty(keys).with_shape(swap.iter().map(|it| if *it == axis { k } else { shape[*it] }));
        let types = [best.clone().into(), best.with_element(ElementType::I32).into()];
        let top = draft.insert_op(NewOp::new(TopK { k: k as usize, is_stable: None }, &[keys], types));
        let mut places = draft.transpose(draft.function().results(top).nth(1)?, &swap);
        if is_tail {
            let last = draft.splat_like(places, (shape[axis] - 1).into());
            let mirrored = draft.elementwise(Subtract, &[last, places]);
            places = draft.reverse(mirrored, from_end);
        }
        for (result, operand, mut runs) in slices {
            runs[axis].start -= if is_tail { shape[axis] - k } else { 0 };
            let end = match is_iota(draft.function(), operand, axis) {
                true => draft.convert(places, draft.ty(operand).element()),
                false => take_along_axis(&mut draft, operand, places, axis),
            };
            let part = draft.slice(end, &runs);
            draft.replace(result, part);
        }
        Some(draft)
    }

    /// `value` of the comparator, for all elements at once.
    fn keys(&self, draft: &mut Draft, value: Value, lifted: &mut ValueMap) -> Value {
        let function = draft.function();
        let (operands, element) = (function.operands(self.op), function.tensor_type(value).element());
        let ty = function.tensor_type(operands[0]).with_element(element);
        let keys = match (function.definition(value), uniform_constant(function, value)) {
            _ if lifted.contains_key(&value) => lifted[&value],
            (_, Some(constant)) => draft.splat(ty.shape(), constant),
            (Definition::Argument { region, index }, _) if region == self.comparator => operands[index as usize / 2],
            (Definition::Result { op, .. }, _) if function.parent(op) == Some(self.comparator) => {
                let (kind, operands) = (function.kind(op).clone(), function.operands(op).to_vec());
                let operands = Vec::from_iter(operands.into_iter().map(|operand| self.keys(draft, operand, lifted)));
                draft.insert(kind, &operands, ty)
            }
            _ => draft.broadcast(value, &[], ty.shape()),
        };
        *lifted.entry(value).or_insert(keys)
    }

    fn as_scatter<'f>(&self, function: &'f mut Function) -> Option<Draft<'f>> {
        let Definition::Argument { index, .. } = function.definition(self.key) else { return None };
        let (axis, operands) = (self.axis, function.operands(self.op).to_vec());
        let permutation = operands[index as usize / 2];
        let Definition::Result { op: earlier, index } = function.definition(permutation) else { return None };
        let OpKind::Sort(sort) = function.kind(earlier) else { return None };
        let rank = shape_of(function, permutation).len();
        (sort.axis(rank) == Some(axis) && is_iota(function, function.operands(earlier)[index as usize], axis))
            .then_some(())?;
        let mut draft = Draft::new(function, self.op);
        for (result, operand) in draft.function().results(self.op).zip(operands) {
            if !draft.function().uses(result).is_empty() {
                let ascending = put_along_axis(&mut draft, operand, permutation, axis);
                let sorted = if self.is_ascending { ascending } else { draft.reverse(ascending, &[axis]) };
                draft.replace(result, sorted);
            }
        }
        Some(draft)
    }
}

/// Whether the second value is computed from the second side's arguments as the first is from the first side's.
fn mirrors(function: &Function, comparator: Region, [a, b]: [Value; 2], steps: &mut usize) -> bool {
    let Some(left) = steps.checked_sub(1) else { return false };
    *steps = left;
    if let Some(constant) = uniform_constant(function, a) {
        return uniform_constant(function, b) == Some(constant);
    }
    let is_scalar = function.ty(a).as_tensor().is_some_and(|ty| ty.rank() == 0) && function.ty(a) == function.ty(b);
    is_scalar
        && match (function.definition(a), function.definition(b)) {
            (Definition::Argument { region, index }, other) if region == comparator => {
                index % 2 == 0 && other == Definition::Argument { region, index: index + 1 }
            }
            (Definition::Result { op, .. }, Definition::Result { op: other, .. })
                if function.parent(op) == Some(comparator) =>
            {
                let mut pairs = function.operands(op).iter().zip(function.operands(other));
                function.kind(op) == function.kind(other)
                    && function.kind(op).has(Trait::Elementwise)
                    && function.regions(op).is_empty()
                    && [op, other].iter().all(|op| function.is_plain(*op))
                    && pairs.all(|(a, b)| mirrors(function, comparator, [*a, *b], steps))
            }
            (Definition::Result { op, .. }, _) if function.parent(op) == Some(comparator) => false,
            _ => a == b,
        }
}

/// Whether each element of `value` is its position along `axis`.
fn is_iota(function: &Function, value: Value, axis: usize) -> bool {
    let Some(Node { kind: OpKind::Iota(iota), ty, .. }) = Node::making(function, value) else { return false };
    let fits =
        ty.element().is_integer() && ty.element().integer_bounds().is_some_and(|it| it.1 >= (ty.dim(axis) - 1).into());
    iota.iota_dimension == axis && fits
}

fn one_zero(draft: &mut Draft, keys: Value) -> Value {
    let zeros = draft.splat_like(keys, 0);
    let is_zero = draft.compare(Direction::Eq, keys, zeros);
    draft.elementwise(Select, &[is_zero, zeros, keys])
}

fn take_along_axis(draft: &mut Draft, value: Value, places: Value, axis: usize) -> Value {
    let ty = draft.ty(places).with_element(draft.ty(value).element());
    let gather = Gather {
        dimension_numbers: along_axis(ty.rank(), axis).mirrored(),
        slice_sizes: vec![1; ty.rank()],
        indices_are_sorted: None,
    };
    draft.insert(gather, &[value, places], ty)
}

fn put_along_axis(draft: &mut Draft, value: Value, places: Value, axis: usize) -> Value {
    let (ty, zeros) = (draft.ty(value), draft.splat_like(value, 0));
    let scatter = Scatter {
        scatter_dimension_numbers: along_axis(ty.rank(), axis),
        indices_are_sorted: None,
        unique_indices: Some(true),
    };
    let regions = vec![draft.region(&[ty.with_shape([]), ty.with_shape([])], |_, arguments| vec![arguments[1]])];
    let op = draft.insert_op(NewOp { regions, ..NewOp::new(scatter, &[zeros, places, value], [ty.into()]) });
    draft.function().result(op)
}

/// One index for each element, along `axis`. The other axes are batches.
fn along_axis(rank: usize, axis: usize) -> ScatterDimensions {
    let others = Vec::from_iter((0..rank).filter(|other| *other != axis));
    ScatterDimensions {
        update_window_dims: Vec::new(),
        inserted_window_dims: vec![axis],
        input_batching_dims: others.clone(),
        scatter_indices_batching_dims: others,
        scatter_dims_to_operand_dims: vec![axis],
        index_vector_dim: rank,
    }
}
