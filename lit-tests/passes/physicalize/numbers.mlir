// RUN: hlo-opt %s --passes=physicalize --fp=strict --validate | FileCheck %s --implicit-check-not=quant

// CHECK-LABEL: @to_numbers(%arg0: tensor<4xi8>) -> tensor<4xf32>
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: dense<-3.000000e+00>
// CHECK: stablehlo.subtract
// CHECK-NEXT: dense<5.000000e-01>
// CHECK: stablehlo.multiply
!offset = tensor<4x!quant.uniform<i8:f32, 0.5:-3>>
func.func @to_numbers(%q: !offset) -> tensor<4xf32> {
  %0 = stablehlo.uniform_dequantize %q : (!offset) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @per_axis(%arg0: tensor<3x2xf32>) -> tensor<3x2xui4>
// CHECK-NEXT: dense<[2.500000e-01, 2.000000e+00]>
// CHECK-NEXT: dims = [1]
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: dense<[8.000000e+00, 1.000000e+00]>
// CHECK: stablehlo.round_nearest_even
// CHECK-NEXT: dense<1.000000e+00>
// CHECK-NEXT: dense<1.400000e+01>
// CHECK-NEXT: stablehlo.clamp
!columns = tensor<3x2x!quant.uniform<u4<1:14>:f32:1, {0.25:8, 2.0:1}>>
func.func @per_axis(%x: tensor<3x2xf32>) -> !columns {
  %0 = stablehlo.uniform_quantize %x : (tensor<3x2xf32>) -> !columns
  return %0 : !columns
}

// Data moves as integers.
// CHECK-LABEL: @moved(
// CHECK-NEXT: stablehlo.reverse %arg0, dims = [0] : tensor<4xi8>
// CHECK-NEXT: return
func.func @moved(%q: !offset) -> !offset {
  %0 = stablehlo.reverse %q, dims = [0] : !offset
  return %0 : !offset
}

// CHECK-LABEL: @open_size(%arg0: tensor<?x2xi8>) -> tensor<?x2xi8>
// CHECK: stablehlo.dynamic_broadcast_in_dim
!open = tensor<?x2x!quant.uniform<i8:f32:1, {0.5:1, 0.1:-7}>>
func.func @open_size(%q: !open) -> !open {
  %0 = stablehlo.add %q, %q : !open
  return %0 : !open
}
