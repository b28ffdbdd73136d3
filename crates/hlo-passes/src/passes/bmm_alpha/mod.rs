//! Folding the constant scales that follow a matrix product into an `hlo.gemm` composite.

mod decompositions;
mod gemm;

use hlo_analysis::{Detail, Effects, Observers, kernel_names};
use hlo_ir::{FpMode, Function, Module, NewOp, Op, Position, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub(super) use self::decompositions::{Decompositions, erase_unreached};
pub(super) use self::gemm::{Gemm, composite};
use crate::rewrite::erase_if_dead;
use crate::scaling::{CHANGES_ROUNDING, Scaling, keeps_overflow_and_underflow};
use crate::{Options, Pass, PassError};

pub struct BmmAlpha;

impl Pass for BmmAlpha {
    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let (effects, last_bits) = (Effects::of(module), Observers::of(module, Detail::LastBit, options.fp));
        let kernels = kernel_names(module);
        let outside_kernels = module.par_functions().filter(|function| !kernels.contains(function.name()));
        let folds: Vec<Fold> = outside_kernels
            .flat_map_iter(|function| {
                let fold = |op| Fold::at(module, function, op, &effects, &last_bits[function.name()], options);
                function.walk(function.body()).filter_map(fold)
            })
            .collect();

        let mut decompositions = Decompositions::among(module, &kernels);
        let mut superseded = FxHashSet::default();
        for fold in folds {
            let decomposition = decompositions.name_for(fold.gemm.decomposition(), module);
            let function = module.function_mut(&fold.function).expect("the fold was found in this function");
            superseded.extend(function.kind(fold.product).callee().cloned());
            fold.apply(function, decomposition, &effects);
        }
        erase_unreached(module, superseded);
        Ok(())
    }
}

/// A product and the scales in a row after it.
struct Fold {
    function: Symbol,
    product: Op,
    last_scale: Op,
    gemm: Gemm,
}

impl Fold {
    fn at(
        module: &Module,
        function: &Function,
        product: Op,
        effects: &Effects,
        last_bits: &Observers,
        options: &Options,
    ) -> Option<Self> {
        let mut gemm = Gemm::of(module, function, product).filter(|_| effects.is_pure(function, product))?;
        let mut last_scale = product;
        while let uses = function.uses(function.result(last_scale))
            && let Some(scaling) = uses.iter().find_map(|by| Scaling::of_use(function, *by))
        {
            let merged = match uses.len() {
                1 => fold_scale(&scaling, gemm.alpha, options.fp, last_bits.is_seen(function.result(scaling.op))),
                _ => Err("the product has another use"),
            };
            match merged {
                Ok(alpha) => (gemm.alpha, last_scale) = (alpha, scaling.op),
                Err(reason) => {
                    let message = format!("this scale is not folded into the matmul: {reason}");
                    options.journal.remark(function.op_location(scaling.op), message);
                    break;
                }
            }
        }
        (last_scale != product).then(|| Self { function: function.name().clone(), product, last_scale, gemm })
    }

    fn apply(&self, function: &mut Function, decomposition: Symbol, effects: &Effects) {
        let scaled = function.result(self.last_scale);
        let operands = function.operands(self.product);
        let composite = NewOp::new(self.gemm.composite(decomposition), operands, [function.ty(scaled).clone()]);
        let composite = composite.at(function.op_location(self.product));
        let result = function.insert_value(Position::Before(self.product), composite);
        function.replace_all_uses(scaled, result);
        erase_if_dead(function, self.last_scale, effects);
    }
}

/// The alpha that also does `scaling`, or why `fp` allows none.
fn fold_scale(scaling: &Scaling, alpha: f64, fp: FpMode, is_last_bit_seen: bool) -> Result<f64, &'static str> {
    let merged = scaling.merged_into(alpha)?;
    match fp {
        _ if scaling.merges_exactly_into(alpha) => Ok(merged),
        FpMode::Strict => Err(CHANGES_ROUNDING),
        FpMode::Safe if is_last_bit_seen => Err("the result reaches an op, such as a floor, that sees its last bit"),
        FpMode::Safe if !keeps_overflow_and_underflow(scaling.constant.ty(), None, alpha, scaling.factor()) => {
            Err("that could hide an overflow or an underflow")
        }
        FpMode::Safe | FpMode::Fast => Ok(merged),
    }
}
