//! Gathers and scatters whose indices are known. A gather clamps a start, and a scatter drops what does not fit.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::{DynamicUpdateSlice, GatherDimensions};
use hlo_ir::{Op, OpKind, Value};

use super::movement::{Movement, count, place};
use super::node::{Node, shape_of, splat};
use super::slice::{Run, take};
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

/// The most indices that a rule reads.
const MAX_INDICES: i64 = 4096;

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// A gather from one start, or of single elements at even steps along one axis, is a slice.
        static_gather on gather, r#"
            func.func @main(%x: tensor<7x3xf32>) -> tensor<2x3xf32> {
              %at = stablehlo.constant dense<[[2], [4], [9]]> : tensor<3x1xi32>
              %0 = "stablehlo.gather"(%x, %at) <{slice_sizes = array<i64: 1, 2>, dimension_numbers = #stablehlo.gather<
                offset_dims = [0], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
                : (tensor<7x3xf32>, tensor<3x1xi32>) -> tensor<2x3xf32>
              return %0 : tensor<2x3xf32>
            }"#;

        /// A scatter of one window that fits is a dynamic update, or an elementwise op if it covers everything.
        static_scatter on scatter, r#"
            func.func @main(%x: tensor<4x3xf32>, %u: tensor<3xf32>) -> tensor<4x3xf32> {
              %at = stablehlo.constant dense<2> : tensor<1xi32>
              %0 = "stablehlo.scatter"(%x, %at, %u) <{scatter_dimension_numbers = #stablehlo.scatter<
                update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>}> ({
              ^bb0(%old: tensor<f32>, %new: tensor<f32>):
                stablehlo.return %new : tensor<f32>
              }) : (tensor<4x3xf32>, tensor<1xi32>, tensor<3xf32>) -> tensor<4x3xf32>
              return %0 : tensor<4x3xf32>
            }"#;

        /// An index vector of one element needs no axis of its own.
        implicit_index_axis on gather, r#"
            func.func @main(%x: tensor<30x3xf32>, %i: tensor<4xi32>) -> tensor<4x3xf32> {
              %at = stablehlo.reshape %i : (tensor<4xi32>) -> tensor<4x1xi32>
              %0 = "stablehlo.gather"(%x, %at) <{slice_sizes = array<i64: 1, 3>, dimension_numbers = #stablehlo.gather<
                offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
                : (tensor<30x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
              return %0 : tensor<4x3xf32>
            }"#;
    }
}

/// The elements of `indices` in order, if there are some, and they are few and known.
fn known_indices(rewriter: &Rewriter, indices: Value) -> Option<Vec<i128>> {
    let function = rewriter.function();
    let ty = function.tensor_type(indices);
    let total = ty.element_count().filter(|total| (1..=MAX_INDICES).contains(total))?;
    if let Some(index) = uniform_constant(function, indices) {
        return Some(vec![index.to_int(); total as usize]);
    }
    if let Some(literal) = rewriter.literal(indices) {
        return Some(literal.elements().map(|index| index.to_int()).collect());
    }
    let OpKind::Iota(iota) = Node::making(function, indices)?.kind else { return None };
    let fits = i128::from(total - 1) <= ty.element().integer_bounds()?.1;
    (fits && ty.dim(iota.iota_dimension) == total).then(|| (0..total.into()).collect())
}

fn static_gather(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root).filter(|node| !node.ty.shape().contains(&0))?;
    let OpKind::Gather(gather) = &node.kind else { return None };
    let (numbers, sizes) = (&gather.dimension_numbers, &gather.slice_sizes);
    if !numbers.operand_batching_dims.is_empty() || sizes.contains(&0) {
        return None;
    }
    let (whole, indices) = (shape_of(function, node.operands[0]), known_indices(rewriter, node.operands[1])?);
    let clamp = |index: i128, axis: usize| index.clamp(0, (whole[axis] - sizes[axis]).into()) as i64;
    let mut runs: Vec<Run> = sizes.iter().map(|size| Run::whole(*size)).collect();
    let mut targets = window_targets(numbers, whole.len());
    let mut batches = numbers.batch_axes(node.ty.rank());
    batches.retain(|axis| node.ty.dim(*axis) > 1);
    match (&batches[..], &numbers.start_index_map[..]) {
        (_, axes) if batches.is_empty() || indices.iter().all(|index| *index == indices[0]) => {
            axes.iter().zip(indices).for_each(|(axis, index)| runs[*axis].start = clamp(index, *axis));
        }
        (&[batch], &[axis]) if sizes[axis] == 1 => {
            let starts: Vec<i64> = indices.into_iter().map(|index| clamp(index, axis)).collect();
            let stride = starts[1] - starts[0];
            if stride <= 0 || starts.windows(2).any(|pair| pair[1] - pair[0] != stride) {
                return None;
            }
            (runs[axis], targets[axis]) = (Run::new(starts[0], stride, node.ty.dim(batch)), Some(batch));
        }
        _ => return None,
    }
    let shape: Vec<i64> = runs.iter().map(|run| run.count).collect();
    let last = Some(Movement::along(&shape, node.ty.shape(), targets)).filter(Movement::is_one_op)?;
    let part = take(rewriter, root, node.operands[0], &runs);
    last.replace(rewriter, root, part)
}

/// For each axis of the operand, the axis of the gathered tensor that runs along it.
fn window_targets(numbers: &GatherDimensions, rank: usize) -> Vec<Option<usize>> {
    let window = numbers.window_axes(rank);
    (0..rank).map(|axis| place(&window, axis).map(|at| numbers.offset_dims[at])).collect()
}

fn static_scatter(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root)?;
    let (OpKind::Scatter(scatter), &[base, indices, updates]) = (&node.kind, &node.operands[..]) else { return None };
    let (numbers, body) = (scatter.scatter_dimension_numbers.mirrored(), function.regions(root)[0]);
    let given = shape_of(function, updates);
    let targets = window_targets(&numbers, node.ty.rank());
    let sizes: Vec<i64> = targets.iter().map(|target| target.map_or(1, |axis| given[axis])).collect();
    let is_one_window = numbers.operand_batching_dims.is_empty() && count(&sizes) == count(given) && count(given) > 0;
    let keeps_type = [base, updates].iter().all(|it| function.tensor_type(*it).element() == node.ty.element());
    if !is_one_window || !keeps_type || function.ops(body).any(|op| !function.is_plain(op)) {
        return None;
    }
    let mut starts = vec![0; sizes.len()];
    for (&axis, index) in numbers.start_index_map.iter().zip(known_indices(rewriter, indices)?) {
        starts[axis] = i64::try_from(index).ok()?;
    }
    let fits = (0..sizes.len()).all(|axis| (0..=node.ty.dim(axis) - sizes[axis]).contains(&starts[axis]));
    let overwrites = function.ops(body).count() == 1 && function.returned(body) == &function.arguments(body)[1..];
    let combiner = function.combiner(body).filter(|_| sizes == node.ty.shape());
    if !fits || !overwrites && combiner.is_none() {
        return None;
    }
    let update = Movement::reshape(given, &sizes).apply(rewriter, root, updates);
    if let Some(combiner) = combiner {
        return node.rewrite_to(rewriter, combiner, &[base, update]);
    }
    let starts = starts.into_iter().map(|start| splat(rewriter, root, &[], start.into()));
    let operands: Vec<Value> = [base, update].into_iter().chain(starts).collect();
    node.rewrite_to(rewriter, DynamicUpdateSlice {}, &operands)
}

fn implicit_index_axis(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let node = Node::of(rewriter.function(), root)?;
    let OpKind::Gather(gather) = &node.kind else { return None };
    let (movement, indices) = Movement::making(rewriter.function(), node.operands[1])?;
    let adds_last_axis = movement.is_reshape() && movement.to.split_last() == Some((&1, &movement.from));
    if !adds_last_axis || gather.dimension_numbers.index_vector_dim != movement.from.len() {
        return None;
    }
    node.rewrite_to(rewriter, node.kind.clone(), &[node.operands[0], indices])
}
