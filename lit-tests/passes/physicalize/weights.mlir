// RUN: hlo-opt %s --passes=physicalize | hlo-opt -O | FileCheck %s --implicit-check-not='> : tensor<16x8xf32>'
// RUN: hlo-opt %s --emit=plan | FileCheck %s --check-prefix=PLAN
// RUN: hlo-run %s --device=cpu --no-fallback --random-inputs --compare=interp
// RUN: %sim hlo-run %s --device=cuda --no-fallback --random-inputs --compare=interp

// A constant weight stays narrow, and is widened on its way into the product.
// CHECK: %[[WEIGHT:.*]] = stablehlo.constant {{.*}} : tensor<16x8xi4>
// CHECK: %[[WIDE:.*]] = stablehlo.convert %[[WEIGHT]]
// CHECK: %[[SCALED:.*]] = stablehlo.multiply %[[WIDE]]
// CHECK: stablehlo.dot_general %arg0, %[[SCALED]]
// PLAN: "interpreted": []
!weight = tensor<16x8x!quant.uniform<i4:f32:1, {0.5, 0.25, 0.1, 2.0, 0.3, 0.7, 1.5, 0.05}>>
func.func @main(%x: tensor<2x16xf32>) -> tensor<2x8xf32> {
  %w = stablehlo.constant() <{value = dense<[
    [-8, -5, -2, 1, 4, 7, -6, -3], [-3, 1, 5, -7, -3, 1, 5, -7], [2, 7, -4, 1, 6, -5, 0, 5],
    [7, -3, 3, -7, -1, 5, -5, 1], [-4, 3, -6, 1, -8, -1, 6, -3], [1, -7, 1, -7, 1, -7, 1, -7],
    [6, -1, -8, 1, -6, 3, -4, 5], [-5, 5, -1, -7, 3, -3, 7, 1], [0, -5, 6, 1, -4, 7, 2, -3],
    [5, 1, -3, -7, 5, 1, -3, -7], [-6, 7, 4, 1, -2, -5, -8, 5], [-1, -3, -5, -7, 7, 5, 3, 1],
    [4, 3, 2, 1, 0, -1, -2, -3], [-7, -7, -7, -7, -7, -7, -7, -7], [-2, -1, 0, 1, 2, 3, 4, 5],
    [3, 5, 7, -7, -5, -3, -1, 1]]> : tensor<16x8xi4>}> : () -> !weight
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<2x16xf32>, !weight) -> tensor<2x8xf32>
  return %0 : tensor<2x8xf32>
}
