//! Where a factor's elements lie in shared memory, so that neither filling nor reading it meets a bank conflict.

use hlo_fusion::{Engine, GpuTiling, Major, Side};
use hlo_index::{Expr, Range};
use hlo_tile::Dot;

use crate::Builder;
use crate::emitter::Emitter;
use crate::ir::{Address, BufferId, Prim, Space};

/// One pass over all the banks, and the widest row.
pub(super) const BANK_BYTES: i64 = 128;
/// The widest access of a thread, and a row of an `ldmatrix` matrix.
pub(super) const CHUNK_BYTES: i64 = 16;

/// The lines of one factor by one K block, once for each stage.
///
/// Rows run along the major axis. Longer ones than [`BANK_BYTES`] are cut into panels, which follow one another. Chunks of a
/// row are then swizzled by the row's number, as `wgmma` has it.
pub(super) struct SharedTile {
    pub side: Side,
    pub major: Major,
    pub prim: Prim,
    pub buffer: BufferId,
    /// The length of a whole row, and how many there are.
    pub length: i64,
    pub rows: i64,
    /// Whether `mma.sync` needs it transposed, which `ldmatrix` does only for 16-bit elements, so threads read it by words.
    pub is_read_by_words: bool,
    first: i64,
    stages: i64,
}

impl SharedTile {
    pub fn pair(k: &Builder, dot: &Dot, tiling: &GpuTiling) -> [Self; 2] {
        let stages = if tiling.is_persistent { tiling.stages } else { tiling.stages.min(tiling.k_blocks(dot.size)) };
        let mut end = 0;
        [Side::Left, Side::Right].map(|side| {
            let (major, lines) = (tiling.majors[side as usize], tiling.size[side as usize]);
            let (prim, first) = (Prim::of(tiling.arithmetic.factors[side as usize]), end);
            end += stages * lines * tiling.depth;
            let (length, rows) = if major == Major::K { (tiling.depth, lines) } else { (lines, tiling.depth) };
            let is_read_by_words = tiling.engine == Engine::Mma && major == Major::Mn && prim.bytes() != 2;
            let buffer = k.buffer(Space::Arena, prim, end);
            Self { side, major, prim, buffer, length, rows, is_read_by_words, first, stages }
        })
    }

    /// How many elements `bytes` hold.
    pub fn elements_in(&self, bytes: i64) -> i64 {
        bytes / i64::from(self.prim.bytes())
    }

    /// Where the tile of `k_block` has the element at `line` and `depth`. A run stays together within its chunk.
    pub fn offset(&self, emitter: &Emitter, k_block: &Expr, line: &Expr, depth: &Expr) -> Expr {
        let row_bytes = self.width() * i64::from(self.prim.bytes());
        // A warp that reads by words takes 32 bytes from each of four rows, which are a word's elements apart.
        let (unit_bytes, places, key_bytes) = match self.is_read_by_words {
            true => (2 * CHUNK_BYTES, 4, BANK_BYTES.max(self.elements_in(4) * row_bytes)),
            false => (CHUNK_BYTES, row_bytes / CHUNK_BYTES, BANK_BYTES),
        };
        let (plain, unit, units_to_key) =
            (self.plain(line, depth), self.elements_in(unit_bytes), key_bytes / unit_bytes);
        let (units, period) = (plain.floor_div(unit), units_to_key * places);
        let low = emitter.index(&units.modulo(period));
        let moved = emitter.variable(low ^ (low >> i64::from(units_to_key.ilog2())), Range::below(period));
        self.start(k_block) + (units.floor_div(period) * period + moved) * unit + plain.modulo(unit)
    }

    /// Where that element would be without the swizzle, for hardware that applies it itself.
    pub fn plain_offset(&self, k_block: &Expr, line: &Expr, depth: &Expr) -> Expr {
        self.start(k_block) + self.plain(line, depth)
    }

    pub fn address(&self, emitter: &Emitter, offset: &Expr) -> Address {
        emitter.k.address(self.buffer, emitter.index(offset), offset.known_divisor()).0
    }

    fn start(&self, k_block: &Expr) -> Expr {
        k_block.modulo(self.stages) * (self.length * self.rows) + self.first
    }

    fn plain(&self, line: &Expr, depth: &Expr) -> Expr {
        let (row, along) = if self.major == Major::K { (line, depth) } else { (depth, line) };
        (along.floor_div(self.width()) * self.rows + row.clone()) * self.width() + along.modulo(self.width())
    }

    /// Of a panel.
    pub fn width(&self) -> i64 {
        self.length.min(self.elements_in(BANK_BYTES))
    }
}
