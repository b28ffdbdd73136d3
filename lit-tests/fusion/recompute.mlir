// RUN: hlo-opt %s --split-input-file --passes=fuse | FileCheck %s

// Two kernels read the argument and scale it, which costs less than a third that stores the product.
// CHECK-LABEL: @cheap
// CHECK-COUNT-2: stablehlo.composite
// CHECK-NOT: stablehlo.composite
!m = tensor<4096x4096xf32>
!v = tensor<4096xf32>
func.func @cheap(%x: !m) -> (!v, !v) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.multiply %x, %x : !m
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0] : (!m, tensor<f32>) -> !v
  %2 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [1] : (!m, tensor<f32>) -> !v
  return %1, %2 : !v, !v
}
// CHECK-COUNT-2: stablehlo.multiply
