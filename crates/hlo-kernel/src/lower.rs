//! From the steps of the tile IR to kernels.

use hlo_fusion::Tiling;
use hlo_target::Machine;
use hlo_tile::{self as tile, Program, StepKind};

use crate::emitter::Emitter;
use crate::ir::{Kernel, Prim, Space};
use crate::site::{Grid, Site};
use crate::{Builder, chain, cpu, gpu, standalone};

/// In the order in which they run. Each takes the arguments, the results, and then scratch memory if there is any.
pub fn lower(program: &Program, machine: &Machine) -> Vec<Kernel> {
    let kernels = program.steps.iter().flat_map(|step| {
        let index_type = if step.index_bits == 32 { Prim::I32 } else { Prim::I64 };
        let kernel = |emit: &dyn Fn(&Site) -> Grid| kernel(program, machine, index_type, emit);
        match &step.kind {
            StepKind::Nests(nests) => vec![kernel(&|site| site.nests(nests))],
            StepKind::Dot(dot) => vec![kernel(&|site| match &dot.tiling {
                Tiling::Host(blocking) => cpu::dot::emit(site, dot, blocking),
                Tiling::Gpu(tiling) => gpu::dot::emit(site, dot, tiling),
            })],
            StepKind::Chain(it) => (0..it.kernels()).map(|n| kernel(&|site| chain::emit(site, it, n))).collect(),
            StepKind::Scan(it) => (0..it.kernels()).map(|n| kernel(&|site| standalone::scan(site, it, n))).collect(),
            StepKind::Sort(it) => (0..it.kernels()).map(|n| kernel(&|site| standalone::sort(site, it, n))).collect(),
            StepKind::Scatter(it) => {
                (0..it.kernels()).map(|n| kernel(&|site| standalone::scatter(site, it, n))).collect()
            }
        }
    });
    kernels.collect()
}

fn kernel(program: &Program, machine: &Machine, index_type: Prim, emit: &dyn Fn(&Site) -> Grid) -> Kernel {
    let k = Builder::default();
    for buffer in &program.buffers {
        let space = match buffer.space {
            tile::Space::Argument => Space::Input,
            tile::Space::Result => Space::Output,
            tile::Space::Scratch { .. } | tile::Space::Shared => break,
        };
        k.buffer(space, Prim::of(buffer.element).stored(), buffer.len);
    }
    let scratch = (program.scratch_words > 0).then(|| k.buffer(Space::Output, Prim::U32, program.scratch_words));
    let grid = emit(&Site { emitter: &Emitter { k: &k, index_type }, program, machine: *machine, scratch });
    k.finish(grid.blocks, grid.threads)
}
