//! The checks pass on their seeds, so a fuzzer can start, and the mutator gets past the parser.

use hlo::Module;
use hlo_fuzz::seeds::{BINARIES, PIPELINES, PROGRAMS};
use hlo_fuzz::{Mutator, check};
use rayon::prelude::*;

#[test]
fn every_seed_passes() {
    PROGRAMS.par_iter().for_each(|program| check::parse(program.as_bytes()));
    PROGRAMS.par_iter().for_each(|program| check::optimize(program.as_bytes()));
    BINARIES.par_iter().for_each(|bytes| check::bytecode(bytes));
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

#[test]
fn every_valid_program_is_the_same_after_bytecode() {
    // An unknown op comes back in the generic form, and one of `mhlo` with its properties among its attributes.
    let mut generic = hlo::PrintOptions::default();
    generic.generic = true;
    let text = |module: &Module| module.print(&generic).replace("<{", "{").replace("}>", "}");
    for module in PROGRAMS.iter().filter_map(|program| Module::parse("seed", program).ok()) {
        match module.to_bytecode() {
            Ok(bytes) => assert_eq!(text(&Module::parse("seed", bytes).unwrap()), text(&module)),
            Err(error) => assert!(error.message().contains("generic form"), "{error}"),
        }
    }
}

#[test]
fn cut_or_damaged_bytecode_is_no_panic() {
    let artifacts = [
        &include_bytes!("../../../testdata/bytecode/dialects.v6.mlirbc")[..],
        include_bytes!("../../../testdata/bytecode/portable.1.25.0.mlirbc"),
        include_bytes!("../../../testdata/bytecode/layer.jax"),
    ];
    for bytes in artifacts {
        (0..bytes.len()).into_par_iter().for_each(|place| {
            // Only padding and strings end an artifact of JAX.
            assert!(Module::parse("cut", &bytes[..place]).is_err() || hlo::JaxArtifact::is_one(bytes), "{place}");
            for change in [0x01, 0x02, 0xFF] {
                let mut damaged = bytes.to_vec();
                damaged[place] ^= change;
                check::bytecode(&damaged);
            }
        });
    }
}
