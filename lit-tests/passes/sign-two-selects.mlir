// RUN: hlo-opt %s --passes=sign-simplify | FileCheck %s

// JAX's gradient of abs, applied to w * |x|. The exponential hides the sign of a zero.
// CHECK-LABEL: @gradient(
// CHECK-NEXT: %[[OUT:.*]] = stablehlo.multiply %arg0, %arg1
// CHECK-NEXT: stablehlo.exponential %[[OUT]]
func.func @gradient(%x: tensor<4xf32>, %w: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %keep = stablehlo.compare GE, %x, %zero, FLOAT : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %abs = stablehlo.abs %x : tensor<4xf32>
  %z = stablehlo.multiply %w, %abs : tensor<4xf32>
  %low = stablehlo.select %keep, %zero, %z : tensor<4xi1>, tensor<4xf32>
  %high = stablehlo.select %keep, %z, %zero : tensor<4xi1>, tensor<4xf32>
  %neg = stablehlo.negate %low : tensor<4xf32>
  %sum = stablehlo.add %neg, %high : tensor<4xf32>
  %out = stablehlo.exponential %sum : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: @scalar_predicate(
// CHECK-NEXT: %[[ZERO:.*]] = stablehlo.constant dense<0.000000e+00>
// CHECK-NEXT: %[[NEG:.*]] = stablehlo.subtract %[[ZERO]], %arg1
// CHECK-NEXT: stablehlo.select %arg0, %arg1, %[[NEG]] : tensor<i1>, tensor<4xf32>
func.func @scalar_predicate(%p: tensor<i1>, %z: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %low = stablehlo.select %p, %zero, %z : tensor<i1>, tensor<4xf32>
  %high = stablehlo.select %p, %z, %zero : tensor<i1>, tensor<4xf32>
  %out = stablehlo.subtract %high, %low : tensor<4xf32>
  return %out : tensor<4xf32>
}
