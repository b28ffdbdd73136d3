//! The loops that a fusion's work fits in, and when two fusions can share theirs.

use hlo_ir::Op;

use crate::cone::{Cone, MIN_RUN, Walk};
use crate::reads::{Read, Variables, element_count};
use crate::{Contraction, Standalone};

/// A row this long is walked several times by one team only if there are enough rows for all the others.
const SHORT_ROW: i64 = 1 << 14;
const MANY_ROWS: i64 = 64;

/// Each root of a fusion has an element for each row, or else one for each column of each row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Frame {
    pub rows: i64,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Each element is a row, and takes little work.
    Flat,
    /// Each element is a row, and takes a long loop that no other shares.
    Heavy,
    /// Each element is a row, and sums this many terms that lie far apart.
    Strided(i64),
    /// Reductions along rows of this many columns.
    Rows(i64),
}

impl Frame {
    /// The frame of a single root with its producers. `None` if it has no elements, or has launches of its own.
    pub fn of(cone: Cone, root: Op) -> Option<Self> {
        if Standalone::of(cone.function, root).is_some() {
            return None;
        }
        let kind = Contraction::of(cone.function, root).map_or(Kind::Flat, |it| match cone.walk(&it) {
            // An inner product reads each element once, as a reduction does.
            _ if it.is_dot() && it.element_count() > 1 => Kind::Heavy,
            Walk::Rows => Kind::Rows(it.term_count()),
            Walk::Columns => Kind::Strided(it.term_count()),
            Walk::Serial if it.term_count() < MIN_RUN => Kind::Flat,
            Walk::Serial => Kind::Heavy,
        });
        let rows = element_count(cone.function, cone.function.result(root));
        (rows > 0).then_some(Self { rows, kind })
    }

    pub fn terms(self) -> i64 {
        match self.kind {
            Kind::Flat | Kind::Heavy => 1,
            Kind::Strided(terms) | Kind::Rows(terms) => terms,
        }
    }

    /// The columns of a row that stays with one team, which can then walk it again with its sums in hand.
    fn resident_columns(self) -> Option<i64> {
        let Kind::Rows(columns) = self.kind else { return None };
        (columns <= SHORT_ROW || self.rows >= MANY_ROWS).then_some(columns)
    }

    pub fn shared_with(self, other: Self) -> Option<Self> {
        let (flat, frame) = if self.kind == Kind::Flat { (self, other) } else { (other, self) };
        let fits = match flat.kind {
            Kind::Flat => {
                flat.rows == frame.rows || frame.resident_columns().is_some_and(|it| it * frame.rows == flat.rows)
            }
            Kind::Heavy => false,
            Kind::Strided(_) | Kind::Rows(_) => flat == frame,
        };
        fits.then_some(frame)
    }

    /// Whether `reader`, with its `roots`, wants of the ops that `is_inside` names only what its own row has at hand.
    pub fn keeps_reads_local(self, reader: Cone, roots: &[Op], is_inside: impl Fn(Op) -> bool) -> bool {
        let (function, mut variables, columns) = (reader.function, Variables::default(), self.resident_columns());
        let (row, column) = (variables.below(self.rows), variables.below(columns.unwrap_or(1)));
        let full = row.clone() * columns.unwrap_or(1) + column;
        let starts = roots.iter().flat_map(|root| function.results(*root)).map(|result| {
            Read::at(function, result, if element_count(function, result) == self.rows { &row } else { &full })
        });
        let Some(reads) = reader.trace(starts, &mut variables) else { return false };
        let mut inner = reads.iter().filter(|(value, _)| function.defining_op(**value).is_some_and(&is_inside));
        inner.all(|(value, reads)| {
            let elements = element_count(function, *value);
            reads.iter().all(|read| {
                let is_repeated = read.count > 1.5 * elements as f64;
                match (read.position(function, *value), columns) {
                    (position, _) if elements == self.rows => position == row && (columns.is_some() || !is_repeated),
                    (position, Some(columns)) => position.floor_div(columns) == row && !is_repeated,
                    (_, None) => false,
                }
            })
        })
    }
}
