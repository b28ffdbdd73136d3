//! Ops that are other spellings of the ones that the rules and the code generator know.

use hlo_ir::ops::{BroadcastInDim, Constant, Dot, DotDimensions, DotGeneral};
use hlo_ir::{Literal, Op, OpKind, TensorType, Value};

use super::movement::Movement;
use super::node::{Node, shape_of};
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// The constants of `arith` and `chlo` are StableHLO's.
        foreign_constant on constant | constant_like, "
            func.func @main() -> tensor<2xi32> {
              %0 = arith.constant dense<[1, 2]> : tensor<2xi32>
              return %0 : tensor<2xi32>
            }";

        /// `broadcast`, `dot` and `torch_index_select` are a `broadcast_in_dim`, a `dot_general` and a `gather`.
        general_form on broadcast | dot | torch_index_select, "
            func.func @main(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<4x2xf32> {
              %0 = stablehlo.dot %x, %y : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
              %1 = stablehlo.broadcast %0, sizes = [4] : (tensor<2xf32>) -> tensor<4x2xf32>
              return %1 : tensor<4x2xf32>
            }";

        /// An einsum that names each axis, and only batches or contracts pairs of them, is a dot and a transpose.
        einsum_as_dot on einsum, r#"
            func.func @main(%x: tensor<2x3x4xf32>, %y: tensor<5x4x3xf32>) -> tensor<5x2x3xf32> {
              %0 = stablehlo.einsum %x, %y, config = "ibk,jkb->jib" : (tensor<2x3x4xf32>, tensor<5x4x3xf32>) -> tensor<5x2x3xf32>
              return %0 : tensor<5x2x3xf32>
            }"#;

        /// A `chlo.broadcast_*` op of static shapes is the plain op of broadcast operands.
        explicit_broadcast on any, "
            func.func @main(%x: tensor<2x1xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
              %0 = chlo.broadcast_subtract %x, %y : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x3xf32>
              return %0 : tensor<2x3xf32>
            }";
    }
}

fn foreign_constant(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let node = Node::of(rewriter.function(), root)?;
    let value = match &node.kind {
        OpKind::ArithConstant(constant) => constant.literal()?.clone(),
        OpKind::ChloConstant(constant) => constant.value.clone(),
        OpKind::ConstantLike(constant) => Literal::splat(node.ty.shape(), constant.scalar()?)?,
        _ => return None,
    };
    node.rewrite_to(rewriter, Constant { value }, &[])
}

fn general_form(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let node = Node::of(rewriter.function(), root)?;
    let operands = Vec::from_iter(node.operands.iter().map(|operand| rewriter.function().tensor_type(*operand)));
    let kind = general_kind(&node.kind, &operands)?;
    node.rewrite_to(rewriter, kind, &node.operands)
}

/// The op of which `kind` is a special case, on the same operands.
pub fn general_kind(kind: &OpKind, operands: &[&TensorType]) -> Option<OpKind> {
    let is_static = operands.iter().all(|operand| operand.is_static());
    Some(match kind {
        OpKind::Broadcast(op) if is_static => {
            let first = op.broadcast_sizes.len();
            BroadcastInDim { broadcast_dimensions: (first..first + operands[0].rank()).collect() }.into()
        }
        OpKind::Dot(op) => {
            let (dot_dimension_numbers, precision_config) = (Dot::dimensions(operands[0]), op.precision_config.clone());
            DotGeneral { dot_dimension_numbers, precision_config, algorithm: None }.into()
        }
        OpKind::TorchIndexSelect(op) if is_static => op.as_gather(operands[0], operands[1]).ok()?.into(),
        _ => return None,
    })
}

fn einsum_as_dot(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let node = Node::of(rewriter.function(), root).filter(|node| !node.ty.shape().contains(&0))?;
    let OpKind::Einsum(einsum) = &node.kind else { return None };
    let (inputs, output) = einsum.einsum_config.split_once("->")?;
    let (left, right) = inputs.split_once(',')?;
    let [lhs, rhs] = [0, 1].map(|index| rewriter.function().tensor_type(node.operands[index]));
    let names_each_axis = |(term, rank): (&str, usize)| {
        term.len() == rank && term.char_indices().all(|(at, it)| it.is_ascii_alphabetic() && term.find(it) == Some(at))
    };
    let terms = [(left, lhs.rank()), (right, rhs.rank()), (output, node.ty.rank())];
    if !terms.into_iter().all(names_each_axis) || lhs.element() != rhs.element() {
        return None;
    }
    let shared = left.char_indices().filter_map(|(at, label)| Some((at, right.find(label)?)));
    let (batch, summed): (Vec<_>, Vec<_>) = shared.partition(|(at, _)| output.contains(&left[*at..=*at]));
    let sizes_match = batch.iter().chain(&summed).all(|(ours, theirs)| lhs.dim(*ours) == rhs.dim(*theirs));
    let (lhs_batching_dimensions, rhs_batching_dimensions) = batch.into_iter().unzip();
    let (lhs_contracting_dimensions, rhs_contracting_dimensions) = summed.into_iter().unzip();
    let dot_dimension_numbers = DotDimensions {
        lhs_batching_dimensions,
        rhs_batching_dimensions,
        lhs_contracting_dimensions,
        rhs_contracting_dimensions,
    };
    let [ours, theirs] = dot_dimension_numbers.axes([lhs.rank(), rhs.rank()]);
    let axes = (ours.batching.iter().chain(&ours.free).map(|&at| (&left[at..=at], lhs.dim(at))))
        .chain(theirs.free.iter().map(|&at| (&right[at..=at], rhs.dim(at))));
    let target = |(label, size)| Some((output.find(label).filter(|at| node.ty.dim(*at) == size)?, size));
    let (targets, shape): (Vec<usize>, Vec<i64>) = axes.map(target).collect::<Option<_>>()?;
    if !sizes_match || shape.len() != node.ty.rank() {
        return None;
    }
    let last = Movement::along(&shape, node.ty.shape(), targets.into_iter().map(Some));
    let dot = DotGeneral { dot_dimension_numbers, precision_config: None, algorithm: None };
    let product = rewriter.insert(root, dot.into(), &node.operands, node.ty.with_shape(shape));
    last.replace(rewriter, root, product)
}

fn explicit_broadcast(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let OpKind::Broadcasting(op) = rewriter.function().kind(root) else { return None };
    let (op, node) = (op.clone(), Node::of(rewriter.function(), root).filter(|node| !node.ty.shape().contains(&0))?);
    if op.lacks_meaning(node.ty.element()) {
        return None;
    }
    let widen = |operand: &Value| {
        let shape = shape_of(rewriter.function(), *operand);
        let axes = op.axes(shape.len(), node.ty.rank()).into_iter().map(Some);
        Movement::along(shape, node.ty.shape(), axes).apply(rewriter, root, *operand)
    };
    let operands: Vec<Value> = node.operands.iter().map(widen).collect();
    node.rewrite_to(rewriter, op.plain_kind(), &operands)
}
