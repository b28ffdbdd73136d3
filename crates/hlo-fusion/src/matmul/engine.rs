//! The three ways in which a GPU multiplies tiles, and the shapes that suit each.

/// What multiplies the tiles in shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Each thread, in its own registers. A warp is 4 threads along the rows by 8 along the columns.
    Threads,
    /// `mma.sync`.
    Mma,
    /// In warpgroups of four warps that have 16 rows each.
    Wgmma,
}

impl Engine {
    /// The rows and columns of a tile, and its warps along each.
    pub(super) fn shapes(self) -> &'static [([i64; 2], [i64; 2])] {
        match self {
            Self::Threads => &[
                ([128, 128], [4, 2]),
                ([128, 64], [4, 2]),
                ([64, 64], [4, 2]),
                ([64, 32], [4, 1]),
                ([32, 32], [4, 1]),
                ([16, 64], [2, 2]),
                ([16, 32], [2, 1]),
            ],
            Self::Mma => &[
                ([128, 256], [2, 4]),
                ([128, 128], [2, 4]),
                ([128, 64], [4, 2]),
                ([64, 128], [2, 4]),
                ([64, 64], [2, 2]),
                ([128, 32], [4, 1]),
                ([32, 128], [1, 4]),
                ([32, 64], [2, 2]),
                ([32, 32], [2, 2]),
                ([16, 128], [1, 4]),
                ([16, 64], [1, 4]),
                ([16, 32], [1, 2]),
            ],
            Self::Wgmma => &[
                ([128, 256], [8, 1]),
                ([128, 128], [8, 1]),
                ([128, 64], [8, 1]),
                ([64, 256], [4, 2]),
                ([64, 128], [4, 2]),
                ([64, 64], [4, 1]),
            ],
        }
    }
}
