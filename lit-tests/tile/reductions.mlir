// RUN: hlo-opt %s --split-input-file --emit=tile | FileCheck %s

// A reduction and the op that reads it back are two passes over one named axis, wherever that lies.
// CHECK-LABEL: argument b0: f32[16777216]
// CHECK: for [[ROW:v[0-9]+]] < 16384
// CHECK: reduce [[AXIS:v[0-9]+]] < 1024 [{{.*}}lanes 4]
// CHECK-NEXT: [[X:%[0-9]+]]: f32 = load b0{{\[}}[[ROW]] * 1024 + [[AXIS]]]
// CHECK-NEXT: = fold [[X]] from {{.*}} by add
// CHECK: for [[AXIS]] < 1024
// CHECK: store b1{{\[}}[[ROW]] * 1024 + [[AXIS]]]
func.func @rows(%x: tensor<16384x1024xf32>) -> tensor<16384x1024xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<16384x1024xf32>, tensor<f32>) -> tensor<16384xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0] : (tensor<16384xf32>) -> tensor<16384x1024xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<16384x1024xf32>
  return %1 : tensor<16384x1024xf32>
}

// -----

// The lanes follow memory, so here they lie on an axis that is kept.
// CHECK-LABEL: argument b0: f32[12582912]
// CHECK: for {{v[0-9]+}} < 1024 {{.*}} < 256 [{{.*}}lanes 4]
// CHECK-NOT: lanes
// CHECK: reduce [[AXIS:v[0-9]+]] < 48
// CHECK-NOT: {{lanes|step}}
// CHECK: for [[AXIS]] < 48
func.func @middle(%x: tensor<1024x48x256xf32>) -> tensor<1024x48x256xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1]
    : (tensor<1024x48x256xf32>, tensor<f32>) -> tensor<1024x256xf32>
  %0 = stablehlo.broadcast_in_dim %sums, dims = [0, 2] : (tensor<1024x256xf32>) -> tensor<1024x48x256xf32>
  %1 = stablehlo.subtract %x, %0 : tensor<1024x48x256xf32>
  return %1 : tensor<1024x48x256xf32>
}

// -----

// With few results, blocks share the reduced axis. A second step adds their parts, and the initial value once.
// CHECK-LABEL: argument b0: f32[33554432]
// CHECK: scratch b2
// CHECK: reduce {{v[0-9]+}} < 1048576 [block
// CHECK: = fold {{%[0-9]+}} by add
// CHECK: store b2
// CHECK: step
// CHECK: load b2
// CHECK-NEXT: = fold {{%[0-9]+}} from {{%[0-9]+}} by add
func.func @few_columns(%x: tensor<1048576x32xf32>) -> tensor<32xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<1048576x32xf32>, tensor<f32>) -> tensor<32xf32>
  return %0 : tensor<32xf32>
}
