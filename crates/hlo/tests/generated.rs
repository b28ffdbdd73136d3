//! Generated programs give the interpreter's bits on every device. `HLO_SEEDS=FIRST..END` runs other seeds.

use std::ops::Range;

use hlo::{Cache, CpuFeatures, Device, Executable, FpMode, Module, Options, Pipeline, Tensor};
use hlo_generate::{Program, difference, product_program, program, redundant_program, seeds, sharing_program};
use hlo_ir::Literal;
use rayon::prelude::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn the_cpu_agrees_with_the_interpreter() {
    check(program, Device::Cpu, 0..400);
}

#[test]
fn the_simulator_agrees_with_the_interpreter() {
    ptx_sim::with_driver("sm_90", || check(program, Device::Cuda, 1000..1300));
}

#[test]
fn optimized_programs_agree_on_the_cpu() {
    check_after(&Pipeline::standard(), either_program, Device::Cpu, 2000..2100);
}

#[test]
fn optimized_programs_agree_on_the_simulator() {
    ptx_sim::with_driver("sm_90", || check_after(&Pipeline::standard(), either_program, Device::Cuda, 3000..3060));
}

#[test]
fn safe_programs_agree_on_the_cpu() {
    check_with(sharing_program, 4000..4300, |program| compare_in_safe(program, Device::Cpu));
}

#[test]
fn safe_programs_agree_on_the_simulator() {
    let check = || check_with(sharing_program, 5000..5150, |program| compare_in_safe(program, Device::Cuda));
    ptx_sim::with_driver("sm_90", check);
}

#[test]
fn products_agree_on_the_cpu() {
    check(product_program, Device::Cpu, 0..150);
}

#[test]
fn programs_and_products_agree_with_fewer_cpu_features() {
    for (cpu_features, first) in [(CpuFeatures::Avx2, 7000), (CpuFeatures::Portable, 8000)] {
        let mut options = options(FpMode::Strict);
        options.cpu_features = cpu_features;
        for generate in [program, product_program] {
            check_with(generate, first..first + 100, |program| {
                let module = Module::parse("generated.mlir", hlo_syntax::print(&program.module))?;
                compare(program, &module, Device::Cpu, &options)
            });
        }
    }
}

#[test]
fn programs_and_products_agree_on_sm_75() {
    ptx_sim::with_driver("sm_75", || {
        check(program, Device::Cuda, 6000..6080);
        check(product_program, Device::Cuda, 120..160);
    });
}

#[test]
fn products_agree_on_sm_80() {
    ptx_sim::with_driver("sm_80", || check(product_program, Device::Cuda, 0..60));
}

#[test]
fn products_agree_on_sm_90() {
    ptx_sim::with_driver("sm_90", || check(product_program, Device::Cuda, 60..120));
}

fn either_program(seed: u64) -> Program {
    if seed.is_multiple_of(2) { program(seed) } else { redundant_program(seed) }
}

fn check(program: fn(u64) -> Program, device: Device, usual_seeds: Range<u64>) {
    check_after(&Pipeline::default(), program, device, usual_seeds);
}

fn check_after(passes: &Pipeline, program: fn(u64) -> Program, device: Device, usual_seeds: Range<u64>) {
    check_with(program, usual_seeds, |program| {
        let mut module = Module::parse("generated.mlir", hlo_syntax::print(&program.module))?;
        passes.run(&mut module, &options(FpMode::Strict))?;
        compare(program, &module, device, &options(FpMode::Strict))
    });
}

fn check_with(program: fn(u64) -> Program, usual_seeds: Range<u64>, compare: impl Fn(&Program) -> Outcome + Sync) {
    let failure = |seed| {
        let program = program(seed);
        let problem = compare(&program).err()?;
        Some(format!("seed {seed}: {problem}\n{}", hlo_syntax::print(&program.module)))
    };
    let failures: Vec<String> = seeds(usual_seeds).into_par_iter().filter_map(failure).collect();
    let shortest = failures.iter().min_by_key(|failure| failure.len());
    assert!(failures.is_empty(), "{} programs fail; the shortest is {}", failures.len(), shortest.unwrap());
}

fn options(fp: FpMode) -> Options {
    let mut options = Options::default();
    (options.fp, options.fallback, options.cache) = (fp, false, Cache::disabled());
    options
}

/// `safe` may round a wide float otherwise only by an FMA or a merged scale. Without those it has the program's bits,
/// and with them the bits of the fused module.
fn compare_in_safe(program: &Program, device: Device) -> Outcome {
    let source = Module::parse("generated.mlir", hlo_syntax::print(&program.module))?;
    let fused = |fp| {
        let mut module = source.clone();
        Pipeline::standard().then(Pipeline::parse("fuse")?).run(&mut module, &options(fp)).map(|_| module.to_string())
    };
    let (safe, strict) = (fused(FpMode::Safe)?, fused(FpMode::Strict)?);
    let count_in = |text: &str, op| text.lines().filter(|it| it.contains(op) && it.ends_with("f32>")).count();
    if ["stablehlo.multiply", "stablehlo.divide"].iter().all(|op| count_in(&safe, op) == count_in(&strict, op)) {
        return compare(program, &source, device, &options(FpMode::Safe));
    }
    let module = hlo_syntax::parse(&safe).map_err(|error| format!("{error:?}"))?;
    compare(&Program { module, inputs: program.inputs.clone() }, &source, device, &options(FpMode::Safe))
}

/// Whether `module` gives the bits that `program` does in the interpreter.
fn compare(program: &Program, module: &Module, device: Device, options: &Options) -> Outcome {
    let main = program.module.function("main").unwrap();
    let expected = hlo_eval::evaluate(&program.module, main, &program.inputs)?;

    let executable = Executable::compile(module, "main", device, options)?;
    let inputs = executable.input_types().iter().zip(&program.inputs);
    let inputs: Vec<Tensor> =
        inputs.map(|(ty, it)| Tensor::from_bytes(ty, it.to_bytes().into())).collect::<Result<_, _>>()?;

    for (number, (found, expected)) in executable.run(&inputs)?.iter().zip(expected).enumerate() {
        let found = Literal::from_bytes(expected.ty().clone(), found.to_bytes()?.into()).ok_or("wrong size")?;
        if let Some(difference) = difference(&found, &expected) {
            return Err(format!("result {number} {difference}").into());
        }
    }
    Ok(())
}
