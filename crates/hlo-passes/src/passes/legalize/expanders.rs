//! Upstream's passes that spell some ops in others.

use std::sync::LazyLock;

use hlo_ir::{Elementwise, Function, Location, Module, OpKind, Version};

use super::{Replacement, Result, chlo, formulas, lower, older};
use crate::pass::replace_if_valid;
use crate::rules::all_shape_rules;
use crate::{OptionInfo, OptionValue, Options, Pass, PassError, PassInfo, RuleSet, for_each_function};

pub const TARGET: OptionInfo = OptionInfo {
    name: "target",
    description: "A version of StableHLO, such as 1.0.0",
    default: OptionValue::text("current"),
};
const FAIL_ON_UNUSED: OptionInfo = OptionInfo {
    name: "fail-on-unused",
    description: "Fail on map and rng, which nothing replaces",
    default: OptionValue::Flag(true),
};

pub fn parse_target(text: &str) -> Result<Version, PassError> {
    text.parse().map_err(|why| PassError::new(&Location::default(), format!("the option `target` is wrong: {why}")))
}

pub fn expanders() -> [PassInfo; 4] {
    [
        PassInfo::new("chlo-legalize-to-stablehlo", "Spell each chlo op in StableHLO", &[], |_| Expander::Chlo),
        PassInfo::new(
            "stablehlo-complex-math-expander",
            "Spell complex exp, log, log1p and sqrt in real ops",
            &[],
            |_| Expander::ComplexMaths,
        ),
        PassInfo::new(
            "stablehlo-compatibility-expander",
            "Spell newer ops in those of an older StableHLO",
            const { &[TARGET] },
            |it| Expander::Compatibility(it.text(&TARGET)),
        ),
        PassInfo::new(
            "stablehlo-legalize-deprecated-ops",
            "Replace the ops that StableHLO is to drop",
            const { &[FAIL_ON_UNUSED] },
            |it| Expander::Deprecated { fails_on_unused: it.flag(&FAIL_ON_UNUSED) },
        ),
    ]
}

enum Expander {
    Chlo,
    ComplexMaths,
    Compatibility(String),
    Deprecated { fails_on_unused: bool },
}

impl Pass for Expander {
    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let expanded = match self {
            Self::Chlo => expanded(module, chlo::lower),
            Self::ComplexMaths => expanded(module, complex_maths),
            Self::Compatibility(target) => {
                let target = parse_target(target)?;
                expanded(module, |writer, kind| older::expand_for(module, writer, kind, target))
            }
            Self::Deprecated { fails_on_unused } => expanded(module, |writer, kind| match kind {
                OpKind::Map(_) | OpKind::Rng(_) if *fails_on_unused => {
                    Err("is deprecated, and nothing replaces it".into())
                }
                _ => older::lower_deprecated(writer, kind),
            }),
        }?;
        replace_if_valid(module, expanded)?;
        static EINSUM: LazyLock<RuleSet> = LazyLock::new(|| {
            let rules = all_shape_rules().into_iter().filter(|rule| rule.name == "einsum_as_dot");
            RuleSet::new(Vec::new(), rules.collect())
        });
        if matches!(self, Self::Deprecated { .. }) { EINSUM.run(module, options) } else { Ok(()) }
    }
}

/// A copy, so that an error leaves the module as it was.
fn expanded(
    module: &Module,
    rewrite: impl Fn(&mut Replacement, &OpKind) -> Result<()> + Sync,
) -> Result<Module, PassError> {
    let mut expanded = module.clone();
    for_each_function(&mut expanded, |function| {
        let first_new = function.ops_inserted();
        // An op may copy its regions, so those come first.
        Vec::from_iter(function.walk(function.body()))
            .into_iter()
            .rev()
            .try_for_each(|op| lower(function, op, &rewrite))?;
        erase_unused_since(function, first_new);
        Ok(())
    })?;
    Ok(expanded)
}

/// A formula computes some things that only other formulas need.
fn erase_unused_since(function: &mut Function, first: usize) {
    for op in Vec::from_iter(function.walk(function.body())).into_iter().rev() {
        let is_unused = function.results(op).all(|result| function.uses(result).is_empty());
        if hlo_ir::Id::index(op) >= first
            && is_unused
            && function.regions(op).is_empty()
            && function.results(op).len() == 1
            && function.kind(op).has(hlo_ir::Trait::Pure)
        {
            function.erase(op);
        }
    }
}

fn complex_maths(writer: &mut Replacement, kind: &OpKind) -> Result<()> {
    use Elementwise::*;
    let OpKind::Elementwise(op @ (Exponential | Log | LogPlusOne | Sqrt)) = kind else { return Ok(()) };
    let operand = writer.function.operands(writer.op)[0];
    if !writer.function.ty(operand).as_tensor().is_some_and(|ty| ty.element().is_complex()) {
        return Ok(());
    }
    formulas::expand(writer, *op, &[operand])?.map_or(Ok(()), |value| writer.replace(&[value]))
}
