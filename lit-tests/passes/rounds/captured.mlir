// RUN: hlo-opt %s --passes=loops --validate --verify-each | FileCheck %s

// The combiner reads a value of the loop's body, so the reduction cannot leave the loop.
// CHECK: stablehlo.while
// CHECK: stablehlo.reduce
func.func @main(%x: tensor<64x128xf32>, %lo: tensor<f32>) -> tensor<f32> {
  %z = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %n = stablehlo.constant dense<64> : tensor<i32>
  %r:2 = stablehlo.while(%i = %z, %h = %lo) : tensor<i32>, tensor<f32>
  cond {
    %c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %row = stablehlo.dynamic_slice %x, %i, %z, sizes = [1, 128] : (tensor<64x128xf32>, tensor<i32>, tensor<i32>) -> tensor<1x128xf32>
    %k = stablehlo.constant dense<0.0> : tensor<f32>
    %y = "stablehlo.reduce"(%row, %k) <{dimensions = array<i64: 0, 1>}> ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %m = stablehlo.maximum %a, %b : tensor<f32>
      %q = stablehlo.maximum %m, %k : tensor<f32>
      stablehlo.return %q : tensor<f32>
    }) : (tensor<1x128xf32>, tensor<f32>) -> tensor<f32>
    %t = stablehlo.minimum %y, %h : tensor<f32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %t : tensor<i32>, tensor<f32>
  }
  return %r#1 : tensor<f32>
}
