//! Reductions by one associative and commutative op. The initial value need not be that op's identity.

use hlo_analysis::uniform_constant;
use hlo_ir::Elementwise::{self, Add, And, Maximum, Minimum, Multiply, Or, Xor};
use hlo_ir::ops::{Reduce, Return};
use hlo_ir::{FpMode, Function, NewOp, Op, OpKind, Position, Scalar, Value};

use super::movement::{Movement, freed, place};
use super::node::{Node, dies_with, same_value, shape_of, splat};
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub(super) fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// Reducing axes of size 1 combines each element with the initial value.
        reduce_unit_axes on reduce, "
            func.func @main(%x: tensor<2x1x3xf32>) -> tensor<2x3xf32> {
              %init = stablehlo.constant dense<5.0> : tensor<f32>
              %0 = stablehlo.reduce(%x init: %init) applies stablehlo.add across dimensions = [1] : (tensor<2x1x3xf32>, tensor<f32>) -> tensor<2x3xf32>
              return %0 : tensor<2x3xf32>
            }";

        /// A reduction reads through a transpose, a reshape or a broadcast. A sum does not skip repeated elements.
        reduce_of_movement on reduce, "
            func.func @main(%x: tensor<2x3x4x5xi32>, %init: tensor<i32>) -> tensor<5x2xi32> {
              %0 = stablehlo.transpose %x, dims = [3, 2, 0, 1] : (tensor<2x3x4x5xi32>) -> tensor<5x4x2x3xi32>
              %1 = stablehlo.reduce(%0 init: %init) applies stablehlo.add across dimensions = [3, 1] : (tensor<5x4x2x3xi32>, tensor<i32>) -> tensor<5x2xi32>
              return %1 : tensor<5x2xi32>
            }";

        /// Two reductions are one, if the first one's initial value does not count. For floats, sums and products
        /// merge only with `--fp=fast`.
        reduce_of_reduce on reduce, "
            func.func @main(%x: tensor<2x3x4xi32>, %init: tensor<i32>) -> tensor<3xi32> {
              %zero = stablehlo.constant dense<0> : tensor<i32>
              %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<2x3x4xi32>, tensor<i32>) -> tensor<3x4xi32>
              %1 = stablehlo.reduce(%0 init: %init) applies stablehlo.add across dimensions = [1] : (tensor<3x4xi32>, tensor<i32>) -> tensor<3xi32>
              return %1 : tensor<3xi32>
            }";
    }
}

struct Reduction {
    node: Node,
    input: Value,
    initial: Value,
    combiner: Elementwise,
    axes: Vec<usize>,
}

impl Reduction {
    fn of(function: &Function, op: Op) -> Option<Self> {
        let node = Node::of(function, op)?;
        let (OpKind::Reduce(reduce), &[input, initial]) = (&node.kind, &node.operands[..]) else { return None };
        let body = function.regions(op)[0];
        let combiner = function.combiner(body)?;
        let is_plain = matches!(combiner, Add | And | Maximum | Minimum | Multiply | Or | Xor)
            && function.ops(body).all(|op| function.is_plain(op))
            && [input, initial].iter().all(|it| function.tensor_type(*it).element() == node.ty.element())
            && !shape_of(function, input).contains(&0);
        let axes = reduce.dimensions.clone();
        is_plain.then_some(Self { node, input, initial, combiner, axes })
    }

    /// Whether combining a value with itself gives that value.
    fn ignores_repeats(&self) -> bool {
        matches!(self.combiner, And | Maximum | Minimum | Or) && !self.node.ty.element().is_complex()
    }

    /// The same reduction of other axes of another input.
    fn insert(&self, rewriter: &mut Rewriter, input: Value, mut dimensions: Vec<usize>) -> Value {
        dimensions.sort_unstable();
        let (reduce, ty) = (Reduce { dimensions }, rewriter.function().tensor_type(input));
        let result = ty.with_shape(reduce.kept_axes(ty.rank()).iter().map(|axis| ty.dim(*axis)));
        let (scalar, location) = (ty.with_shape([]), rewriter.function().op_location(self.node.op).clone());
        let body = rewriter.new_region(|function, body| {
            let arguments = [(); 2].map(|()| function.add_argument(body, scalar.clone().into()));
            let combine = NewOp::new(self.combiner, &arguments, [scalar.into()]).at(&location);
            let combined = function.insert_value(Position::EndOf(body), combine);
            function.insert(Position::EndOf(body), NewOp::new(Return {}, &[combined], []).at(&location));
        });
        let new = NewOp { regions: vec![body], ..NewOp::new(reduce, &[input, self.initial], [result.into()]) };
        let op = rewriter.insert_op(self.node.op, new);
        rewriter.function().result(op)
    }
}

fn reduce_unit_axes(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let Reduction { node, input, initial, combiner, .. } = Reduction::of(function, root)?;
    if function.tensor_type(input).element_count() != node.ty.element_count() {
        return None;
    }
    let initial = uniform_constant(function, initial)?;
    let elements = Movement::reshape(shape_of(function, input), node.ty.shape()).apply(rewriter, root, input);
    let initial = splat(rewriter, root, node.ty.shape(), initial);
    node.rewrite_to(rewriter, combiner, &[elements, initial])
}

fn reduce_of_movement(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let (movement, source) = Movement::making(function, function.operands(root)[0])?;
    let reduction = Reduction::of(function, root)?;
    let old_kept: Vec<usize> = (0..movement.to.len()).filter(|axis| !reduction.axes.contains(axis)).collect();
    let axes = reduced_sources(&reduction, &movement, &old_kept)?;
    let kept: Vec<usize> = (0..movement.from.len()).filter(|axis| !axes.contains(axis)).collect();
    let (shape, result): (Vec<i64>, _) =
        (kept.iter().map(|axis| movement.from[*axis]).collect(), reduction.node.ty.shape());
    let last = if movement.is_reshape() {
        Movement::reshape(&shape, result)
    } else {
        Movement::along(&shape, result, kept.iter().map(|axis| place(&old_kept, movement.target(*axis)?)))
    };
    if last.added_ops(function, reduction.node.result) > freed(function, &[reduction.input], root) {
        return None;
    }
    let reduced = reduction.insert(rewriter, source, axes);
    last.replace(rewriter, root, reduced)
}

/// The axes to reduce before `movement`. They include those of size 1.
fn reduced_sources(reduction: &Reduction, movement: &Movement, kept: &[usize]) -> Option<Vec<usize>> {
    let skips_repeats = movement.repeats() && reduction.ignores_repeats();
    let sources = |axes: &[usize]| {
        let groups = axes.iter().map(|axis| movement.merged_into(*axis).or_else(|| skips_repeats.then(Vec::new)));
        groups.collect::<Option<Vec<_>>>().map(|groups| groups.concat())
    };
    let all = 0..movement.from.len();
    match sources(&reduction.axes) {
        Some(reduced) => Some(all.filter(|axis| reduced.contains(axis) || movement.from[*axis] == 1).collect()),
        None if movement.is_reshape() => sources(kept).map(|kept| all.filter(|axis| !kept.contains(axis)).collect()),
        None => None,
    }
}

fn reduce_of_reduce(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let inner = Reduction::of(function, function.defining_op(function.operands(root)[0])?)?;
    let outer = Reduction::of(function, root).filter(|outer| outer.combiner == inner.combiner)?;
    let element = outer.node.ty.element();
    let may_regroup = if outer.ignores_repeats() {
        same_value(function, inner.initial, outer.initial)
    } else {
        let identity = match outer.combiner {
            Add | Xor => 0,
            Multiply => 1,
            _ => return None,
        };
        (element.integer_bounds().is_some() || element.is_float() && rewriter.fp() == FpMode::Fast)
            && uniform_constant(function, inner.initial) == Some(Scalar::from_int(element, identity))
    };
    if !may_regroup || !dies_with(function, outer.input, root) {
        return None;
    }
    let kept: Vec<usize> = (0..shape_of(function, inner.input).len()).filter(|it| !inner.axes.contains(it)).collect();
    let axes = outer.axes.iter().map(|axis| kept[*axis]).chain(inner.axes).collect();
    let reduced = outer.insert(rewriter, inner.input, axes);
    outer.node.forward(rewriter, reduced)
}
