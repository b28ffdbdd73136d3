//! An axis, and how its positions are laid out over the machine.

use hlo_fusion::Layout;
use hlo_index::{Expr, Range, Var};

#[derive(Clone, Debug)]
pub struct Axis {
    /// The position, from zero to below the size.
    pub var: Var,
    pub layout: Layout,
    /// Which block along this axis, in terms of the grid.
    pub block: Expr,
    pub edge: Edge,
    /// How far before position zero the first tile starts. Less than the lanes, and the same in each of them.
    pub skew: Expr,
    /// Whether its loop is written out.
    pub is_unrolled: bool,
}

/// What becomes of a last tile that the axis does not fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// Its lanes past the end store nothing, and add nothing to a reduction.
    Mask,
    /// It moves back to end with the axis. Its first lanes store the same values again, and add nothing.
    Overlap,
    /// Its threads past the end skip the body. Each has one vector, which is inside or outside as a whole.
    Skip,
}

impl Axis {
    pub fn new(var: Var, layout: Layout, block: Expr) -> Self {
        Self { var, layout, block, edge: Edge::Mask, skew: 0.into(), is_unrolled: false }
    }

    /// A plain loop.
    pub fn serial(var: Var) -> Self {
        Self::new(var, Layout::serial(var.range.max + 1), 0.into())
    }

    pub fn size(&self) -> i64 {
        self.var.range.max + 1
    }

    /// How many tiles cover it.
    pub fn tiles(&self) -> i64 {
        self.layout.tiles(self.size())
    }

    /// Whether each thread has one vector of a tile, and that is never partly masked.
    pub fn has_whole_vectors(&self) -> bool {
        self.layout.repeats == 1 && self.size() % self.layout.lanes == 0 && !self.layout.is_ordered
    }

    /// The positions that its lanes take, masked ones included, in the blocks of the range `blocks`.
    pub fn reach(&self, blocks: Range) -> Range {
        let (rounds, tile) = (self.layout.rounds, self.layout.tile());
        let tiles = (blocks.max + 1) * rounds;
        let end = if self.layout.is_ordered { tiles } else { tiles.min(self.tiles()) } * tile;
        match self.edge {
            Edge::Mask => Range::new(blocks.min * rounds * tile - self.skew.range().max, end - 1),
            Edge::Overlap | Edge::Skip => Range::new(0, end.min(self.size()) - 1),
        }
    }
}
