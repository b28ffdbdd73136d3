//! Elementwise ops trade places with the movements around them.

use hlo_analysis::uniform_constant;
use hlo_eval::evaluate_scalar;
use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Scalar, Value};

use super::movement::{Movement, count, freed};
use super::node::{Node, shape_of, splat};
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// An elementwise op goes before the broadcast, transpose or reshape of its operands, where that adds no op.
        compute_before_moving on elementwise, "
            func.func @main(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<3x4x2xf32> {
              %0 = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (tensor<2x3xf32>) -> tensor<3x4x2xf32>
              %1 = stablehlo.broadcast_in_dim %y, dims = [0] : (tensor<3xf32>) -> tensor<3x4x2xf32>
              %2 = stablehlo.subtract %0, %1 : tensor<3x4x2xf32>
              return %2 : tensor<3x4x2xf32>
            }";

        /// A transpose or reshape goes before an elementwise op, where it cancels so that fewer ops are left.
        cancel_across_elementwise on transpose | reshape, "
            func.func @main(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>) -> tensor<2x3xf32> {
              %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
              %1 = stablehlo.subtract %0, %y : tensor<3x2xf32>
              %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
              return %2 : tensor<2x3xf32>
            }";

        /// A select's predicate and a clamp's bounds can have rank 0, and need no broadcast.
        scalar_operands on select | clamp, "
            func.func @main(%p: tensor<i1>, %x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
              %0 = stablehlo.broadcast_in_dim %p, dims = [] : (tensor<i1>) -> tensor<3xi1>
              %1 = stablehlo.select %0, %x, %y : tensor<3xi1>, tensor<3xf32>
              return %1 : tensor<3xf32>
            }";

        /// An op on constants and one converted predicate is a choice between two constants.
        choice_of_constants on elementwise, "
            func.func @main(%p: tensor<3xi1>) -> tensor<3xf32> {
              %scale = stablehlo.constant dense<-2.5> : tensor<3xf32>
              %0 = stablehlo.convert %p : (tensor<3xi1>) -> tensor<3xf32>
              %1 = stablehlo.multiply %scale, %0 : tensor<3xf32>
              return %1 : tensor<3xf32>
            }";
    }
}

/// How to get an operand of an elementwise op in another shape.
enum Operand {
    /// A select's predicate or a clamp's bound of rank 0, which suits any shape.
    Scalar(Value),
    Splat(Scalar),
    Moved(Movement, Value),
}

impl Operand {
    /// For an operand that needs no movement.
    fn shapeless(function: &Function, node: &Node, value: Value) -> Option<Self> {
        if shape_of(function, value) != node.ty.shape() {
            return Some(Self::Scalar(value));
        }
        uniform_constant(function, value).map(Self::Splat)
    }

    fn added_ops(&self) -> usize {
        usize::from(matches!(self, Self::Moved(movement, _) if !movement.is_identity()))
    }
}

fn compute_before_moving(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let is_made_by_movement = |value: &Value| Movement::making(function, *value).is_some();
    function.operands(root).iter().find(|value| is_made_by_movement(value))?;
    let node = Node::of(function, root).filter(Node::is_elementwise)?;
    let is_shaped = |value: &Value| Operand::shapeless(function, &node, *value).is_none();
    let moved: Vec<Value> = node.operands.iter().copied().filter(is_shaped).collect();
    let movements: Vec<_> = moved.iter().map(|value| Movement::making(function, *value)).collect::<Option<_>>()?;
    let (last, _) = movements.iter().max_by_key(|(it, _)| (count(&it.from), std::cmp::Reverse(it.from.len())))?;
    let operand = |value: &Value| {
        Operand::shapeless(function, &node, *value).or_else(|| {
            let (movement, source) = Movement::making(function, *value)?;
            Some(Operand::Moved(movement.before(last)?, source))
        })
    };
    let operands: Vec<Operand> = node.operands.iter().map(operand).collect::<Option<_>>()?;
    if operands.iter().map(Operand::added_ops).sum::<usize>() + last.added_ops(function, node.result)
        > freed(function, &moved, root)
    {
        return None;
    }
    let computed = compute(rewriter, root, &node, operands, &last.from);
    last.replace(rewriter, root, computed)
}

fn cancel_across_elementwise(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root)?.private_operand(function, 0).filter(Node::is_elementwise)?;
    let (outer, _) = Movement::of(function, root)?;
    let mut merged = Vec::new();
    let mut operand = |value: Value| {
        let both = Movement::making(function, value).and_then(|(inner, source)| Some((inner.then(&outer)?, source)));
        merged.extend(both.is_some().then_some(value));
        let (movement, source) = both.unwrap_or_else(|| (outer.clone(), value));
        Operand::Moved(movement, source)
    };
    let operands: Vec<Operand> = node
        .operands
        .iter()
        .map(|it| Operand::shapeless(function, &node, *it).unwrap_or_else(|| operand(*it)))
        .collect();
    if operands.iter().map(Operand::added_ops).sum::<usize>() > freed(function, &merged, node.op) {
        return None;
    }
    let computed = compute(rewriter, root, &node, operands, &outer.to);
    rewriter.replace(root, computed);
    Some(())
}

/// Does what `node` does, in `shape`.
fn compute(rewriter: &mut Rewriter, root: Op, node: &Node, operands: Vec<Operand>, shape: &[i64]) -> Value {
    let value = |operand| match operand {
        Operand::Scalar(value) => value,
        Operand::Splat(element) => splat(rewriter, root, shape, element),
        Operand::Moved(movement, source) => movement.apply(rewriter, root, source),
    };
    let operands: Vec<Value> = operands.into_iter().map(value).collect();
    rewriter.insert(root, node.kind.clone(), &operands, node.ty.with_shape(shape.iter().copied()))
}

fn scalar_operands(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root)?;
    let places: &[usize] = if node.kind == Elementwise::Select.into() { &[0] } else { &[0, 2] };
    let mut operands = node.operands.clone();
    for &at in places {
        if let Some((_, scalar)) = Movement::making(function, operands[at]).filter(|(it, _)| it.from.is_empty()) {
            operands[at] = scalar;
        }
    }
    if operands == node.operands {
        return None;
    }
    node.rewrite_to(rewriter, node.kind.clone(), &operands)
}

fn choice_of_constants(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let node = Node::of(function, root)?;
    let OpKind::Elementwise(op) = node.kind else { return None };
    let flag = (0..node.operands.len()).find_map(|index| {
        let converts_predicate = |it: &Node| {
            it.kind == Elementwise::Convert.into()
                && function.tensor_type(it.operands[0]).element() == ElementType::Bool
        };
        node.private_operand(function, index).filter(converts_predicate)
    })?;
    let outcome = |holds: bool| {
        let element = |operand: &Value| match *operand == flag.result {
            true => Some(Scalar::from(holds).convert(flag.ty.element())),
            false => uniform_constant(function, *operand),
        };
        evaluate_scalar(op, &node.operands.iter().map(element).collect::<Option<Vec<_>>>()?, node.ty.element())
    };
    let [then, otherwise] = [outcome(true)?, outcome(false)?].map(|it| splat(rewriter, root, node.ty.shape(), it));
    node.rewrite_to(rewriter, Elementwise::Select, &[flag.operands[0], then, otherwise])
}
