//! The loop schedule: neighbouring lanes and threads take neighbouring elements.

use hlo_fusion::Loop;
use hlo_index::{Expr, Range};
use hlo_target::GpuArch;

use super::{Chunks, Grid, Site, TASK_WORK, ceil_div};

/// The fewest rows that a task takes when each element has many terms, which those rows then share in cache.
const SHARING_ROWS: i64 = 8;

/// Gives `work` the place of a loop, and the start and the lanes of each vector of it.
pub(super) fn spread(site: &Site, loops: &[Loop], work: impl Fn(usize, Expr, u32)) -> Grid {
    let threads =
        loops.iter().map(thread_count).max().unwrap_or(1).min(if site.is_gpu { GpuArch::BLOCK.into() } else { 1 });
    let blocks_of =
        |spread: &Loop| if site.is_gpu { ceil_div(thread_count(spread), threads) } else { Tasks::new(spread).count() };
    let (blocks, mut first) = (loops.iter().map(blocks_of).sum(), 0);
    for (which, spread) in loops.iter().enumerate() {
        let work = |start, lanes| work(which, start, lanes);
        site.when_within(&site.block(blocks), Range::new(first, first + blocks_of(spread) - 1), |block| {
            match site.is_gpu {
                true => in_thread(site, spread, &(block * threads + site.thread(threads as u32)), work),
                false => Tasks::new(spread).in_task(site, &block, work),
            }
        });
        first += blocks_of(spread);
    }
    Grid { blocks, threads: threads as u32 }
}

fn thread_count(spread: &Loop) -> i64 {
    spread.elements / i64::from(spread.lanes) + spread.elements % i64::from(spread.lanes)
}

/// Each thread takes one vector, so a warp's accesses are coalesced. The threads after those take one element each.
fn in_thread(site: &Site, spread: &Loop, thread: &Expr, work: impl Fn(Expr, u32)) {
    let width = i64::from(spread.lanes);
    let vectors = spread.elements / width;
    site.when_within(thread, Range::new(0, vectors - 1), |vector| work(vector * width, spread.lanes));
    site.when_within(thread, Range::new(vectors, thread_count(spread) - 1), |leftover| {
        work(leftover + vectors * width, 1)
    });
}

/// The elements as rows of one run each. A task takes some rows, or a chunk of the columns of a few.
struct Tasks {
    rows: i64,
    rows_each: i64,
    columns: Chunks,
}

impl Tasks {
    fn new(&Loop { elements, lanes, run, terms }: &Loop) -> Self {
        let (rows, elements_each) = (elements / run, TASK_WORK / terms);
        let rows_each = (elements_each / run).max(if terms > 1 { SHARING_ROWS } else { 1 }).min(rows);
        Self { rows, rows_each, columns: Chunks::of_about(elements_each, run, lanes) }
    }

    fn count(&self) -> i64 {
        ceil_div(self.rows, self.rows_each) * self.columns.count()
    }

    fn in_task(&self, site: &Site, task: &Expr, work: impl Fn(Expr, u32)) {
        let chunks = self.columns.count();
        site.for_each_in_chunk(task.floor_div(chunks), self.rows_each, self.rows, |row| {
            let start = row * self.columns.size;
            self.columns
                .for_each_vector(site, &task.modulo(chunks), |column, lanes| work(start.clone() + column, lanes));
        });
    }
}
