// RUN: hlo-opt -O %s --target=sm_90 --emit=tile | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: hlo-opt -O %s --target=cpu --emit=tile | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: hlo-opt -O %s --target=sm_75 --emit=ptx -o %t.ptx && ptxas -arch=sm_75 %t.ptx -o %t.cubin

// A key and its position are one integer.
// CHECK: sort the first 100000 of 2x100000 as ui64 in
// CHECK-NEXT: network
// GPU-NEXT: merge
// CPU-NEXT: exchange
func.func @total_order(%x: tensor<2x100000xf32>) -> tensor<2x100000xf32> {
  %0 = "stablehlo.sort"(%x) <{dimension = 1 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  }) : (tensor<2x100000xf32>) -> tensor<2x100000xf32>
  return %0 : tensor<2x100000xf32>
}

// This order fails on NaN, so no binary search may rely on it.
// CHECK: sort the first 90000 of 2x90000 as f32, i32 in
// CHECK-NEXT: network
// CHECK-NEXT: exchange
func.func @partial_order(%x: tensor<2x90000xf32>) -> tensor<2x90000xf32> {
  %0 = "stablehlo.sort"(%x) <{dimension = 1 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = stablehlo.compare LT, %a, %b, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  }) : (tensor<2x90000xf32>) -> tensor<2x90000xf32>
  return %0 : tensor<2x90000xf32>
}

// Each tile leaves only its best.
// CHECK: sort the first 5 of 4x1000000 as ui64 in
// GPU-NEXT: network on {{.*}}, keeping 8
// CPU-NEXT: network on {{.*}}, keeping {{[1-8]$}}
// CHECK-NOT: {{merge|exchange}}
func.func @top(%x: tensor<4x1000000xf32>) -> (tensor<4x5xf32>, tensor<4x5xi32>) {
  %values, %places = chlo.top_k(%x, k = 5) : tensor<4x1000000xf32> -> (tensor<4x5xf32>, tensor<4x5xi32>)
  return %values, %places : tensor<4x5xf32>, tensor<4x5xi32>
}
