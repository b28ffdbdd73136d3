// RUN: hlo-opt %s | tee %t | FileCheck %s --check-prefix=KEPT --implicit-check-not=stablehlo
// KEPT: "mhlo.compare"(%arg0, %0) <{compare_type = #mhlo<comparison_type FLOAT>, comparison_direction = #mhlo<comparison_direction LT>}>
// KEPT: "mhlo.reduce"({{.*}}) <{dimensions = dense<1> : tensor<1xi64>}>

// RUN: hlo-opt %t --hlo-legalize-to-stablehlo | FileCheck %s --implicit-check-not=mhlo
// RUN: hlo-opt %s -O | not grep mhlo
// RUN: hlo-run %s --random-inputs --device=cpu --no-fallback
// CHECK: chlo.erf
// CHECK: stablehlo.compare LT
// CHECK: stablehlo.broadcast_in_dim {{.*}} dims = [1]
// CHECK: applies stablehlo.add across dimensions = [1]
// CHECK: contracting_dims = [0] x [0], precision = [HIGH, HIGH]
// CHECK: chlo.top_k

// What only mhlo has stays.
// RUN: sed 's/k = 2/k = 2, largest = false/' %s | hlo-opt -O | grep mhlo.topk
func.func @main(%x: tensor<4xf32>) -> (tensor<f32>, tensor<2xi32>) {
  %0 = mhlo.erf %x : tensor<4xf32>
  %1 = mhlo.compare LT, %x, %0, FLOAT : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %2 = mhlo.select %1, %x, %0 : tensor<4xi1>, tensor<4xf32>
  %3 = "mhlo.broadcast_in_dim"(%2) <{broadcast_dimensions = dense<1> : tensor<1xi64>}> : (tensor<4xf32>) -> tensor<4x4xf32>
  %zero = mhlo.constant dense<0.0> : tensor<f32>
  %4 = mhlo.reduce(%3 init: %zero) applies mhlo.add across dimensions = [1] : (tensor<4x4xf32>, tensor<f32>) -> tensor<4xf32>
  %5 = "mhlo.dot_general"(%4, %x) <{dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>, precision_config = [#mhlo<precision HIGH>, #mhlo<precision HIGH>]}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  %6 = mhlo.copy %x : tensor<4xf32>
  %7:2 = mhlo.topk(%6, k = 2) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
  return %5, %7#1 : tensor<f32>, tensor<2xi32>
}
