// RUN: hlo-opt %s --passes=sign-simplify | FileCheck %s

// Each `0 - x` is `-x` but for the sign of a zero, so it stays exactly where that sign is seen.
// A private function that nothing calls has no caller to see it.

// CHECK-LABEL: func.func private @divisor(
// CHECK: stablehlo.subtract
func.func private @divisor(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %sine = stablehlo.sine %y : tensor<4xf32>
  %out = stablehlo.divide %x, %sine : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @dividend(
// CHECK-NOT: stablehlo.subtract
func.func private @dividend(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = stablehlo.divide %y, %x : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @atan2(
// CHECK: stablehlo.subtract
func.func private @atan2(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = stablehlo.atan2 %y, %x : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @power(
// CHECK: stablehlo.subtract
func.func private @power(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = stablehlo.power %y, %x : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @hidden(
// CHECK-NOT: stablehlo.subtract
func.func private @hidden(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %exp = stablehlo.exponential %y : tensor<4xf32>
  %out = stablehlo.rsqrt %exp : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @total_order(
// CHECK: stablehlo.subtract
func.func private @total_order(%x: tensor<4xf32>) -> tensor<4xi1> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = stablehlo.compare LT, %y, %x, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %out : tensor<4xi1>
}

// CHECK-LABEL: func.func private @branch_cut(
// CHECK: stablehlo.subtract
func.func private @branch_cut(%x: tensor<4xf32>) -> tensor<4xcomplex<f32>> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %z = stablehlo.complex %x, %y : tensor<4xcomplex<f32>>
  %out = stablehlo.sqrt %z : tensor<4xcomplex<f32>>
  return %out : tensor<4xcomplex<f32>>
}

// CHECK-LABEL: func.func private @custom_call(
// CHECK: stablehlo.subtract
func.func private @custom_call(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = stablehlo.custom_call @target(%y) : (tensor<4xf32>) -> tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func private @unknown(
// CHECK: stablehlo.subtract
func.func private @unknown(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %out = "other.op"(%y) : (tensor<4xf32>) -> tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @caller(
// CHECK: stablehlo.subtract
func.func @caller(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// A sum that starts at +0 is never -0.
// CHECK-LABEL: func.func @summed(
// CHECK-NOT: stablehlo.subtract
func.func @summed(%x: tensor<4xf32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %y = stablehlo.subtract %zero, %x : tensor<4xf32>
  %sum = stablehlo.dot_general %y, %x, contracting_dims = [0] x [0] : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  return %sum : tensor<f32>
}

// CHECK-LABEL: func.func @sum_plus_zero(
// CHECK-NOT: stablehlo.add
func.func @sum_plus_zero(%x: tensor<4xf32>) -> tensor<f32> {
  %sum = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %out = stablehlo.add %sum, %zero : tensor<f32>
  return %out : tensor<f32>
}
