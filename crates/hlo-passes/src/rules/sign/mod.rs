//! The rules of `sign-simplify`.

mod linear;

pub use self::linear::rules as sign_shape_rules;
use crate::Rule;

pub fn sign_rules() -> Vec<Rule> {
    super::table(&[include_str!("restore.rules"), include_str!("negation.rules"), include_str!("functions.rules")])
}
