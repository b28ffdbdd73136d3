// RUN: hlo-opt %s --passes=sign-simplify | FileCheck %s
// RUN: hlo-opt %s --passes=sign-simplify --fp=strict | FileCheck %s

// Adding zero turns -0 into +0, as the select does.
// CHECK-LABEL: @doubled(
// CHECK-NEXT: %[[ZERO:.*]] = stablehlo.constant dense<0.000000e+00>
// CHECK-NEXT: %[[X:.*]] = stablehlo.add %arg0, %[[ZERO]]
// CHECK-NEXT: %[[SUM:.*]] = stablehlo.add %[[X]], %[[X]]
// CHECK-NEXT: return %[[SUM]]
func.func @doubled(%x: tensor<4xf32>) -> tensor<4xf32> {
  %int = stablehlo.constant dense<0> : tensor<1xi32>
  %float = stablehlo.convert %int : (tensor<1xi32>) -> tensor<1xf32>
  %scalar = stablehlo.reshape %float : (tensor<1xf32>) -> tensor<f32>
  %zero = stablehlo.broadcast_in_dim %scalar, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %flip = stablehlo.compare GT, %zero, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %abs = stablehlo.abs %x : tensor<4xf32>
  %twice = stablehlo.add %abs, %abs : tensor<4xf32>
  %neg = stablehlo.negate %twice : tensor<4xf32>
  %out = stablehlo.select %flip, %neg, %twice : tensor<4xi1>, tensor<4xf32>
  return %out : tensor<4xf32>
}

// An integer has one zero, so nothing is added.
// CHECK-LABEL: @integer(
// CHECK-NEXT: return %arg0
func.func @integer(%x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = stablehlo.constant dense<0> : tensor<4xi32>
  %keep = stablehlo.compare GE, %x, %zero : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  %abs = stablehlo.abs %x : tensor<4xi32>
  %neg = stablehlo.negate %abs : tensor<4xi32>
  %out = stablehlo.select %keep, %abs, %neg : tensor<4xi1>, tensor<4xi32>
  return %out : tensor<4xi32>
}

// CHECK-LABEL: @total_order(
// CHECK: stablehlo.select
func.func @total_order(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %keep = stablehlo.compare GE, %x, %zero, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %abs = stablehlo.abs %x : tensor<4xf32>
  %neg = stablehlo.negate %abs : tensor<4xf32>
  %out = stablehlo.select %keep, %abs, %neg : tensor<4xi1>, tensor<4xf32>
  return %out : tensor<4xf32>
}
