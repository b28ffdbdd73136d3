//! Rules that compute at compile time.

mod bounds;

use hlo_ir::{Function, Literal, Module, Op, OpKind, Trait, Value};

use crate::FoldLimits;
use crate::rewrite::{Rewriter, ShapeRule, shape_rules};

pub fn fold_rules() -> Vec<ShapeRule> {
    shape_rules! {
        /// An op on constants is the constant that the interpreter gives.
        ///
        /// A splat stays one element, an iota is no constant, and a fold adds by default at most 256 bytes of data to the module.
        constant_operands on any, "
            func.func @main() -> tensor<3x2xi32> {
              %c = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
              %0 = stablehlo.transpose %c, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
              return %0 : tensor<3x2xi32>
            }";

        /// A result whose range holds one value, or that has no elements, is a constant.
        known_value on any, "
            func.func @main(%i: tensor<3xui8>) -> tensor<3xi1> {
              %zero = stablehlo.constant dense<0> : tensor<3xui8>
              %0 = stablehlo.compare LT, %i, %zero : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xi1>
              return %0 : tensor<3xi1>
            }";
    }
}

/// Whether the op means no more than its results. A barrier, a sharding, a collective or a composite does.
fn only_computes(kind: &OpKind) -> bool {
    use OpKind::*;
    kind.has(Trait::Elementwise)
        || kind.has(Trait::MovesData)
        || matches!(kind, BitcastConvert(_) | GetDimensionSize(_) | Reduce(_) | Scatter(_) | Sort(_) | TopK(_))
        || matches!(kind, DotGeneral(_) | Dot(_) | Convolution(_) | Fft(_))
}

fn constant_operands(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let literals = || function.operands(root).iter().map(|operand| rewriter.literal(*operand));
    literals().next()??;
    let operands: Vec<Literal> = literals().map(|literal| literal.cloned()).collect::<Option<_>>()?;
    let is_static = function.results(root).all(|result| function.ty(result).as_static_tensor().is_some());
    (is_static && only_computes(function.kind(root)) && has_simple_regions(function, root)).then_some(())?;
    let results = match evaluate_in_bounds(function, root, &operands, rewriter.fold_limits) {
        Ok(results) => results,
        Err(reason) => {
            return rewriter.refuse(root, format!("`{}` is not folded: {reason}", function.kind(root).name()));
        }
    };
    let constants: Vec<Value> = results.into_iter().map(|result| rewriter.constant(root, result)).collect();
    rewriter.replace_results(root, &constants);
    Some(())
}

/// Whether each region is arithmetic on its own scalars, and so takes constant time.
fn has_simple_regions(function: &Function, op: Op) -> bool {
    let is_simple = |inner: Op| {
        let kind = function.kind(inner);
        let is_scalar = |value: Value| function.ty(value).as_tensor().is_some_and(|ty| ty.rank() == 0);
        (kind.has(Trait::Elementwise) || matches!(kind, OpKind::Constant(_) | OpKind::Return(_)))
            && function.results(inner).all(is_scalar)
    };
    function.regions(op).is_empty()
        || function.regions(op).iter().all(|region| function.ops(*region).all(is_simple))
            && function.free_values(&[op]).iter().all(|free| function.operands(op).contains(free))
}

fn evaluate_in_bounds(
    function: &Function,
    op: Op,
    operands: &[Literal],
    limits: FoldLimits,
) -> Result<Vec<Literal>, String> {
    bounds::check_work(function, op, operands, limits)?;
    let results: Vec<Value> = function.results(op).collect();
    let literals = match results[..] {
        [result] if function.regions(op).is_empty() => {
            hlo_eval::evaluate_op(function.kind(op), operands, function.tensor_type(result)).map(|it| vec![it])
        }
        _ => {
            let alone = function.outline(function.name().clone(), function.operands(op), &[op], &results);
            hlo_eval::evaluate(&Module::default(), &alone, operands)
        }
    };
    let literals = literals.map_err(|error| error.message)?;
    bounds::check_growth(function, op, operands, &literals, limits).map(|()| literals)
}

fn known_value(rewriter: &mut Rewriter, root: Op) -> Option<()> {
    let function = rewriter.function();
    let kind = function.kind(root);
    let is_control = matches!(kind, OpKind::Call(_) | OpKind::While(_) | OpKind::If(_) | OpKind::Case(_));
    (only_computes(kind) || is_control || matches!(kind, OpKind::Iota(_))).then_some(())?;
    let known = |result: Value| {
        let ty = function.ty(result).as_static_tensor().filter(|_| !function.uses(result).is_empty())?;
        let literal = match ty.shape().contains(&0) {
            true => Literal::from_bytes(ty.clone(), Vec::new()),
            false => Literal::splat(ty.shape(), rewriter.fact(result).as_constant()?),
        };
        Some((result, literal?))
    };
    let constants: Vec<(Value, Literal)> = function.results(root).filter_map(known).collect();
    constants.first()?;
    for (result, literal) in constants {
        let constant = rewriter.constant(root, literal);
        rewriter.replace_uses(result, constant);
    }
    rewriter.erase_if_dead(root);
    Some(())
}
