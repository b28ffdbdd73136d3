//! An axis cut into pieces of one size, so that no edge needs code of its own.

use hlo_index::ceil_div;

/// `extent` is cut into runs, and each run into pieces. The last piece of a run moves back to end with it, and so may
/// overlap the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pieces {
    pub extent: i64,
    pub run: i64,
    pub size: i64,
}

impl Pieces {
    /// In pieces of `size`, or whole runs if those are shorter.
    pub fn new(extent: i64, run: i64, size: i64) -> Self {
        Self { extent, run, size: size.min(run) }
    }

    pub fn in_run(self) -> i64 {
        ceil_div(self.run, self.size)
    }

    pub fn count(self) -> i64 {
        self.extent / self.run * self.in_run()
    }

    /// What every piece starts at a multiple of.
    pub fn alignment(self) -> i64 {
        gcd(self.run, self.size)
    }
}

pub(super) fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The size of each of the fewest equal shares of `total` that are at most `most`.
pub(super) fn balanced(total: i64, most: i64) -> i64 {
    ceil_div(total, ceil_div(total, most.max(1)))
}
