//! Ops that move, reduce and multiply whole tensors.

use crate::harness::{assert_results, check, run};

const MATRIX: &str = "[[1, 2, 3], [4, 5, 6]] : 2x3xi32";

#[test]
fn elements_move_where_the_attributes_say() {
    check("transpose %0, dims = [1, 0]", &[MATRIX], "[[1, 4], [2, 5], [3, 6]] : 3x2xi32");
    check(
        "transpose %0, dims = [1, 2, 0]",
        &["[[[1], [2]], [[3], [4]]] : 2x2x1xi8"],
        "[[[1, 3]], [[2, 4]]] : 2x1x2xi8",
    );
    check("broadcast_in_dim %0, dims = [1, 0]", &["[[1], [2]] : 2x1xi8"], "[[1, 2], [1, 2], [1, 2]] : 3x2xi8");
    check("\"stablehlo.reverse\"(%0) {dimensions = array<i64: 1>}", &[MATRIX], "[[3, 2, 1], [6, 5, 4]] : 2x3xi32");
    check("slice %0 [1:2, 0:3:2]", &[MATRIX], "[[4, 6]] : 1x2xi32");
    check("\"stablehlo.iota\"() {iota_dimension = 0 : i64}", &[], "[[0.0, 0.0], [1.0, 1.0]] : 2x2xbf16");
    let pieces = ["7 : 2x1xi32", " : 2x0xi32", MATRIX];
    check("concatenate %0, %1, %2, dim = 1", &pieces, "[[7, 1, 2, 3], [7, 4, 5, 6]] : 2x4xi32");
}

#[test]
fn negative_padding_cuts_after_interior_padding() {
    let operands = ["[1, 2, 3] : 3xi32", "9 : i32"];
    check("pad %0, %1, low = [-1], high = [1], interior = [1]", &operands, "[9, 2, 9, 3, 9] : 5xi32");
    check("pad %0, %1, low = [-5], high = [4], interior = [0]", &operands, "[9, 9] : 2xi32");
    check("pad %0, %1, low = [1], high = [1], interior = [3]", &[" : 0xi32", "9 : i32"], "[9, 9] : 2xi32");
}

#[test]
fn a_start_is_clamped_so_that_the_window_fits() {
    check("dynamic_slice %0, %1, %2, sizes = [1, 2]", &[MATRIX, "-3 : i8", "100 : i8"], "[[2, 3]] : 1x2xi32");
    let huge = "18446744073709551615 : ui64";
    let operands = [MATRIX, "[[8, 9]] : 1x2xi32", huge, "0 : ui64"];
    check("dynamic_update_slice %0, %1, %2, %3", &operands, "[[1, 2, 3], [8, 9, 6]] : 2x3xi32");
}

#[test]
fn gather_clamps_each_start_and_follows_batches() {
    let gather = |dims: &str, sizes: &str| {
        format!(
            "\"stablehlo.gather\"(%0, %1) {{dimension_numbers = #stablehlo.gather<{dims}, index_vector_dim = 1>, \
             slice_sizes = array<i64: {sizes}>}}"
        )
    };
    let rows = gather("offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0]", "1, 2");
    check(&rows, &[MATRIX, "[1, -4, 7] : 3xi32"], "[[4, 5], [1, 2], [4, 5]] : 3x2xi32");
    let batched = "collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0]";
    let one_of_each_row = gather(&format!("{batched}, start_index_map = [1]"), "1, 1");
    check(&one_of_each_row, &[MATRIX, "[[2], [0]] : 2x1xi32"], "[3, 4] : 2xi32");
}

#[test]
fn a_reduction_applies_its_initial_value_once() {
    let sum = |axes| format!("reduce(%0 init: %1) applies stablehlo.add across dimensions = {axes}");
    check(&sum("[0]"), &[MATRIX, "100 : i32"], "[105, 107, 109] : 3xi32");
    check(&sum("[1, 0]"), &[MATRIX, "100 : i32"], "121 : i32");
    check(&sum("[]"), &["[1.0, 2.0] : 2xf32", "0.5 : f32"], "[1.5, 2.5] : 2xf32");
    check(&sum("[1]"), &[" : 2x0xf32", "3.0 : f32"], "[3.0, 3.0] : 2xf32");
    check(&sum("[0]"), &["1.0 : 1000xbf16", "0.0 : bf16"], "1000.0 : bf16");
}

#[test]
fn a_reduction_of_two_operands_finds_the_first_maximum() {
    let argmax = "
        func.func @main(%x: tensor<2x3xf32>, %low: tensor<f32>, %none: tensor<i32>) -> (tensor<2xf32>, tensor<2xi32>) {
          %at = stablehlo.iota dim = 1 : tensor<2x3xi32>
          %r:2 = stablehlo.reduce(%x init: %low), (%at init: %none) across dimensions = [1]
              : (tensor<2x3xf32>, tensor<2x3xi32>, tensor<f32>, tensor<i32>) -> (tensor<2xf32>, tensor<2xi32>)
           reducer(%a: tensor<f32>, %b: tensor<f32>) (%i: tensor<i32>, %j: tensor<i32>) {
            %keep = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
            %value = stablehlo.select %keep, %a, %b : tensor<i1>, tensor<f32>
            %index = stablehlo.select %keep, %i, %j : tensor<i1>, tensor<i32>
            stablehlo.return %value, %index : tensor<f32>, tensor<i32>
          }
          return %r#0, %r#1 : tensor<2xf32>, tensor<2xi32>
        }";
    let inputs = ["[[1.0, 5.0, 5.0], [-inf, -inf, -inf]] : 2x3xf32", "-inf : f32", "-1 : i32"];
    assert_results(run(argmax, &inputs), &["[5.0, -inf] : 2xf32", "[1, -1] : 2xi32"]);
}

#[test]
fn a_dynamic_axis_may_hold_the_pieces_of_a_bitcast() {
    let join = "func.func @main(%x: tensor<?xi8>) -> tensor<i16> {
        %0 = stablehlo.bitcast_convert %x : (tensor<?xi8>) -> tensor<i16>
        return %0 : tensor<i16>
    }";
    assert_results(run(join, &["[1, 2] : 2xi8"]), &["513 : i16"]);
    assert!(run(join, &["1 : 3xi8"]).unwrap_err().to_string().contains("a last axis of size 2"));
}

#[test]
fn a_dot_converts_to_the_result_type_and_sums_widely() {
    let inner = "dot_general %0, %1, contracting_dims = [0] x [0]";
    check(inner, &["[100, 100] : 2xi8", "[100, -1] : 2xi8"], "9900 : i32");
    check(inner, &["[100, 100] : 2xi8", "[100, -1] : 2xi8"], "-84 : i8");
    check(inner, &["1.0 : 1000xbf16", "1.0 : 1000xbf16"], "1000.0 : bf16");
    check(inner, &["true : 2xi1", "true : 2xi1"], "true : i1");
    check(inner, &[" : 0x2xf32", " : 0xf32"], "[0.0, 0.0] : 2xf32");
    check(inner, &["[0.0, 1.0] : 2xf32", "[inf, 1.0] : 2xf32"], "nan : f32");
    let batched = "dot_general %0, %1, batching_dims = [1] x [0], contracting_dims = [0] x [1]";
    check(batched, &[MATRIX, "[[1, 0], [0, 1], [1, 1]] : 3x2xi32"], "[1, 5, 9] : 3xi32");
}
