// RUN: hlo-opt %s --emit=kernel | FileCheck %s

// An index from an earlier kernel is known to be in bounds.
// CHECK-LABEL: input b0: f32[1600]
// CHECK-NOT: {{= min|= max}}
func.func @from_earlier_kernel(%table: tensor<16x100xf32>, %i: tensor<i32>) -> (tensor<1x100xf32>, tensor<i32>) {
  %mask = stablehlo.constant dense<15> : tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %row = stablehlo.and %i, %mask : tensor<i32>
  %0 = stablehlo.dynamic_slice %table, %row, %zero, sizes = [1, 100] : (tensor<16x100xf32>, tensor<i32>, tensor<i32>) -> tensor<1x100xf32>
  return %0, %row : tensor<1x100xf32>, tensor<i32>
}

// With one row fewer the upper clamp stays.
// CHECK-LABEL: input b1: f32[1500]
// CHECK-NOT: = max
// CHECK: = min
// CHECK-NOT: = max
func.func @one_past_the_end(%table: tensor<15x100xf32>, %i: tensor<i32>) -> tensor<1x100xf32> {
  %mask = stablehlo.constant dense<15> : tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %row = stablehlo.and %i, %mask : tensor<i32>
  %0 = stablehlo.dynamic_slice %table, %row, %zero, sizes = [1, 100] : (tensor<15x100xf32>, tensor<i32>, tensor<i32>) -> tensor<1x100xf32>
  return %0 : tensor<1x100xf32>
}

// A promise is not a proof.
// CHECK-LABEL: input b0: f32[1400]
// CHECK: = max
// CHECK: = min
func.func @only_promised(%table: tensor<14x100xf32>, %row: tensor<i32> {hlo.range = [0, 13]}) -> tensor<1x100xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.dynamic_slice %table, %row, %zero, sizes = [1, 100] : (tensor<14x100xf32>, tensor<i32>, tensor<i32>) -> tensor<1x100xf32>
  return %0 : tensor<1x100xf32>
}

// A slice that stays inside the operand of a pad needs no mask.
// CHECK-LABEL: input b0: f32[1300]
// CHECK-NOT: select
func.func @inside_pad(%x: tensor<1300xf32>, %fill: tensor<f32>) -> tensor<1300xf32> {
  %0 = stablehlo.pad %x, %fill, low = [4], high = [4], interior = [0] : (tensor<1300xf32>, tensor<f32>) -> tensor<1308xf32>
  %1 = stablehlo.slice %0 [4:1304] : (tensor<1308xf32>) -> tensor<1300xf32>
  return %1 : tensor<1300xf32>
}

// CHECK-LABEL: input b0: f32[1200]
// CHECK: select
func.func @reaches_padding(%x: tensor<1200xf32>, %fill: tensor<f32>) -> tensor<1200xf32> {
  %0 = stablehlo.pad %x, %fill, low = [4], high = [4], interior = [0] : (tensor<1200xf32>, tensor<f32>) -> tensor<1208xf32>
  %1 = stablehlo.slice %0 [3:1203] : (tensor<1208xf32>) -> tensor<1200xf32>
  return %1 : tensor<1200xf32>
}

// Of two remainders, only the one whose divisor may be zero or negative is signed and guarded.
// CHECK-LABEL: input b0: i32[1100]
// CHECK-NOT: select
// CHECK: ui32{{(x4)?}} = rem
// CHECK: select
// CHECK: : i32{{(x4)?}} = rem
func.func @remainders(%x: tensor<1100xi32>) -> tensor<1100xi32> {
  %seven = stablehlo.constant dense<7> : tensor<1100xi32>
  %i = stablehlo.iota dim = 0 : tensor<1100xi32>
  %0 = stablehlo.remainder %i, %seven : tensor<1100xi32>
  %1 = stablehlo.remainder %0, %x : tensor<1100xi32>
  return %1 : tensor<1100xi32>
}
