// RUN: hlo-opt %s -O --remarks 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK <%t

// A replacement takes the tags of the op that it replaces, and an inlined op those of its call.
// CHECK-LABEL: @tagged
// CHECK-NEXT: stablehlo.subtract %arg0, %arg1 {mhlo.frontend_attributes = {layer = "two"}}
// CHECK-NEXT: stablehlo.sine %{{.*}} {mhlo.frontend_attributes = {layer = "three"}}
func.func @tagged(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.negate %y {mhlo.frontend_attributes = {layer = "one"}} : tensor<4xf32>
  %1 = stablehlo.add %x, %0 {mhlo.frontend_attributes = {layer = "two"}} : tensor<4xf32>
  %2 = call @sine(%1) {mhlo.frontend_attributes = {layer = "three"}} : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

func.func private @sine(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.sine %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// XLA obeys this one, so the op stays.
// CHECK-LABEL: @placed
// CHECK-NEXT: stablehlo.negate %arg0 {mhlo.frontend_attributes = {_xla_compute_type = "host"}}
// REMARK: tags.mlir:[[@LINE+2]]:8: this would cost nothing by `{{[a-z_]+}}`, but for the attribute `mhlo.frontend_attributes`
func.func @placed(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.negate %x {mhlo.frontend_attributes = {_xla_compute_type = "host"}} : tensor<4xf32>
  %1 = stablehlo.negate %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
