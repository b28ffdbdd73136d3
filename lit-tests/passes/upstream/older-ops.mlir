// RUN: hlo-opt %s --stablehlo-compatibility-expander=target=1.0.0 --validate | FileCheck %s --implicit-check-not=batching
// RUN: hlo-opt %s --stablehlo-compatibility-expander=target=1.1.0 | grep operand_batching_dims
// RUN: %exits 1 hlo-opt %s --stablehlo-compatibility-expander=target=soon 2>&1 | grep 'found `soon`'

// The index type is too narrow to count the batch.
// CHECK-LABEL: @batches
// CHECK: stablehlo.iota dim = 0 : tensor<200x3x1xi64>
// CHECK: collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 2
// CHECK: inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 2
func.func @batches(%x: tensor<200x4xi32>, %places: tensor<200x3xi8>) -> tensor<200x4xi32> {
  %0 = "stablehlo.gather"(%x, %places) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1>}> : (tensor<200x4xi32>, tensor<200x3xi8>) -> tensor<200x3xi32>
  %1 = "stablehlo.scatter"(%x, %places, %0) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %2 = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %2 : tensor<i32>
  }) : (tensor<200x4xi32>, tensor<200x3xi8>, tensor<200x3xi32>) -> tensor<200x4xi32>
  return %1 : tensor<200x4xi32>
}
