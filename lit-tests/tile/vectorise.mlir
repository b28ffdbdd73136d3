// RUN: hlo-opt %s --split-input-file --emit=tile --target=cpu | FileCheck %s

// The last tile overlaps the one before it, so nothing is masked or written twice in the code.
// CHECK-LABEL: argument b0: f32[100003]
// CHECK: lanes {{[0-9]+}}, overlap]
// CHECK: store b1
// CHECK-NOT: grid
func.func @in_cache(%x: tensor<100003xf32>) -> tensor<100003xf32> {
  %0 = stablehlo.negate %x : tensor<100003xf32>
  return %0 : tensor<100003xf32>
}

// -----

// A streaming store has to be aligned, so the last tile is masked, and its block is peeled.
// CHECK-LABEL: argument b0: f32[16777219]
// CHECK: lanes {{[0-9]+}}, mask]
// CHECK: stream b1
// CHECK: grid
func.func @past_the_cache(%x: tensor<16777219xf32>) -> tensor<16777219xf32> {
  %0 = stablehlo.negate %x : tensor<16777219xf32>
  return %0 : tensor<16777219xf32>
}
