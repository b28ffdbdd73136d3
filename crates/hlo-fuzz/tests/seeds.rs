//! The checks pass on their seeds, so a fuzzer can start, and the mutator gets past the parser.

use hlo::Module;
use hlo_fuzz::seeds::{PIPELINES, PROGRAMS};
use hlo_fuzz::{Mutator, check};
use rayon::prelude::*;

#[test]
fn every_seed_passes() {
    PROGRAMS.par_iter().for_each(|program| check::parse(program.as_bytes()));
    PROGRAMS.par_iter().for_each(|program| check::optimize(program.as_bytes()));
    PIPELINES.par_iter().for_each(|pipeline| check::pipeline(pipeline.as_bytes()));
}

#[test]
fn many_mutations_are_new_valid_programs() {
    let program = include_str!("../../../testdata/traps/range_wraps.mlir");
    let program = Module::parse("seed.mlir", program).unwrap().to_string();
    let mutator = Mutator::new(&PROGRAMS);
    let mutations = (0..1000).filter_map(|seed| mutator.mutate(program.as_bytes(), seed));
    let valid = mutations.filter_map(|text| Module::parse("mutated.mlir", text).ok());
    let count = valid.filter(|module| module.to_string() != program).count();
    assert!(count >= 50, "only {count} of 1000 are");
}
