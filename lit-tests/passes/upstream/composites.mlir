// RUN: hlo-opt %s --stablehlo-wrap-in-composite='op-names=stablehlo.subtract,stablehlo.reduce version=2' --validate | tee %t | FileCheck %s
// CHECK: stablehlo.composite "stablehlo.subtract" %arg0, %arg0 {decomposition = @stablehlo.subtract.impl, version = 2 : i32}
// CHECK: stablehlo.composite "stablehlo.reduce" {{.*}}composite_attributes = {dimensions = array<i64: 0>}
// CHECK: func.func private @stablehlo.subtract.impl
// CHECK-NEXT: stablehlo.subtract %arg0, %arg1

// RUN: hlo-opt %t --stablehlo-legalize-composite-to-call=except=a.b,stablehlo.reduce --validate | FileCheck %s --check-prefix=CALLS
// CALLS: call @stablehlo.subtract.impl(%arg0, %arg0)
// CALLS: stablehlo.composite "stablehlo.reduce"
func.func @main(%x: tensor<3xf32>, %zero: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.subtract %x, %x : tensor<3xf32>
  %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
