// RUN: hlo-opt %s -O --fp=fast --remarks 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK <%t
// RUN: hlo-opt %s -O | FileCheck %s --check-prefix=SAFE

// A sum by loop is a reduction, which adds in another order.
// CHECK-LABEL: @total
// CHECK-NOT: stablehlo.while
// CHECK: stablehlo.reduce(%arg0
// SAFE-LABEL: @total
// SAFE: stablehlo.while
func.func @total(%x: tensor<100x8xf32>, %start: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %n = stablehlo.constant dense<100> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %sum = %start) : tensor<i32>, tensor<1x8xf32> cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %row = stablehlo.dynamic_slice %x, %i, %zero, sizes = [1, 8] : (tensor<100x8xf32>, tensor<i32>, tensor<i32>) -> tensor<1x8xf32>
    %new = stablehlo.add %sum, %row : tensor<1x8xf32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %new : tensor<i32>, tensor<1x8xf32>
  }
  return %0#1 : tensor<1x8xf32>
}

// This loop is there to keep the scores small, so it stays.
// CHECK-LABEL: @chunked
// CHECK: stablehlo.while
// CHECK: stablehlo.dot_general
// REMARK: batch.mlir:[[@LINE+6]]:{{[0-9]+}}: `batch_rounds` would take {{[0-9]+}} MiB, and the limit for this loop is 16 MiB
func.func @chunked(%q: tensor<8192x8xf32>, %k: tensor<8192x8xf32>, %out: tensor<8192xf32>) -> tensor<8192xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %step = stablehlo.constant dense<64> : tensor<i32>
  %n = stablehlo.constant dense<8192> : tensor<i32>
  %low = stablehlo.constant dense<0.0> : tensor<f32>
  %0:2 = stablehlo.while(%i = %zero, %best = %out) : tensor<i32>, tensor<8192xf32> cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %rows = stablehlo.dynamic_slice %q, %i, %zero, sizes = [64, 8] : (tensor<8192x8xf32>, tensor<i32>, tensor<i32>) -> tensor<64x8xf32>
    %scores = stablehlo.dot_general %rows, %k, contracting_dims = [1] x [1] : (tensor<64x8xf32>, tensor<8192x8xf32>) -> tensor<64x8192xf32>
    %max = stablehlo.reduce(%scores init: %low) applies stablehlo.maximum across dimensions = [1] : (tensor<64x8192xf32>, tensor<f32>) -> tensor<64xf32>
    %new = stablehlo.dynamic_update_slice %best, %max, %i : (tensor<8192xf32>, tensor<64xf32>, tensor<i32>) -> tensor<8192xf32>
    %next = stablehlo.add %i, %step : tensor<i32>
    stablehlo.return %next, %new : tensor<i32>, tensor<8192xf32>
  }
  return %0#1 : tensor<8192xf32>
}
