//! Putting a matrix product and the ops after it in an `hlo.gemm` composite, which names them.

mod activation;
mod bias;
mod chain;
mod table;

use hlo_analysis::{Effects, kernel_names};
use hlo_ir::ops::Constant;
use hlo_ir::{
    Attribute, ElementType, Elementwise, Function, Literal, Module, NewOp, Op, OpKind, Position, Scalar, Symbol, Value,
};
use rustc_hash::FxHashSet;

use self::activation::constant;
use self::chain::{Chain, Search};
use super::bmm_alpha::{Decompositions, Gemm, composite, erase_unreached};
use super::inline::is_plain_function;
use crate::rewrite::erase_if_dead;
use crate::{Options, Pass, PassError};

pub struct GemmEpilogue;

impl Pass for GemmEpilogue {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let (effects, kernels) = (Effects::of(module), kernel_names(module));
        let (mut decompositions, mut inlined) = (Decompositions::among(module, &kernels), FxHashSet::default());
        let products = |function: &Function| {
            let is_product = |op: &Op| Gemm::of(module, function, *op).is_some() && effects.is_pure(function, *op);
            let products = Vec::from_iter(function.walk(function.body()).filter(is_product));
            (!products.is_empty() && !kernels.contains(function.name())).then(|| (function.clone(), products))
        };
        for (mut function, products) in Vec::from_iter(module.functions().filter_map(products)) {
            // One at a time, since two products may want the same sum.
            for product in products {
                let Some(gemm) = Gemm::of(module, &function, product) else { continue };
                let search = Search { module, function: &function, columns: gemm.columns() };
                let Some((name, chain)) = search.longest(product, gemm.alpha) else { continue };
                let decomposition = decompositions.name_for(outline(module, &function, &chain, &mut inlined), module);
                replace(&mut function, &chain, name, decomposition);
                erase_if_dead(&mut function, chain.last(), &effects);
            }
            module.insert(function);
        }
        erase_unreached(module, inlined);
        Ok(())
    }
}

fn replace(function: &mut Function, chain: &Chain, name: &str, decomposition: Symbol) {
    let (product, old) = (chain.ops[0], function.result(chain.last()));
    let element = function.tensor_type(function.result(product)).element();
    let [alpha, beta] = [chain.alpha, chain.beta].map(|scale| Scalar::from_f64(element, scale));
    let beta = (beta.to_f64() != 1.0).then(|| ("beta", Attribute::Scalar(beta.to_f64().into())));
    let attributes = beta.into_iter().chain([("epilogue", Attribute::string(name))]).collect();
    let new = NewOp::new(composite(alpha, attributes, decomposition), &chain.operands, [function.ty(old).clone()]);
    let result = function.insert_value(Position::Before(chain.last()), new.at(function.op_location(product)));
    function.replace_all_uses(old, result);
}

/// The ops of `chain` as they are, with their constants, and with the callees that it adds to `inlined`.
fn outline(module: &Module, function: &Function, chain: &Chain, inlined: &mut FxHashSet<Symbol>) -> Function {
    let constants = function.free_values(&chain.ops).into_iter().filter(|value| !chain.operands.contains(value));
    let inputs: Vec<Value> = chain.operands.iter().copied().chain(constants).collect();
    let mut outlined = function.outline("".into(), &inputs, &chain.ops, &[function.result(chain.last())]);
    let (body, start) = (outlined.body(), outlined.first_op(outlined.body()).expect("it has a product"));
    for (value, argument) in inputs.iter().zip(outlined.arguments(body).to_vec()).skip(chain.operands.len()) {
        let ty = function.tensor_type(*value);
        let value = constant(function, *value).and_then(|element| Literal::splat(ty.shape(), element));
        let new = NewOp::new(Constant { value: value.expect("the rest are constants") }, &[], [ty.clone().into()]);
        let splat = outlined.insert_value(Position::Before(start), new.at(function.op_location(chain.ops[0])));
        outlined.replace_all_uses(argument, splat);
    }
    outlined.retain_arguments(body, &vec![true; chain.operands.len()]);
    let mut pending = Vec::from_iter(outlined.ops(body));
    while let Some(op) = pending.pop() {
        if let Some(callee) = outlined.kind(op).callee().and_then(|name| module.function(name)) {
            inlined.insert(callee.name().clone());
            pending.extend(outlined.inline(op, callee));
        }
    }
    outlined
}

/// The function behind a call or a `chlo` composite, where inlining it loses nothing.
fn transparent_callee<'m>(module: &'m Module, kind: &OpKind) -> Option<&'m Function> {
    let is_opaque = matches!(kind, OpKind::Composite(composite) if !composite.name.starts_with("chlo."));
    module.function(kind.callee()?).filter(|callee| !is_opaque && is_plain_function(callee))
}

/// Whether `op` gives the elements of its operand in the same order.
fn is_reshaping(function: &Function, op: Op) -> bool {
    let count = |value: Value| function.tensor_type(value).element_count();
    match function.kind(op) {
        OpKind::Reshape(_) => true,
        OpKind::BroadcastInDim(broadcast) => {
            broadcast.broadcast_dimensions.is_sorted() && count(function.operands(op)[0]) == count(function.result(op))
        }
        _ => false,
    }
}

/// Whether `op` reshapes, or converts between floats that are fine enough for a model's activations.
fn keeps_numbers(function: &Function, op: Op) -> bool {
    let is_fine = |value: Value| {
        let element = function.tensor_type(value).element();
        element.is_float() && !is_coarse(element)
    };
    is_reshaping(function, op)
        || *function.kind(op) == Elementwise::Convert.into()
            && is_fine(function.operands(op)[0])
            && is_fine(function.result(op))
}

/// A trip through such a float is a function of its own, and no mere rounding.
fn is_coarse(element: ElementType) -> bool {
    element.is_float() && element.bits() < 16
}
