//! The passes that fit a program to a machine. Each leaves one that verifies, and that computes the same bits.

mod align;
mod index_width;
mod peel;
mod pipeline;
mod prefetch;
mod reach;
mod unroll;
mod vectorise;

use hlo_target::Machine;

use crate::ir::{Program, StepKind};

pub fn run_passes(program: &mut Program, machine: &Machine) {
    let mut steps = std::mem::take(&mut program.steps);
    for step in &mut steps {
        if let StepKind::Dot(dot) = &mut step.kind {
            pipeline::run(dot, program, machine);
        }
        if let StepKind::Chain(chain) = &mut step.kind {
            pipeline::run_on_chain(chain, program, machine);
        }
        if let StepKind::Nests(nests) = &mut step.kind {
            for nest in nests.iter_mut() {
                align::run(nest, program);
                vectorise::run(nest, program, machine);
                prefetch::run(nest, program, machine);
                unroll::run(&mut nest.body);
            }
            *nests = nests.drain(..).flat_map(|nest| peel::run(nest, program)).collect();
        }
        index_width::run(step, program, machine);
    }
    program.steps = steps;
}
