// RUN: hlo-opt %s --split-input-file --emit=tile --target=cpu | FileCheck %s

// The second pass over a row asks for the same columns of a later one.
// CHECK-LABEL: argument b0: f32[16777216]
// CHECK: reduce
// CHECK-NOT: prefetch
// CHECK: for [[COLUMN:v[0-9]+]] < 4096
// CHECK-NEXT: prefetch b0[{{v[0-9]+}} * 4096 + [[COLUMN]] + {{[0-9]+}}]
func.func @two_passes(%x: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<4096x4096xf32>, tensor<f32>) -> tensor<4096xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<4096xf32>) -> tensor<4096x4096xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<4096x4096xf32>
  return %1 : tensor<4096x4096xf32>
}

// -----

// CHECK-LABEL: argument b0: f32[8388608]
// CHECK-NOT: prefetch
func.func @one_pass(%x: tensor<2048x4096xf32>) -> tensor<2048xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<2048x4096xf32>, tensor<f32>) -> tensor<2048xf32>
  return %0 : tensor<2048xf32>
}
