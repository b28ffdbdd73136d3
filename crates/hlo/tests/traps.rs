//! Each program of `testdata/traps` gives the results that its comments expect, before and after it is optimized.

use std::fs;
use std::path::Path;

use hlo::{Device, Executable, FpMode, Module, Options, Pipeline, Tensor};

#[test]
fn no_trap_changes_its_answer() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/traps");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    let pipelines = [
        Pipeline::default(),
        Pipeline::standard(),
        Pipeline::parse("sign-simplify,bmm-alpha,dce").unwrap(),
        Pipeline::parse("gemm-epilogue").unwrap(),
    ];
    for path in paths {
        let (name, text) = (path.display().to_string(), fs::read_to_string(&path).unwrap());
        for pipeline in &pipelines {
            check(&name, &text, pipeline, FpMode::Strict);
            check(&name, &text, pipeline, FpMode::Safe);
        }
    }
}

fn check(name: &str, text: &str, pipeline: &Pipeline, fp: FpMode) {
    let tensors = |prefix| -> Vec<Tensor> {
        text.lines().filter_map(|line| line.strip_prefix(prefix)).map(|literal| literal.parse().unwrap()).collect()
    };
    let mut options = Options::default();
    options.fp = fp;
    let mut module = Module::parse(name, text).unwrap();
    pipeline.run(&mut module, &options).unwrap();
    let executable = Executable::compile(&module, "main", Device::Interp, &options).unwrap();
    let (found, expected) = (executable.run(&tensors("// input: ")).unwrap(), tensors("// expect: "));
    assert_eq!(found.len(), expected.len(), "{name}");
    for (place, (found, expected)) in found.iter().zip(&expected).enumerate() {
        assert_eq!(found.difference(expected), None, "result {place} of {name} in {fp} mode:\n{module}");
    }
}
