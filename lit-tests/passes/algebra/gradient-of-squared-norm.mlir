// RUN: hlo-opt %s -O | FileCheck %s --check-prefix=SAFE --implicit-check-not=stablehlo.
// RUN: hlo-opt %s -O --fp=fast | FileCheck %s --check-prefix=FAST --implicit-check-not=stablehlo.

// |sin x|^2 + |cos x|^2 is constant, but its derivative is NaN at infinity.
// SAFE: stablehlo.cosine
// SAFE: stablehlo.sine
// SAFE: stablehlo.concatenate
// SAFE: stablehlo.constant dense<0.000000e+00>
// SAFE-COUNT-2: stablehlo.add
// SAFE-COUNT-2: stablehlo.slice
// SAFE-COUNT-2: stablehlo.multiply
// SAFE: stablehlo.subtract
// FAST: stablehlo.constant dense<0.000000e+00>
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<8xf32>
  %cos = stablehlo.cosine %x : tensor<4xf32>
  %sin = stablehlo.sine %x : tensor<4xf32>
  %both = stablehlo.concatenate %cos, %sin, dim = 0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %size = stablehlo.abs %both : tensor<8xf32>
  %twice = stablehlo.add %size, %size : tensor<8xf32>
  %opposite = stablehlo.negate %twice : tensor<8xf32>
  %is_negative = stablehlo.compare LT, %both, %zero : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  %outer = stablehlo.select %is_negative, %opposite, %twice : tensor<8xi1>, tensor<8xf32>
  %by_cos = stablehlo.slice %outer [0:4] : (tensor<8xf32>) -> tensor<4xf32>
  %by_sin = stablehlo.slice %outer [4:8] : (tensor<8xf32>) -> tensor<4xf32>
  %minus_sin = stablehlo.negate %sin : tensor<4xf32>
  %0 = stablehlo.multiply %by_sin, %cos : tensor<4xf32>
  %1 = stablehlo.multiply %by_cos, %minus_sin : tensor<4xf32>
  %2 = stablehlo.add %0, %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}
