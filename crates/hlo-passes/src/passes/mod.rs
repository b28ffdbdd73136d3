//! The passes, and the standard pipeline.

mod annotate_ranges;
mod bmm_alpha;
mod contract;
mod cse;
mod dce;
mod dead_arguments;
mod demand;
mod gemm_epilogue;
mod inline;
mod legalize;
mod loops;
mod physicalize;
mod refine_shapes;
mod strip_debuginfo;
mod symbol_dce;

use std::sync::LazyLock;

use hlo_ir::{FpMode, Module};

pub use self::legalize::{legalize, legalize_custom_calls};
pub use self::refine_shapes::{refine_shapes, takes_sizes};
pub use self::symbol_dce::keep_reached_from;
use crate::costed::{CostedPass, CostedRewrite};
use crate::rules::{all_rules, all_shape_rules, fold_rules, sign_rules, sign_shape_rules};
use crate::{OptionInfo, OptionValue, Options, Pass, PassError, PassInfo, RuleSet, Settings};

/// What `-O` runs. It ends at a fixed point, so running it again changes nothing.
pub const STANDARD_PIPELINE: &str =
    "repeat(inline,dce,symbol-dce,dead-arguments,cse,simplify,cse,loops,demand,contract)";

/// Upstream's names for its passes, each with the passes of ours that do that job. None changes a rounding.
pub const ALIASES: &[(&str, &str)] = &[
    ("canonicalize", "repeat(simplify{strict=true},dce)"),
    ("stablehlo-aggressive-simplification", "repeat(simplify{strict=true},dce)"),
    ("stablehlo-aggressive-folder", "fold{strict=true},dce"),
    ("stablehlo-target-independent-optimization", "repeat(simplify{strict=true},dce)"),
];

// Indexing the rules takes longer than optimizing a small module, so a process does it once.
static SIGN_SIMPLIFY: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(sign_rules(), sign_shape_rules()));
static FOLD: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(Vec::new(), fold_rules()));
static SIMPLIFY: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(all_rules(), all_shape_rules()));

const STRICT: OptionInfo = OptionInfo {
    name: "strict",
    description: "Rewrite as --fp=strict does, whatever the mode",
    default: OptionValue::Flag(false),
};

struct Rules {
    set: &'static RuleSet,
    is_strict: bool,
}

impl Rules {
    fn new(set: &'static RuleSet, settings: &Settings) -> Self {
        Self { set, is_strict: settings.flag(&STRICT) }
    }
}

impl Pass for Rules {
    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let fp = if self.is_strict { FpMode::Strict } else { options.fp };
        self.set.run(module, &Options { fp, ..options.clone() })
    }
}

/// The rewrites of the passes that decide by cost.
pub fn all_costed_rewrites() -> Vec<CostedRewrite> {
    [demand::REWRITES, contract::REWRITES, loops::REWRITES].concat()
}

/// Every pass that needs no target.
pub fn passes() -> Vec<PassInfo> {
    vec![
        PassInfo::new("inline", "Replace calls with the bodies of their callees", inline::OPTIONS, inline::Inline::new),
        PassInfo::new("cse", "Merge pure ops that compute the same value", &[], |_| cse::Cse),
        PassInfo::new("dce", "Erase pure ops whose results are unused", &[], |_| dce::Dce),
        PassInfo::new("symbol-dce", "Erase private functions that nothing names", &[], |_| symbol_dce::SymbolDce),
        PassInfo::new("dead-arguments", "Drop unused arguments and results of private functions", &[], |_| {
            dead_arguments::DeadArguments
        }),
        PassInfo::new("sign-simplify", "Remove negations, and logic that restores a sign", &[], |_| &*SIGN_SIMPLIFY),
        PassInfo::new("fold", "Compute what is known at compile time", &[STRICT], |settings| {
            Rules::new(&FOLD, settings)
        }),
        PassInfo::new("simplify", "Apply every rule, those of fold and sign-simplify too", &[STRICT], |settings| {
            Rules::new(&SIMPLIFY, settings)
        }),
        CostedPass::info("loops", "Hoist work out of loops, and batch their rounds", loops::run),
        CostedPass::info("demand", "Compute only the part of a value that is used", demand::run),
        CostedPass::info("contract", "Compute networks of products and sums in their cheapest order", contract::run),
        PassInfo::new(
            "refine-shapes",
            "Specialise to the shapes of the arguments",
            refine_shapes::OPTIONS,
            refine_shapes::RefineShapes::new,
        ),
        PassInfo::new("annotate-ranges", "Note on each op the values that it can give", &[], |_| {
            annotate_ranges::AnnotateRanges
        }),
        PassInfo::new("strip-debuginfo", "Make every location unknown", &[], |_| strip_debuginfo::StripDebugInfo),
        PassInfo::new("bmm-alpha", "Fold a matmul's constant scale into an hlo.gemm", &[], |_| bmm_alpha::BmmAlpha),
        PassInfo::new("gemm-epilogue", "Put a matmul and its bias and activation in an hlo.gemm", &[], |_| {
            gemm_epilogue::GemmEpilogue
        }),
        PassInfo::new("legalize", "Rewrite arith, shape, tensor and scf ops, and known custom calls", &[], |_| {
            legalize::Legalize
        }),
        PassInfo::new("physicalize", "Rewrite quantized types to their integers and scales", &[], |_| {
            physicalize::Physicalize
        }),
    ]
}
