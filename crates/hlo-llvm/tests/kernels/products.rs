//! Tiled products for each width of x86 vectors, whichever this machine has, and at sizes too small to be worth tiling.

use hlo_fusion::{Matmul, Schedule, Section, Surroundings};
use hlo_ir::{FpMode, Literal, Scalar, Value};
use hlo_llvm::Processor;
use hlo_target::{Cpu, DotInstructions, Target};

use crate::device::on_host;

const GROUPS: &str = "{batch_group_count = 1 : i64, feature_group_count = 1 : i64}";

#[test]
fn every_width_of_vector_agrees_with_the_interpreter() {
    let dot = |axes: &str| format!("dot_general %a, %b, {axes}");
    let convolution = |axes: &str| {
        format!(
            "convolution(%a, %b) dim_numbers = {axes}, window = {{stride = [1, 2], pad = [[1, 1], [0, 2]]}} {GROUPS}"
        )
    };
    let cases = [
        (dot("contracting_dims = [1] x [0]"), ["29x301xf32", "301x53xf32", "29x53xf32"]),
        (dot("contracting_dims = [0] x [1]"), ["37x45xi32", "3x37xi32", "45x3xi32"]),
        (dot("contracting_dims = [1] x [1]"), ["5x20003xf64", "7x20003xf64", "5x7xf64"]),
        (dot("contracting_dims = [1] x [0]"), ["1x1xf32", "1x1xf32", "1x1xf32"]),
        (
            dot("batching_dims = [0] x [1], contracting_dims = [2] x [2]"),
            ["50x7x5xbf16", "11x50x5xbf16", "50x7x11xf32"],
        ),
        (convolution("[b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1]"), ["2x31x5x7xf32", "19x31x3x3xf32", "2x19x5x4xf32"]),
        (convolution("[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]"), ["2x5x7x31xf32", "3x3x31x3xf32", "2x5x4x3xf32"]),
    ];
    for (op, types) in cases {
        let [a, b, c] = types.map(|ty| format!("tensor<{ty}>"));
        let text = format!(
            "func.func @main(%a: {a}, %b: {b}) -> {c} {{ %c = stablehlo.{op} : ({a}, {b}) -> {c} return %c : {c} }}"
        );
        [16, 32, 64].into_iter().for_each(|vector_bytes| check(&text, vector_bytes));
    }
}

fn check(text: &str, vector_bytes: u32) {
    let module = hlo_syntax::parse(text).unwrap();
    let function = module.function("main").unwrap();
    // Small whole numbers, whose sums are exact in any order.
    let input = |value: &Value| {
        let ty = function.tensor_type(*value);
        let element = |at: i64| Scalar::from_f64(ty.element(), (at * at % 1009 % 7 - 3) as f64);
        Literal::from_elements(ty.clone(), (0..ty.shape().iter().product()).map(element)).unwrap()
    };
    let inputs = Vec::from_iter(function.arguments(function.body()).iter().map(input));
    let expected = hlo_eval::evaluate(&module, function, &inputs).unwrap().remove(0).to_bytes().to_vec();

    let host = Cpu::host();
    // LLVM splits a wide vector for a narrow processor, but not a dot-product instruction.
    let dot_instructions =
        if vector_bytes == host.vector_bytes { host.dot_instructions } else { DotInstructions::BASIC };
    let cpu = Cpu { vector_bytes, has_fma: vector_bytes > 16, dot_instructions, cores: 3 };
    let (target, fp) = (Target::Cpu(cpu), FpMode::Safe);
    let around = Surroundings { function, is_fused: &|_| true, epilogue_bytes: 4, target, fp };
    let matmul = function.ops(function.body()).find_map(|op| Matmul::choose(around, op)).unwrap();
    let section = Section { results: vec![0], schedule: Schedule::Matmul(Box::new(matmul)) };
    let program = hlo_tile::build(function, &[section], target, fp);
    let written = [expected.len(), 4 * program.scratch_words as usize].map(|bytes| vec![0xff; bytes]);
    let mut arrays = Vec::from_iter(inputs.iter().map(|input| input.to_bytes().to_vec()).chain(written));
    hlo_kernel::lower(&program, &target.machine())
        .iter()
        .for_each(|kernel| on_host(kernel, &Processor::host(), &mut arrays));
    assert!(arrays[2] == expected, "with vectors of {vector_bytes} bytes, {text}");
}
