//! Identities of elementwise ops.

mod complex;
mod convert;
mod narrow;

use crate::{Rule, ShapeRule};

pub fn algebra_rules() -> Vec<Rule> {
    super::table(&[
        include_str!("arithmetic.rules"),
        include_str!("chains.rules"),
        include_str!("division.rules"),
        include_str!("functions.rules"),
        include_str!("logic.rules"),
        include_str!("order.rules"),
        include_str!("select.rules"),
    ])
}

/// Those that change the element type, and so are functions.
pub fn algebra_shape_rules() -> Vec<ShapeRule> {
    [convert::rules(), complex::rules(), narrow::rules()].concat()
}
