//! Integer ranges, and index expressions over bounded variables.
//!
//! Start at [`Expr`]: a sum of variables, floor divisions and remainders, each times a constant. An *index* is one
//! expression per axis, and an *index map* is a function from one index to another, such as [`reshape`].
//!
//! # Invariants
//!
//! - Expressions are simplified as they are built, so structural equality finds most equal indices.
//! - A simplification holds for every value in each variable's [`Range`], and arithmetic is exact: nothing wraps.
//! - Nothing here knows about ops.

mod constraint;
mod division;
mod expr;
mod layout;
mod range;

pub use constraint::Constraint;
pub use division::ceil_div;
pub use expr::{Atom, Expr, Var};
pub use layout::{delinearize, linearize, reshape};
pub use range::Range;
