// RUN: hlo-opt %s -O --fp=fast --validate | FileCheck %s
// RUN: hlo-opt %s -O | FileCheck %s --check-prefix=SAFE

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[V:.*]] = stablehlo.dot_general %arg1, %arg2, {{.*}} precision = [HIGHEST, HIGHEST]
// CHECK-NEXT: stablehlo.dot_general %arg0, %[[V]], {{.*}} precision = [HIGHEST, HIGHEST]
// SAFE-LABEL: @chain
// SAFE-NEXT: stablehlo.dot_general %arg0, %arg1
func.func @chain(%a: tensor<96x96xf32>, %b: tensor<96x96xf32>, %v: tensor<96xf32>) -> tensor<96xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], precision = [HIGHEST, HIGHEST] : (tensor<96x96xf32>, tensor<96x96xf32>) -> tensor<96x96xf32>
  %1 = stablehlo.dot_general %0, %v, contracting_dims = [1] x [0] : (tensor<96x96xf32>, tensor<96xf32>) -> tensor<96xf32>
  return %1 : tensor<96xf32>
}

// The product is a result, so reading it is cheaper than going round it.
// CHECK-LABEL: @product_is_kept
// CHECK-NEXT: %[[P:.*]] = stablehlo.dot_general %arg0, %arg1
// CHECK-NEXT: stablehlo.dot_general %[[P]], %arg2
func.func @product_is_kept(%a: tensor<96x96xf32>, %b: tensor<96x96xf32>, %v: tensor<96xf32>) -> (tensor<96x96xf32>, tensor<96xf32>) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<96x96xf32>, tensor<96x96xf32>) -> tensor<96x96xf32>
  %1 = stablehlo.dot_general %0, %v, contracting_dims = [1] x [0] : (tensor<96x96xf32>, tensor<96xf32>) -> tensor<96xf32>
  return %0, %1 : tensor<96x96xf32>, tensor<96xf32>
}

// It goes only if both of its readers are rewritten.
// CHECK-LABEL: @two_readers
// CHECK-NOT: -> tensor<96x96xf32>
// CHECK: return
func.func @two_readers(%a: tensor<96x96xf32>, %b: tensor<96x96xf32>, %u: tensor<96xf32>, %v: tensor<96xf32>) -> (tensor<96xf32>, tensor<96xf32>) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<96x96xf32>, tensor<96x96xf32>) -> tensor<96x96xf32>
  %1 = stablehlo.dot_general %0, %u, contracting_dims = [1] x [0] : (tensor<96x96xf32>, tensor<96xf32>) -> tensor<96xf32>
  %2 = stablehlo.dot_general %v, %0, contracting_dims = [0] x [0] : (tensor<96xf32>, tensor<96x96xf32>) -> tensor<96xf32>
  return %1, %2 : tensor<96xf32>, tensor<96xf32>
}

// In `safe`, a NaN in a row that no index picks must still reach the result.
// CHECK-LABEL: @one_hot
// CHECK: "stablehlo.gather"(%arg1, %arg0)
// SAFE-LABEL: @one_hot
// SAFE: stablehlo.dot_general
func.func @one_hot(%ids: tensor<40xi32>, %table: tensor<300x32xf32>) -> tensor<40x32xf32> {
  %0 = stablehlo.broadcast_in_dim %ids, dims = [0] : (tensor<40xi32>) -> tensor<40x300xi32>
  %1 = stablehlo.iota dim = 1 : tensor<40x300xi32>
  %2 = stablehlo.compare EQ, %0, %1 : (tensor<40x300xi32>, tensor<40x300xi32>) -> tensor<40x300xi1>
  %3 = stablehlo.convert %2 : (tensor<40x300xi1>) -> tensor<40x300xf32>
  %4 = stablehlo.dot_general %3, %table, contracting_dims = [1] x [0] : (tensor<40x300xf32>, tensor<300x32xf32>) -> tensor<40x32xf32>
  return %4 : tensor<40x32xf32>
}
