// RUN: hlo-opt %s --split-input-file --passes=fuse --target=cpu | FileCheck %s

// Inside the product, the maximum of a row would be found again for each term.
// CHECK-LABEL: @maximum_in_a_factor
// CHECK-COUNT-2: stablehlo.composite
func.func @maximum_in_a_factor(%x: tensor<6x256xf32>, %v: tensor<256x64xf32>) -> tensor<6x64xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.maximum across dimensions = [1]
    : (tensor<6x256xf32>, tensor<f32>) -> tensor<6xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<6xf32>) -> tensor<6x256xf32>
  %2 = stablehlo.subtract %x, %1 : tensor<6x256xf32>
  %3 = stablehlo.dot_general %2, %v, contracting_dims = [1] x [0]
    : (tensor<6x256xf32>, tensor<256x64xf32>) -> tensor<6x64xf32>
  return %3 : tensor<6x64xf32>
}

// -----

// Inside the sum, the product would gather a column of %w for each term.
// CHECK-LABEL: @product_in_a_sum
// CHECK-COUNT-2: stablehlo.composite
func.func @product_in_a_sum(%x: tensor<4096x64xf32>, %w: tensor<64x64xf32>) -> tensor<64xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [1]
    : (tensor<4096x64xf32>, tensor<64x64xf32>) -> tensor<4096x64xf32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<4096x64xf32>, tensor<f32>) -> tensor<64xf32>
  return %1 : tensor<64xf32>
}
