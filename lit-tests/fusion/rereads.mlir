// RUN: hlo-opt %s --split-input-file --passes=fuse --target=cpu | FileCheck %s

// One loop nest could do all of either, but would read a factor from L2 for each row. So the product is tiled.

// CHECK-LABEL: @transposed_product
// CHECK-COUNT-2: stablehlo.composite
func.func @transposed_product(%a: tensor<25x215x215xf32>, %b: tensor<215x25x128xf32>) -> tensor<215x25x128xf32> {
  %0 = stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [0]
    : (tensor<25x215x215xf32>, tensor<215x25x128xf32>) -> tensor<25x215x128xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0, 2] : (tensor<25x215x128xf32>) -> tensor<215x25x128xf32>
  return %1 : tensor<215x25x128xf32>
}

// -----

// CHECK-LABEL: @product_and_its_sum
// CHECK-COUNT-2: stablehlo.composite
func.func @product_and_its_sum(%x: tensor<2094x75xf32>, %w: tensor<75x955xf32>)
    -> (tensor<2094x955xf32>, tensor<955xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]
    : (tensor<2094x75xf32>, tensor<75x955xf32>) -> tensor<2094x955xf32>
  %1 = stablehlo.tanh %0 : tensor<2094x955xf32>
  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<2094x955xf32>, tensor<f32>) -> tensor<955xf32>
  return %1, %2 : tensor<2094x955xf32>, tensor<955xf32>
}
