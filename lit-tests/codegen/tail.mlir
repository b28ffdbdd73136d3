// RUN: sed 's/1027/16777219/g' %s | hlo-opt --emit=kernel | FileCheck %s
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp
// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp

// Each thread takes four elements, and only the last block reads any one by one.
// CHECK: f32x4 = load b0{{.*}} align 16
// CHECK: store b1{{.*}} align 16
// CHECK: f32 = load b0
func.func @main(%x: tensor<1027xf32>) -> tensor<1027xf32> {
  %0 = stablehlo.tanh %x : tensor<1027xf32>
  return %0 : tensor<1027xf32>
}
