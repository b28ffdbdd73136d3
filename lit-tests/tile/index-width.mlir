// RUN: hlo-opt %s --split-input-file --emit=tile | FileCheck %s

// CHECK: step with i32 indices
func.func @largest(%x: tensor<2147483648xf32>) -> tensor<2147483648xf32> {
  %0 = stablehlo.negate %x : tensor<2147483648xf32>
  return %0 : tensor<2147483648xf32>
}

// -----

// CHECK: step with i64 indices
func.func @one_more(%x: tensor<2147483649xf32>) -> tensor<2147483649xf32> {
  %0 = stablehlo.negate %x : tensor<2147483649xf32>
  return %0 : tensor<2147483649xf32>
}

// -----

// Its buffers are small, but a position is not.
// CHECK: step with i64 indices
func.func @far_iota() -> tensor<8xi64> {
  %0 = stablehlo.iota dim = 0 : tensor<8589934592xi64>
  %1 = stablehlo.slice %0 [0:8589934592:1073741824] : (tensor<8589934592xi64>) -> tensor<8xi64>
  return %1 : tensor<8xi64>
}
