// RUN: hlo-opt %s --passes=physicalize | hlo-opt | FileCheck %s

// A literal that is kept as text holds its type, so that stays.
// CHECK: %[[QUANTIZED:.*]] = {{.*}}arith.constant{{.*}} tensor<2x!quant.uniform<i8:f32, 5.000000e-01>>
// CHECK-NEXT: stablehlo.bitcast_convert %[[QUANTIZED]] : {{.*}} -> tensor<2xi8>
func.func @main() -> tensor<2x!quant.uniform<i8:f32, 0.5>> {
  %0 = arith.constant dense<[1, 2]> : tensor<2x!quant.uniform<i8:f32, 0.5>>
  return %0 : tensor<2x!quant.uniform<i8:f32, 0.5>>
}
