//! How the host cuts a matrix product into blocks for its cores, its caches and its registers.

use hlo_index::ceil_div;
use hlo_ir::ElementType;

use super::grouping::Grouping;
use super::pieces::Pieces;

/// Of one of AMX's tiles. A register tile is up to two of them by two.
pub(super) const AMX_ROWS: i64 = 16;

/// A tile of accumulators, one strip of rows by `tile_vectors` vectors of columns, is held in registers. Each step
/// multiplies vectors of the right factor by broadcast scalars of the left one. A task has a block of tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostBlocking {
    pub accumulator: ElementType,
    pub has_fma: bool,
    /// With one, both factors are packed, and each step of a K block is a word of terms. Otherwise it is one term.
    pub grouping: Option<Grouping>,
    pub strips: Pieces,
    pub vectors: Pieces,
    pub tile_vectors: i64,
    /// The terms that are summed in registers before they join the accumulators in memory.
    pub k_blocks: Pieces,
    /// The axes of the steps of one K block, along each of which both factors have one stride.
    pub k_shape: Vec<i64>,
    /// Of the left factor and the right one.
    pub packing: [Packing; 2],
    /// Whether the epilogue's lanes lie along the rows, as the result's elements then do.
    pub is_transposed: bool,
    /// The batches, the strips and the tiles of one task.
    pub block: [i64; 3],
    /// If there are several, each sums its share of the K blocks into scratch memory.
    pub parts: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// The innermost loop reads the factor where it lies.
    None,
    /// In vectors of neighbouring rows or columns.
    AlongMn,
    /// In vectors of `lanes` successive steps, which cross no multiple of `run` in a K block.
    AlongK { run: i64, lanes: i64 },
}

impl HostBlocking {
    /// Of a register. Those past the columns of a vector are idle.
    pub fn lanes(&self) -> i64 {
        (self.vectors.size as u64).next_power_of_two() as i64
    }

    /// The terms of one step.
    pub fn group(&self) -> i64 {
        self.grouping.map_or(1, Grouping::size)
    }

    /// Of a K block.
    pub fn steps(&self) -> i64 {
        self.k_blocks.size / self.group()
    }

    pub fn is_in_amx(&self) -> bool {
        self.grouping.is_some_and(|it| it.is_in_amx)
    }

    /// The rows and the steps that one AMX instruction takes. They divide a strip and a K block.
    pub fn amx_shape(&self) -> [i64; 2] {
        [self.strips.size, self.steps()].map(|all| (1..=AMX_ROWS).rfind(|part| all % part == 0).unwrap_or(1))
    }

    pub fn tiles(&self) -> i64 {
        ceil_div(self.vectors.count(), self.tile_vectors)
    }

    /// The K blocks of each part but the last.
    pub fn part_blocks(&self) -> i64 {
        ceil_div(self.k_blocks.count(), self.parts)
    }

    /// How many tasks there are along the batches, the parts, the rows and the columns.
    pub fn grid(&self, batches: i64) -> [i64; 4] {
        let [down, across] = [ceil_div(self.strips.count(), self.block[1]), ceil_div(self.tiles(), self.block[2])];
        [ceil_div(batches, self.block[0]), self.parts, down, across]
    }

    /// The loops of a K block, from the outermost in, each with its trip count and its step. The longest is innermost.
    pub fn k_loops(&self) -> Vec<(i64, i64)> {
        if !self.packing.contains(&Packing::None) {
            return vec![(self.steps(), 1)];
        }
        let step = |axis: usize| self.k_shape[axis + 1..].iter().product();
        let mut loops: Vec<_> = self.k_shape.iter().enumerate().map(|(axis, size)| (*size, step(axis))).collect();
        let longest = (0..loops.len()).max_by_key(|axis| loops[*axis].0).expect("a K block has an axis");
        loops[longest..].rotate_left(1);
        loops
    }
}
