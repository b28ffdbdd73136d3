// RUN: hlo-opt %s --passes=sign-simplify | FileCheck %s

// Each `0 - x` is `-x` but for the sign of a zero, so it stays exactly where that sign is seen.
// A private function that nothing calls has no caller to see it.

// CHECK-LABEL: func.func private @second_iteration(
// CHECK: stablehlo.subtract
func.func private @second_iteration(%x: tensor<4xf32>, %go: tensor<i1>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %loop:2 = stablehlo.while(%a = %x, %b = %y) : tensor<4xf32>, tensor<4xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.rsqrt %a : tensor<4xf32>
    stablehlo.return %b, %next : tensor<4xf32>, tensor<4xf32>
  }
  %out = stablehlo.sine %loop#0 : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @harmless_loop(
// CHECK-NOT: stablehlo.subtract
func.func private @harmless_loop(%x: tensor<4xf32>, %go: tensor<i1>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %loop:2 = stablehlo.while(%a = %x, %b = %y) : tensor<4xf32>, tensor<4xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.tanh %a : tensor<4xf32>
    stablehlo.return %b, %next : tensor<4xf32>, tensor<4xf32>
  }
  %out = stablehlo.sine %loop#0 : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @branch(
// CHECK: stablehlo.subtract
func.func private @branch(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %picked = "stablehlo.if"(%p) ({
    stablehlo.return %x : tensor<4xf32>
  }, {
    stablehlo.return %y : tensor<4xf32>
  }) : (tensor<i1>) -> tensor<4xf32>
  %out = stablehlo.rsqrt %picked : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @reducer(
// CHECK: stablehlo.subtract
func.func private @reducer(%x: tensor<4xf32>, %init: tensor<f32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = "stablehlo.reduce"(%y, %init) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %quotient = stablehlo.divide %b, %a : tensor<f32>
    stablehlo.return %quotient : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return %out : tensor<f32>
}

// CHECK-LABEL: func.func private @unknown_region(
// CHECK: stablehlo.subtract
func.func private @unknown_region(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = "other.op"() ({
    stablehlo.return %y : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
