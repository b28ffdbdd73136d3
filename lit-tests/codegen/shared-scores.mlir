// A maximum must equal one of the scores that it was taken from, however those are fused.

// Here the chains along the two axes would each need the other's maximum, so the scores are stored.
// RUN: hlo-opt %s -O --target=cpu --passes='fuse{recompute=true}' -o %t
// RUN: hlo-run %t --random-inputs --device=cpu | FileCheck %s
// RUN: hlo-opt %s -O --passes='fuse{recompute=true}' | %sim hlo-run --random-inputs --device=cuda | FileCheck %s
// CHECK: dense<2.500000e+03>
// CHECK-NEXT: dense<8.500000e+03>

// The optimizer would take the broadcast out of some copies of these scores.
// RUN: hlo-opt %s --target=cpu --passes='fuse{recompute=true}' -o %t.fused
// RUN: hlo-opt %t.fused -O | FileCheck %s --check-prefix=KEPT
// RUN: hlo-run %t.fused --entry=repeated_rows --random-inputs --device=cpu | FileCheck %s --check-prefix=ROWS
// KEPT-COUNT-2: dot_general{{.*}} -> tensor<33x5xf32>
// ROWS: dense<1.000000e+00> : tensor<33xf32>

// Inlined, the chains share one product again.
// RUN: hlo-opt %s --passes='inline,symbol-privatize{exclude=long_rows},symbol-dce,fuse' -o %t.long
// RUN: hlo-opt %t.long | FileCheck %s --check-prefix=FUSED
// RUN: hlo-opt %t.long --passes='inline{provisional=true}' | FileCheck %s --check-prefix=INLINED
// FUSED-COUNT-2: dot_general{{.*}} -> tensor<8192x8192xf32>
// INLINED: dot_general{{.*}} -> tensor<8192x8192xf32>
// INLINED-NOT: dot_general{{.*}} -> tensor<8192x8192xf32>

func.func @main(%q: tensor<500x17x48xf32>, %k: tensor<500x5x48xf32>) -> (tensor<f32>, tensor<f32>) {
  %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %s = stablehlo.dot_general %q, %k, batching_dims = [0] x [0], contracting_dims = [2] x [2] : (tensor<500x17x48xf32>, tensor<500x5x48xf32>) -> tensor<500x17x5xf32>
  %m0 = stablehlo.reduce(%s init: %low) applies stablehlo.maximum across dimensions = [1] : (tensor<500x17x5xf32>, tensor<f32>) -> tensor<500x5xf32>
  %m1 = stablehlo.reduce(%s init: %low) applies stablehlo.maximum across dimensions = [2] : (tensor<500x17x5xf32>, tensor<f32>) -> tensor<500x17xf32>
  %b0 = stablehlo.broadcast_in_dim %m0, dims = [0, 2] : (tensor<500x5xf32>) -> tensor<500x17x5xf32>
  %e0 = stablehlo.compare EQ, %s, %b0 : (tensor<500x17x5xf32>, tensor<500x17x5xf32>) -> tensor<500x17x5xi1>
  %f0 = stablehlo.convert %e0 : (tensor<500x17x5xi1>) -> tensor<500x17x5xf32>
  %c0 = stablehlo.reduce(%f0 init: %zero) applies stablehlo.add across dimensions = [2] : (tensor<500x17x5xf32>, tensor<f32>) -> tensor<500x17xf32>
  %b1 = stablehlo.broadcast_in_dim %m1, dims = [0, 1] : (tensor<500x17xf32>) -> tensor<500x17x5xf32>
  %e1 = stablehlo.compare EQ, %s, %b1 : (tensor<500x17x5xf32>, tensor<500x17x5xf32>) -> tensor<500x17x5xi1>
  %f1 = stablehlo.convert %e1 : (tensor<500x17x5xi1>) -> tensor<500x17x5xf32>
  %c1 = stablehlo.reduce(%f1 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<500x17x5xf32>, tensor<f32>) -> tensor<500x5xf32>
  %a0 = stablehlo.floor %c0 : tensor<500x17xf32>
  %t0 = stablehlo.reduce(%a0 init: %zero) applies stablehlo.add across dimensions = [0, 1] : (tensor<500x17xf32>, tensor<f32>) -> tensor<f32>
  %a1 = stablehlo.floor %c1 : tensor<500x5xf32>
  %t1 = stablehlo.reduce(%a1 init: %zero) applies stablehlo.add across dimensions = [0, 1] : (tensor<500x5xf32>, tensor<f32>) -> tensor<f32>
  return %t0, %t1 : tensor<f32>, tensor<f32>
}

func.func @repeated_rows(%row: tensor<2xf32>, %k: tensor<5x2xf32>) -> tensor<33xf32> {
  %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %q = stablehlo.broadcast_in_dim %row, dims = [1] : (tensor<2xf32>) -> tensor<33x2xf32>
  %s = stablehlo.dot_general %q, %k, contracting_dims = [1] x [1] : (tensor<33x2xf32>, tensor<5x2xf32>) -> tensor<33x5xf32>
  %max = stablehlo.reduce(%s init: %low) applies stablehlo.maximum across dimensions = [1] : (tensor<33x5xf32>, tensor<f32>) -> tensor<33xf32>
  %wide = stablehlo.broadcast_in_dim %max, dims = [0] : (tensor<33xf32>) -> tensor<33x5xf32>
  %is_max = stablehlo.compare EQ, %s, %wide : (tensor<33x5xf32>, tensor<33x5xf32>) -> tensor<33x5xi1>
  %ones = stablehlo.convert %is_max : (tensor<33x5xi1>) -> tensor<33x5xf32>
  %count = stablehlo.reduce(%ones init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<33x5xf32>, tensor<f32>) -> tensor<33xf32>
  return %count : tensor<33xf32>
}

func.func @long_rows(%q: tensor<8192x16xf32>, %k: tensor<8192x16xf32>) -> tensor<8192xf32> {
  %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %s = stablehlo.dot_general %q, %k, contracting_dims = [1] x [1] : (tensor<8192x16xf32>, tensor<8192x16xf32>) -> tensor<8192x8192xf32>
  %max = stablehlo.reduce(%s init: %low) applies stablehlo.maximum across dimensions = [1] : (tensor<8192x8192xf32>, tensor<f32>) -> tensor<8192xf32>
  %wide = stablehlo.broadcast_in_dim %max, dims = [0] : (tensor<8192xf32>) -> tensor<8192x8192xf32>
  %is_max = stablehlo.compare EQ, %s, %wide : (tensor<8192x8192xf32>, tensor<8192x8192xf32>) -> tensor<8192x8192xi1>
  %ones = stablehlo.convert %is_max : (tensor<8192x8192xi1>) -> tensor<8192x8192xf32>
  %count = stablehlo.reduce(%ones init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<8192x8192xf32>, tensor<f32>) -> tensor<8192xf32>
  return %count : tensor<8192xf32>
}
