// RUN: hlo-opt %s --passes=sign-simplify | FileCheck %s

// Each `0 - x` is `-x` but for the sign of a zero, so it stays exactly where that sign is seen.
// A private function that nothing calls has no caller to see it.

// CHECK-LABEL: func.func private @seen_by_callee(
// CHECK: stablehlo.subtract
func.func private @seen_by_callee(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = call @quotient(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @seen_by_composite(
// CHECK: stablehlo.subtract
func.func private @seen_by_composite(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = stablehlo.composite "my.op" %x, %y {decomposition = @quotient} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @seen_by_declaration(
// CHECK: stablehlo.subtract
func.func private @seen_by_declaration(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = call @external(%y) : (tensor<4xf32>) -> tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @seen_after_callee(
// CHECK: stablehlo.subtract
func.func private @seen_after_callee(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %same = call @identity(%y) : (tensor<4xf32>) -> tensor<4xf32>
  %out = stablehlo.rsqrt %same : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @unseen_by_callee(
// CHECK-NOT: stablehlo.subtract
func.func private @unseen_by_callee(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = call @first(%y, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @seen_by_caller(
// CHECK: stablehlo.subtract
func.func private @seen_by_caller(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %out = stablehlo.subtract %zero, %x : tensor<4xf32>
  return %out : tensor<4xf32>
}

func.func private @caller(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = call @seen_by_caller(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %out = stablehlo.rsqrt %y : tensor<4xf32>
  return %out : tensor<4xf32>
}

func.func private @quotient(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %out = stablehlo.divide %a, %b : tensor<4xf32>
  return %out : tensor<4xf32>
}

func.func private @first(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %unused = stablehlo.rsqrt %b : tensor<4xf32>
  return %a : tensor<4xf32>
}

func.func private @identity(%a: tensor<4xf32>) -> tensor<4xf32> {
  return %a : tensor<4xf32>
}

func.func private @external(tensor<4xf32>) -> tensor<4xf32>
