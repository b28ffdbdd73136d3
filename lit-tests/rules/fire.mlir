// RUN: hlo-opt %s --rules=%S/Inputs/mine.rules --validate --stats 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=STATS <%t
// RUN: hlo-opt %s --rules=%S/Inputs/mine.rules -O --disable-rules=doubled | FileCheck %s --check-prefix=OFF
// RUN: hlo-opt --rules=%S/Inputs/mine.rules --list-rules | FileCheck %s --check-prefix=LIST

// A file as Windows saves it, and one with no last line end.
// RUN: printf '\357\273\277doubled: (add x x) => (multiply x 2)\r\n\r\n' >%t.rules
// RUN: hlo-opt %s -O --rules=%t.rules | FileCheck %s --check-prefix=DOUBLED
// RUN: printf '(stablehlo.add x x) => (stablehlo.multiply x 2.0); // twice' >%t.rules
// RUN: hlo-opt %s -O --rules=%t.rules | FileCheck %s --check-prefix=DOUBLED

// STATS: Rewrites: 3
// STATS-NEXT: 1 doubled
// STATS-NEXT: 1 line_5
// STATS-NEXT: 1 sum_first
// LIST: doubled x + x = 2x

// CHECK-LABEL: @doubled
// CHECK: stablehlo.multiply %arg0
// DOUBLED: stablehlo.multiply %arg0
// OFF: stablehlo.add %arg0, %arg0
func.func @doubled(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.add %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @product
// CHECK-NEXT: %[[B:.*]] = stablehlo.transpose %arg1
// CHECK-NEXT: %[[A:.*]] = stablehlo.transpose %arg0
// CHECK-NEXT: stablehlo.dot_general %[[B]], %[[A]], contracting_dims = [1] x [0] : (tensor<5x3xf32>, tensor<3x2xf32>)
func.func @product(%a: tensor<2x3xf32>, %b: tensor<3x5xf32>) -> tensor<5x2xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<2x5xf32>) -> tensor<5x2xf32>
  return %1 : tensor<5x2xf32>
}

// Only the first two sums are over the same axis.
// CHECK-LABEL: @sums
// CHECK: stablehlo.add %arg0, %arg1
// CHECK-COUNT-3: stablehlo.reduce
func.func @sums(%x: tensor<3x3xi32>, %y: tensor<3x3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3x3xi32>, tensor<i32>) -> tensor<3xi32>
  %1 = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3x3xi32>, tensor<i32>) -> tensor<3xi32>
  %2 = stablehlo.add %0, %1 : tensor<3xi32>
  %3 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3x3xi32>, tensor<i32>) -> tensor<3xi32>
  %4 = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<3x3xi32>, tensor<i32>) -> tensor<3xi32>
  %5 = stablehlo.add %3, %4 : tensor<3xi32>
  return %2, %5 : tensor<3xi32>, tensor<3xi32>
}
