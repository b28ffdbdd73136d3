//! Conditions on indices.

use std::fmt;

use crate::{Expr, Range};

/// Says that `expr` lies in `range`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub expr: Expr,
    pub range: Range,
}

impl Constraint {
    /// That `position` is on an axis of `size` elements, of which there may be none.
    pub fn below(position: Expr, size: i64) -> Self {
        Self { expr: position, range: Range::new(0, size - 1) }
    }

    pub fn is_zero(expr: Expr) -> Self {
        Self { expr, range: Range::exactly(0) }
    }

    pub fn always_holds(&self) -> bool {
        self.range.covers(self.expr.range())
    }

    pub fn never_holds(&self) -> bool {
        self.range.min > self.range.max || !self.range.overlaps(self.expr.range())
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in [{}, {}]", self.expr, self.range.min, self.range.max)
    }
}
