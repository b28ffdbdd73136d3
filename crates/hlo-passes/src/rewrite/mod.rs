//! Algebraic rules as data, and the editing that they do.

mod pattern;
mod regions;
mod rewriter;
mod rule;
mod shape_op;
mod shape_rule;

pub use self::pattern::{Head, Pattern};
pub(crate) use self::regions::{erase_unused, kept, retain_returned};
pub(crate) use self::rewriter::Analyses;
pub use self::rewriter::{FoldLimits, Rewriter, erase_if_dead};
pub(crate) use self::rule::Predicate;
pub use self::rule::{Author, Condition, Rule};
pub use self::shape_op::ShapeOp;
pub(crate) use self::shape_op::is_sum;
pub use self::shape_rule::ShapeRule;
pub(crate) use self::shape_rule::shape_rules;
