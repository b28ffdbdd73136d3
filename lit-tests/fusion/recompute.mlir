// RUN: hlo-opt %s --split-input-file --passes=fuse | FileCheck %s

// Two kernels read the argument and square it, which costs less than a third that stores the squares.
// CHECK-LABEL: @cheap
// CHECK-COUNT-2: stablehlo.composite
// CHECK-NEXT: return
!m = tensor<4096x8192xf32>
!rows = tensor<4096xf32>
!columns = tensor<8192xf32>
func.func @cheap(%x: !m) -> (!columns, !rows) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.multiply %x, %x : !m
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0] : (!m, tensor<f32>) -> !columns
  %2 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [1] : (!m, tensor<f32>) -> !rows
  return %1, %2 : !columns, !rows
}
// CHECK-COUNT-2: stablehlo.multiply
