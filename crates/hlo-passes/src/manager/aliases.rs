//! Upstream's names for the passes whose job one of ours does.

use crate::{FoldLimits, OptionInfo, OptionValue};

pub struct Alias {
    pub name: &'static str,
    /// A pipeline, in which `$name` is the value of that option. None changes a rounding.
    pub meaning: &'static str,
    pub options: &'static [OptionInfo],
}

const CANONICALIZER: &[OptionInfo] = &[
    OptionInfo::without_effect("top-down", OptionValue::Flag(true)),
    OptionInfo::without_effect("region-simplify", OptionValue::text("normal")),
    OptionInfo::without_effect("max-iterations", OptionValue::text("10")),
    OptionInfo::without_effect("max-num-rewrites", OptionValue::text("-1")),
    OptionInfo::without_effect("test-convergence", OptionValue::Flag(false)),
    OptionInfo::without_effect("cse-between-iterations", OptionValue::Flag(false)),
    OptionInfo::without_effect("disable-patterns", OptionValue::text("")),
    OptionInfo::without_effect("enable-patterns", OptionValue::text("")),
];

const OPTIMIZER: &[OptionInfo] = &[
    OptionInfo {
        name: "fold-op-element-limit",
        description: "The most elements in a constant that folding makes",
        default: OptionValue::Count(FoldLimits::DEFAULT.elements),
    },
    OptionInfo::without_effect("optimize-float", OptionValue::Flag(true)),
    OptionInfo::without_effect("assume-no-undeclared-side-effects", OptionValue::Flag(false)),
];

const TYPES: &[OptionInfo] =
    &[OptionInfo { name: "types", description: "The type of each argument", default: OptionValue::text("") }];

const SIMPLIFY: &str = "repeat(simplify{strict=true,max-elements=$fold-op-element-limit},dce)";
const REFINE: &str = "refine-shapes{keep-assertions=true}";

const fn alias(name: &'static str, meaning: &'static str, options: &'static [OptionInfo]) -> Alias {
    Alias { name, meaning, options }
}

pub const ALIASES: &[Alias] = &[
    alias("canonicalize", "repeat(simplify{strict=true},dce)", CANONICALIZER),
    alias("sccp", "fold{strict=true},dce", &[]),
    alias("stablehlo-aggressive-simplification", SIMPLIFY, OPTIMIZER),
    alias("stablehlo-aggressive-folder", "fold{strict=true,max-elements=$fold-op-element-limit},dce", OPTIMIZER),
    alias("stablehlo-target-independent-optimization", SIMPLIFY, OPTIMIZER),
    alias("stablehlo-refine-arguments", "refine-shapes{keep-assertions=true,types=$types}", TYPES),
    alias("stablehlo-refine-shapes", REFINE, &[]),
    alias("stablehlo-canonicalize-dynamism", REFINE, &[]),
    alias("shape-legalize-to-stablehlo", "legalize", &[]),
    alias("stablehlo-legalize-quant-to-math", "physicalize", &[]),
    alias("hlo-legalize-to-stablehlo", "legalize-mhlo", &[]),
];
