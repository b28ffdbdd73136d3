//! The rewrites that decide by cost fire on generated programs, keep their results, and end. `HLO_SEEDS=FIRST..END`
//! runs other seeds.

use std::collections::BTreeMap;
use std::error::Error;

use hlo_generate::{Program, is_same, seeds};
use hlo_ir::{FpMode, Literal, Module};
use hlo_passes::{Options, PassManager, STANDARD_PIPELINE, passes};
use rayon::prelude::*;

#[test]
fn parts_of_values() {
    check(
        hlo_generate::partly_used_program,
        FpMode::Strict,
        &["demanded_part", "sort_to_top_k", "sort_by_permutation"],
    );
}

#[test]
fn networks_of_products() {
    check(hlo_generate::product_network_program, FpMode::Fast, &["contraction_order"]);
}

#[test]
fn exact_rewrites_of_products() {
    check(hlo_generate::product_network_program, FpMode::Strict, &["dot_of_repeats", "transposed_twin"]);
}

#[test]
fn loops() {
    check(
        hlo_generate::loop_program,
        FpMode::Strict,
        &["hoist_invariant", "batch_rounds", "last_round", "update_in_place"],
    );
}

#[test]
fn unrolled_loops() {
    check(hlo_generate::unrolled_program, FpMode::Strict, &["batch_siblings"]);
}

fn check(generate: fn(u64) -> Program, fp: FpMode, expected: &[&str]) {
    // With launches free, a rewrite pays on tensors that are quick to interpret.
    let free =
        |pipeline: String, pass: &str| pipeline.replace(&format!(",{pass}"), &format!(",{pass}{{launch-cost=0}}"));
    let pipeline = ["loops", "demand", "contract"].into_iter().fold(STANDARD_PIPELINE.to_owned(), free);
    let manager = PassManager::parse(&pipeline, &passes()).unwrap();
    let outcome = |seed| {
        let program = generate(seed);
        let text = || hlo_syntax::print(&program.module);
        hlo_ir::verify(&program.module).unwrap_or_else(|errors| panic!("{errors:?} in\n{}", text()));
        compare(&manager, &program, fp).map_err(|problem| format!("seed {seed}:\n{}\n{problem}", text()))
    };
    let outcomes = Vec::from_par_iter(seeds(0..1500).into_par_iter().map(outcome));
    let failures = Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()));
    let shortest = failures.iter().min_by_key(|failure| failure.len());
    assert!(failures.is_empty(), "{} programs fail; the shortest is {}", failures.len(), shortest.unwrap());
    for rewrite in expected {
        let programs = outcomes.iter().flatten().filter(|counts| counts.contains_key(rewrite)).count();
        println!("`{rewrite}` fires in {programs} programs");
        assert!(programs * 300 >= outcomes.len(), "`{rewrite}` fires in only {programs} programs");
    }
}

fn compare(
    manager: &PassManager,
    program: &Program,
    fp: FpMode,
) -> Result<BTreeMap<&'static str, usize>, Box<dyn Error>> {
    let results = |module: &Module| hlo_eval::evaluate(module, module.function("main").unwrap(), &program.inputs);
    let mut module = program.module.clone();
    let outcome = manager.run(&mut module, &Options { fp, verify_each: true, ..Options::default() })?;
    let text = || hlo_syntax::print(&module);
    if let Some(note) = outcome.notes.first() {
        return Err(format!("{} in\n{}", note.message, text()).into());
    }
    match results(&module)?
        .iter()
        .zip(&results(&program.module)?)
        .position(|(found, expected)| !agree(found, expected, fp))
    {
        Some(number) => Err(format!("after {:?}, result {number} differs in\n{}", outcome.rule_counts, text()).into()),
        None => Ok(outcome.rule_counts),
    }
}

/// Whole numbers round only beyond 2^53, which a few products of solves reach.
fn agree(found: &Literal, expected: &Literal, fp: FpMode) -> bool {
    let largest = expected.elements().map(|it| it.to_f64().abs()).fold(0.0, f64::max);
    let may_round = fp == FpMode::Fast && expected.ty().element().is_float();
    found
        .elements()
        .zip(expected.elements())
        .all(|(a, b)| is_same(a, b) || may_round && (a.to_f64() - b.to_f64()).abs() <= 1e-12 * largest)
}
