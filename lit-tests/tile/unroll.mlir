// RUN: hlo-opt %s --split-input-file --emit=tile | FileCheck %s

// A body that is not associative takes its terms in order, in a loop that is written out if it is short.
// CHECK: reduce {{v[0-9]+}} < 5 [unrolled 5] {
func.func @main(%x: tensor<5x65536xf32>) -> tensor<65536xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) across dimensions = [0] : (tensor<5x65536xf32>, tensor<f32>) -> tensor<65536xf32>
   reducer(%a: tensor<f32>, %b: tensor<f32>) {
    %1 = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }
  return %0 : tensor<65536xf32>
}

// -----

// CHECK: reduce {{v[0-9]+}} < 500 [rounds 500] {
func.func @main(%x: tensor<500x65536xf32>) -> tensor<65536xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) across dimensions = [0] : (tensor<500x65536xf32>, tensor<f32>) -> tensor<65536xf32>
   reducer(%a: tensor<f32>, %b: tensor<f32>) {
    %1 = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }
  return %0 : tensor<65536xf32>
}
