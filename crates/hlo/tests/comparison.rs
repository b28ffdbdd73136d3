//! Each element is judged by the error that its own computation explains.

use hlo::{Device, ErrorKind, Executable, Module, Options, Tensor, Verdict};

/// Reads `[1, 2] : 2xi32`.
fn tensor(text: &str) -> Tensor {
    let (elements, ty) = text.split_once(" : ").unwrap();
    format!("dense<{elements}> : tensor<{ty}>").parse().unwrap()
}

/// The verdict on `found` as the `%r` that `body` computes from `input`, which is `%x` and has the type `!t`.
fn judge(body: &str, input: &str, found: &str) -> Verdict {
    let (inputs, found, options) = ([tensor(input)], [tensor(found)], Options::default());
    let (argument, result) = (inputs[0].ty(), found[0].ty());
    let text = format!("!t = {argument}\n!r = {result}\nfunc.func @main(%x: !t) -> !r {{\n{body}\nreturn %r : !r\n}}");
    let module = Module::parse("judged.mlir", text).unwrap();
    let expected = Executable::compile(&module, "main", Device::Interp, &options).unwrap().run(&inputs).unwrap();
    module.compare("main", &inputs, &found, &expected, &options).unwrap().remove(0)
}

#[track_caller]
fn assert_tells_apart(body: &str, input: &str, right: &str, wrong: &str) {
    assert_eq!(judge(body, input, right), Verdict::Agrees);
    let verdict = judge(body, input, wrong);
    assert!(matches!(verdict, Verdict::Differs(_)), "{verdict:?}");
}

const SQUARE: &str = "%r = stablehlo.multiply %x, %x : !t";
const ROW_SUMS: &str = "%zero = stablehlo.constant dense<0.0> : tensor<f32>
    %r = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (!t, tensor<f32>) -> !r";

#[test]
fn neither_large_neighbours_nor_a_small_size_excuse_an_element() {
    let beside_large = |first: &str| format!("[{first}, 1.0e10, 1.0e10] : 3xf32");
    assert_tells_apart(SQUARE, "[3.0, 1.0e5, 1.0e5] : 3xf32", &beside_large("9.000001"), &beside_large("9.001"));
    assert_tells_apart(SQUARE, "1.0e-10 : f32", "1.0000001e-20 : f32", "1.001e-20 : f32");
    assert_tells_apart(SQUARE, "3.0 : f64", "9.000000000000002 : f64", "9.000000000001 : f64");
}

#[test]
fn a_sum_may_err_by_its_own_terms_only() {
    let rows = "[[1000000.5, 0.01, -1000000.5], [0.25, 0.01, -0.25]] : 2x3xf32";
    assert_tells_apart(ROW_SUMS, rows, "[0.0, 0.00999999] : 2xf32", "[0.01, 0.0] : 2xf32");
    // Whole numbers add up exactly in any order.
    assert_tells_apart(ROW_SUMS, "[[4000000.0, 1.0, 2.0]] : 1x3xf32", "4000003.0 : 1xf32", "4000002.0 : 1xf32");
}

#[test]
fn an_fma_may_break_a_tie() {
    let body = "%c = stablehlo.constant dense<1.0e-3> : !t
        %one = stablehlo.constant dense<1.5> : !t
        %0 = stablehlo.multiply %x, %c : !t
        %r = stablehlo.add %one, %0 : !t";
    assert_tells_apart(body, "5.9604645e-5 : f32", "1.5000001 : f32", "1.500001 : f32");
}

#[test]
fn a_choice_may_differ_only_at_a_near_tie() {
    let body = "%0 = stablehlo.exponential %x : !t
        %e = stablehlo.constant dense<2.7182817> : !t
        %r = stablehlo.compare GT, %0, %e : (!t, !t) -> !r";
    assert_tells_apart(body, "[1.0, 1.001] : 2xf32", "[true, true] : 2xi1", "[false, false] : 2xi1");
}

#[test]
fn what_has_one_right_result_must_have_its_bits() {
    let negate = "%r = stablehlo.negate %x : !t";
    assert_tells_apart(negate, "1.0 : f32", "-1.0 : f32", "-1.0000001 : f32");
    assert_tells_apart(negate, "0.0 : f32", "-0.0 : f32", "0.0 : f32");
    assert_tells_apart(negate, "9007199254740993 : i64", "-9007199254740993 : i64", "-9007199254740992 : i64");
}

#[test]
fn rounding_explains_no_stray_nan_or_infinity() {
    for wrong in ["0x7FC00000 : f32", "0x7F800000 : f32"] {
        assert_tells_apart(SQUARE, "2.0 : f32", "4.0 : f32", wrong);
    }
    assert_tells_apart(SQUARE, "1.0e30 : f32", "0x7F800000 : f32", "3.0e38 : f32");
    let root_of_equal_squares = "%0 = stablehlo.multiply %x, %x : !t
        %1 = stablehlo.multiply %x, %x : !t
        %2 = stablehlo.subtract %0, %1 : !t
        %r = stablehlo.sqrt %2 : !t";
    assert_tells_apart(root_of_equal_squares, "0.3 : f32", "0.0 : f32", "0x7FC00000 : f32");
}

#[test]
fn the_finite_part_of_an_infinite_complex_number_is_rounded_too() {
    let number = |imaginary: &str| format!("(0xFF800000, {imaginary}) : complex<f32>");
    let log = "%r = stablehlo.log %x : !t";
    assert_tells_apart(log, "(-0.0, 0.0) : complex<f32>", &number("3.1415925"), &number("3.1415"));
}

#[test]
fn a_result_with_nothing_to_compare_does_not_agree() {
    assert_eq!(judge(SQUARE, "0x7FC00000 : 2xf32", "0xFFC00000 : 2xf32"), Verdict::AllNan);
    assert_eq!(judge(SQUARE, " : 0xf32", " : 0xf32"), Verdict::Empty);
}

#[test]
fn tensors_that_do_not_fit_the_function_are_an_error() {
    let text = "func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }";
    let (module, options) = (Module::parse("identity.mlir", text).unwrap(), Options::default());
    let [one, two] = [1f32, 2.0].map(|value| [Tensor::scalar(value)]);
    assert_eq!(module.compare("main", &one, &[], &one, &options).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(module.compare("main", &[], &one, &two, &options).unwrap_err().kind(), ErrorKind::Run);
}
