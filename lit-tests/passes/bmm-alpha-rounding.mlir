// RUN: hlo-opt %s --passes=bmm-alpha | FileCheck %s --check-prefixes=CHECK,SAFE
// RUN: hlo-opt %s --passes=bmm-alpha --fp=strict | FileCheck %s --check-prefixes=CHECK,STRICT

// CHECK-LABEL: @exact_reciprocal(
// CHECK-NEXT: alpha = 1.250000e-01
func.func @exact_reciprocal(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %c0 = stablehlo.constant dense<8.0> : tensor<2x4xf32>
  %1 = stablehlo.divide %0, %c0 : tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}

// CHECK-LABEL: @rounded_reciprocal(
// SAFE-NEXT: alpha = 0.33333334
// STRICT-NEXT: stablehlo.dot_general
func.func @rounded_reciprocal(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %c0 = stablehlo.constant dense<3.0> : tensor<2x4xf32>
  %1 = stablehlo.divide %0, %c0 : tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}

// CHECK-LABEL: @exact_merge(
// CHECK-NEXT: alpha = 6.000000e+00
func.func @exact_merge(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %c0 = stablehlo.constant dense<2.0> : tensor<2x4xf32>
  %1 = stablehlo.multiply %0, %c0 : tensor<2x4xf32>
  %c1 = stablehlo.constant dense<3.0> : tensor<2x4xf32>
  %2 = stablehlo.multiply %1, %c1 : tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// Halving a subnormal loses a bit.
// CHECK-LABEL: @halved_then_doubled(
// CHECK-NEXT: alpha = 5.000000e-01
// CHECK: stablehlo.multiply
func.func @halved_then_doubled(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %c0 = stablehlo.constant dense<0.5> : tensor<2x4xf32>
  %1 = stablehlo.multiply %0, %c0 : tensor<2x4xf32>
  %c1 = stablehlo.constant dense<4.0> : tensor<2x4xf32>
  %2 = stablehlo.multiply %1, %c1 : tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// CHECK-LABEL: @before_floor(
// CHECK-NEXT: stablehlo.dot_general
func.func @before_floor(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %c0 = stablehlo.constant dense<3.0> : tensor<2x4xf32>
  %1 = stablehlo.divide %0, %c0 : tensor<2x4xf32>
  %2 = stablehlo.floor %1 : tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// CHECK-LABEL: @merge_overflows(
// CHECK-NEXT: alpha = 5.120000e+02
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
func.func @merge_overflows(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>) -> tensor<2x4xf16> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf16>, tensor<3x4xf16>) -> tensor<2x4xf16>
  %c0 = stablehlo.constant dense<512.0> : tensor<2x4xf16>
  %1 = stablehlo.multiply %0, %c0 : tensor<2x4xf16>
  %c1 = stablehlo.constant dense<512.0> : tensor<2x4xf16>
  %2 = stablehlo.multiply %1, %c1 : tensor<2x4xf16>
  return %2 : tensor<2x4xf16>
}

// CHECK-LABEL: @merge_is_subnormal(
// CHECK-NEXT: alpha = 3.906250e-03
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.divide
func.func @merge_is_subnormal(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>) -> tensor<2x4xf16> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf16>, tensor<3x4xf16>) -> tensor<2x4xf16>
  %c0 = stablehlo.constant dense<256.0> : tensor<2x4xf16>
  %1 = stablehlo.divide %0, %c0 : tensor<2x4xf16>
  %c1 = stablehlo.constant dense<256.0> : tensor<2x4xf16>
  %2 = stablehlo.divide %1, %c1 : tensor<2x4xf16>
  return %2 : tensor<2x4xf16>
}
