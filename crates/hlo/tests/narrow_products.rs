//! Products that use the host's dot-product instructions, on the values that could tell them from plain arithmetic.

use hlo::{Cache, CpuFeatures, Device, Executable, Form, Module, Options, Target, Tensor};
use hlo_ir::{ElementType, Scalar};
use rayon::prelude::*;

/// Rows, depth and columns. Some depths end within a word, or take several K blocks.
const SIZES: [[usize; 3]; 4] = [[37, 64, 70], [25, 77, 130], [19, 2301, 45], [50, 1030, 17]];

/// `layout` says which of the two factors are transposed.
fn product([m, k, n]: [usize; 3], types: [&str; 3], layout: usize) -> Module {
    let matrix = |[rows, columns]: [usize; 2], is_transposed: bool, element: &str| match is_transposed {
        true => format!("tensor<{columns}x{rows}x{element}>"),
        false => format!("tensor<{rows}x{columns}x{element}>"),
    };
    let [a, b, c] = [
        matrix([m, k], layout & 1 != 0, types[0]),
        matrix([k, n], layout & 2 != 0, types[1]),
        matrix([m, n], false, types[2]),
    ];
    let op = format!("stablehlo.dot_general %a, %b, contracting_dims = [{}] x [{}]", !layout & 1, layout >> 1);
    let text = format!("func.func @main(%a: {a}, %b: {b}) -> {c} {{ %c = {op} : ({a}, {b}) -> {c} return %c : {c} }}");
    Module::parse("product.mlir", text).unwrap()
}

fn options(cpu_features: CpuFeatures) -> Options {
    let mut options = Options::default();
    (options.cache, options.target, options.cpu_features) = (Cache::disabled(), Target::Cpu, cpu_features);
    options
}

/// `element` gives the bits of an element from the number of its factor and a random word.
fn check(module: &Module, options: &Options, element: impl Fn(usize, u64) -> u64) {
    let [compiled, reference] =
        [Device::Cpu, Device::Interp].map(|on| Executable::compile(module, "main", on, options).unwrap());
    let input = |(factor, zeros): (usize, Tensor)| {
        let (count, bytes) = (zeros.ty().shape().iter().flatten().product::<usize>(), zeros.to_bytes().unwrap().len());
        let word = |at: usize| ((at + count) as u64 * (at as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let bytes = (0..count).flat_map(|at| element(factor, word(at)).to_le_bytes().into_iter().take(bytes / count));
        Tensor::from_bytes(&zeros.ty(), bytes.collect()).unwrap()
    };
    let inputs = Vec::from_iter(compiled.random_inputs(0).unwrap().into_iter().enumerate().map(input));
    assert!(compiled.run(&inputs).unwrap() == reference.run(&inputs).unwrap(), "{:?}: {module}", options.cpu_features);
}

#[test]
fn integers_of_every_sign_wrap_as_in_the_interpreter() {
    let types = [
        ["i8", "i8", "i32"],
        ["ui8", "i8", "i32"],
        ["i8", "ui8", "i16"],
        ["ui8", "ui8", "ui32"],
        ["i8", "i8", "i8"],
        ["i16", "i16", "i32"],
    ];
    let cases = types
        .iter()
        .enumerate()
        .flat_map(|(turn, types)| (0..4).map(move |layout| (SIZES[(turn + layout) % 4], *types, layout)));
    Vec::from_iter(cases).into_par_iter().for_each(|(sizes, types, layout)| {
        let module = product(sizes, types, layout);
        for options in CpuFeatures::ALL.iter().copied().map(options) {
            check(&module, &options, |_, word| word);
            // The most negative terms, whose pairs overflow a narrower sum.
            check(&module, &options, |_, _| if types[0] == "i16" { 0x8000 } else { 0x80 });
        }
    });
}

#[test]
fn every_processor_groups_the_terms_of_an_int8_product() {
    for options in CpuFeatures::ALL.iter().copied().map(options) {
        let tiles = product([200, 300, 200], ["i8", "i8", "i32"], 0).emit(Form::Tile, &options).unwrap();
        assert!(tiles.contains("terms in a word"), "{tiles}");
    }
}

#[test]
fn no_subnormal_of_bf16_is_flushed() {
    // The powers of two that scale each factor: plain, subnormal terms, subnormal sums, and the least that has neither.
    for (turn, exponents) in [[0, 0], [-133, 100], [90, -132], [-70, -70], [-56, -56]].into_iter().enumerate() {
        for layout in 0..4 {
            let module = product(SIZES[(turn + layout) % 4], ["bf16", "bf16", "f32"], layout);
            check(&module, &options(CpuFeatures::Native), |factor, word| {
                let whole = (word % 7) as f64 - 3.0;
                Scalar::from_f64(ElementType::BF16, whole * 2f64.powi(exponents[factor])).bits() as u64
            });
        }
    }
}

/// Which way a tile is summed depends on its neighbours, and so on the number of cores.
#[test]
fn a_tiny_term_changes_no_bit_of_other_rows() {
    let module = product([96, 512, 128], ["bf16", "bf16", "f32"], 0);
    let executable = Executable::compile(&module, "main", Device::Cpu, &options(CpuFeatures::Native)).unwrap();
    let mut inputs = executable.random_inputs(0).unwrap();
    let odd_rows = |inputs: &[Tensor]| {
        let sums = executable.run(inputs).unwrap()[0].to_vec::<f32>().unwrap();
        Vec::from_iter(sums.chunks(128).skip(1).step_by(2).flatten().map(|sum| sum.to_bits()))
    };
    let (before, mut bytes) = (odd_rows(&inputs), inputs[0].to_bytes().unwrap().to_vec());
    bytes.chunks_mut(2 * 2 * 512).for_each(|rows| rows[..2].copy_from_slice(&[1, 0]));
    inputs[0] = Tensor::from_bytes(&inputs[0].ty(), bytes).unwrap();
    assert!(odd_rows(&inputs) == before);
}
