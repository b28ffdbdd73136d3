// RUN: hlo-opt %s --split-input-file --emit=tile --target=cpu | FileCheck %s

// Padding is a load at the unclamped index, and a select.
// CHECK-LABEL: argument b0: f32[6000]
// CHECK: [[X:%[0-9]+]]: f32 = load b0{{\[}}[[ROW:v[0-9]+]] * 60 + [[COLUMN:v[0-9]+]] + -2]
// CHECK-NEXT: [[MASK:%[0-9]+]]: i1 = mask [[COLUMN]] + -2 in [0, 59]
// CHECK-NEXT: select [[MASK]], [[X]]
func.func @pad(%x: tensor<100x60xf32>, %fill: tensor<f32>) -> tensor<100x64xf32> {
  %0 = stablehlo.pad %x, %fill, low = [0, 2], high = [0, 2], interior = [0, 0]
    : (tensor<100x60xf32>, tensor<f32>) -> tensor<100x64xf32>
  return %0 : tensor<100x64xf32>
}

// -----

// CHECK-LABEL: argument b0: f32[500]
// CHECK: = choose
// CHECK-NEXT: [[FIRST:v[0-9]+]] < 500 from 0 {
// CHECK-NEXT: load b0{{\[}}[[FIRST]]]
// CHECK: [[SECOND:v[0-9]+]] < 300 from 500 {
// CHECK-NEXT: load b1{{\[}}[[SECOND]]]
func.func @concatenate(%x: tensor<500xf32>, %y: tensor<300xf32>) -> tensor<800xf32> {
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<500xf32>, tensor<300xf32>) -> tensor<800xf32>
  return %0 : tensor<800xf32>
}

// -----

// CHECK-LABEL: argument b0: f32[700]
// CHECK: [[START:v[0-9]+]] = clamp {{%[0-9]+}} to [0, 600]
// CHECK-NEXT: load b0[{{v[0-9]+}} + [[START]]]
func.func @dynamic_slice(%x: tensor<700xf32>, %start: tensor<i32>) -> tensor<100xf32> {
  %0 = stablehlo.dynamic_slice %x, %start, sizes = [100] : (tensor<700xf32>, tensor<i32>) -> tensor<100xf32>
  return %0 : tensor<100xf32>
}
