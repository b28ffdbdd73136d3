//! Algebraic rules as data, and the driver that applies them.

mod driver;
mod forms;
mod matching;
mod notation;
mod pattern;
mod regions;
mod rewriter;
mod rule;
mod shape_op;
mod shape_rule;

pub use self::driver::RuleSet;
pub use self::notation::RuleError;
pub(crate) use self::notation::{ParsedRule, intern, parse_pattern, parse_rules};
pub use self::pattern::{Head, Pattern};
pub(crate) use self::regions::{erase_unused, kept, retain_returned};
pub use self::rewriter::{Rewriter, erase_if_dead};
pub(crate) use self::rule::Predicate;
pub use self::rule::{Author, Condition, Rule};
pub use self::shape_op::ShapeOp;
pub use self::shape_rule::ShapeRule;
pub(crate) use self::shape_rule::shape_rules;
