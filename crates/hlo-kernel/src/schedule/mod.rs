//! Spreads the elements of a fusion over lanes, threads and blocks.

mod elements;
mod gpu_matmul;
mod host_matmul;
mod rows;
mod split;
mod split_k;
mod standalone;
mod team;
mod tiles;
mod words;

use hlo_fusion::{Loop, Pieces, Schedule, Section, Standalone, Tiling};
use hlo_index::{Expr, Range, ceil_div};
use hlo_ir::{FpMode, Function};
use hlo_target::Target;

pub use self::standalone::{Overwrite, lower_in_place};
use crate::Builder;
use crate::emit::Emitter;
use crate::ir::{BufferId, Kernel, Prim, Space};

/// About how many terms a task of the host takes on: enough to hide the cost of handing it to a thread.
const TASK_WORK: i64 = 1 << 15;
/// Results this large have left the cache before anything reads them, so they are written past it.
const STREAMING_BYTES: i64 = 16 << 20;

/// The kernels of one fusion, in order. Each takes its arguments, its results, and then scratch memory if there is any.
pub struct Program {
    pub launches: Vec<Kernel>,
    pub scratch_bytes: usize,
}

struct Grid {
    blocks: i64,
    threads: u32,
}

/// What every launch of a fusion has in common.
struct Lowering<'a> {
    function: &'a Function,
    target: Target,
    fp: FpMode,
    scratch_words: i64,
}

/// `function` has passed [`check_kernel`](hlo_fusion::check_kernel).
pub fn lower(function: &Function, target: Target, fp: FpMode) -> Program {
    match Standalone::root(function) {
        Some((op, kind)) => standalone::lower(Lowering { function, target, fp, scratch_words: 0 }, op, kind),
        None => lower_sections(function, &Section::all(function, target, fp), target, fp),
    }
}

/// As [`lower`], on the schedules of `sections`.
pub fn lower_sections(function: &Function, sections: &[Section], target: Target, fp: FpMode) -> Program {
    let scratch_words = sections.iter().map(|section| match &section.schedule {
        Schedule::Split(split) => split::scratch_words(function, split, target),
        Schedule::Matmul(matmul) => matmul.join.map_or(0, |join| join.scratch_bytes() as i64 / 4),
        _ => 0,
    });
    let lowering = Lowering { function, target, fp, scratch_words: scratch_words.max().unwrap_or(0) };
    let (mut launches, mut loops) = (Vec::new(), Vec::<(Loop, &[usize])>::new());
    for Section { results, schedule } in sections {
        match schedule {
            Schedule::Loop(spread) => loops.push((*spread, results)),
            Schedule::Tiles(tiles) => launches.push(lowering.kernel(|site| tiles::emit(site, tiles, results))),
            Schedule::Rows(rows) => launches.push(lowering.kernel(|site| rows::emit(site, rows, results))),
            Schedule::Matmul(matmul) => {
                let product = &matmul.product;
                launches.push(lowering.kernel(|site| match &matmul.tiling {
                    Tiling::Host(blocking) => host_matmul::emit(site, product, blocking, matmul.join, results),
                    Tiling::Gpu(tiling) => gpu_matmul::emit(site, product, tiling, results),
                }));
                launches.extend(
                    matmul.join.map(|join| lowering.kernel(|site| split_k::join(site, product, join, results))),
                );
            }
            Schedule::Split(split) => {
                launches.push(lowering.kernel(|site| split::sum_parts(site, split)));
                launches.push(lowering.kernel(|site| split::join_parts(site, split, results)));
            }
        }
    }
    if !loops.is_empty() {
        launches.push(lowering.kernel(|site| elements::emit(site, &loops)));
    }
    Program { launches, scratch_bytes: lowering.scratch_words as usize * size_of::<u32>() }
}

impl Lowering<'_> {
    fn kernel(&self, emit: impl Fn(&Site) -> Grid) -> Kernel {
        let is_gpu = matches!(self.target, Target::Gpu(_));
        let attempt = |index_type: &Prim| {
            let builder = Builder::default();
            let emitter = Emitter::new(&builder, self.function, self.fp, *index_type);
            let scratch =
                (self.scratch_words > 0).then(|| builder.buffer(Space::Output, Prim::U32, self.scratch_words));
            let grid = emit(&Site { emitter: &emitter, is_gpu, scratch });
            (!emitter.has_overflowed()).then(|| builder.finish(grid.blocks, grid.threads))
        };
        // A GPU has no 64-bit integer unit.
        let index_types: &[Prim] = if is_gpu { &[Prim::I32, Prim::I64] } else { &[Prim::I64] };
        index_types.iter().find_map(attempt).expect("64 bits hold every index")
    }
}

/// One kernel being written.
struct Site<'a, 'k> {
    emitter: &'a Emitter<'k>,
    is_gpu: bool,
    scratch: Option<BufferId>,
}

impl Site<'_, '_> {
    /// This block's number, out of `blocks`.
    fn block(&self, blocks: i64) -> Expr {
        self.emitter.variable(self.emitter.k.block(self.emitter.index_type), Range::below(blocks))
    }

    fn thread(&self, threads: u32) -> Expr {
        self.emitter.variable(self.emitter.k.thread(self.emitter.index_type), Range::below(threads.into()))
    }

    /// Runs `work` where `number` lies in `range`, and gives it the distance from the start of that range.
    fn when_within(&self, number: &Expr, range: Range, mut work: impl FnMut(Expr)) {
        let emitter = self.emitter;
        if range.covers(number.range()) {
            work(number.clone() - range.min);
        } else if range.min <= range.max {
            let (value, unsigned) = (emitter.index(number), emitter.index_type.unsigned());
            let is_within = (value - emitter.number(range.min)).bitcast(unsigned).le(range.max - range.min);
            emitter.k.when(is_within, || work(emitter.variable(value, range) - range.min));
        }
    }

    /// Visits the positions below `total` that belong to chunk number `chunk`, when each chunk has `size` of them.
    fn for_each_in_chunk(&self, chunk: Expr, size: i64, total: i64, mut visit: impl FnMut(Expr)) {
        let (emitter, start) = (self.emitter, chunk * size);
        let end = emitter.index(&(start.clone() + size)).min(emitter.number(total));
        emitter.k.count((emitter.index(&start), end, 1), &[], |position, _| {
            visit(emitter.variable(position, Range::below(total)));
            Vec::new()
        });
    }

    /// Where piece number `piece` starts, and by how much it has moved back.
    fn locate(&self, pieces: Pieces, piece: &Expr) -> (Expr, Expr) {
        let (unit, in_run) = (pieces.alignment(), pieces.in_run());
        let unmoved = piece.modulo(in_run) * (pieces.size / unit);
        let moved = self.emitter.confine(&unmoved, Range::new(0, (pieces.run - pieces.size) / unit)).1;
        (piece.floor_div(in_run) * pieces.run + moved.clone() * unit, (unmoved - moved) * unit)
    }

    /// Whether the results at `places` are written past the cache, in which case a fence must follow.
    fn streams(&self, places: &[usize]) -> bool {
        let results = places.iter().map(|place| self.emitter.results()[*place]);
        let bytes =
            results.map(|result| self.emitter.element_count(result) * i64::from(self.emitter.prim(result).bytes()));
        !self.is_gpu && bytes.sum::<i64>() >= STREAMING_BYTES
    }
}

/// An axis that tasks of the host take in chunks of whole vectors. The last chunk also has what is left over.
#[derive(Clone, Copy)]
struct Chunks {
    size: i64,
    lanes: u32,
    /// In each chunk.
    vectors: i64,
}

impl Chunks {
    fn of_about(elements: i64, size: i64, lanes: u32) -> Self {
        Self { size, lanes, vectors: (elements.min(size) / i64::from(lanes)).max(1) }
    }

    fn count(self) -> i64 {
        ceil_div(self.size / i64::from(self.lanes), self.vectors).max(1)
    }

    /// From the start of one chunk to that of the next.
    fn step(self) -> i64 {
        self.vectors * i64::from(self.lanes)
    }

    fn for_each_position(self, site: &Site, chunk: &Expr, mut visit: impl FnMut(Expr)) {
        let (emitter, start) = (site.emitter, chunk.clone() * self.step());
        let is_last = emitter.index(chunk).eq(self.count() - 1);
        let end = is_last.select(emitter.number(self.size), emitter.index(&(start.clone() + self.step())));
        emitter.k.count((emitter.index(&start), end, 1), &[], |position, _| {
            visit(emitter.variable(position, Range::below(self.size)));
            Vec::new()
        });
    }

    /// Gives `visit` the start and the lanes of each vector of chunk number `chunk`.
    fn for_each_vector(self, site: &Site, chunk: &Expr, mut visit: impl FnMut(Expr, u32)) {
        let width = i64::from(self.lanes);
        let (vectors, leftovers) = (self.size / width, self.size % width);
        if vectors > 0 {
            site.for_each_in_chunk(chunk.clone(), self.vectors, vectors, |vector| visit(vector * width, self.lanes));
        }
        if leftovers > 0 {
            site.when_within(chunk, Range::exactly(self.count() - 1), |_| {
                visit((vectors * width).into(), leftovers as u32)
            });
        }
    }
}
