// The functions are tested against the interpreter in crates/hlo-passes/tests/formulas.rs.
// RUN: hlo-opt %s --split-input-file --chlo-legalize-to-stablehlo --validate --fp=strict | not grep chlo
func.func @broadcasts(%x: tensor<?x1xf32>, %y: tensor<?xf32>, %z: tensor<2x3xi32>, %w: tensor<2xi32>) -> (tensor<?x?xf32>, tensor<2x3xi1>, tensor<?xcomplex<f32>>) {
  %0 = chlo.broadcast_next_after %x, %y : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %1 = chlo.broadcast_compare %z, %w {broadcast_dimensions = array<i64: 0>, comparison_direction = #chlo<comparison_direction LT>} : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<2x3xi1>
  %2 = "chlo.constant_like"(%y) {value = 2.5 : f32} : (tensor<?xf32>) -> tensor<?xf32>
  %3 = chlo.broadcast_complex %2, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xcomplex<f32>>
  return %0, %1, %3 : tensor<?x?xf32>, tensor<2x3xi1>, tensor<?xcomplex<f32>>
}

// -----
func.func @top(%x: tensor<?x7xf32>) -> (tensor<?x3xf32>, tensor<?x3xi32>) {
  %0:2 = chlo.top_k(%x, k = 3) : tensor<?x7xf32> -> (tensor<?x3xf32>, tensor<?x3xi32>)
  return %0#0, %0#1 : tensor<?x3xf32>, tensor<?x3xi32>
}

// -----
func.func @ragged(%x: tensor<7x4xi32>, %each: tensor<3x4x5xi32>, %one: tensor<4x5xi32>) -> (tensor<7x5xi32>, tensor<3x7x5xi32>) {
  %rows = stablehlo.constant dense<[2, 0, 4]> : tensor<3xi32>
  %terms = stablehlo.constant dense<[1, 2, 1]> : tensor<3xi32>
  %0 = "chlo.ragged_dot"(%x, %each, %rows) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (tensor<7x4xi32>, tensor<3x4x5xi32>, tensor<3xi32>) -> tensor<7x5xi32>
  %1 = "chlo.ragged_dot"(%x, %one, %terms) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]>} : (tensor<7x4xi32>, tensor<4x5xi32>, tensor<3xi32>) -> tensor<3x7x5xi32>
  return %0, %1 : tensor<7x5xi32>, tensor<3x7x5xi32>
}

// -----
func.func @scan(%x: tensor<2x5xf32>, %start: tensor<2xf32>) -> (tensor<2x5xf32>, tensor<2xf32>) {
  %0:2 = "chlo.scan"(%x, %start) <{dimension = 1 : i64, is_reverse = true, operandSegmentSizes = array<i32: 1, 1>, resultSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%column: tensor<2xf32>, %carry: tensor<2xf32>):
    %1 = chlo.square %column : tensor<2xf32> -> tensor<2xf32>
    %2 = stablehlo.subtract %1, %carry : tensor<2xf32>
    stablehlo.return %carry, %2 : tensor<2xf32>, tensor<2xf32>
  }) : (tensor<2x5xf32>, tensor<2xf32>) -> (tensor<2x5xf32>, tensor<2xf32>)
  return %0#0, %0#1 : tensor<2x5xf32>, tensor<2xf32>
}
