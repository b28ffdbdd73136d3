//! Slices compose, and go toward the arguments so that less is computed.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::{Concatenate, Iota, Slice};
use hlo_ir::{Function, Op, OpKind, Value};

use super::movement::{Movement, freed};
use super::node::{Node, dies_with, shape_of, splat};
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// A slice of everything is its operand.
        whole_slice on slice, "
            func.func @main(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
              %0 = stablehlo.slice %x [0:1:2, 0:3] : (tensor<1x3xf32>) -> tensor<1x3xf32>
              return %0 : tensor<1x3xf32>
            }";

        /// Two slices are one. The second one's start counts in the first one's strides.
        slice_of_slice on slice, "
            func.func @main(%x: tensor<14xi32>) -> tensor<3xi32> {
              %0 = stablehlo.slice %x [1:14:2] : (tensor<14xi32>) -> tensor<7xi32>
              %1 = stablehlo.slice %0 [2:7:2] : (tensor<7xi32>) -> tensor<3xi32>
              return %1 : tensor<3xi32>
            }";

        /// A slice goes before a broadcast, a transpose, or a reshape that keeps the sliced axes.
        slice_of_movement on slice, "
            func.func @main(%x: tensor<5xf32>) -> tensor<2x2xf32> {
              %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<5xf32>) -> tensor<4x5xf32>
              %1 = stablehlo.slice %0 [1:3, 1:5:2] : (tensor<4x5xf32>) -> tensor<2x2xf32>
              return %1 : tensor<2x2xf32>
            }";

        /// A slice goes before a reversal that nothing else needs.
        slice_of_reverse on slice, "
            func.func @main(%x: tensor<2x7xf32>) -> tensor<1x2xf32> {
              %0 = stablehlo.reverse %x, dims = [1] : tensor<2x7xf32>
              %1 = stablehlo.slice %0 [0:1, 1:5:2] : (tensor<2x7xf32>) -> tensor<1x2xf32>
              return %1 : tensor<1x2xf32>
            }";

        /// A slice within one piece of a concatenation reads that piece, and one of whole pieces joins only those.
        slice_of_concatenate on slice, "
            func.func @main(%x: tensor<2xf32>, %y: tensor<5xf32>) -> tensor<2xf32> {
              %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2xf32>, tensor<5xf32>) -> tensor<7xf32>
              %1 = stablehlo.slice %0 [3:7:2] : (tensor<7xf32>) -> tensor<2xf32>
              return %1 : tensor<2xf32>
            }";

        /// A slice that takes no padding reads what was padded, and one that takes only an edge is the padding value.
        slice_of_pad on slice, "
            func.func @main(%x: tensor<4xf32>, %fill: tensor<f32>) -> tensor<2xf32> {
              %0 = stablehlo.pad %x, %fill, low = [-1], high = [2], interior = [1] : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
              %1 = stablehlo.slice %0 [1:6:4] : (tensor<8xf32>) -> tensor<2xf32>
              return %1 : tensor<2xf32>
            }";

        /// A slice that keeps the start of an iota's axis is an iota.
        slice_of_iota on slice, "
            func.func @main() -> tensor<2x3xi32> {
              %0 = stablehlo.iota dim = 1 : tensor<4x5xi32>
              %1 = stablehlo.slice %0 [1:4:2, 0:3] : (tensor<4x5xi32>) -> tensor<2x3xi32>
              return %1 : tensor<2x3xi32>
            }";

        /// A slice goes before an elementwise op of one tensor and constants, if nothing else needs the rest.
        slice_of_elementwise [backward] on slice, "
            func.func @main(%x: tensor<5xf32>) -> tensor<2xf32> {
              %two = stablehlo.constant dense<2.0> : tensor<5xf32>
              %0 = stablehlo.subtract %two, %x : tensor<5xf32>
              %1 = stablehlo.slice %0 [1:3] : (tensor<5xf32>) -> tensor<2xf32>
              return %1 : tensor<2xf32>
            }";
    }
}

/// The positions that a slice takes along one axis: at least one, and with stride 1 if only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    pub start: i64,
    pub stride: i64,
    pub count: i64,
}

impl Run {
    pub fn new(start: i64, stride: i64, count: i64) -> Self {
        Self { start, stride: if count == 1 { 1 } else { stride }, count }
    }

    pub fn whole(size: i64) -> Self {
        Self::new(0, 1, size)
    }

    pub fn last(self) -> i64 {
        self.start + self.stride * (self.count - 1)
    }

    pub fn slice(runs: &[Self]) -> Slice {
        Slice {
            start_indices: runs.iter().map(|run| run.start).collect(),
            limit_indices: runs.iter().map(|run| run.last() + 1).collect(),
            strides: runs.iter().map(|run| run.stride).collect(),
        }
    }

    /// What `inner` takes of the positions that this takes.
    pub fn then(self, inner: Self) -> Self {
        Self::new(self.start + self.stride * inner.start, self.stride * inner.stride, inner.count)
    }

    /// The same elements of a reversed axis of `size`.
    pub fn mirrored(self, size: i64) -> Self {
        Self { start: size - 1 - self.last(), ..self }
    }

    /// What `node` takes along each axis, if it is a slice that is not empty.
    pub fn all_of(node: &Node) -> Option<Vec<Self>> {
        let OpKind::Slice(slice) = &node.kind else { return None };
        let run = |axis| Self::new(slice.start_indices[axis], slice.strides[axis], node.ty.dim(axis));
        (!node.ty.shape().contains(&0)).then(|| (0..node.ty.rank()).map(run).collect())
    }
}

/// Slices `source`, with no op where that takes everything.
pub fn take(rewriter: &mut Rewriter, root: Op, source: Value, runs: &[Run]) -> Value {
    let whole = rewriter.function().tensor_type(source);
    let ty = whole.with_shape(runs.iter().map(|run| run.count));
    if ty == *whole {
        return source;
    }
    rewriter.insert(root, Run::slice(runs).into(), &[source], ty)
}

pub fn replace_with_slice(rewriter: &mut Rewriter, root: Op, source: Value, runs: &[Run]) -> Option<()> {
    let part = take(rewriter, root, source, runs);
    rewriter.replace(root, part);
    Some(())
}

/// The slice `root`, what it takes, and the op that it takes from.
fn slice_and_operand(function: &Function, root: Op) -> Option<(Node, Vec<Run>, Node)> {
    let node = Node::of(function, root)?;
    let (runs, inner) = (Run::all_of(&node)?, Node::making(function, node.operands[0])?);
    Some((node, runs, inner))
}

fn whole_slice(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root).filter(|node| shape_of(function, node.operands[0]) == node.ty.shape())?;
    node.forward(rewriter, node.operands[0])
}

fn slice_of_slice(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let (_, outer, inner) = slice_and_operand(rewriter.function(), root)?;
    let runs: Vec<Run> =
        Run::all_of(&inner)?.into_iter().zip(outer).map(|(first, second)| first.then(second)).collect();
    replace_with_slice(rewriter, root, inner.operands[0], &runs)
}

fn slice_of_movement(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (node, outer, inner) = slice_and_operand(function, root)?;
    let (movement, source) = Movement::of(function, inner.op)?;
    let is_kept = |axis: usize| outer[axis].count == movement.to[axis] || movement.source(axis).is_some();
    if !movement.keeps_axes() && !(0..outer.len()).all(is_kept) {
        return None;
    }
    let targets = (0..movement.from.len()).map(|axis| movement.target(axis));
    let run = |(target, size): (Option<usize>, &i64)| target.map_or(Run::whole(*size), |axis| outer[axis]);
    let runs: Vec<Run> = targets.clone().zip(&movement.from).map(run).collect();
    let shape: Vec<i64> = runs.iter().map(|run| run.count).collect();
    let last = match movement.is_reshape() {
        true => Movement::reshape(&shape, node.ty.shape()),
        false => Movement::along(&shape, node.ty.shape(), targets),
    };
    if usize::from(shape[..] != movement.from[..]) + last.added_ops(function, node.result)
        > 1 + freed(function, &node.operands, root)
    {
        return None;
    }
    let part = take(rewriter, root, source, &runs);
    last.replace(rewriter, root, part)
}

fn slice_of_reverse(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let (node, mut runs, inner) = slice_and_operand(rewriter.function(), root)?;
    let OpKind::Reverse(reverse) = &inner.kind else { return None };
    dies_with(rewriter.function(), inner.result, root).then_some(())?;
    reverse.dimensions.iter().for_each(|&axis| runs[axis] = runs[axis].mirrored(inner.ty.dim(axis)));
    let part = take(rewriter, root, inner.operands[0], &runs);
    node.rewrite_to(rewriter, inner.kind, &[part])
}

fn slice_of_concatenate(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (node, mut runs, inner) = slice_and_operand(function, root)?;
    let OpKind::Concatenate(concatenate) = &inner.kind else { return None };
    let (dimension, mut end, mut pieces) = (concatenate.dimension, 0, Vec::new());
    let run = runs[dimension];
    for &piece in &inner.operands {
        let start = end;
        end += shape_of(function, piece)[dimension];
        if start <= run.start && run.last() < end {
            runs[dimension].start -= start;
            return replace_with_slice(rewriter, root, piece, &runs);
        }
        pieces.extend((run.start <= start && end <= run.last() + 1).then_some(piece));
    }
    let mut shape = inner.ty.shape().to_vec();
    shape[dimension] = pieces.iter().map(|piece| shape_of(function, *piece)[dimension]).sum();
    if run.stride != 1 || shape != node.ty.shape() || !dies_with(function, inner.result, root) {
        return None;
    }
    node.rewrite_to(rewriter, Concatenate { dimension }, &pieces)
}

fn slice_of_pad(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (node, outer, inner) = slice_and_operand(function, root)?;
    let (OpKind::Pad(pad), &[source, fill]) = (&inner.kind, &inner.operands[..]) else { return None };
    let mut runs = Vec::new();
    for (axis, (run, size)) in outer.iter().zip(shape_of(function, source)).enumerate() {
        let (low, step) = (pad.edge_padding_low[axis], pad.interior_padding[axis].checked_add(1)?);
        let (first, last, end) =
            (run.start.checked_sub(low)?, run.last().checked_sub(low)?, step.checked_mul(size - 1)?);
        if last < 0 || first > end {
            return Movement::along(&[], node.ty.shape(), []).replace(rewriter, root, fill);
        }
        let takes_no_padding =
            0 <= first && last <= end && first % step == 0 && (run.count == 1 || run.stride % step == 0);
        runs.push(takes_no_padding.then(|| Run::new(first / step, run.stride / step, run.count)));
    }
    replace_with_slice(rewriter, root, source, &runs.into_iter().collect::<Option<Vec<_>>>()?)
}

fn slice_of_iota(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let (node, runs, inner) = slice_and_operand(rewriter.function(), root)?;
    let OpKind::Iota(iota) = &inner.kind else { return None };
    let run = runs[iota.iota_dimension];
    if run != Run::whole(run.count) {
        return None;
    }
    node.rewrite_to(rewriter, Iota::clone(iota), &[])
}

fn slice_of_elementwise(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (node, runs, inner) = slice_and_operand(function, root)?;
    if !inner.is_elementwise() || !dies_with(function, inner.result, root) {
        return None;
    }
    let constants: Vec<_> = inner.operands.iter().map(|operand| uniform_constant(function, *operand)).collect();
    let mut tensors = inner.operands.iter().zip(&constants).filter(|(_, it)| it.is_none()).map(|(value, _)| *value);
    let source =
        tensors.next().filter(|it| shape_of(function, *it) == inner.ty.shape() && tensors.all(|other| other == *it))?;
    let part = take(rewriter, root, source, &runs);
    let operand =
        |constant: Option<_>| constant.map_or(part, |element| splat(rewriter, root, node.ty.shape(), element));
    let operands: Vec<Value> = constants.into_iter().map(operand).collect();
    node.rewrite_to(rewriter, inner.kind, &operands)
}
