// RUN: hlo-opt %s -O --fp=fast --validate | FileCheck %s

// The sort keeps 0 and -0 in their order, and `top_k` does not: it is given one zero for both.
// CHECK: %[[KEYS:.*]] = stablehlo.select
// CHECK: chlo.top_k(%[[KEYS]], k = 4)
func.func @main(%x: tensor<4096xf32>, %s: tensor<4096xf32>) -> tensor<4xi32> {
  %i = stablehlo.iota dim = 0 : tensor<4096xi32>
  %z = stablehlo.constant dense<0.0> : tensor<4096xf32>
  %g = stablehlo.compare GT, %x, %z : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<4096xi1>
  %m = stablehlo.convert %g : (tensor<4096xi1>) -> tensor<4096xf32>
  %t = stablehlo.multiply %m, %s : tensor<4096xf32>
  %k = stablehlo.minimum %t, %z : tensor<4096xf32>
  %o:2 = "stablehlo.sort"(%k, %i) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>, %u: tensor<i32>, %v: tensor<i32>):
    %c = stablehlo.compare GT, %p, %q, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) : (tensor<4096xf32>, tensor<4096xi32>) -> (tensor<4096xf32>, tensor<4096xi32>)
  %h = stablehlo.slice %o#1 [0:4] : (tensor<4096xi32>) -> tensor<4xi32>
  return %h : tensor<4xi32>
}
