// RUN: hlo-opt %s --split-input-file --passes=fuse | FileCheck %s

// A reduction joins its reader along any axis, since that saves a trip through memory.
// CHECK-LABEL: @rows
// CHECK-COUNT-1: stablehlo.composite
// CHECK-NOT: stablehlo.composite
func.func @rows(%x: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<4096x4096xf32>, tensor<f32>) -> tensor<4096xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<4096xf32>) -> tensor<4096x4096xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<4096x4096xf32>
  return %1 : tensor<4096x4096xf32>
}

// -----

// CHECK-LABEL: @columns
// CHECK-COUNT-1: stablehlo.composite
// CHECK-NOT: stablehlo.composite
func.func @columns(%x: tensor<64x262144xf32>) -> tensor<64x262144xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<64x262144xf32>, tensor<f32>) -> tensor<262144xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [1] : (tensor<262144xf32>) -> tensor<64x262144xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<64x262144xf32>
  return %1 : tensor<64x262144xf32>
}

// -----

// CHECK-LABEL: @middle
// CHECK-COUNT-1: stablehlo.composite
// CHECK-NOT: stablehlo.composite
func.func @middle(%x: tensor<1024x48x256xf32>) -> tensor<1024x48x256xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<1024x48x256xf32>, tensor<f32>) -> tensor<1024x256xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0, 2] : (tensor<1024x256xf32>) -> tensor<1024x48x256xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<1024x48x256xf32>
  return %1 : tensor<1024x48x256xf32>
}

// -----

// Four rows would keep four blocks busy. Apart, the reduction is split, and both fill the machine.
// CHECK-LABEL: @few_rows
// CHECK-COUNT-2: stablehlo.composite
// CHECK-NOT: stablehlo.composite
func.func @few_rows(%x: tensor<4x4194304xf32>) -> tensor<4x4194304xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<4x4194304xf32>, tensor<f32>) -> tensor<4xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<4xf32>) -> tensor<4x4194304xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<4x4194304xf32>
  return %1 : tensor<4x4194304xf32>
}
