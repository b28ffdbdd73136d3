//! A definition as StableHLO, and as Rust.

use std::ops::Bound;

use hlo::{DataType, Device, Executable, FusionDefinition, Module, Options, Pipeline, Tensor};

use crate::tensor;

include!("sample.rs.in");

/// It has every form of record.
fn original() -> FusionDefinition {
    let fd = FusionDefinition::new();
    let (x, weights) = (fd.tensor(DataType::F32, [None, Some(4)]), fd.tensor(DataType::F32, [4, 2]));
    let (y, _unused) = (-x.matmul(weights) * fd.scalar(DataType::F32), fd.constant(DataType::F16, f64::NAN));
    let masked = (!y.less(-0.0) ^ false).select(y, f64::NEG_INFINITY).maximum(0.1);
    let moved = masked.transpose(&[1, 0]).flip(&[0]).expand_dims(&[0]).squeeze(&[0]).reshape([None]);
    let cut = moved.slice(0, ..-1).slice(0, 1..=2).slice(0, (Bound::Excluded(0), Bound::Unbounded));
    fd.output(cut.pad(0, 1, 2, 7).concatenate(0, &[moved, cut]).step_by(0, 2).broadcast_to([Some(2), None]));
    fd.output((x.indices(0) + x.size(0) - i64::MIN).sum(&[0, 1]).reshape([0; 0]));
    fd.output(cut.cast(DataType::Complex128) * [0.5, -1e300]);
    fd
}

#[test]
fn the_rust_source_rebuilds_the_definition() {
    let source = original().to_rust().unwrap();
    if std::env::var_os("HLO_UPDATE_DOCS").is_some() {
        std::fs::write("tests/definition/sample.rs.in", &source).unwrap();
    }
    assert_eq!(source, include_str!("sample.rs.in"));
    assert_eq!(definition().to_rust().unwrap(), source);
    assert_eq!(definition().to_string(), original().to_string());
}

#[test]
fn the_stablehlo_is_read_optimized_and_run_with_its_open_sizes() {
    let mut module = Module::parse("printed.mlir", original().to_string()).unwrap();
    Pipeline::standard().run(&mut module, &Options::default()).unwrap();
    let inputs = [
        tensor(&[2, 4], &[1f32, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]),
        tensor(&[4, 2], &[1f32, 2.0, -3.0, 4.0, 0.0, 0.0, 0.0, 0.0]),
        Tensor::scalar(-2f32),
    ];
    // `moved` is [4, 8, 2, 0.1], and `cut` is [2].
    let expected =
        [tensor(&[2, 5], &[7f32, 7.0, 4.0, 2.0, 2.0].repeat(2)), Tensor::scalar(20i64), tensor(&[1], &[[1.0, -2e300]])];
    for device in [Device::Interp, Device::Cpu] {
        let executable = Executable::compile(&module, "main", device, &Options::default()).unwrap();
        assert_eq!(executable.input_types()[0].to_string(), "tensor<?x4xf32>");
        assert_eq!(executable.run(&inputs).unwrap(), expected);
    }
}
