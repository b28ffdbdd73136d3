//! Where a factor's elements lie in shared memory, so that neither filling nor reading it meets a bank conflict.

use hlo_fusion::{Engine, GpuTiling, Major, Side};
use hlo_index::{Expr, Range};
use hlo_tile::Dot;

use crate::Builder;
use crate::emitter::Emitter;
use crate::ir::{Address, BufferId, Prim, SharedMatrix, Space};

/// One pass over all the banks, and the widest row.
pub(crate) const BANK_BYTES: i64 = 128;
/// The widest access of a thread, and a row of an `ldmatrix` matrix.
pub(crate) const CHUNK_BYTES: i64 = 16;

/// The lines of one factor by one K block, once for each stage.
///
/// Rows run along the major axis. Longer ones than [`BANK_BYTES`] are cut into panels, which follow one another. Chunks of a
/// row are then swizzled by the row's number, as `wgmma` has it.
pub(crate) struct SharedTile {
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
        Side::BOTH.map(|side| {
            let (prim, major) = (Prim::of(tiling.arithmetic.factors[side as usize]), tiling.majors[side as usize]);
            let is_read_by_words = tiling.engine == Engine::Mma && major == Major::Mn && prim.bytes() != 2;
            let size = [stages, tiling.size[side as usize], tiling.depth];
            Self { is_read_by_words, ..Self::new(k, side, (prim, major), size, &mut end) }
        })
    }

    /// It starts at the byte `end` of the arena, and moves that on.
    pub fn new(
        k: &Builder,
        side: Side,
        (prim, major): (Prim, Major),
        [stages, lines, depth]: [i64; 3],
        end: &mut i64,
    ) -> Self {
        let first = *end / i64::from(prim.bytes());
        *end += stages * lines * depth * i64::from(prim.bytes());
        let (length, rows) = if major == Major::K { (depth, lines) } else { (lines, depth) };
        let buffer = k.buffer(Space::Arena, prim, first + stages * lines * depth);
        Self { side, major, prim, buffer, length, rows, is_read_by_words: false, first, stages }
    }

    pub fn stage_bytes(&self) -> i64 {
        self.length * self.rows * i64::from(self.prim.bytes())
    }

    /// What a `wgmma` reads from a line and a depth on. It sums over the depths, or with [`Major::Mn`] over the lines.
    pub fn matrix(&self, emitter: &Emitter, k_block: &Expr, [line, depth]: [Expr; 2], terms: Major) -> SharedMatrix {
        let start = self.address(emitter, &self.plain_offset(k_block, &line, &depth));
        SharedMatrix { start, panel_bytes: (self.major != terms).then_some((self.rows * BANK_BYTES) as u32) }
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
