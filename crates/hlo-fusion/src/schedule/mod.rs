//! How a fusion's work is spread over lanes, threads and blocks.

mod matmul;
mod rows;
mod split;
mod tiles;
mod width;

use hlo_ir::{FpMode, Function, Op, Value};

pub use self::rows::{Rows, Stage};
pub use self::split::Split;
pub use self::tiles::Tiles;
use crate::cone::{Cone, MIN_RUN, Reads, Walk};
use crate::reads::{Read, Variables, element_count};
use crate::{Contraction, Matmul};
use hlo_target::{GpuArch, Target};

/// About as many threads as keep a large GPU busy.
const GPU_THREADS: i64 = 1 << 17;

/// Some results of a fusion that are computed together.
#[derive(Clone, Debug)]
pub struct Section {
    /// Places among the function's results.
    pub results: Vec<usize>,
    pub schedule: Schedule,
}

#[derive(Clone, Debug)]
pub enum Schedule {
    Loop(Loop),
    Tiles(Tiles),
    Rows(Rows),
    Split(Split),
    Matmul(Box<Matmul>),
}

/// Lanes and threads take neighbouring elements, and each contracts by itself.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub elements: i64,
    pub lanes: u32,
    /// How many elements at the end of the shape make one run, along which the lanes lie.
    pub run: i64,
    /// How many terms make one element.
    pub terms: i64,
}

impl Section {
    /// `function` has passed [`check_kernel`](crate::check_kernel). A result with no elements is in no section.
    pub fn all(function: &Function, target: Target, fp: FpMode) -> Vec<Self> {
        let (ops, returned) = (function.ops(function.body()).collect::<Vec<_>>(), function.returned(function.body()));
        let count = |place: &usize| element_count(function, returned[*place]);
        let mut left: Vec<usize> = (0..returned.len()).filter(|place| count(place) > 0).collect();
        let mut sections = Vec::new();
        while let Some(most) = left.iter().map(count).max() {
            let work_of = |sizes: &[i64]| {
                let places: Vec<usize> = left.iter().copied().filter(|place| sizes.contains(&count(place))).collect();
                let results = places.iter().map(|place| returned[*place]).collect();
                (places, Work { cone: Cone::of(function, &ops), results, target })
            };
            let with_rows = |rows: i64| {
                let (results, work) = work_of(&[most, rows]);
                Some(Self { results, schedule: work.with_heroes(rows, most / rows)? })
            };
            let mut row_counts: Vec<i64> = contractions(function, &ops).map(|it| it.element_count()).collect();
            row_counts.retain(|rows| *rows > 0 && most % rows == 0);
            row_counts.sort_unstable();
            row_counts.dedup();
            let (results, work) = work_of(&[most]);
            let section = match work.matmul(fp) {
                Some(matmul) => Self { results, schedule: Schedule::Matmul(Box::new(matmul)) },
                None => row_counts.into_iter().find_map(with_rows).unwrap_or_else(|| Self {
                    results,
                    schedule: work.tiles().map_or_else(|| Schedule::Loop(work.plain_loop()), Schedule::Tiles),
                }),
            };
            left.retain(|place| !section.results.contains(place));
            sections.push(section);
        }
        sections
    }
}

fn contractions<'a>(function: &'a Function, ops: &'a [Op]) -> impl Iterator<Item = Contraction<'a>> {
    ops.iter().filter_map(|op| Contraction::of(function, *op))
}

/// The results of one section.
struct Work<'a> {
    cone: Cone<'a>,
    results: Vec<Value>,
    target: Target,
}

impl Work<'_> {
    /// A schedule that shares out the terms of the contractions that have one element for each of `rows`.
    fn with_heroes(&self, rows: i64, columns: i64) -> Option<Schedule> {
        let (function, mut variables) = (self.cone.function, Variables::default());
        let (row, column) = (variables.below(rows), variables.below(columns));
        let full = row.clone() * columns + column;
        let start = |value: &Value| {
            Read::at(function, *value, if element_count(function, *value) == rows { &row } else { &full })
        };
        let reads = self.cone.trace(self.results.iter().map(start), &mut variables)?;
        let is_hero = |it: &Contraction| {
            it.combiner().is_some()
                && it.term_count() >= if columns == 1 { MIN_RUN } else { 2 }
                && self.is_read_only_at(&reads, function.result(it.op()), &row)
        };
        let heroes: Vec<Contraction> = contractions(function, self.cone.ops).filter(is_hero).collect();
        let longest = heroes.iter().max_by_key(|hero| hero.term_count())?;
        let mut stages = self.stages(&heroes, &reads, &row, rows);
        let is_sum = |stage: &Stage| matches!(stage, Stage::Sum(_));
        let is_one_pass = columns == 1 && stages.iter().filter(|stage| is_sum(stage)).count() == 1;
        stages.retain(|stage| is_sum(stage) || !is_one_pass);
        match self.cone.walk(longest) {
            Walk::Columns if is_one_pass => self.split_columns(&heroes).map(Schedule::Split),
            Walk::Serial | Walk::Columns if columns == 1 => None,
            _ => {
                let schedule = self.rows(rows, columns, stages, longest.term_count());
                let split = is_one_pass.then(|| self.split_rows(&heroes, &schedule)).flatten();
                Some(split.map_or(Schedule::Rows(schedule), Schedule::Split))
            }
        }
    }

    /// What one element of `value` takes of shared memory, which holds whole words.
    fn shared_bytes(&self, value: Value) -> i64 {
        self.cone.function.tensor_type(value).element().bytes().max(size_of::<u32>()) as i64
    }

    fn is_read_only_at(&self, reads: &Reads, value: Value, position: &hlo_index::Expr) -> bool {
        let function = self.cone.function;
        element_count(function, value) == position.range().max + 1
            && reads
                .get(&value)
                .is_some_and(|reads| reads.iter().all(|read| read.position(function, value) == *position))
    }

    fn plain_loop(&self) -> Loop {
        let elements = element_count(self.cone.function, self.results[0]);
        let terms = contractions(self.cone.function, self.cone.ops).map(|it| it.term_count()).fold(1, i64::max);
        let (run, strided) = self.cone.best_run(&self.results);
        match self.target {
            Target::Gpu(_) => {
                let lanes = self.lanes(elements);
                let is_starved = terms > 1 && elements < GPU_THREADS * i64::from(lanes) / 2;
                Loop { elements, lanes: if is_starved { 1 } else { lanes }, run: elements, terms }
            }
            // More vectors at a time hide the latency of an accumulator.
            Target::Cpu(_) => {
                let widest = self.lanes(0) * if terms > 64 && strided == 0.0 { 2 } else { 1 };
                Loop {
                    elements,
                    lanes: self.narrowed(widest, run, strided / elements as f64 / terms as f64),
                    run,
                    terms,
                }
            }
        }
    }

    /// On a GPU, one access to the widest buffer of at least `elements`. On the host, enough vectors to hide latency.
    fn lanes(&self, elements: i64) -> u32 {
        let function = self.cone.function;
        let widest = |elements: i64| {
            let buffers = function.arguments(function.body()).iter().chain(&self.results);
            let streamed = buffers.filter(|value| element_count(function, **value) >= elements);
            streamed.map(|value| function.tensor_type(*value).element().bytes() as u32).max().unwrap_or(4)
        };
        match self.target {
            Target::Gpu(_) => (GpuArch::ACCESS_BYTES / widest(elements)).clamp(1, 8),
            Target::Cpu(hlo_target::Cpu { vector_bytes, .. }) => 4 * vector_bytes / widest(0).max(4),
        }
    }
}

/// The most of `lanes`, a power of two, that divide `size`. A vector is one access only if every row of them is aligned.
fn lanes_dividing(lanes: u32, size: i64) -> u32 {
    1 << lanes.ilog2().min(size.trailing_zeros())
}
