// RUN: hlo-opt %s -O --fp=fast | FileCheck %s
// RUN: hlo-opt %s -O | FileCheck %s --check-prefix=SAFE

// Where the exponential overflows, the quotient is zero and the logistic is not.
// SAFE-NOT: stablehlo.logistic

// CHECK-LABEL: @spelt_out
// CHECK-NEXT: stablehlo.logistic %arg0
// CHECK-NEXT: return
func.func @spelt_out(%x: tensor<4xf32>) -> tensor<4xf32> {
  %one = stablehlo.constant dense<1.0> : tensor<4xf32>
  %0 = stablehlo.negate %x : tensor<4xf32>
  %1 = stablehlo.exponential %0 : tensor<4xf32>
  %2 = stablehlo.add %one, %1 : tensor<4xf32>
  %3 = stablehlo.divide %one, %2 : tensor<4xf32>
  return %3 : tensor<4xf32>
}

// The exponential would be computed twice.
// CHECK-LABEL: @exponential_lives_on
// CHECK-NOT: stablehlo.logistic
func.func @exponential_lives_on(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %one = stablehlo.constant dense<1.0> : tensor<4xf32>
  %0 = stablehlo.exponential %x : tensor<4xf32>
  %1 = stablehlo.add %one, %0 : tensor<4xf32>
  %2 = stablehlo.divide %one, %1 : tensor<4xf32>
  return %2, %0 : tensor<4xf32>, tensor<4xf32>
}

// In bf16 the three roundings are visible.
// CHECK-LABEL: @narrow
// CHECK-NOT: stablehlo.logistic
func.func @narrow(%x: tensor<4xbf16>) -> tensor<4xbf16> {
  %one = stablehlo.constant dense<1.0> : tensor<4xbf16>
  %0 = stablehlo.exponential %x : tensor<4xbf16>
  %1 = stablehlo.add %one, %0 : tensor<4xbf16>
  %2 = stablehlo.divide %one, %1 : tensor<4xbf16>
  return %2 : tensor<4xbf16>
}
