//! A GPU's packed arithmetic and approximate functions, on every `f16` and `bf16`. The simulator's approximations err by
//! as much as the PTX ISA allows.

use hlo::{Cache, Device, Executable, Form, FpMode, Module, Options, Tensor};
use rayon::prelude::*;

/// An op on `%x` and `%y`, and how many last places it may be from the correctly rounded result.
const CASES: [(&str, i32); 16] = [
    ("stablehlo.add %x, %y", 0),
    ("stablehlo.subtract %x, %y", 0),
    ("stablehlo.multiply %x, %y", 0),
    ("stablehlo.maximum %x, %y", 0),
    ("stablehlo.minimum %x, %y", 0),
    ("stablehlo.divide %x, %y", 0),
    ("stablehlo.divide %one, %x", 0),
    ("stablehlo.sqrt %x", 0),
    ("stablehlo.rsqrt %x", 1),
    ("stablehlo.exponential %x", 1),
    ("stablehlo.logistic %x", 1),
    ("stablehlo.tanh %x", 1),
    ("stablehlo.log %x", 1),
    ("stablehlo.exp2 %x", 1),
    ("stablehlo.log2 %x", 1),
    ("chlo.erfc %x", 1),
];

fn module(op: &str, element: &str) -> Module {
    let ty = format!("tensor<65536x{element}>");
    let signature = if op.starts_with("chlo") { format!("{ty} -> {ty}") } else { ty.clone() };
    let text = format!(
        "func.func @main(%x: {ty}, %y: {ty}) -> {ty} {{
           %one = stablehlo.constant dense<1.0> : {ty}
           %0 = {op} : {signature}
           return %0 : {ty} }}"
    );
    Module::parse("narrow.mlir", text).unwrap()
}

fn options(fp: FpMode) -> Options {
    let mut options = Options::default();
    (options.cache, options.fp, options.fallback) = (Cache::disabled(), fp, false);
    options
}

/// The bits of each result. `%y` takes every value too, in another order.
fn run(module: &Module, device: Device, fp: FpMode) -> Vec<u16> {
    let executable = Executable::compile(module, "main", device, &options(fp)).unwrap();
    let all = |step: u16| Vec::from_iter((0..=u16::MAX).flat_map(|bits| bits.wrapping_mul(step).to_le_bytes()));
    let inputs = [1, 40503].map(|step| Tensor::from_bytes(&executable.input_types()[0], all(step)).unwrap());
    let bytes = executable.run(&inputs).unwrap()[0].to_bytes().unwrap().to_vec();
    bytes.chunks(2).map(|it| u16::from_le_bytes([it[0], it[1]])).collect()
}

fn check(fp: FpMode) {
    let cases = [("f16", 0x7c00), ("bf16", 0x7f80)].into_iter().flat_map(|ty| CASES.map(|case| (ty, case)));
    Vec::from_iter(cases).into_par_iter().for_each(|((element, infinity), (op, places))| {
        let module = module(op, element);
        let (reference, places) = if fp == FpMode::Strict { (Device::Cpu, 0) } else { (Device::Interp, places) };
        let [found, expected] = [Device::Cuda, reference].map(|device| run(&module, device, fp));
        for (operand, (found, expected)) in found.into_iter().zip(expected).enumerate() {
            let [is_nan, should_be_nan] = [found, expected].map(|bits| bits & 0x7fff > infinity);
            let is_near = (i32::from(found) - i32::from(expected)).abs() <= places;
            let agrees = is_nan == should_be_nan && (is_nan || is_near);
            assert!(agrees, "{op} of the {element} {operand:#x} is {found:#x}, not {expected:#x}");
        }
    });
}

#[test]
fn within_a_last_place_on_a_simulated_h100() {
    ptx_sim::with_driver("sm_90", || check(FpMode::Safe));
}

#[test]
fn within_a_last_place_on_a_simulated_t4() {
    ptx_sim::with_driver("sm_75", || check(FpMode::Safe));
}

#[test]
fn strict_gives_the_bits_of_the_cpu_on_a_simulated_a100() {
    ptx_sim::with_driver("sm_80", || check(FpMode::Strict));
}

#[test]
fn an_exponential_in_f32_is_within_three_last_places() {
    ptx_sim::with_driver("sm_90", || {
        let module = module("stablehlo.exponential %x", "f32");
        let executable = Executable::compile(&module, "main", Device::Cuda, &options(FpMode::Safe)).unwrap();
        let of_every_size = Vec::from_iter((0..1 << 16).map(|high: u32| f32::from_bits(high << 16)));
        let evenly = Vec::from_iter((0..1 << 16).map(|step| step as f32 * 0.003_001 - 106.0));
        for operands in [of_every_size, evenly] {
            let input = Tensor::from_slice(&[operands.len()], &operands).unwrap();
            let results = executable.run(&[input.clone(), input]).unwrap()[0].to_vec::<f32>().unwrap();
            for (x, found) in operands.into_iter().zip(results) {
                let expected = f64::from(x).exp() as f32;
                let agrees =
                    if x.is_nan() { found.is_nan() } else { found.to_bits().abs_diff(expected.to_bits()) <= 3 };
                assert!(agrees, "exp({x}) is {found}, not {expected}");
            }
        }
    });
}

#[test]
fn an_h100_has_instructions_for_them() {
    let cases =
        [("stablehlo.add %x, %y", "add.rn.bf16"), ("stablehlo.tanh %x", "tanh.approx"), ("chlo.erfc %x", "ex2.approx")];
    for (op, instruction) in cases {
        assert!(module(op, "bf16").emit(Form::Ptx, &options(FpMode::Safe)).unwrap().contains(instruction), "{op}");
    }
}
