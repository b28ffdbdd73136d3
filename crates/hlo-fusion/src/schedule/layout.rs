//! How the positions along one axis are spread over a machine.

use hlo_index::ceil_div;

/// A position has five digits. From the slowest: the block, the round of a loop, the repeat, the thread and the lane.
///
/// The last three make a tile. A thread holds all of its repeats and lanes in registers at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub rounds: i64,
    pub repeats: i64,
    /// A power of two.
    pub threads: i64,
    /// How far apart, in a block, two neighbours among those threads are.
    pub thread_stride: i64,
    pub lanes: i64,
    /// Where several axes have lanes, those of the highest rank are neighbours in a vector.
    pub rank: u8,
    /// Whether each thread takes a stretch of its own, with its rounds inside that, so that terms stay in order.
    pub is_ordered: bool,
    /// Whether the tiles cover `lanes - 1` more positions than there are, so that they can be moved into alignment.
    pub has_slack: bool,
}

impl Layout {
    /// One position in each of `rounds`.
    pub fn serial(rounds: i64) -> Self {
        Self {
            rounds,
            repeats: 1,
            threads: 1,
            thread_stride: 1,
            lanes: 1,
            rank: 0,
            is_ordered: false,
            has_slack: false,
        }
    }

    pub fn tile(self) -> i64 {
        self.repeats * self.threads * self.lanes
    }

    /// How many tiles cover an axis of `size`.
    pub fn tiles(self, size: i64) -> i64 {
        ceil_div(size + if self.has_slack { self.lanes - 1 } else { 0 }, self.tile())
    }

    pub fn blocks(self, size: i64) -> i64 {
        ceil_div(self.tiles(size), self.rounds)
    }

    /// The bits of a thread's number that give its place along the axis.
    pub fn thread_bits(self) -> i64 {
        (self.threads - 1) * self.thread_stride
    }
}
