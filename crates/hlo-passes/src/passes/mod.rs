//! The passes, and the standard pipeline.

mod annotate_ranges;
mod bmm_alpha;
mod composites;
mod contract;
mod cse;
mod dce;
mod dead_arguments;
mod demand;
mod gemm_epilogue;
mod inline;
mod legalize;
mod loops;
mod mhlo;
mod op_stats;
mod physicalize;
mod quantized_ops;
mod refine_shapes;
mod shardings;
mod signless;
mod simplify;
mod strip_debuginfo;
mod symbol_dce;
mod symbol_privatize;
mod vhlo;

pub use self::legalize::{legalize, legalize_custom_calls};
use self::refine_shapes::CheckAssertions;
pub use self::refine_shapes::{refine_shapes, takes_sizes};
use self::simplify::Rules;
pub use self::symbol_dce::keep_reached_from;
use self::symbol_privatize::SymbolPrivatize;
use crate::PassInfo;
use crate::costed::{CostedPass, CostedRewrite};

/// What `-O` runs. It ends at a fixed point, so running it again changes nothing.
pub const STANDARD_PIPELINE: &str =
    "legalize-mhlo,repeat(inline,dce,symbol-dce,dead-arguments,shardings,cse,simplify,cse,loops,demand,contract)";

/// The rewrites of the passes that decide by cost.
pub fn all_costed_rewrites() -> Vec<CostedRewrite> {
    [demand::REWRITES, contract::REWRITES, loops::REWRITES].concat()
}

/// Every pass that needs no target.
pub fn passes() -> Vec<PassInfo> {
    let mut passes = vec![
        PassInfo::new("inline", "Replace calls with the bodies of their callees", inline::OPTIONS, inline::Inline::new),
        PassInfo::new("cse", "Merge pure ops that compute the same value", &[], |_| cse::Cse),
        PassInfo::new("dce", "Erase pure ops whose results are unused", &[], |_| dce::Dce),
        PassInfo::new("symbol-dce", "Erase private functions that nothing names", &[], |_| symbol_dce::SymbolDce),
        PassInfo::new("dead-arguments", "Drop unused arguments and results of private functions", &[], |_| {
            dead_arguments::DeadArguments
        }),
        PassInfo::new("shardings", "Drop the sharding constraints that propagation would infer", &[], |_| {
            shardings::Shardings
        }),
        PassInfo::new("sign-simplify", "Remove negations, and logic that restores a sign", &[], |_| {
            &*simplify::SIGN_SIMPLIFY
        }),
        PassInfo::new("fold", "Compute what is known at compile time", simplify::OPTIONS, Rules::fold),
        PassInfo::new(
            "simplify",
            "Apply every rule, those of fold and sign-simplify too",
            simplify::OPTIONS,
            Rules::all,
        ),
        PassInfo::new(
            "apply-rules",
            "Apply only the rules of --rules",
            simplify::OPTIONS_WITHOUT_FOLDING,
            Rules::users,
        ),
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
        PassInfo::new("legalize-mhlo", "Rewrite the ops of mhlo as StableHLO", &[], |_| mhlo::LegalizeMhlo),
        PassInfo::new("symbol-privatize", "Make functions private", symbol_privatize::OPTIONS, SymbolPrivatize::new),
        PassInfo::new("print-op-stats", "Count the ops of each name", op_stats::OPTIONS, op_stats::OpStats::new),
        PassInfo::new(
            "stablehlo-check-shape-assertions",
            "Check and erase the assertions on sizes",
            CheckAssertions::OPTIONS,
            CheckAssertions::new,
        ),
        PassInfo::new("stablehlo-convert-to-signless", "Give unsigned integers signless types", &[], |_| {
            signless::Signless
        }),
    ];
    passes.extend(
        legalize::expanders()
            .into_iter()
            .chain(composites::passes())
            .chain(quantized_ops::passes())
            .chain(vhlo::passes()),
    );
    passes
}
