//! What a rule consists of.

use std::fmt;

use hlo_ir::{ElementClass, ElementType, FpMode, Value};

use super::{Pattern, Rewriter};

/// An identity between expressions whose values all have one element type, predicates aside.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: &'static str,
    /// The identity, and the input that would break it.
    pub doc: &'static str,
    pub pattern: Pattern,
    pub replacement: Pattern,
    pub classes: Vec<ElementClass>,
    /// Unless this is empty, the identity needs all the conditions of one of these lists.
    pub precondition: Vec<Vec<Condition>>,
    /// For a rule that is true anyway: whether it pays, as when it prepares for another.
    pub motive: Option<Condition>,
    pub author: Author,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The rule fires only where it adds no op and no cost.
    Project,
    /// The rule fires wherever it matches, in the modes from this one on, in which it passed its tests.
    User(FpMode),
}

impl Rule {
    pub fn accepts(&self, element: ElementType) -> bool {
        // A float with no NaN, or with no zero and no sign, obeys little algebra.
        let is_odd_float = element.is_float() && element.bits() < 8 || element == ElementType::F8E8M0FNU;
        // Users think of IEEE floats, and of integers that can hold their numbers.
        let is_narrow = element != ElementType::Bool && element.bits() < if element.is_float() { 16 } else { 8 };
        self.classes.contains(&element.class()) && !is_odd_float && (self.author == Author::Project || !is_narrow)
    }
}

/// A question about matched values.
#[derive(Clone, Debug)]
pub struct Condition {
    pub name: &'static str,
    /// Variables of the pattern, or `root` for the value to be replaced.
    pub arguments: Vec<&'static str>,
    pub holds: fn(&Rewriter, &[Value]) -> bool,
}

/// A condition before it has its arguments.
pub struct Predicate {
    pub name: &'static str,
    /// A capital takes only a constant.
    pub parameters: &'static [&'static str],
    pub holds: fn(&Rewriter, &[Value]) -> bool,
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.name, self.arguments.join(", "))
    }
}
