// RUN: hlo-opt %s --split-input-file --emit=tile | FileCheck %s

// Only the last block has lanes past the end of the buffers.
// CHECK-LABEL: argument b0: f32[16777219]
// CHECK: grid([[BLOCK:v[0-9]+]] in [0, [[#LAST:]]])
// CHECK: grid([[BLOCK]] in {{\[}}[[#LAST + 1]], [[#LAST + 1]]])
// CHECK-NOT: grid
func.func @ragged(%x: tensor<16777219xf32>) -> tensor<16777219xf32> {
  %0 = stablehlo.negate %x : tensor<16777219xf32>
  return %0 : tensor<16777219xf32>
}

// -----

// CHECK-LABEL: argument b0: f32[16777216]
// CHECK-COUNT-1: grid
// CHECK-NOT: grid
func.func @whole(%x: tensor<16777216xf32>) -> tensor<16777216xf32> {
  %0 = stablehlo.negate %x : tensor<16777216xf32>
  return %0 : tensor<16777216xf32>
}
