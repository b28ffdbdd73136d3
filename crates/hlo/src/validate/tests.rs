//! Validation against rewrites that are planted to be wrong.

use hlo_ir::{ElementClass, FpMode};
use hlo_passes::{Author, Head, PassInfo, PassManager, Pattern, Rule, RuleSet};
use miette::Diagnostic;

use crate::{Module, Result};

const TEXT: &str = "func.func @main(%x: tensor<2xf32> RANGE) -> tensor<2xf32> {
  %0 = stablehlo.negate %x : tensor<2xf32>
  %1 = stablehlo.negate %0 : tensor<2xf32>
  %2 = stablehlo.subtract %1, %1 : tensor<2xf32>
  %3 = stablehlo.negate %2 : tensor<2xf32>
  %4 = stablehlo.negate %3 : tensor<2xf32>
  return %4 : tensor<2xf32>
}";

/// `x - x = 0` is wrong for NaN and the infinities. Right rewrites come before and after it.
fn validate_planted_rule(range: &str, fp: FpMode) -> Result<()> {
    let (op, x) = (|name, operands| Pattern::Op(Head::named(name).unwrap(), operands), Pattern::Variable("x"));
    let rule = |name, pattern, replacement| {
        let classes = &[ElementClass::Float];
        Rule {
            name,
            doc: "",
            pattern,
            replacement,
            classes: classes.to_vec(),
            precondition: Vec::new(),
            motive: None,
            author: Author::Project,
        }
    };
    let rules = vec![
        rule("right", op("negate", vec![op("negate", vec![x.clone()])]), x.clone()),
        rule("planted", op("subtract", vec![x.clone(), x]), Pattern::Number(0.0)),
    ];
    let mut registry = hlo_passes::passes();
    registry.push(PassInfo::new("plant", "", &[], move |_| RuleSet::new(rules.clone(), Vec::new())));
    let manager = PassManager::parse("cse,repeat(plant,dce)", &registry).unwrap();
    let options = hlo_passes::Options { fp, ..Default::default() };
    let before = Module::parse("in.mlir", TEXT.replace("RANGE", range))?;
    let mut after = before.ir.clone();
    assert_eq!(manager.run(&mut after, &options).unwrap().rule_counts["planted"], 1);
    super::validate(&manager, &options, &before, &after)
}

#[test]
fn a_wrong_rule_is_named_with_its_place_and_input() {
    for fp in [FpMode::Strict, FpMode::Safe] {
        let error = validate_planted_rule("", fp).unwrap_err();
        let expected = "the rule `planted` of `plant` changes what `@main` computes: in result 0, element";
        assert!(error.message().starts_with(expected) && error.message().contains("is 0.0, not NaN"), "{error}");
        assert_eq!(error.position().unwrap().line, 4);
        assert!(error.help().unwrap().to_string().starts_with("input 0: dense<"));
    }
}

#[test]
fn inputs_stay_within_what_the_mode_and_the_user_assume() {
    validate_planted_rule("", FpMode::Fast).unwrap();
    validate_planted_rule("{hlo.range = [5.0, 9.0]}", FpMode::Safe).unwrap();
}

/// Whether validation in `safe` objects to what `passes` make of `text` in the mode `fp`.
fn objects_to(text: &str, passes: &str, fp: FpMode) -> bool {
    let before = Module::parse("in.mlir", text).unwrap();
    let (manager, mut after) = (PassManager::parse(passes, &hlo_passes::passes()).unwrap(), before.ir.clone());
    manager.run(&mut after, &hlo_passes::Options { fp, ..Default::default() }).unwrap();
    super::first_failure(&before, &after, FpMode::Safe).unwrap().is_some()
}

/// `fast` makes the rewrite that each of these traps is for.
#[test]
fn merged_scales_and_a_lost_sign_of_zero_are_caught() {
    for trap in ["scales_before_floor", "scales_hide_overflow", "alpha_opposite_scales", "returned_zero_canonical"] {
        let path = format!("{}/../../testdata/traps/{trap}.mlir", env!("CARGO_MANIFEST_DIR"));
        let (text, passes) = (std::fs::read_to_string(path).unwrap(), "bmm-alpha,simplify,dce");
        assert!(objects_to(&text, passes, FpMode::Fast), "{trap}");
        assert!(!objects_to(&text, passes, FpMode::Safe), "{trap}");
    }
}

#[test]
fn merged_scales_are_caught_just_where_more_than_a_last_bit_changes() {
    let cases = [
        ("3.0", "5.0", "negate", false),
        ("0.3", "0.7", "tanh", false),
        ("2.0", "0.25", "negate", true),
        ("1.0e-30", "1.0e20", "negate", true),
        ("3.0", "1.7", "ceil", true),
        ("0.1", "0.7", "round_nearest_even", true),
    ];
    for ((first, second, last, is_wrong), size) in cases.into_iter().flat_map(|case| [(case, 4), (case, 1000)]) {
        let text = format!(
            "!t = tensor<{size}xf32>
            func.func @main(%x: !t) -> !t {{
              %a = stablehlo.constant dense<{first}> : !t
              %b = stablehlo.constant dense<{second}> : !t
              %0 = stablehlo.multiply %x, %a : !t
              %1 = stablehlo.multiply %0, %b : !t
              %2 = stablehlo.{last} %1 : !t
              return %2 : !t
            }}"
        );
        assert_eq!(objects_to(&text, "simplify,dce", FpMode::Fast), is_wrong, "{text}");
    }
}
