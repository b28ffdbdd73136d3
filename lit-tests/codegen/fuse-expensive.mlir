// RUN: hlo-opt %s --emit=plan | FileCheck %s

// Fusing the gamma function through the broadcast would compute each one 262,144 times.
// CHECK: "launches": 2,
// CHECK-NEXT: "library_calls": 0,
// CHECK-NEXT: "matmul_flops": 0,
// CHECK-NEXT: "temp_bytes": 4096
func.func @main(%x: tensor<1024xf32>, %y: tensor<16x16384x1024xf32>) -> tensor<16x16384x1024xf32> {
  %0 = chlo.lgamma %x : tensor<1024xf32> -> tensor<1024xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [2] : (tensor<1024xf32>) -> tensor<16x16384x1024xf32>
  %2 = stablehlo.add %1, %y : tensor<16x16384x1024xf32>
  return %2 : tensor<16x16384x1024xf32>
}
