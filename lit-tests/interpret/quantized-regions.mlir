// RUN: hlo-run %s --device=interp | FileCheck %s
// RUN: hlo-opt %s --passes=physicalize | hlo-run - --device=interp | FileCheck %s

!half = !quant.uniform<i8:f32, 0.5:10>
!wide = !quant.uniform<i32:f32, 0.25>
func.func @main() -> (tensor<!wide>, tensor<3x!wide>, tensor<3xf32>, tensor<3xf32>) {
  %zero = stablehlo.constant() <{value = dense<10> : tensor<i8>}> : () -> tensor<!half>
  %x = stablehlo.constant() <{value = dense<[120, 11, 110]> : tensor<3xi8>}> : () -> tensor<3x!half>

  // 55 + 0.5 + 50 is past the largest number of the operand's type.
  // CHECK: dense<422> : tensor<i32>
  %sum = "stablehlo.reduce"(%x, %zero) ({
  ^bb0(%a: tensor<!wide>, %b: tensor<!wide>):
    %c = stablehlo.add %a, %b : tensor<!wide>
    stablehlo.return %c : tensor<!wide>
  }) {dimensions = array<i64: 0>} : (tensor<3x!half>, tensor<!half>) -> tensor<!wide>

  // CHECK-NEXT: dense<[420, 2, 422]> : tensor<3xi32>
  %at = stablehlo.constant dense<[2, 2, 0]> : tensor<3xi32>
  %scattered = "stablehlo.scatter"(%x, %at, %x) ({
  ^bb0(%a: tensor<!wide>, %b: tensor<!wide>):
    %c = stablehlo.add %a, %b : tensor<!wide>
    stablehlo.return %c : tensor<!wide>
  }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
    : (tensor<3x!half>, tensor<3xi32>, tensor<3x!half>) -> tensor<3x!wide>

  // CHECK-NEXT: dense<[1.000000e+00, 2.000000e+00, 0.000000e+00]>
  %places = stablehlo.iota dim = 0 : tensor<3xf32>
  %sorted:2 = "stablehlo.sort"(%x, %places) ({
  ^bb0(%a: tensor<!half>, %b: tensor<!half>, %i: tensor<f32>, %j: tensor<f32>):
    %c = stablehlo.compare LT, %a, %b : (tensor<!half>, tensor<!half>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) : (tensor<3x!half>, tensor<3xf32>) -> (tensor<3x!half>, tensor<3xf32>)

  // CHECK-NEXT: dense<[5.500000e+01, 5.000000e-01, 5.000000e+01]>
  %mapped = "stablehlo.map"(%x) ({
  ^bb0(%a: tensor<!half>):
    %c = stablehlo.uniform_dequantize %a : (tensor<!half>) -> tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<3x!half>) -> tensor<3xf32>
  return %sum, %scattered, %sorted#1, %mapped : tensor<!wide>, tensor<3x!wide>, tensor<3xf32>, tensor<3xf32>
}
