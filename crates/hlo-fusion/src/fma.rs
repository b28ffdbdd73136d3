//! Contracts a multiply and an add into `stablehlo.fma`.
//!
//! It is decided once, on the whole module, and written in the IR. So a kernel rounds just where its decomposition
//! does, and a value has the same bits in every kernel that computes it.

use hlo_analysis::{Observers, uniform_constant};
use hlo_ir::{
    Definition, ElementType, Elementwise, FpMode, Function, Module, NewOp, Op, OpKind, Position, Symbol, Trait, Value,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::regions::control_regions;
use crate::role;

/// A search for a product gives up after this many values, and assumes that there is one.
const MAX_SEARCH: usize = 32;

/// Leaves the decompositions among `kernels` as they are. `fp` is not `strict`.
pub(crate) fn contract(
    module: &mut Module,
    kernels: &FxHashSet<Symbol>,
    last_bits: &FxHashMap<Symbol, Observers>,
    fp: FpMode,
) {
    module.par_functions_mut().filter(|function| !kernels.contains(function.name())).for_each(|function| {
        let ops = control_regions(function).into_iter().flat_map(|region| function.ops(region));
        let may_round = |sum: &Sum| fp == FpMode::Fast || !last_bits[function.name()].is_seen(function.result(sum.op));
        let sums: Vec<Sum> = ops.filter_map(|op| Sum::at(function, op)).filter(may_round).collect();
        sums.iter().for_each(|sum| sum.contract(function));
    });
}

/// An add or a subtract, of which just one operand is a product, and one that nothing else reads.
struct Sum {
    op: Op,
    /// Which operand that is.
    side: usize,
}

impl Sum {
    fn at(function: &Function, op: Op) -> Option<Self> {
        let OpKind::Elementwise(Elementwise::Add | Elementwise::Subtract) = function.kind(op) else { return None };
        let is_plain = |op: Op| function.op_attributes(op).is_empty() && role(function, op).is_ok();
        let is_private_product = |value: Value| {
            let product = function.defining_op(value).filter(|_| function.uses(value).len() == 1);
            product.is_some_and(|product| {
                *function.kind(product) == Elementwise::Multiply.into()
                    && function.parent(product) == function.parent(op)
                    && is_plain(product)
            })
        };
        let operands = function.operands(op);
        let side = operands.iter().position(|operand| is_private_product(*operand)).filter(|_| is_plain(op))?;
        // A narrower product is rounded to its type.
        let is_wide = matches!(function.tensor_type(operands[0]).element(), ElementType::F32 | ElementType::F64);
        // Adding +0 turns a product that underflows to -0 into +0, which an FMA does not.
        let is_zero = uniform_constant(function, operands[1 - side]).is_some_and(|addend| addend.to_f64() == 0.0);
        (is_wide && !is_zero && !may_be_product(function, operands[1 - side])).then_some(Self { op, side })
    }

    fn contract(&self, function: &mut Function) {
        let (operands, ty) = (function.operands(self.op), function.ty(function.result(self.op)).clone());
        let product = function.defining_op(operands[self.side]).expect("a multiply makes it");
        let mut terms = [function.operands(product)[0], function.operands(product)[1], operands[1 - self.side]];
        let (location, subtracts) =
            (function.op_location(self.op).clone(), *function.kind(self.op) == Elementwise::Subtract.into());
        let mut insert = |op: Elementwise, operands: &[Value]| {
            function.insert_value(Position::Before(self.op), NewOp::new(op, operands, [ty.clone()]).at(&location))
        };
        if subtracts {
            let negated = if self.side == 0 { 2 } else { 1 };
            terms[negated] = insert(Elementwise::Negate, &[terms[negated]]);
        }
        let fused = insert(Elementwise::Fma, &terms);
        function.replace_op(self.op, [fused]);
        function.erase(product);
    }
}

/// Whether an element of `addend` may be a rounded product. If that equals the other product, their difference must
/// be zero, and not the rounding error of one: `sqrt(a * a - b * b)` would be NaN at `a == b`.
fn may_be_product(function: &Function, addend: Value) -> bool {
    use Elementwise::*;
    let mut reached = vec![addend];
    for next in 0..MAX_SEARCH {
        let Some(&value) = reached.get(next) else { return false };
        let (op, index) = match function.definition(value) {
            Definition::Result { op, index } => (op, index as usize),
            Definition::Argument { region, index } => match function.owner(region) {
                Some(owner) => (owner, index as usize),
                None if function.is_public() => continue,
                None => return true,
            },
        };
        let (operands, regions) = (function.operands(op), function.regions(op));
        let sources = match function.kind(op) {
            OpKind::Elementwise(Divide | Multiply | Power | Square) => return true,
            OpKind::Elementwise(Abs | Clamp | Convert | Imag | Maximum | Minimum | Negate | Real | Select) => operands,
            OpKind::Elementwise(_) | OpKind::Compare(_) | OpKind::Constant(_) | OpKind::Iota(_) => &[],
            OpKind::While(_) => &[operands[index], function.returned(regions[1])[index]],
            OpKind::Reduce(_) => operands,
            kind if kind.has(Trait::MovesData) => operands,
            _ => return true,
        };
        let is_integral =
            |it: &Value| function.ty(*it).as_tensor().is_some_and(|ty| ty.element().integer_bounds().is_some());
        for source in sources.iter().filter(|source| !is_integral(source)).take(MAX_SEARCH) {
            reached.extend((!reached.contains(source)).then_some(source));
        }
    }
    true
}
