//! Broadcasts, transposes, reshapes and reversals compose and cancel.

use std::mem::discriminant;

use hlo_ir::ops::{Iota, Reverse};
use hlo_ir::{Op, OpKind, Scalar};

use super::movement::{Movement, place};
use super::node::{Node, splat};
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// Two broadcasts, transposes or reshapes are one, unless a reshape splits or merges an axis that the other moves.
        compose_movements on broadcast_in_dim | transpose | reshape, "
            func.func @main(%x: tensor<2x3x4xf32>) -> tensor<3x2x4xf32> {
              %0 = stablehlo.transpose %x, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
              %1 = stablehlo.transpose %0, dims = [2, 1, 0] : (tensor<4x2x3xf32>) -> tensor<3x2x4xf32>
              return %1 : tensor<3x2x4xf32>
            }";

        /// What moves nothing is dropped, what keeps the elements' order is a reshape, and a broadcast that only
        /// permutes is a transpose, by the inverse permutation.
        plainest_movement on broadcast_in_dim | transpose | reshape, "
            func.func @main(%x: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
              %0 = stablehlo.broadcast_in_dim %x, dims = [1, 2, 0] : (tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
              return %0 : tensor<2x2x2xf32>
            }";

        /// An iota that is moved with its axis whole is an iota.
        moved_iota on broadcast_in_dim | transpose | reshape, "
            func.func @main() -> tensor<2x3xi32> {
              %0 = stablehlo.iota dim = 0 : tensor<3xi32>
              %1 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<3xi32>) -> tensor<2x3xi32>
              return %1 : tensor<2x3xi32>
            }";

        /// An iota along an axis of size 1 is zero.
        unit_iota on iota, "
            func.func @main() -> tensor<1x3xi32> {
              %0 = stablehlo.iota dim = 0 : tensor<1x3xi32>
              return %0 : tensor<1x3xi32>
            }";

        /// Reversing an axis twice does nothing, nor does reversing one along which the elements are the same.
        fewer_reversals on reverse, "
            func.func @main(%x: tensor<2x1x3xf32>) -> tensor<2x1x3xf32> {
              %0 = stablehlo.reverse %x, dims = [2, 0] : tensor<2x1x3xf32>
              %1 = stablehlo.reverse %0, dims = [0, 1] : tensor<2x1x3xf32>
              return %1 : tensor<2x1x3xf32>
            }";

        /// A transpose between two reshapes goes first, if it keeps together the parts of each axis that was split.
        transpose_before_split on transpose, "
            func.func @main(%x: tensor<6x4xf32>) -> tensor<4x6xf32> {
              %0 = stablehlo.reshape %x : (tensor<6x4xf32>) -> tensor<2x3x4xf32>
              %1 = stablehlo.transpose %0, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
              %2 = stablehlo.reshape %1 : (tensor<4x2x3xf32>) -> tensor<4x6xf32>
              return %2 : tensor<4x6xf32>
            }";
    }
}

fn compose_movements(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let (outer, middle) = Movement::of(rewriter.function(), root)?;
    let (inner, source) = Movement::making(rewriter.function(), middle)?;
    inner.then(&outer)?.replace(rewriter, root, source)
}

fn plainest_movement(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let (movement, source) = Movement::of(rewriter.function(), root)?;
    if !movement.is_identity() && discriminant(&movement.kind()) == discriminant(rewriter.function().kind(root)) {
        return None;
    }
    movement.replace(rewriter, root, source)
}

fn moved_iota(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (OpKind::Iota(iota), _) = rewriter.producer(function.operands(root)[0])? else { return None };
    let iota_dimension = Movement::of(function, root)?.0.target(iota.iota_dimension)?;
    Node::of(function, root)?.rewrite_to(rewriter, Iota { iota_dimension }, &[])
}

fn unit_iota(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let node = Node::of(rewriter.function(), root)?;
    if !matches!(&node.kind, OpKind::Iota(iota) if node.ty.dim(iota.iota_dimension) == 1) {
        return None;
    }
    let zeros = splat(rewriter, root, node.ty.shape(), Scalar::zero(node.ty.element()));
    node.forward(rewriter, zeros)
}

fn fewer_reversals(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root)?;
    let OpKind::Reverse(outer) = &node.kind else { return None };
    let (inner, source) = match Node::making(function, node.operands[0]) {
        Some(Node { kind: OpKind::Reverse(inner), operands, .. }) => (inner.dimensions.clone(), operands[0]),
        _ => (Vec::new(), node.operands[0]),
    };
    let broadcast = Movement::making(function, source).map(|(it, _)| it).filter(Movement::repeats);
    let varies = |axis: usize| node.ty.dim(axis) > 1 && broadcast.as_ref().is_none_or(|it| it.source(axis).is_some());
    let is_reversed = |axis: &usize| varies(*axis) && outer.dimensions.contains(axis) != inner.contains(axis);
    let dimensions: Vec<usize> = (0..node.ty.rank()).filter(is_reversed).collect();
    if dimensions.is_empty() {
        node.forward(rewriter, source)
    } else if source != node.operands[0] || dimensions != outer.dimensions {
        node.rewrite_to(rewriter, Reverse { dimensions }, &[source])
    } else {
        None
    }
}

fn transpose_before_split(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (transpose, middle) = Movement::of(function, root)?;
    let (split, source) = Movement::making(function, middle).filter(|(it, _)| it.is_reshape())?;
    let merge = Movement::reshape(&split.to, &split.from);
    let parts = |axis| merge.merged_into(axis)?.into_iter().map(|part| transpose.target(part)).collect();
    let parts: Vec<Vec<usize>> = (0..split.from.len()).map(parts).collect::<Option<_>>()?;
    let mut order: Vec<usize> = (0..parts.len()).collect();
    order.sort_by_key(|axis| parts[*axis].first());
    let shape: Vec<i64> = order.iter().map(|axis| split.from[*axis]).collect();
    let last = Movement::reshape(&shape, &transpose.to);
    let stay_together = order.iter().flat_map(|axis| &parts[*axis]).is_sorted();
    if !stay_together || last.is_identity() || last.added_ops(function, function.result(root)) > 0 {
        return None;
    }
    let first = Movement::along(&split.from, &shape, (0..order.len()).map(|axis| place(&order, axis)));
    let transposed = first.apply(rewriter, root, source);
    last.replace(rewriter, root, transposed)
}
