// RUN: hlo-opt %s -O | FileCheck %s
// RUN: hlo-opt %s --canonicalize --fp=fast | FileCheck %s --check-prefix=UPSTREAM
// RUN: hlo-opt %s --stablehlo-aggressive-simplification | FileCheck %s --check-prefix=UPSTREAM
// UPSTREAM-NOT: dense<1.500000e+01>

// CHECK-LABEL: func.func @alike(
// CHECK-NEXT: dense<1.500000e+01>
func.func @alike(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %k = stablehlo.constant dense<3.0> : tensor<4xf32>
  %l = stablehlo.constant dense<5.0> : tensor<4xf32>
  %0 = stablehlo.multiply %a, %k : tensor<4xf32>
  %out = stablehlo.multiply %0, %l : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @hides_overflow(
// CHECK-COUNT-2: stablehlo.multiply
func.func @hides_overflow(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %k = stablehlo.constant dense<2.0> : tensor<4xf32>
  %l = stablehlo.constant dense<0.25> : tensor<4xf32>
  %0 = stablehlo.multiply %a, %k : tensor<4xf32>
  %out = stablehlo.multiply %0, %l : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @hides_underflow(
// CHECK-COUNT-2: stablehlo.multiply
func.func @hides_underflow(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %k = stablehlo.constant dense<0.25> : tensor<4xf32>
  %l = stablehlo.constant dense<2.0> : tensor<4xf32>
  %0 = stablehlo.multiply %a, %k : tensor<4xf32>
  %out = stablehlo.multiply %0, %l : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @magnifies_subnormal(
// CHECK-COUNT-2: stablehlo.multiply
func.func @magnifies_subnormal(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %k = stablehlo.constant dense<1.5> : tensor<4xf32>
  %l = stablehlo.constant dense<1.0e30> : tensor<4xf32>
  %0 = stablehlo.multiply %a, %k : tensor<4xf32>
  %out = stablehlo.multiply %0, %l : tensor<4xf32>
  return %out : tensor<4xf32>
}

// Twice a tanh does not overflow.
// CHECK-LABEL: func.func @bounded(
// CHECK: dense<5.000000e-01>
func.func @bounded(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %k = stablehlo.constant dense<2.0> : tensor<4xf32>
  %l = stablehlo.constant dense<0.25> : tensor<4xf32>
  %t = stablehlo.tanh %a : tensor<4xf32>
  %0 = stablehlo.multiply %t, %k : tensor<4xf32>
  %out = stablehlo.multiply %0, %l : tensor<4xf32>
  return %out : tensor<4xf32>
}

// CHECK-LABEL: func.func @before_rounding(
// CHECK-COUNT-2: stablehlo.multiply
func.func @before_rounding(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %k = stablehlo.constant dense<3.0> : tensor<4xf32>
  %l = stablehlo.constant dense<5.0> : tensor<4xf32>
  %0 = stablehlo.multiply %a, %k : tensor<4xf32>
  %1 = stablehlo.multiply %0, %l : tensor<4xf32>
  %2 = stablehlo.add %1, %b : tensor<4xf32>
  %out = stablehlo.round_nearest_even %2 : tensor<4xf32>
  return %out : tensor<4xf32>
}
