// RUN: hlo-opt %s -O | FileCheck %s

// An attribute of unknown meaning may say where the op has to run.
// CHECK: stablehlo.while
// CHECK: stablehlo.dot_general
func.func @main(%x: tensor<128x128xf32>, %w: tensor<128x128xf32>) -> tensor<128x128xf32> {
  %z = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %n = stablehlo.constant dense<32> : tensor<i32>
  %r:2 = stablehlo.while(%i = %z, %h = %x) : tensor<i32>, tensor<128x128xf32>
  cond {
    %c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %y = stablehlo.dot_general %w, %w, contracting_dims = [1] x [0] {my.attr = 1, mhlo.frontend_attributes = {_scheduling_group_id = "1"}} : (tensor<128x128xf32>, tensor<128x128xf32>) -> tensor<128x128xf32>
    %s = stablehlo.multiply %y, %h : tensor<128x128xf32>
    %t = stablehlo.tanh %s : tensor<128x128xf32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %t : tensor<i32>, tensor<128x128xf32>
  }
  return %r#1 : tensor<128x128xf32>
}
