// RUN: hlo-opt %s --passes=bmm-alpha | FileCheck %s
// RUN: hlo-opt %s --passes=bmm-alpha | hlo-opt --passes=bmm-alpha | FileCheck %s

// CHECK-LABEL: @broadcast_scale(
// CHECK-NEXT: %[[OUT:.*]] = stablehlo.composite "hlo.gemm" %arg0, %arg1 {composite_attributes = {alpha = 2.500000e-01 : f64}, decomposition = @gemm_0}
// CHECK-NEXT: return %[[OUT]]
func.func @broadcast_scale(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %dot = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %scalar = stablehlo.constant dense<0.25> : tensor<f32>
  %scale = stablehlo.broadcast_in_dim %scalar, dims = [] : (tensor<f32>) -> tensor<2x4xf32>
  %out = stablehlo.multiply %scale, %dot : tensor<2x4xf32>
  return %out : tensor<2x4xf32>
}

// The same product shares its decomposition.
// CHECK-LABEL: @in_a_row(
// CHECK-NEXT: alpha = 2.500000e-01 : f64}, decomposition = @gemm_0}
// CHECK-NEXT: return
func.func @in_a_row(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %c0 = stablehlo.constant dense<0.75> : tensor<2x4xf32>
  %1 = stablehlo.multiply %0, %c0 : tensor<2x4xf32>
  %c1 = stablehlo.constant dense<3.0> : tensor<2x4xf32>
  %2 = stablehlo.divide %1, %c1 : tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// CHECK-LABEL: func.func private @gemm_0(
// CHECK-NEXT: %[[DOT:.*]] = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0]
// CHECK-NEXT: %[[ALPHA:.*]] = stablehlo.constant dense<2.500000e-01>
// CHECK-NEXT: %[[SCALED:.*]] = stablehlo.multiply %[[DOT]], %[[ALPHA]]
// CHECK-NEXT: return %[[SCALED]]
// CHECK-NOT: func.func
