//! Ops on quantized tensors give the interpreter's results once they are physicalized, and on every device.

use hlo::{Device, Executable, FpMode, Module, Options, Pipeline, Tensor};
use rayon::prelude::*;

/// The storage as a quantized type spells it and as a tensor does, its limits, and the expressed type.
const TYPES: &[(&str, &str, (i64, i64), &str)] = &[
    ("i8", "i8", (-128, 127), "f32"),
    ("i8<-127:127>", "i8", (-127, 127), "bf16"),
    ("u8", "ui8", (0, 255), "f16"),
    ("u8<1:200>", "ui8", (1, 200), "f32"),
    ("i4", "i4", (-8, 7), "f32"),
    ("u4", "ui4", (0, 15), "bf16"),
    ("i16", "i16", (-32768, 32767), "bf16"),
    ("i32", "i32", (i32::MIN as i64, i32::MAX as i64), "f32"),
];

const OPS: &str = "
  %quantized = stablehlo.uniform_quantize %x : (!real) -> !columns
  %numbers = stablehlo.uniform_dequantize %c : (!columns) -> !real
  %requantized = stablehlo.uniform_quantize %p : (!p) -> !q
  %sum = stablehlo.add %p, %c : (!p, !columns) -> !columns
  %product = stablehlo.multiply %p, %requantized : (!p, !q) -> !q
  %less = stablehlo.compare LT, %p, %product : (!p, !q) -> tensor<8x4xi1>
  %chosen = stablehlo.select %less, %p, %product : (tensor<8x4xi1>, !p, !q) -> !p
  %reversed = stablehlo.reverse %p, dims = [0] : !p
  %called = call @negated(%reversed) : (!p) -> !p
  %lowest = stablehlo.constant() <{value = dense<MIN> : tensor<STORED>}> : () -> tensor<!element>
  %largest = stablehlo.reduce(%p init: %lowest) applies stablehlo.maximum across dimensions = [0]
    : (!p, tensor<!element>) -> tensor<4x!element>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %loop:2 = stablehlo.while(%i = %zero, %state = %p) : tensor<i32>, !p
  cond {
    %two = stablehlo.constant dense<2> : tensor<i32>
    %more = stablehlo.compare LT, %i, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %smaller = stablehlo.subtract %state, %reversed : !p
    stablehlo.return %next, %smaller : tensor<i32>, !p
  }
  return %quantized, %numbers, %requantized, %sum, %product, %chosen, %called, %largest, %loop#1
    : !columns, !real, !q, !columns, !q, !p, !p, tensor<4x!element>, !p";

/// Every sum is exact in `f32`, so its order does not matter.
const PRODUCTS: &str = "
  %w = stablehlo.bitcast_convert %c : (!columns) -> !weights
  %a = stablehlo.bitcast_convert %p : (!p) -> !q
  %numbers = stablehlo.uniform_dequantize %a : (!q) -> !real
  %hybrid = stablehlo.dot_general %numbers, %w, contracting_dims = [0] x [0] : (!real, !weights) -> tensor<4x4xREAL>
  %full = stablehlo.dot_general %a, %w, contracting_dims = [0] x [0] : (!q, !weights) -> tensor<4x4x!coarse>
  %image = stablehlo.reshape %a : (!q) -> tensor<1x8x4x!other>
  %kernel = stablehlo.reshape %w : (!weights) -> !kernel
  %filtered = stablehlo.convolution(%image, %kernel) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
    window = {pad = [[1, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
    : (tensor<1x8x4x!other>, !kernel) -> tensor<1x8x4x!coarse>
  %pixels = stablehlo.reshape %numbers : (!real) -> tensor<1x8x4xREAL>
  %mixed = stablehlo.convolution(%pixels, %kernel) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
    window = {pad = [[1, 0]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
    : (tensor<1x8x4xREAL>, !kernel) -> tensor<1x8x4xREAL>
  return %hybrid, %full, %filtered, %mixed
    : tensor<4x4xREAL>, tensor<4x4x!coarse>, tensor<1x8x4x!coarse>, tensor<1x8x4xREAL>";

#[test]
fn physicalizing_keeps_the_results() {
    check("physicalize", Device::Interp);
}

#[test]
fn the_cpu_agrees_with_the_interpreter() {
    check("", Device::Cpu);
}

#[test]
fn the_simulator_agrees_with_the_interpreter() {
    ptx_sim::with_driver("sm_90", || check("", Device::Cuda));
}

fn check(passes: &str, device: Device) {
    let mut options = Options::default();
    (options.fp, options.fallback) = (FpMode::Strict, false);
    TYPES.par_iter().for_each(|&(storage, stored, (min, max), real)| {
        let has_products = min <= 0 && max <= 255;
        for body in [OPS, PRODUCTS].into_iter().take(1 + usize::from(has_products)) {
            let text = program(body, storage, real).replace("STORED", stored).replace("MIN", &min.to_string());
            let original = Module::parse(storage, text).unwrap();
            let mut module = original.clone();
            Pipeline::parse(passes).unwrap().run(&mut module, &options).unwrap();
            assert_eq!(module.to_string().contains("quant"), passes.is_empty());
            let inputs = inputs(stored, min, max, real);
            let run = |module, device| Executable::compile(module, "main", device, &options).unwrap().run(&inputs);
            let (found, expected) = (run(&module, device).unwrap(), run(&original, Device::Interp).unwrap());
            assert_eq!(found.len(), expected.len());
            for (place, (found, expected)) in found.iter().zip(&expected).enumerate() {
                assert_eq!(found.difference(expected), None, "result {place} of\n{module}");
            }
        }
    });
}

fn program(body: &str, storage: &str, real: &str) -> String {
    let results = body.rsplit_once(": ").expect("it ends with the types that it returns").1;
    let text = format!(
        "!element = !quant.uniform<{storage}:REAL, 0.1:3>
        !other = !quant.uniform<{storage}:REAL, 0.25:5>
        !coarse = !quant.uniform<{storage}:REAL, 16.0:2>
        !p = tensor<8x4x!element>
        !q = tensor<8x4x!other>
        !real = tensor<8x4xREAL>
        !columns = tensor<8x4x!quant.uniform<{storage}:REAL:1, {{0.2:1, 0.5:7, 0.03:2, 1.7:4}}>>
        !weights = tensor<8x4x!quant.uniform<{storage}:REAL:1, {{0.125, 0.25, 0.0625, 0.03125}}>>
        !kernel = tensor<2x4x4x!quant.uniform<{storage}:REAL:2, {{0.125, 0.25, 0.0625, 0.03125}}>>
        func.func private @negated(%p: !p) -> !p {{
          %0 = stablehlo.negate %p : !p
          return %0 : !p
        }}
        func.func @main(%p: !p, %c: !columns, %x: !real) -> ({results}) {{{body}}}"
    );
    // A zero point of 0 is outside some limits, and such storage has no products.
    let lines = text.lines().filter(|line| body == PRODUCTS || !line.contains("0.03125"));
    Vec::from_iter(lines).join("\n").replace("REAL", real)
}

/// Integers from limit to limit, and floats with ties, extremes and NaN.
fn inputs(stored: &str, min: i64, max: i64, real: &str) -> Vec<Tensor> {
    let tensor = |element: &str, at: &dyn Fn(i64) -> String| {
        let rows = (0..8).map(|row| format!("[{}]", Vec::from_iter((0..4).map(|it| at(4 * row + it))).join(", ")));
        format!("dense<[{}]> : tensor<8x4x{element}>", Vec::from_iter(rows).join(", ")).parse().unwrap()
    };
    let integers = |stride: i64| tensor(stored, &|place| (min + place * stride % 32 * (max - min) / 31).to_string());
    let float = |place: i64| match place {
        0 => if real == "f32" { "0x7FC00000" } else { "0x7FC0" }.to_owned(),
        1..=2 => format!("{}.0e4", 12 * place - 18),
        _ => format!("{:?}", (place - 16) as f64 * 0.25),
    };
    vec![integers(1), integers(7), tensor(real, &float)]
}
