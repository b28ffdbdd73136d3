//! Every rule of the table, checked against the interpreter.

mod converts;

use hlo_ir::ElementType::{self, Bool, C64, F16, F32, I8, U8};
use hlo_ir::FpMode;
use hlo_passes::soundness::{Dice, Example, Rewritten, counterexample};
use hlo_passes::{Condition, Pattern, Rule, RuleSet, all_rules};
use rayon::prelude::*;

/// One type of each class. These get most of the examples.
const TYPICAL: [ElementType; 6] = [I8, F16, F32, U8, Bool, C64];
/// How many draws of constants and ranges a rule gets at a typical type, and at any other.
const DRAWS: [usize; 2] = [40, 6];
/// How many draws may go into finding one example of a rare kind.
const PATIENCE: usize = 20_000;
/// Enough inputs for every pair of 8-bit values. The first example of each type gets this many.
const EXHAUSTIVE: usize = 1 << 16;
const SAMPLED: usize = 400;

#[test]
fn every_rule_fires_and_keeps_the_result() {
    assert_no_faults(|rule| match &rule.precondition[..] {
        [] => check(rule, &[]).err().into_iter().collect(),
        alternatives => alternatives.iter().filter_map(|conditions| check(rule, conditions).err()).collect(),
    });
}

#[test]
fn every_condition_is_needed() {
    assert_no_faults(|rule| {
        let places = rule.precondition.iter().flat_map(|all| (0..all.len()).map(move |dropped| (all, dropped)));
        let is_idle = |(all, dropped): &(&Vec<Condition>, usize)| {
            let reckless = alone(rule, &[&all[..*dropped], &all[dropped + 1..]].concat());
            !typical_draws(rule).any(|example| {
                rewritten(&example, &reckless).is_some_and(|after| counterexample(&example, &after, all).is_some())
            })
        };
        places.filter(is_idle).map(|(all, dropped)| format!("holds without {}", all[dropped])).collect()
    });
}

fn assert_no_faults(faults_of: impl Fn(&Rule) -> Vec<String> + Sync) {
    let named =
        |rule: &Rule| faults_of(rule).iter().map(|fault| format!("{}: {fault}\n", rule.name)).collect::<String>();
    let faults: String = all_rules().par_iter().map(named).collect();
    assert!(faults.is_empty(), "\n{faults}");
}

/// With no conditions, every spelling must fire at every type. Otherwise some examples must.
fn check(rule: &Rule, conditions: &[Condition]) -> Result<(), String> {
    let (rules, spellings, mut dice) = (alone(rule, conditions), rule.pattern.spellings(), Dice::default());
    let agrees = |example: &Example, after: Rewritten| match counterexample(example, &after, conditions) {
        Some(difference) => Err(format!("in {:?}, {difference}\n{}", after.fp, hlo_syntax::print(&example.module))),
        None => Ok(()),
    };
    for &element in ElementType::ALL.iter().filter(|element| rule.accepts(**element)) {
        let is_fixed = conditions.is_empty() && !spellings.iter().any(has_constants);
        let draws = if is_fixed { 0 } else { DRAWS[usize::from(!TYPICAL.contains(&element))] };
        let mut rows = if element.bits() <= 8 || is_fixed { EXHAUSTIVE } else { SAMPLED };
        for (draw, spelling) in spellings.iter().cycle().take(spellings.len() + draws).enumerate() {
            let has_ranges = draw >= spellings.len() && !conditions.is_empty();
            let example = Example::draw([spelling, &rule.replacement], element, has_ranges, rows, &mut dice).unwrap();
            match rewritten(&example, &rules) {
                Some(after) => agrees(&example, after)?,
                None if conditions.is_empty() => {
                    return Err(format!("does not fire on\n{}", hlo_syntax::print(&example.module)));
                }
                None => continue,
            }
            rows = SAMPLED;
        }
    }
    let fired = typical_draws(rule).filter_map(|example| Some((rewritten(&example, &rules)?, example)));
    let checks: Result<Vec<()>, _> = fired.take(DRAWS[1]).map(|(after, example)| agrees(&example, after)).collect();
    if checks?.is_empty() { Err("never fires".to_owned()) } else { Ok(()) }
}

fn rewritten(example: &Example, rules: &RuleSet) -> Option<Rewritten> {
    example.rewritten(rules, FpMode::Strict).inspect(|after| hlo_ir::verify(&after.module).unwrap())
}

fn has_constants(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Constant(_))
        || matches!(pattern, Pattern::Op(_, parts) if parts.iter().any(has_constants))
}

fn typical_draws(rule: &Rule) -> impl Iterator<Item = Example> {
    let elements: Vec<_> = TYPICAL.into_iter().filter(|element| rule.accepts(*element)).collect();
    let (spellings, has_ranges, mut dice) = (rule.pattern.spellings(), true, Dice::default());
    (0..PATIENCE).map(move |_| {
        Example::draw([&dice.pick(&spellings), &rule.replacement], dice.pick(&elements), has_ranges, SAMPLED, &mut dice)
            .unwrap()
    })
}

/// The rule with just these conditions. Its motive is dropped: that bears on profit, not on truth.
fn alone(rule: &Rule, conditions: &[Condition]) -> RuleSet {
    RuleSet::new(vec![Rule { precondition: vec![conditions.to_vec()], motive: None, ..rule.clone() }], Vec::new())
}
