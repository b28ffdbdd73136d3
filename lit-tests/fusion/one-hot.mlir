// A scatter with one index for each row is a select, in the kernel of its readers.
// RUN: hlo-opt %s --passes=fuse | FileCheck %s
// DEFINE: %{entry} =
// DEFINE: %{run} = hlo-run %s --entry=%{entry} --random-inputs --compare=interp --no-fallback -o /dev/null
// DEFINE: %{check} = %{run} --device=cpu && %sim %{run} --device=cuda

// Only that of @collides is left.
// CHECK-COUNT-1: "stablehlo.scatter"
// CHECK-NOT: "stablehlo.scatter"

// An index of 3 is outside, and its update is dropped.
// REDEFINE: %{entry} = batched
// RUN: %{check}
func.func @batched(%labels: tensor<5x40x1xui8>, %updates: tensor<5x40x7xf32>) -> tensor<40x3x5x7xf32> {
  %zeros = stablehlo.constant dense<-0.0> : tensor<40x3x5x7xf32>
  %0 = "stablehlo.scatter"(%zeros, %labels, %updates) <{scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [2], inserted_window_dims = [1], input_batching_dims = [0, 2], scatter_indices_batching_dims = [1, 0],
      scatter_dims_to_operand_dims = [1], index_vector_dim = 2>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<40x3x5x7xf32>, tensor<5x40x1xui8>, tensor<5x40x7xf32>) -> tensor<40x3x5x7xf32>
  return %0 : tensor<40x3x5x7xf32>
}

// x.at[arange(n), labels].set(updates)
// REDEFINE: %{entry} = by_iota
// RUN: %{check}
func.func @by_iota(%x: tensor<40x3xf32>, %labels: tensor<40x1xi64>, %updates: tensor<40xf32>) -> tensor<40x3xf32> {
  %old = stablehlo.negate %x : tensor<40x3xf32>
  %rows = stablehlo.iota dim = 0 : tensor<40x1xi64>
  %indices = stablehlo.concatenate %rows, %labels, dim = 1 : (tensor<40x1xi64>, tensor<40x1xi64>) -> tensor<40x2xi64>
  %0 = "stablehlo.scatter"(%old, %indices, %updates) <{scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<40x3xf32>, tensor<40x2xi64>, tensor<40xf32>) -> tensor<40x3xf32>
  return %0 : tensor<40x3xf32>
}

// REDEFINE: %{entry} = collides
// RUN: %{check}
func.func @collides(%indices: tensor<40x2xi32>, %updates: tensor<40xi32>) -> tensor<40x3xi32> {
  %zeros = stablehlo.constant dense<0> : tensor<40x3xi32>
  %0 = "stablehlo.scatter"(%zeros, %indices, %updates) <{scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) : (tensor<40x3xi32>, tensor<40x2xi32>, tensor<40xi32>) -> tensor<40x3xi32>
  return %0 : tensor<40x3xi32>
}
