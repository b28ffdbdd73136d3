//! Tiled products for each width of x86 vectors, whichever this machine has, and at sizes too small to be worth tiling.

use std::sync::atomic::Ordering;

use hlo_fusion::{Matmul, Schedule, Section, Surroundings};
use hlo_ir::{ElementType, FpMode, Literal, Scalar, Value};
use hlo_llvm::Processor;
use hlo_target::{Cpu, DotInstructions, Target};

use crate::amx;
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
    let host = Cpu::host();
    for (op, types) in cases {
        for vector_bytes in [16, 32, 64] {
            // LLVM splits a wide vector for a narrow processor, but not a dot-product instruction.
            let dot_instructions =
                if vector_bytes == host.vector_bytes { host.dot_instructions } else { DotInstructions::BASIC };
            let cpu = Cpu { vector_bytes, has_fma: vector_bytes > 16, dot_instructions, cores: 3 };
            check(&op, types, cpu, &Processor::host());
        }
    }
}

#[test]
fn amx_agrees_with_the_interpreter() {
    let mut processor = Processor::host();
    let is_emulated = !processor.features.contains("+amx-tile");
    if is_emulated {
        amx::emulate();
        processor.features += ",+amx-tile,+amx-int8";
    } else if !Cpu::host().dot_instructions.amx {
        return eprintln!("the system keeps AMX from this process, and it cannot be emulated");
    }
    let dot_instructions = DotInstructions { bytes: true, bf16: false, amx: true };
    let cpu = Cpu { vector_bytes: 64, has_fma: true, dot_instructions, cores: 3 };
    let dot = |right: usize| format!("dot_general %a, %b, contracting_dims = [1] x [{right}]");
    let axes = "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]";
    let convolution = format!("convolution(%a, %b) dim_numbers = {axes}, window = {{pad = [[1, 1], [1, 1]]}} {GROUPS}");
    let cases = [
        (dot(0), ["128x256xi8", "256x96xi8", "128x96xi32"]),
        (dot(1), ["101x2301xui8", "77x2301xi8", "101x77xi32"]),
        (dot(0), ["67x1100xi8", "1100x130xui8", "67x130xi16"]),
        (dot(1), ["15x512xui8", "200x512xui8", "15x200xi32"]),
        (convolution, ["2x9x11x128xi8", "3x3x128x64xi8", "2x9x11x64xi32"]),
    ];
    for (op, types) in cases {
        let before = amx::PRODUCTS.load(Ordering::Relaxed);
        check(&op, types, cpu, &processor);
        assert!(!is_emulated || amx::PRODUCTS.load(Ordering::Relaxed) > before, "{types:?} did not use it");
    }
}

fn check(op: &str, types: [&str; 3], cpu: Cpu, processor: &Processor) {
    let [a, b, c] = types.map(|ty| format!("tensor<{ty}>"));
    let text = &format!(
        "func.func @main(%a: {a}, %b: {b}) -> {c} {{ %c = stablehlo.{op} : ({a}, {b}) -> {c} return %c : {c} }}"
    );
    let module = hlo_syntax::parse(text).unwrap();
    let function = module.function("main").unwrap();
    // Small whole numbers, whose sums are exact in any order.
    let input = |value: &Value| {
        let ty = function.tensor_type(*value);
        let element =
            |at: i64| Scalar::from_int(ElementType::I64, (at * at % 1009 % 7 - 3).into()).convert(ty.element());
        Literal::from_elements(ty.clone(), (0..ty.shape().iter().product()).map(element)).unwrap()
    };
    let inputs = Vec::from_iter(function.arguments(function.body()).iter().map(input));
    let expected = hlo_eval::evaluate(&module, function, &inputs).unwrap().remove(0).to_bytes().to_vec();

    let (target, fp) = (Target::Cpu(cpu), FpMode::Safe);
    let around = Surroundings { function, is_fused: &|_| true, epilogue_bytes: 4, target, fp };
    let matmul = function.ops(function.body()).find_map(|op| Matmul::choose(around, op)).unwrap();
    let section = Section { results: vec![0], schedule: Schedule::Matmul(Box::new(matmul)) };
    let program = hlo_tile::build(function, &[section], &[], target, fp);
    let written = [expected.len(), 4 * program.scratch_words as usize].map(|bytes| vec![0xff; bytes]);
    let mut arrays = Vec::from_iter(inputs.iter().map(|input| input.to_bytes().to_vec()).chain(written));
    hlo_kernel::lower(&program, &target.machine()).iter().for_each(|kernel| on_host(kernel, processor, &mut arrays));
    assert!(arrays[2] == expected, "on {cpu:?}, {text}");
}
