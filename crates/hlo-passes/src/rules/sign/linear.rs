//! A negation passes through data movement, products and sums, but only if that ends in a gain.

use hlo_analysis::uniform_constant;
use hlo_ir::{Elementwise, Op, OpKind, Use, Value};

use crate::rewrite::{Rewriter, ShapeRule, shape_rules};
use crate::rules::conditions::{element_of, zero_sign_unseen};

/// How many ops a negation is followed through.
const MAX_PATH: usize = 8;

pub fn rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// A negation moves through ops that are linear in it, to a sum, a constant factor or another negation that
        /// takes it in. A sum that cancels is +0 either way, so dots and reductions need that sign unseen.
        negation_taken_in on negate, "
            func.func @main(%x: tensor<3x2xf32>, %w: tensor<3x4xf32>, %y: tensor<2x4xf32>) -> tensor<2x4xf32> {
              %0 = stablehlo.negate %x : tensor<3x2xf32>
              %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
              %2 = stablehlo.dot_general %1, %w, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
              %3 = stablehlo.add %2, %y : tensor<2x4xf32>
              return %3 : tensor<2x4xf32>
            }";

        /// A negation moves past a dot or a sum whose result is smaller.
        negation_after_sum on negate, "
            func.func @main(%x: tensor<3x2xf32>) -> tensor<2xf32> {
              %zero = stablehlo.constant dense<0.0> : tensor<f32>
              %0 = stablehlo.negate %x : tensor<3x2xf32>
              %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3x2xf32>, tensor<f32>) -> tensor<2xf32>
              return %1 : tensor<2xf32>
            }";
    }
}

fn negation_taken_in(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let path = path_from(rewriter, root);
    let (length, taker) = path.iter().enumerate().find_map(|(at, by)| Some((at, Taker::at(rewriter, *by)?)))?;
    let (end, ty) = (path[length], function.tensor_type(function.result(path[length].op)).clone());
    let value = without_negation(rewriter, root, &path[..length]);
    let result = match taker {
        Taker::Negation => value,
        Taker::Sum(op, other) => rewriter.insert(end.op, op.into(), &[other, value], ty),
        Taker::Even => rewriter.copy_with_operands(end.op, &[value]),
        Taker::Factor(factor) => {
            let factor = match factor {
                Factor::Negated(value) => value,
                Factor::Constant(literal) => rewriter.constant(end.op, literal),
            };
            let operands = if end.index == 0 { [value, factor] } else { [factor, value] };
            rewriter.copy_with_operands(end.op, &operands)
        }
    };
    rewriter.replace(end.op, result);
    Some(())
}

fn negation_after_sum(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let size = |op: Op| function.tensor_type(function.result(op)).element_count();
    let (path, limit) = (path_from(rewriter, root), size(root)?);
    let pays =
        |by: &Use| is_sum(function.kind(by.op)) && is_linear(rewriter, *by) && size(by.op).is_some_and(|it| it < limit);
    let last = path.iter().position(pays)?;
    let (end, ty) = (path[last].op, function.tensor_type(function.result(path[last].op)).clone());
    let value = without_negation(rewriter, root, &path[..=last]);
    let negated = rewriter.insert(end, Elementwise::Negate.into(), &[value], ty);
    rewriter.replace(end, negated);
    Some(())
}

/// The only use of `negation`, the only use of that op, and so on. All but the last are linear.
fn path_from(rewriter: &Rewriter, negation: Op) -> Vec<Use> {
    let function = rewriter.function();
    let is_static = |value: Value| function.ty(value).as_static_tensor().is_some();
    let is_plain = |op: Op| function.is_plain(op) && function.results(op).all(is_static);
    let only_use = |op: Op| match function.uses(function.result(op)) {
        [by] if is_plain(by.op) && function.parent(by.op) == function.parent(op) => Some(*by),
        _ => None,
    };
    let next = |by: &Use| is_linear(rewriter, *by).then(|| only_use(by.op))?;
    let x = function.operands(negation)[0];
    let may_move = is_static(x) && is_plain(negation) && !element_of(rewriter, x).is_complex();
    std::iter::successors(only_use(negation).filter(|_| may_move), next).take(MAX_PATH).collect()
}

fn is_sum(kind: &OpKind) -> bool {
    matches!(kind, OpKind::DotGeneral(_) | OpKind::Convolution(_) | OpKind::Reduce(_))
}

/// Whether negating this operand does no more than negate the result.
fn is_linear(rewriter: &Rewriter, by: Use) -> bool {
    let function = rewriter.function();
    is_odd(rewriter, by) && (!is_sum(function.kind(by.op)) || zero_sign_unseen(rewriter, &[function.result(by.op)]))
}

/// As [`is_linear`], but a sum that cancels may stay +0.
fn is_odd(rewriter: &Rewriter, by: Use) -> bool {
    let function = rewriter.function();
    let (kind, operands) = (function.kind(by.op), function.operands(by.op));
    // A wider integer does not wrap where the operand did, and the small floats lack a zero or a sign.
    let keeps_sign = || {
        let [from, to] = [operands[by.index as usize], function.result(by.op)].map(|value| element_of(rewriter, value));
        from == to && from.is_integer() || [from, to].iter().all(|element| element.is_float() && element.bits() >= 16)
    };
    let negates = match kind {
        OpKind::BroadcastInDim(_) | OpKind::Reshape(_) | OpKind::Reverse(_) | OpKind::Slice(_) => true,
        OpKind::Transpose(_) | OpKind::DotGeneral(_) | OpKind::Convolution(_) => true,
        OpKind::DynamicSlice(_) | OpKind::Gather(_) => by.index == 0,
        OpKind::Elementwise(Elementwise::Multiply | Elementwise::Convert) => true,
        OpKind::Elementwise(Elementwise::Divide) => element_of(rewriter, operands[0]).is_float(),
        OpKind::Reduce(_) => {
            operands.len() == 2
                && by.index == 0
                && function.combiner(function.regions(by.op)[0]) == Some(Elementwise::Add)
                && uniform_constant(function, operands[1]).is_some_and(|start| start.to_f64() == 0.0)
        }
        _ => false,
    };
    negates && keeps_sign()
}

/// Copies the ops of `path` onto the operand of `negation`.
fn without_negation(rewriter: &mut Rewriter, negation: Op, path: &[Use]) -> Value {
    path.iter().fold(rewriter.function().operands(negation)[0], |value, by| {
        let mut operands = rewriter.function().operands(by.op).to_vec();
        operands[by.index as usize] = value;
        rewriter.copy_with_operands(by.op, &operands)
    })
}

/// An op that can do without the negation of one operand.
enum Taker {
    Negation,
    Even,
    /// The op that it becomes, and its first operand.
    Sum(Elementwise, Value),
    Factor(Factor),
}

/// The opposite of the other operand of a product.
enum Factor {
    Negated(Value),
    Constant(hlo_ir::Literal),
}

impl Taker {
    fn at(rewriter: &Rewriter, by: Use) -> Option<Self> {
        use Elementwise::*;
        let function = rewriter.function();
        let other = || function.operands(by.op)[1 - by.index as usize];
        match function.kind(by.op) {
            OpKind::Elementwise(Negate) => Some(Self::Negation),
            OpKind::Elementwise(Abs | Cosine | Cosh | Square) => Some(Self::Even),
            OpKind::Elementwise(Add) => Some(Self::Sum(Subtract, other())),
            OpKind::Elementwise(Subtract) if by.index == 1 => Some(Self::Sum(Add, other())),
            OpKind::Elementwise(Multiply | Divide) | OpKind::DotGeneral(_) | OpKind::Convolution(_) => {
                let is_bilinear = is_odd(rewriter, by) && is_odd(rewriter, Use { index: 1 - by.index, ..by });
                is_bilinear.then(|| Factor::opposite_of(rewriter, other()))?.map(Self::Factor)
            }
            _ => None,
        }
    }
}

impl Factor {
    fn opposite_of(rewriter: &Rewriter, value: Value) -> Option<Self> {
        if let (OpKind::Elementwise(Elementwise::Negate), &[operand]) = rewriter.producer(value)? {
            return Some(Self::Negated(operand));
        }
        let constant = uniform_constant(rewriter.function(), value)?;
        let opposite = hlo_eval::evaluate_scalar(Elementwise::Negate, &[constant], constant.ty())?;
        hlo_ir::Literal::splat(rewriter.function().tensor_type(value).shape(), opposite).map(Self::Constant)
    }
}
