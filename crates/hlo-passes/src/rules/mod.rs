//! The rule table. `tests/soundness` checks every entry against the interpreter.

mod algebra;
mod conditions;
mod control;
mod fold;
mod shape;
mod sign;

use hlo_ir::ElementClass::{self, Bool, Complex, Float, Signed, Unsigned};

use self::algebra::{algebra_rules, algebra_shape_rules};
pub use self::fold::fold_rules;
use self::shape::shape_rules;
pub(crate) use self::shape::{Movement, Node, Run, Shape, count, place, shape_of};
pub use self::sign::{sign_rules, sign_shape_rules};
use crate::{Rule, ShapeRule};

const EVERY_CLASS: &[ElementClass] = &[Bool, Signed, Unsigned, Float, Complex];
const ORDERED: &[ElementClass] = &[Bool, Signed, Unsigned, Float];
const BITS: &[ElementClass] = &[Bool, Signed, Unsigned];
const BOOLEANS: &[ElementClass] = &[Bool];
const INTEGERS: &[ElementClass] = &[Signed, Unsigned];
const FLOATS: &[ElementClass] = &[Float];
const NUMBERS: &[ElementClass] = &[Signed, Unsigned, Float, Complex];
const REALS: &[ElementClass] = &[Signed, Unsigned, Float];
/// The types in which `abs` keeps the type and `x < 0` can hold.
const SIGNED_REALS: &[ElementClass] = &[Signed, Float];

/// The rules of every pass.
pub fn all_rules() -> Vec<Rule> {
    [sign_rules(), algebra_rules()].concat()
}

/// The rules of every pass that are functions.
pub fn all_shape_rules() -> Vec<ShapeRule> {
    [fold_rules(), control::control_rules(), sign_shape_rules(), algebra_shape_rules(), shape_rules()].concat()
}
