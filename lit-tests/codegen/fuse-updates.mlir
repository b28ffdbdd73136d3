// RUN: hlo-opt %s --emit=plan | FileCheck %s
// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp

// Small updates of different sizes share a launch.
// CHECK: {{^ +\],}}
// CHECK-NEXT: "launches": 1,
// CHECK-NEXT: "library_calls": 0,
// CHECK-NEXT: "matmul_flops": 0,
// CHECK-NEXT: "temp_bytes": 0
func.func @main(%a: tensor<1031xf32>, %b: tensor<7x3xf32>, %c: tensor<i32>) -> (tensor<1031xf32>, tensor<7x3xf32>, tensor<i32>) {
  %0 = stablehlo.sine %a : tensor<1031xf32>
  %1 = stablehlo.negate %b : tensor<7x3xf32>
  %2 = stablehlo.not %c : tensor<i32>
  return %0, %1, %2 : tensor<1031xf32>, tensor<7x3xf32>, tensor<i32>
}
