// RUN: hlo-opt -O %s --target=sm_90 --emit=tile | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: hlo-opt -O %s --target=cpu --emit=tile | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: hlo-opt -O %s --target=sm_75 --emit=ptx -o %t.ptx && ptxas -arch=sm_75 %t.ptx -o %t.cubin
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx

// One long line is cut into parts, even at an odd length with wide loads.
// CHECK: scan forwards by stablehlo.add in f64
// GPU-NEXT: 1x1000003x1 in {{[0-9][0-9][0-9]+}} parts of {{.*}} 32 threads of 4 steps
// CPU-NEXT: 1x1000003x1 in {{[0-9][0-9]}} parts
// PTX: ld.global.nc.v4
func.func @sum(%x: tensor<1000003xf32>) -> tensor<1000003xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1000003>, padding = dense<[[1000002, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<1000003xf32>, tensor<f32>) -> tensor<1000003xf32>
  return %0 : tensor<1000003xf32>
}

// A body that is not associative is folded from the left.
// CHECK: scan forwards by its region in f32
// CHECK-NEXT: in 1 parts of 1000003 rounds, 1 threads of 1 steps
func.func @difference(%x: tensor<1000003xf32>) -> tensor<1000003xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1000003>, padding = dense<[[1000002, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<1000003xf32>, tensor<f32>) -> tensor<1000003xf32>
  return %0 : tensor<1000003xf32>
}
