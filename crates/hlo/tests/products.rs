//! Products that are too large for the generator: streamed factors, split-K and the phases of a dilated input.

use hlo::{Cache, Device, Executable, Module, Options, Tensor};
use hlo_generate::difference;
use hlo_ir::{Literal, Scalar, TensorType};
use rayon::prelude::*;

const NCHW: &str = "[b, f, 0, 1]x[i, o, 0, 1]->[b, f, 0, 1]";
const NHWC: &str = "[b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f]";

/// An op on `%a` and `%b`, its types, and the fewest launches that show that it takes the path in question.
type Case = (String, [&'static str; 3], usize);

fn dot(contracted: [usize; 2], types: [&'static str; 3], launches: usize) -> Case {
    let [a, b] = contracted;
    (format!("stablehlo.dot_general %a, %b, contracting_dims = [{a}] x [{b}]"), types, launches)
}

fn convolution(axes: &str, window: &str, groups: i64, types: [&'static str; 3], launches: usize) -> Case {
    let groups = format!("batch_group_count = 1 : i64, feature_group_count = {groups} : i64");
    (format!("stablehlo.convolution(%a, %b) dim_numbers = {axes}, window = {{{window}}} {{{groups}}}"), types, launches)
}

fn dilated() -> Vec<Case> {
    let halves = "pad = [[3, 2], [2, 2]], lhs_dilate = [2, 2]";
    let reversed = "pad = [[1, 2], [-1, 4]], lhs_dilate = [3, 2], reverse = [true, true]";
    let one_axis = "stride = [2, 1], pad = [[1, 1], [2, 1]], lhs_dilate = [1, 2]";
    vec![
        convolution(NCHW, halves, 1, ["5x20x9x17xf32", "20x3x5x5xf32", "5x3x18x33xf32"], 6),
        convolution(NHWC, reversed, 2, ["3x7x9x24xf32", "4x3x40x12xf32", "3x19x18x40xf32"], 6),
        convolution(NHWC, one_axis, 1, ["4x21x9x17xi8", "3x3x40x17xi8", "4x11x18x40xi32"], 2),
        // Three of the four phases have no tap.
        convolution(
            NCHW,
            "pad = [[0, 1], [0, 1]], lhs_dilate = [2, 2]",
            1,
            ["4x64x8x8xbf16", "64x65x1x1xbf16", "4x65x16x16xf32"],
            2,
        ),
    ]
}

#[test]
fn thin_and_deep_products_on_the_cpu() {
    let kernel_gradient = "[f, b, 0, 1]x[i, o, 0, 1]->[f, b, 0, 1]";
    let strided = "pad = [[1, 1], [1, 1]], rhs_dilate = [2, 2]";
    check(
        Device::Cpu,
        vec![
            dot([1, 0], ["3x403xf32", "403x1109xf32", "3x1109xf32"], 1),
            dot([0, 1], ["290x1030xbf16", "5x290xbf16", "1030x5xf32"], 1),
            dot([1, 1], ["7x517xf32", "301x517xf32", "7x301xf32"], 1),
            dot([0, 0], ["20011x13xf32", "20011x19xf32", "13x19xf32"], 2),
            dot([1, 0], ["5x70001xf64", "70001x6xf64", "5x6xf64"], 2),
            dot([1, 1], ["9x30011xi8", "11x30011xi8", "9x11xi32"], 2),
            convolution(kernel_gradient, strided, 1, ["61x3x17x19xf32", "61x21x9x10xf32", "21x3x3x3xf32"], 2),
        ],
    );
}

#[test]
fn dilated_inputs_on_the_cpu() {
    check(Device::Cpu, dilated());
}

#[test]
fn dilated_inputs_on_the_simulator() {
    // At these sizes a GPU does better with all phases in one launch.
    let cases = || dilated().into_iter().skip(2).map(|(op, types, _)| (op, types, 1)).collect();
    ptx_sim::with_driver("sm_80", || check(Device::Cuda, cases()));
}

fn check(device: Device, cases: Vec<Case>) {
    cases.into_par_iter().for_each(|(op, types, launches)| {
        let [a, b, c] = types.map(|ty| format!("tensor<{ty}>"));
        let text =
            format!("func.func @main(%a: {a}, %b: {b}) -> {c} {{ %c = {op} : ({a}, {b}) -> {c} return %c : {c} }}");
        let mut options = Options::default();
        (options.fallback, options.cache) = (false, Cache::disabled());
        let module = Module::parse("product.mlir", text.clone()).unwrap();
        let executable = Executable::compile(&module, "main", device, &options).unwrap();
        assert!(executable.launches() >= launches, "{} launches for {text}", executable.launches());

        let module = hlo_syntax::parse(&text).unwrap();
        let main = module.function("main").unwrap();
        let inputs: Vec<Literal> = main.arguments(main.body()).iter().map(|it| input(main.tensor_type(*it))).collect();
        let expected = hlo_eval::evaluate(&module, main, &inputs).unwrap().remove(0);
        let tensor = |(ty, input): (_, &Literal)| Tensor::from_bytes(ty, input.to_bytes().into()).unwrap();
        let tensors: Vec<Tensor> = executable.input_types().iter().zip(&inputs).map(tensor).collect();
        let found = executable.run(&tensors).unwrap().remove(0).to_bytes().unwrap().into();
        assert_eq!(difference(&Literal::from_bytes(expected.ty().clone(), found).unwrap(), &expected), None, "{text}");
    });
}

/// Small whole numbers, whose sums are exact, and one infinity: a term that is skipped or added in error moves a NaN.
fn input(ty: &TensorType) -> Literal {
    let count = ty.shape().iter().product::<i64>() as u64;
    let element = |at: u64| match ty.element().is_float() && at == count * 5 / 7 {
        true => f64::INFINITY,
        false => (((at + count) * (at + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61) as f64 - 4.0,
    };
    Literal::from_elements(ty.clone(), (0..count).map(|at| Scalar::from_f64(ty.element(), element(at)))).unwrap()
}
