//! The rule table: identities in `.rules` files, and rules that compute as functions. `tests/soundness` checks them.

mod algebra;
mod conditions;
mod control;
mod fold;
mod notation;
mod shape;
mod sign;

use self::algebra::{algebra_rules, algebra_shape_rules};
pub use self::fold::fold_rules;
pub use self::notation::RuleError;
pub(crate) use self::notation::{ParsedRule, intern, parse_pattern, parse_rules};
use self::shape::shape_rules;
pub(crate) use self::shape::{Movement, Node, Run, Shape, count, general_kind, place, shape_of};
pub use self::sign::{sign_rules, sign_shape_rules};
use crate::{Rule, ShapeRule};

fn table(files: &[&str]) -> Vec<Rule> {
    let rules = files.iter().flat_map(|text| {
        parse_rules(text).unwrap_or_else(|error| {
            let before = &text[..error.span.start as usize];
            let line = text.lines().nth(before.matches('\n').count()).unwrap_or_default();
            panic!("{} in the built-in rule `{line}`", error.message)
        })
    });
    rules.map(|parsed| parsed.rule).collect()
}

/// The rules of every pass.
pub fn all_rules() -> Vec<Rule> {
    [sign_rules(), algebra_rules()].concat()
}

/// The rules of every pass that are functions.
pub fn all_shape_rules() -> Vec<ShapeRule> {
    [fold_rules(), control::control_rules(), sign_shape_rules(), algebra_shape_rules(), shape_rules()].concat()
}
