// RUN: hlo-opt %s --split-input-file --emit=tile | FileCheck %s

// The tiles of an odd row start at the aligned address before it.
// CHECK-LABEL: argument b0: f32[16400384]
// CHECK: for [[ROW:v[0-9]+]] < 16384
// CHECK: reduce {{.*}} < 1001 [{{.*}}lanes 4, mask, skew mod([[ROW]] * 1001, 4)]
// CHECK: for {{.*}} < 1001 [{{.*}}lanes 4, mask, skew mod([[ROW]] * 1001, 4)]
func.func @odd(%x: tensor<16384x1001xf32>) -> tensor<16384x1001xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<16384x1001xf32>, tensor<f32>) -> tensor<16384xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<16384xf32>) -> tensor<16384x1001xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<16384x1001xf32>
  return %1 : tensor<16384x1001xf32>
}

// -----

// CHECK-LABEL: argument b0: f32[16384000]
// CHECK-NOT: skew
func.func @aligned(%x: tensor<16384x1000xf32>) -> tensor<16384x1000xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<16384x1000xf32>, tensor<f32>) -> tensor<16384xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<16384xf32>) -> tensor<16384x1000xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<16384x1000xf32>
  return %1 : tensor<16384x1000xf32>
}
