//! Spreads the elements of a fusion over lanes, threads and blocks.

mod standalone;
pub(crate) mod words;

use hlo_fusion::{Overwrite, Section, Tiling};
use hlo_index::{Expr, Range};
use hlo_ir::{FpMode, Function};
use hlo_target::{Machine, Target};
use hlo_tile::{self as tile, StepKind};

use crate::Builder;
use crate::emit::Emitter;
use crate::ir::{BufferId, Kernel, Prim, Space};

/// The kernels of one fusion, in order. Each takes its arguments, its results, and then scratch memory if there is any.
pub struct Program {
    pub launches: Vec<Kernel>,
    pub scratch_bytes: usize,
}

pub(crate) struct Grid {
    pub blocks: i64,
    pub threads: u32,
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
    lower_in_place(function, &[], target, fp)
}

/// As [`lower`], for a caller that passes one buffer as the argument and the result of each of `overwrites`.
pub fn lower_in_place(function: &Function, overwrites: &[Overwrite], target: Target, fp: FpMode) -> Program {
    lower_sections(function, &Section::in_place(function, overwrites, target, fp), target, fp)
}

/// As [`lower`], on the schedules of `sections`.
pub fn lower_sections(function: &Function, sections: &[Section], target: Target, fp: FpMode) -> Program {
    let tiles = tile::build(function, sections, target, fp);
    let lowering = Lowering { function, target, fp, scratch_words: tiles.scratch_words };
    let launches = lowering.steps(&tiles);
    Program { launches, scratch_bytes: lowering.scratch_words as usize * size_of::<u32>() }
}

impl Lowering<'_> {
    /// The kernels of a program of the tile IR.
    fn steps(&self, program: &tile::Program) -> Vec<Kernel> {
        let kernels = program.steps.iter().flat_map(|step| {
            let index_type = if step.index_bits == 32 { Prim::I32 } else { Prim::I64 };
            let kernel =
                |emit: &dyn Fn(&Site) -> Grid| self.attempt(program, index_type, emit).expect("every index fits");
            match &step.kind {
                StepKind::Nests(nests) => vec![kernel(&|site| site.nests(nests))],
                StepKind::Dot(dot) => vec![kernel(&|site| match &dot.tiling {
                    Tiling::Host(blocking) => crate::cpu::dot::emit(site, dot, blocking),
                    Tiling::Gpu(tiling) => crate::gpu::dot::emit(site, dot, tiling),
                })],
                StepKind::Scan(it) => {
                    (0..it.kernels()).map(|n| kernel(&|site| standalone::scan(site, it, n))).collect()
                }
                StepKind::Sort(it) => {
                    (0..it.kernels()).map(|n| kernel(&|site| standalone::sort(site, it, n))).collect()
                }
                StepKind::Scatter(it) => {
                    (0..it.kernels()).map(|n| kernel(&|site| standalone::scatter(site, it, n))).collect()
                }
            }
        });
        kernels.collect()
    }

    /// For the schedules that are not yet on the tile IR.
    fn kernel(&self, emit: impl Fn(&Site) -> Grid) -> Kernel {
        // A GPU has no 64-bit integer unit.
        let index_types: &[Prim] =
            if matches!(self.target, Target::Gpu(_)) { &[Prim::I32, Prim::I64] } else { &[Prim::I64] };
        let program = tile::Builder::new(self.function, self.fp).finish();
        index_types.iter().find_map(|it| self.attempt(&program, *it, &emit)).expect("64 bits hold every index")
    }

    fn attempt(&self, program: &tile::Program, index_type: Prim, emit: &dyn Fn(&Site) -> Grid) -> Option<Kernel> {
        let builder = Builder::default();
        let emitter = Emitter::new(&builder, self.function, self.fp, index_type);
        let scratch = (self.scratch_words > 0).then(|| builder.buffer(Space::Output, Prim::U32, self.scratch_words));
        let grid = emit(&Site { emitter: &emitter, program, machine: self.target.machine(), scratch });
        (!emitter.has_overflowed()).then(|| builder.finish(grid.blocks, grid.threads))
    }
}

/// One kernel being written.
pub(crate) struct Site<'a, 'k> {
    pub emitter: &'a Emitter<'k>,
    pub program: &'a tile::Program,
    pub machine: Machine,
    pub scratch: Option<BufferId>,
}

impl Site<'_, '_> {
    /// This block's number, out of `blocks`.
    pub fn block(&self, blocks: i64) -> Expr {
        self.emitter.variable(self.emitter.k.block(self.emitter.index_type), Range::below(blocks))
    }

    pub fn thread(&self, threads: u32) -> Expr {
        self.emitter.variable(self.emitter.k.thread(self.emitter.index_type), Range::below(threads.into()))
    }

    /// Runs `work` where `number` lies in `range`, and gives it the distance from the start of that range.
    pub fn when_within(&self, number: &Expr, range: Range, mut work: impl FnMut(Expr)) {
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
}
