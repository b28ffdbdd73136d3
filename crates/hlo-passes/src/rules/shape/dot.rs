//! A dot takes in the movements around it, since its dimension numbers can name any axes.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::{DotDimensions, DotGeneral};
use hlo_ir::{Elementwise, FpMode, Function, Op, OpKind, Value};

use super::movement::{Movement, count, freed};
use super::node::{Node, shape_of, splat};
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// A dot reads through a transpose, a reshape that merges axes, or a broadcast along its free axes.
        dot_of_movement on dot_general, "
            func.func @main(%x: tensor<4x2x3xf32>, %y: tensor<5x4xf32>) -> tensor<6x5xf32> {
              %0 = stablehlo.reshape %x : (tensor<4x2x3xf32>) -> tensor<4x6xf32>
              %1 = stablehlo.transpose %y, dims = [1, 0] : (tensor<5x4xf32>) -> tensor<4x5xf32>
              %2 = stablehlo.dot_general %0, %1, contracting_dims = [0] x [0] : (tensor<4x6xf32>, tensor<4x5xf32>) -> tensor<6x5xf32>
              return %2 : tensor<6x5xf32>
            }";

        /// Reordering a dot's batch axes, or swapping its operands, transposes its result.
        transpose_of_dot on transpose, "
            func.func @main(%x: tensor<2x3xf32>, %y: tensor<3x4xf32>) -> tensor<4x2xf32> {
              %0 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
              %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<2x4xf32>) -> tensor<4x2xf32>
              return %1 : tensor<4x2xf32>
            }";

        /// A constant factor goes after a dot whose result is smaller than the scaled operand. For floats that can
        /// overflow elsewhere, so it takes `--fp=fast`.
        scale_after_dot on dot_general, "
            func.func @main(%x: tensor<2x5xf32>, %y: tensor<5xf32>) -> tensor<2xf32> {
              %three = stablehlo.constant dense<3.0> : tensor<2x5xf32>
              %0 = stablehlo.multiply %three, %x : tensor<2x5xf32>
              %1 = stablehlo.dot_general %0, %y, contracting_dims = [1] x [0] : (tensor<2x5xf32>, tensor<5xf32>) -> tensor<2xf32>
              return %1 : tensor<2xf32>
            }";
    }
}

fn dot_of_movement(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root).filter(|node| node.ty.element_count() > Some(0))?;
    let OpKind::DotGeneral(dot) = &node.kind else { return None };
    let plan = [[true, true], [true, false], [false, true]].into_iter().find_map(|sides| {
        let side = |at: usize| match sides[at] {
            true => Movement::making(function, node.operands[at]),
            false => Some((Movement::identity(shape_of(function, node.operands[at])), node.operands[at])),
        };
        let plan = Plan::new(&dot.dot_dimension_numbers, [side(0)?, side(1)?], node.ty.shape())?;
        plan.is_gain(function, &node).then_some(plan)
    })?;
    let kind = DotGeneral { dot_dimension_numbers: plan.dimensions, ..DotGeneral::clone(dot) };
    let product = rewriter.insert(root, kind.into(), &plan.operands, node.ty.with_shape(plan.last.from.clone()));
    plan.last.replace(rewriter, root, product)
}

/// A dot of the values that were moved, and the movement that makes the old result of its own.
struct Plan {
    operands: [Value; 2],
    dimensions: DotDimensions,
    last: Movement,
}

impl Plan {
    fn new(old: &DotDimensions, [(lhs, x), (rhs, y)]: [(Movement, Value); 2], result: &[i64]) -> Option<Self> {
        let sides = [&lhs, &rhs];
        let (lhs_batching_dimensions, rhs_batching_dimensions) =
            paired_sources(sides, &old.lhs_batching_dimensions, &old.rhs_batching_dimensions)?;
        let (lhs_contracting_dimensions, rhs_contracting_dimensions) =
            paired_sources(sides, &old.lhs_contracting_dimensions, &old.rhs_contracting_dimensions)?;
        let dimensions = DotDimensions {
            lhs_batching_dimensions,
            rhs_batching_dimensions,
            lhs_contracting_dimensions,
            rhs_contracting_dimensions,
        };
        let old_axes = result_axes(old, sides.map(|side| side.to.len()));
        let new_axes = result_axes(&dimensions, sides.map(|side| side.from.len()));
        let shape: Vec<i64> = new_axes.iter().map(|(side, axis)| sides[*side].from[*axis]).collect();
        let last = if sides.iter().all(|side| side.is_reshape()) {
            Movement::reshape(&shape, result)
        } else {
            let target = |&(side, axis): &(usize, usize)| {
                let axis = sides[side].target(axis)?;
                old_axes.iter().position(|old| *old == (side, axis))
            };
            Some(Movement::along(&shape, result, new_axes.iter().map(target))).filter(Movement::keeps_axes)?
        };
        last.is_one_op().then_some(Self { operands: [x, y], dimensions, last })
    }

    /// Whether it adds no op, and transposes no more elements than before.
    fn is_gain(&self, function: &Function, dot: &Node) -> bool {
        let bypassed: Vec<Value> =
            dot.operands.iter().zip(self.operands).filter(|(old, new)| *old != new).map(|(old, _)| *old).collect();
        let cost = self.last.added_ops(function, dot.result);
        let moved_before: i64 = bypassed.iter().map(|value| count(shape_of(function, *value))).max().unwrap_or(0);
        let transposes_more = !self.last.is_reshape() && !self.last.repeats() && count(&self.last.to) > moved_before;
        // A reshape in between would keep a transpose of the result from vanishing.
        let is_transposed =
            matches!(function.uses(dot.result), [by] if matches!(function.kind(by.op), OpKind::Transpose(_)));
        cost == 0 || cost <= freed(function, &bypassed, dot.op) && !transposes_more && !is_transposed
    }
}

/// The source axes behind pairs of axes, if both sides are made up alike.
fn paired_sources([lhs, rhs]: [&Movement; 2], left: &[usize], right: &[usize]) -> Option<(Vec<usize>, Vec<usize>)> {
    let mut pairs = Vec::new();
    for (left, right) in left.iter().zip(right) {
        let (left, right) = (lhs.merged_into(*left)?, rhs.merged_into(*right)?);
        if !left.iter().map(|axis| lhs.from[*axis]).eq(right.iter().map(|axis| rhs.from[*axis])) {
            return None;
        }
        pairs.extend(left.into_iter().zip(right));
    }
    Some(pairs.into_iter().unzip())
}

/// For each axis of a dot's result, the operand and the axis of it that it comes from.
fn result_axes(dimensions: &DotDimensions, ranks: [usize; 2]) -> Vec<(usize, usize)> {
    let [lhs, rhs] = dimensions.axes(ranks);
    lhs.batching.iter().chain(&lhs.free).map(|axis| (0, *axis)).chain(rhs.free.iter().map(|axis| (1, *axis))).collect()
}

fn transpose_of_dot(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root)?;
    let product = node.private_operand(function, 0)?;
    let (OpKind::Transpose(transpose), OpKind::DotGeneral(dot)) = (&node.kind, &product.kind) else { return None };
    let mut operands = [product.operands[0], product.operands[1]];
    let mut sides = dot.dot_dimension_numbers.axes(operands.map(|it| shape_of(function, it).len()));
    let (batch, free) = transpose.permutation.split_at(sides[0].batching.len());
    let first_of_rhs = batch.len() + sides[0].free.len();
    let mut precision_config = dot.precision_config.clone();
    if !free.iter().copied().eq(batch.len()..node.ty.rank()) {
        // An algorithm tells its operands apart.
        if !free.iter().copied().eq((first_of_rhs..node.ty.rank()).chain(batch.len()..first_of_rhs))
            || dot.algorithm.is_some()
        {
            return None;
        }
        operands.reverse();
        sides.reverse();
        precision_config.iter_mut().for_each(|precisions| precisions.reverse());
    }
    let [lhs, rhs] = sides;
    let dot_dimension_numbers = DotDimensions {
        lhs_batching_dimensions: batch.iter().map(|axis| lhs.batching[*axis]).collect(),
        rhs_batching_dimensions: batch.iter().map(|axis| rhs.batching[*axis]).collect(),
        lhs_contracting_dimensions: lhs.contracting.to_vec(),
        rhs_contracting_dimensions: rhs.contracting.to_vec(),
    };
    let kind = DotGeneral { dot_dimension_numbers, precision_config, ..DotGeneral::clone(dot) };
    node.rewrite_to(rewriter, kind, &operands)
}

fn scale_after_dot(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root).filter(|node| node.operands[0] != node.operands[1])?;
    let element = node.ty.element();
    let is_linear = element.is_integer() || element.is_float() && element.bits() >= 32 && rewriter.fp() == FpMode::Fast;
    if !is_linear || function.wider_product_element(root).is_some() {
        return None;
    }
    let (side, unscaled, factor) = [0, 1].into_iter().find_map(|side| {
        let product = node.private_operand(function, side).filter(|it| it.kind == Elementwise::Multiply.into())?;
        let (at, factor) =
            [0, 1].into_iter().find_map(|at| Some((at, uniform_constant(function, product.operands[at])?)))?;
        let is_gain = product.ty.element() == element && product.ty.element_count() > node.ty.element_count();
        is_gain.then(|| (side, product.operands[1 - at], factor))
    })?;
    let mut operands = node.operands.clone();
    operands[side] = unscaled;
    let product = rewriter.insert(root, node.kind.clone(), &operands, node.ty.clone());
    let factor = splat(rewriter, root, node.ty.shape(), factor);
    node.rewrite_to(rewriter, Elementwise::Multiply, &[product, factor])
}
