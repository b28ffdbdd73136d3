// RUN: hlo-opt %s --passes=fuse --target=cpu | FileCheck %s --check-prefix=CPU
// RUN: hlo-opt %s --passes=fuse --target=sm_90 --remarks 2>&1 | FileCheck %s --check-prefix=GPU

// Sixteen rows are work for every core of a CPU, but not for every multiprocessor of a GPU.
// CPU-COUNT-1: stablehlo.composite
// CPU-NOT: stablehlo.composite
// GPU-DAG: one kernel would take longer than two
// GPU-DAG: decomposition = @fusion_1
func.func @main(%x: tensor<16x1048576xf32>) -> tensor<16x1048576xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<16x1048576xf32>, tensor<f32>) -> tensor<16xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<16xf32>) -> tensor<16x1048576xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<16x1048576xf32>
  return %1 : tensor<16x1048576xf32>
}
