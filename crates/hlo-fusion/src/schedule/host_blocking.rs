//! How the host cuts a matrix product into blocks for its cores, its caches and its registers.

use hlo_index::ceil_div;

use crate::Product;

/// The most terms between two visits to a sum, such that a strip of the left factor stays in the first cache.
const MAX_DEPTH: i64 = 256;
/// Past this many K blocks, their sums are added in groups, so that rounding errors do not build up.
const MAX_ADDED_BLOCKS: i64 = 64;
/// A packed block of the right factor fills about half of a small second cache.
const RIGHT_BYTES: i64 = 256 << 10;
/// With the packed block, the unfinished sums stay well inside a thread's stack.
const SUMS_BYTES: i64 = 512 << 10;
/// Packing an element takes about as long as this many of its multiplications.
const PACKING_COST: i64 = 12;
/// Handing out a task takes about as long as this many multiplications.
const TASK_COST: i64 = 1 << 15;

/// Columns are counted in slots of one vector each. A tile of sums is held in registers, and a task has a block of tiles.
#[derive(Clone, Copy, Debug)]
pub struct HostBlocking {
    pub lanes: u32,
    /// No slot spans two runs of this many columns, so the last slot of each may have idle lanes.
    pub run: i64,
    pub slots: i64,
    pub tile_rows: i64,
    pub tile_slots: i64,
    pub block_rows: i64,
    pub block_slots: i64,
    /// How many terms are packed at a time: a multiple of `lanes`.
    pub block_depth: i64,
    /// For a long depth, how many K blocks are summed before that sum joins the total.
    pub group: Option<i64>,
}

impl HostBlocking {
    pub fn choose(product: &Product, sum_bytes: u32, vector_bytes: u32, cores: u32) -> Self {
        let (lanes, bytes) = (i64::from(vector_bytes / sum_bytes.max(4)), i64::from(sum_bytes));
        let wastes_little = |run: &i64| 3 * round_up(*run, lanes) <= 4 * run;
        let run = Some(product.column_run).filter(wastes_little).unwrap_or(product.columns);
        let slots = product.columns / run * ceil_div(run, lanes);
        let (tile_rows, tile_slots) = tile(product.rows, slots, if vector_bytes == 64 { 32 } else { 16 });
        let block_depth = share(product.depth, ceil_div(product.depth, MAX_DEPTH), lanes.max(4));
        let most_slots = (RIGHT_BYTES / (block_depth.max(64) * lanes * bytes) / tile_slots).max(1) * tile_slots;
        let depth_blocks = ceil_div(product.depth, block_depth);
        let group = (depth_blocks > MAX_ADDED_BLOCKS).then(|| depth_blocks.isqrt());
        let levels = 1 + i64::from(group.is_some());
        let blockings = (0..24).flat_map(|more_across| {
            let block_slots = share(slots, ceil_div(slots, most_slots) + more_across, tile_slots);
            let kept_bytes = if depth_blocks > 1 { levels * product.rows * block_slots * lanes * bytes } else { 1 };
            (0..48).map(move |more_down| {
                let block_rows = share(product.rows, ceil_div(kept_bytes, SUMS_BYTES) + more_down, tile_rows);
                Self {
                    lanes: lanes as u32,
                    run,
                    slots,
                    tile_rows,
                    tile_slots,
                    block_rows,
                    block_slots,
                    block_depth,
                    group,
                }
            })
        });
        blockings.min_by(|a, b| a.time(product, cores).total_cmp(&b.time(product, cores))).expect("there are some")
    }

    /// How many blocks there are along the batches, the rows and the columns.
    pub fn grid(&self, product: &Product) -> [i64; 3] {
        [product.batches, ceil_div(product.rows, self.block_rows), ceil_div(self.slots, self.block_slots)]
    }

    /// Cores seldom keep in step, so part of a task is added for the one that ends last.
    fn time(&self, product: &Product, cores: u32) -> f64 {
        let (rows, columns) = (self.block_rows, self.block_slots * i64::from(self.lanes));
        let task = (rows * columns + PACKING_COST * (rows + columns)) as f64 * product.depth as f64 + TASK_COST as f64;
        (ceil_div(self.grid(product).iter().product(), cores.into()) as f64 + 0.25) * task
    }
}

/// The rows and slots of the tile that takes least time, edges included. Its sums and one row of factors fit in `registers`.
fn tile(rows: i64, slots: i64, registers: i64) -> (i64, i64) {
    let tiles = (1..=4)
        .flat_map(|width| (1..=rows.min((registers - 1) / width - 1).min(12)).map(move |height| (height, width)));
    // A step issues two loads or two multiplications a cycle, and needs about ten sums to hide their latency.
    let time = |&(height, width): &(i64, i64)| {
        let step = 16 * (height * width).max(height + width).max(10) + 3 * (height + width);
        i128::from(ceil_div(rows, height) * ceil_div(slots, width)) * i128::from(step)
    };
    tiles.min_by_key(time).expect("one row by one slot fits")
}

/// The size of each of about `parts` equal shares of `total`, as a multiple of `unit`.
fn share(total: i64, parts: i64, unit: i64) -> i64 {
    round_up(ceil_div(total, parts), unit)
}

fn round_up(size: i64, unit: i64) -> i64 {
    ceil_div(size, unit) * unit
}
