// RUN: hlo-opt %s -O --validate --verify-each | FileCheck %s

// A loop that rewrites its input row by row: the product follows it, and the rows are read from the argument.
// CHECK-LABEL: @in_place
// CHECK: stablehlo.while
// CHECK: stablehlo.dynamic_slice %arg0
// CHECK-NOT: stablehlo.dot_general
// CHECK: stablehlo.return
// CHECK: stablehlo.dot_general
func.func @in_place(%buf: tensor<32x128xf32>, %h0: tensor<1x128xf32>, %w: tensor<128x128xf32>) -> (tensor<32x128xf32>, tensor<1x128xf32>) {
  %z = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %n = stablehlo.constant dense<32> : tensor<i32>
  %r:3 = stablehlo.while(%i = %z, %b = %buf, %h = %h0) : tensor<i32>, tensor<32x128xf32>, tensor<1x128xf32>
  cond {
    %c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %x = stablehlo.dynamic_slice %b, %i, %z, sizes = [1, 128] : (tensor<32x128xf32>, tensor<i32>, tensor<i32>) -> tensor<1x128xf32>
    %s = stablehlo.add %x, %h : tensor<1x128xf32>
    %t = stablehlo.tanh %s : tensor<1x128xf32>
    %y = stablehlo.dot_general %t, %w, contracting_dims = [1] x [0] : (tensor<1x128xf32>, tensor<128x128xf32>) -> tensor<1x128xf32>
    %u = stablehlo.dynamic_update_slice %b, %y, %i, %z : (tensor<32x128xf32>, tensor<1x128xf32>, tensor<i32>, tensor<i32>) -> tensor<32x128xf32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %u, %t : tensor<i32>, tensor<32x128xf32>, tensor<1x128xf32>
  }
  return %r#1, %r#2 : tensor<32x128xf32>, tensor<1x128xf32>
}
