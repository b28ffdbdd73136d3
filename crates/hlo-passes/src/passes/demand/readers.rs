//! Slices, dynamic slices and gathers, read as the parts that they take, and written for a part.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::{Gather, GatherDimensions};
use hlo_ir::{ElementType, Function, Op, OpKind, TensorType, Value};

use super::part::{Part, Pick};
use crate::costed::Draft;
use crate::rules::{Node, Run, Shape, place, shape_of};

/// An op whose result is a part of its first operand, rearranged.
pub struct Reader {
    pub part: Part,
    /// For a gather: the part is reshaped to this, and then transposed.
    layout: Option<(Shape, Vec<usize>)>,
}

impl Reader {
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        matches!(function.kind(op), OpKind::Slice(_) | OpKind::DynamicSlice(_) | OpKind::Gather(_)).then_some(())?;
        let node = Node::of(function, op).filter(|node| node.ty.element_count() > Some(0))?;
        let shape = shape_of(function, node.operands[0]);
        let picks = match &node.kind {
            OpKind::Gather(gather) => return Self::of_gather(function, &node, gather),
            OpKind::Slice(_) => Run::all_of(&node)?.into_iter().map(Pick::Run).collect(),
            _ => (node.ty.shape().iter().zip(shape).zip(&node.operands[1..]))
                .map(|((&count, &size), &start)| match uniform_constant(function, start) {
                    _ if count == size => Pick::whole(size),
                    Some(start) => Pick::Run(Run::new(start.to_int().clamp(0, (size - count).into()) as i64, 1, count)),
                    None => Pick::Window { start, count },
                })
                .collect(),
        };
        Some(Self { part: Part { picks, diagonal: None }, layout: None })
    }

    fn of_gather(function: &Function, node: &Node, gather: &Gather) -> Option<Self> {
        let (numbers, sizes) = (&gather.dimension_numbers, &gather.slice_sizes);
        let (shape, indices) = (shape_of(function, node.operands[0]), node.operands[1]);
        let batch_axes = numbers.batch_axes(node.ty.rank());
        let slices: i64 = batch_axes.iter().map(|axis| node.ty.dim(*axis)).product();
        (!sizes.contains(&0) && numbers.start_index_map.iter().all(|axis| sizes[*axis] == 1)).then_some(())?;
        let take = |indices: Value, column: Option<[usize; 2]>, axis: usize| match function
            .defining_op(indices)
            .map(|op| function.kind(op))
        {
            Some(OpKind::Iota(iota))
                if is_wide(function, indices)
                    && shape_of(function, indices)[iota.iota_dimension] == slices
                    && column.is_none_or(|[along, _]| along != iota.iota_dimension)
                    && slices <= shape[axis] =>
            {
                Pick::whole(slices)
            }
            _ => Pick::Take { indices, column, count: slices },
        };
        let mut part = Part::whole(sizes);
        let indexed = match (&numbers.operand_batching_dims[..], &numbers.start_index_map[..]) {
            ([], &[axis]) => vec![(axis, take(indices, None, axis))],
            (&[batch], &[axis]) if shape[batch] == slices => {
                vec![(batch, Pick::whole(slices)), (axis, take(indices, None, axis))]
            }
            ([], &[first, second]) => {
                let along = numbers.index_vector_dim;
                let joins_columns = |it: &Node| matches!(&it.kind, OpKind::Concatenate(it) if it.dimension == along);
                match Node::making(function, indices).filter(joins_columns).as_ref().map(|it| &it.operands[..]) {
                    Some(&[a, b]) if shape_of(function, a)[along] == 1 => {
                        vec![(first, take(a, None, first)), (second, take(b, None, second))]
                    }
                    _ => [first, second]
                        .into_iter()
                        .zip(0..)
                        .map(|(axis, at)| (axis, take(indices, Some([along, at]), axis)))
                        .collect(),
                }
            }
            _ => return None,
        };
        indexed.iter().for_each(|(axis, pick)| part.picks[*axis] = *pick);
        if let [(first, _), (second, _)] = indexed[..] {
            (is_wide(function, indices) && slices <= i32::MAX.into()).then_some(())?;
            part.diagonal = Some([first, second]);
        }
        let window = numbers.window_axes(shape.len());
        let mut order = Vec::new();
        for axis in 0..shape.len() {
            order.extend(batch_axes.iter().filter(|_| axis == indexed[0].0));
            order.extend(place(&window, axis).map(|at| numbers.offset_dims[at]));
        }
        let permutation = (0..order.len()).filter_map(|axis| place(&order, axis)).collect();
        Some(Self { part, layout: Some((order.iter().map(|axis| node.ty.dim(*axis)).collect(), permutation)) })
    }

    /// The op's result, given its part.
    pub fn result(&self, draft: &mut Draft, part: Value) -> Value {
        let Some((shape, permutation)) = &self.layout else { return part };
        let split = draft.reshape(part, shape);
        draft.transpose(split, permutation)
    }
}

/// Whether an iota in the type of `indices` can count along any axis that a diagonal has.
fn is_wide(function: &Function, indices: Value) -> bool {
    function.tensor_type(indices).element().bits() >= 32
}

/// Takes `part` of `value`. `None` if an earlier rewrite has replaced one of its indices.
pub fn extract(draft: &mut Draft, value: Value, part: &Part) -> Option<Value> {
    let whole = draft.ty(value);
    if part.is_whole(whole.shape()) {
        return Some(value);
    } else if let Some(element) = uniform_constant(draft.function(), value) {
        return Some(draft.splat(&part.shape(), element));
    }
    let run = |(pick, size): (&Pick, &i64)| if let Pick::Run(run) = pick { *run } else { Run::whole(*size) };
    let mut value = draft.slice(value, &Vec::from_iter(part.picks.iter().zip(whole.shape()).map(run)));
    for (axis, &pick) in part.picks.iter().enumerate() {
        let (Pick::Window { start: index, count } | Pick::Take { indices: index, count, .. }) = pick else { continue };
        draft.function().defining_op(index).is_none_or(|op| !draft.function().is_erased(op)).then_some(())?;
        if matches!(pick, Pick::Window { .. }) {
            value = window(draft, value, axis, index, count);
        } else if !part.is_on_diagonal(axis) {
            let indices = index_vector(draft, pick, &[count])?;
            value = gather(draft, value, &[axis], indices);
        }
    }
    let Some(axes) = part.diagonal else { return Some(value) };
    let column = [part.picks[axes[0]].count(), 1];
    let given = axes.map(|axis| index_vector(draft, part.picks[axis], &column));
    let element = given.iter().flatten().next().map_or(ElementType::I32, |indices| draft.ty(*indices).element());
    let columns = given.map(|indices| indices.unwrap_or_else(|| draft.iota(TensorType::new(column, element), 0)));
    let indices = draft.concatenate(&columns, 1);
    let diagonal = gather(draft, value, &axes, indices);
    Some(draft.reshape(diagonal, &part.shape()))
}

/// The indices of a [`Pick::Take`], in `shape`.
fn index_vector(draft: &mut Draft, pick: Pick, shape: &[i64]) -> Option<Value> {
    let Pick::Take { indices, column, .. } = pick else { return None };
    let indices = column.map_or(indices, |[axis, at]| draft.slice_along(indices, axis, Run::new(at as i64, 1, 1)));
    Some(draft.reshape(indices, shape))
}

fn window(draft: &mut Draft, value: Value, axis: usize, start: Value, count: i64) -> Value {
    let (ty, zero) = (draft.ty(value), draft.splat_like(start, 0));
    let mut sizes = ty.shape().to_vec();
    sizes[axis] = count;
    draft.dynamic_slice(value, &Vec::from_iter((0..ty.rank()).map(|it| if it == axis { start } else { zero })), &sizes)
}

/// Indexes `axes` by the rows of `indices`. The first of them runs along the rows, and any other is dropped.
fn gather(draft: &mut Draft, value: Value, axes: &[usize], indices: Value) -> Value {
    let (ty, rows) = (draft.ty(value), draft.ty(indices).dim(0));
    let kept = Vec::from_iter((0..ty.rank()).filter(|axis| !axes[1..].contains(axis)));
    let dimension_numbers = GatherDimensions {
        offset_dims: (0..kept.len()).filter(|at| kept[*at] != axes[0]).collect(),
        collapsed_slice_dims: (0..ty.rank()).filter(|axis| axes.contains(axis)).collect(),
        start_index_map: axes.to_vec(),
        index_vector_dim: 1,
        ..Default::default()
    };
    let slice_sizes = (0..ty.rank()).map(|axis| if axes.contains(&axis) { 1 } else { ty.dim(axis) }).collect();
    let result = ty.with_shape(kept.iter().map(|axis| if *axis == axes[0] { rows } else { ty.dim(*axis) }));
    draft.insert(Gather { dimension_numbers, slice_sizes, indices_are_sorted: None }, &[value, indices], result)
}
