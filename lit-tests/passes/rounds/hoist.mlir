// RUN: hlo-opt %s -O | FileCheck %s

// The loop may not run. The product leaves it all the same, but not a call that could fail, nor a wider copy.
// CHECK: stablehlo.dot_general %arg0, %arg0
// CHECK: stablehlo.while
// CHECK-DAG: stablehlo.custom_call @may_fail
// CHECK-DAG: stablehlo.convert %arg1
func.func @main(%a: tensor<64x64xf32>, %narrow: tensor<64x64xi8>, %n: tensor<i32>) -> tensor<64x64xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %x = %a) : tensor<i32>, tensor<64x64xf32> cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %square = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
    %called = stablehlo.custom_call @may_fail(%a) : (tensor<64x64xf32>) -> tensor<64x64xf32>
    %wide = stablehlo.convert %narrow : (tensor<64x64xi8>) -> tensor<64x64xf32>
    %1 = stablehlo.multiply %x, %square : tensor<64x64xf32>
    %2 = stablehlo.add %1, %called : tensor<64x64xf32>
    %3 = stablehlo.maximum %2, %wide : tensor<64x64xf32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %3 : tensor<i32>, tensor<64x64xf32>
  }
  return %0#1 : tensor<64x64xf32>
}
