//! The build with `--no-default-features`: it optimizes and interprets, and says what code generation lacks.
#![cfg(not(feature = "llvm"))]

use std::fs;
use std::process::Command;

use hlo::{Device, ErrorKind, Executable, Form, Module, Options, Tensor};

const OPT: &str = env!("CARGO_BIN_EXE_hlo-opt");
const RUN: &str = env!("CARGO_BIN_EXE_hlo-run");
const INPUT: &str = "--input=dense<3> : tensor<i32>";
const MESSAGE: &str =
    "generating code needs LLVM, which this build lacks; install LLVM 22 and build with the default feature `llvm`";

const TEXT: &str = "func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.negate %x : tensor<i32>
  %1 = stablehlo.multiply %0, %0 : tensor<i32>
  %unused = stablehlo.abs %x : tensor<i32>
  return %1 : tensor<i32>
}";

/// Gives standard output and standard error, once the exit status is known to be `status`.
fn expect_status(status: i32, program: &str, flags: &[&str]) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.mlir"), TEXT).unwrap();
    let output = Command::new(program).current_dir(&folder).arg("in.mlir").args(flags).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{flags:?}: {output:?}");
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn every_stage_before_llvm_works() {
    let (optimized, _) = expect_status(0, OPT, &["-O", "--validate"]);
    assert!(optimized.contains("multiply") && !optimized.contains("abs"), "{optimized}");
    assert!(expect_status(0, OPT, &["--passes=fuse"]).0.contains("hlo.fusion"));
    assert!(expect_status(0, OPT, &["--emit=kernel", "--dump-dir=stages"]).0.starts_with("kernel "));
    assert!(expect_status(0, OPT, &["--emit=plan"]).0.contains("\"launches\": 1"));
}

#[test]
fn asking_for_code_says_what_is_missing() {
    let requests: [(&str, &[&str]); 8] = [
        (OPT, &["--passes=fuse,codegen"]),
        (OPT, &["--passes=codegen", "--target=cpu"]),
        (OPT, &["--emit=llvm"]),
        (OPT, &["--emit=ptx"]),
        (RUN, &[INPUT, "--device=cpu"]),
        (RUN, &[INPUT, "--device=cuda"]),
        (RUN, &[INPUT, "--device=interp", "--compare=cpu"]),
        (RUN, &[INPUT, "--no-fallback"]),
    ];
    for (program, flags) in requests {
        let (output, report) = expect_status(1, program, flags);
        assert!(output.is_empty() && report.starts_with("Error:") && report.contains(MESSAGE), "{flags:?}: {report}");
    }
}

#[test]
fn auto_interprets_and_says_so() {
    let square = "dense<9> : tensor<i32>\n".to_owned();
    assert_eq!(expect_status(0, RUN, &[INPUT, "--device=interp"]), (square.clone(), String::new()));
    let report = format!("device: interp\nwarning: `@main` is interpreted: {MESSAGE}\n");
    assert_eq!(expect_status(0, RUN, &[INPUT]), (square, report));
}

#[test]
fn the_library_gives_typed_errors_and_runs_device_tensors() -> hlo::Result<()> {
    let (module, options) = (Module::parse("square.mlir", TEXT)?, Options::default());
    assert_eq!(module.emit(Form::Ptx, &options).unwrap_err().kind(), ErrorKind::Compile);
    assert_eq!(Executable::compile(&module, "main", Device::Cpu, &options).unwrap_err().kind(), ErrorKind::Device);

    let square = Executable::compile(&module, "main", Device::Auto, &options)?;
    let results = square.run_on_device(&[Tensor::scalar(3).to_device(Device::Auto)?])?;
    assert_eq!(results[0].to_host()?, Tensor::scalar(9));
    Ok(())
}
