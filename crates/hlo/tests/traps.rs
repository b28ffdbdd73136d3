//! Each program of `testdata/traps` gives the results that its comments expect: before and after it is optimized, and
//! on every device.

use std::fs;
use std::path::Path;

use hlo::{Device, Executable, FpMode, Module, Options, Pipeline, Tensor};

#[test]
fn no_pass_changes_an_answer() {
    let pipelines = ["", "sign-simplify,bmm-alpha,dce", "gemm-epilogue"].map(|text| Pipeline::parse(text).unwrap());
    pipelines.into_iter().chain([Pipeline::standard()]).for_each(|pipeline| check_all(&pipeline, Device::Interp));
}

#[test]
fn the_cpu_gives_every_answer() {
    check_all(&Pipeline::default(), Device::Cpu);
}

#[test]
fn the_simulator_gives_every_answer() {
    ptx_sim::with_driver("sm_90", || check_all(&Pipeline::default(), Device::Cuda));
}

fn check_all(pipeline: &Pipeline, device: Device) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/traps");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let (name, text) = (path.display().to_string(), fs::read_to_string(&path).unwrap());
        [FpMode::Strict, FpMode::Safe].into_iter().for_each(|fp| check(&name, &text, pipeline, fp, device));
    }
}

fn check(name: &str, text: &str, pipeline: &Pipeline, fp: FpMode, device: Device) {
    let tensors = |prefix| -> Vec<Tensor> {
        text.lines().filter_map(|line| line.strip_prefix(prefix)).map(|literal| literal.parse().unwrap()).collect()
    };
    let mut options = Options::default();
    options.fp = fp;
    let mut module = Module::parse(name, text).unwrap();
    pipeline.run(&mut module, &options).unwrap();
    let executable = Executable::compile(&module, "main", device, &options).unwrap();
    let (found, expected) = (executable.run(&tensors("// input: ")).unwrap(), tensors("// expect: "));
    assert_eq!(found.len(), expected.len(), "{name}");
    for (place, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert_eq!(found.difference(expected), None, "result {place} of {name} in {fp} mode:\n{module}");
        if text.lines().any(|line| line == "// exact") {
            assert_eq!(found.to_string(), expected.to_string(), "result {place} of {name} in {fp} mode:\n{module}");
        }
    }
}
