// DEFINE: %{run} = hlo-run %s --input='dense<[0x7FC00001, 0xFFC00002]> : tensor<2xf32>' \
// DEFINE:   --input='dense<0xFFF8000000000001> : tensor<f64>' --input='dense<0x7FC1> : tensor<bf16>'
// RUN: %{run} --device=cpu | FileCheck %s
// RUN: %sim %{run} --device=cuda | FileCheck %s

// A GPU's `neg` and `abs` give any NaN for a NaN, so neither may stand for logic on the sign bit.
// CHECK: dense<[4290772993, 2143289346]>
// CHECK: dense<[2143289345, 2143289346]>
// CHECK: dense<[true, false]>
// CHECK: dense<9221120237041090561>
// CHECK: dense<65473>
func.func @main(%x: tensor<2xf32>, %y: tensor<f64>, %z: tensor<bf16>) -> (tensor<2xui32>, tensor<2xui32>, tensor<2xi1>, tensor<ui64>, tensor<ui16>) {
  %negated = stablehlo.negate %x : tensor<2xf32>
  %stored = stablehlo.optimization_barrier %negated : tensor<2xf32>
  %0 = stablehlo.bitcast_convert %stored : (tensor<2xf32>) -> tensor<2xui32>
  %bits = stablehlo.bitcast_convert %x : (tensor<2xf32>) -> tensor<2xui32>
  %mask = stablehlo.constant dense<0x7FFFFFFF> : tensor<2xui32>
  %1 = stablehlo.and %bits, %mask : tensor<2xui32>
  %2 = stablehlo.compare LT, %negated, %x, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %size = stablehlo.abs %y : tensor<f64>
  %3 = stablehlo.bitcast_convert %size : (tensor<f64>) -> tensor<ui64>
  %narrow = stablehlo.negate %z : tensor<bf16>
  %4 = stablehlo.bitcast_convert %narrow : (tensor<bf16>) -> tensor<ui16>
  return %0, %1, %2, %3, %4 : tensor<2xui32>, tensor<2xui32>, tensor<2xi1>, tensor<ui64>, tensor<ui16>
}
