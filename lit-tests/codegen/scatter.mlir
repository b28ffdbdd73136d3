// RUN: hlo-opt -O %s --target=sm_90 --emit=tile | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: hlo-opt -O %s --target=cpu --emit=tile | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: hlo-opt -O %s --target=sm_75 --emit=ptx -o %t.ptx && ptxas -arch=sm_75 %t.ptx -o %t.cubin
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not='{{(atom|red)\..*f32}}' < %t.ptx

// CHECK: slices of 1 to 16 slots
// GPU-NEXT: by atomics, through 32 shared copies
// PTX: atom{{.*}}.shared.add.u32
func.func @histogram(%x: tensor<16xi32>, %i: tensor<4000000x1xi32>, %u: tensor<4000000xi32>) -> tensor<16xi32> {
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<i32>, %new: tensor<i32>):
    %1 = stablehlo.add %old, %new : tensor<i32>
    stablehlo.return %1 : tensor<i32>
  }) : (tensor<16xi32>, tensor<4000000x1xi32>, tensor<4000000xi32>) -> tensor<16xi32>
  return %0 : tensor<16xi32>
}

// CHECK: slices of 1 to 5000000 slots
// GPU-NEXT: by atomics, through 0 shared copies
func.func @large_result(%x: tensor<5000000xi64>, %i: tensor<4000000x1xi32>, %u: tensor<4000000xi64>) -> tensor<5000000xi64> {
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<i64>, %new: tensor<i64>):
    %1 = stablehlo.maximum %old, %new : tensor<i64>
    stablehlo.return %1 : tensor<i64>
  }) : (tensor<5000000xi64>, tensor<4000000x1xi32>, tensor<4000000xi64>) -> tensor<5000000xi64>
  return %0 : tensor<5000000xi64>
}

// Float atomics would add in another order on each run.
// CHECK: slices of 1 to 17 slots
// CHECK-NEXT: private copies
func.func @weighted_histogram(%x: tensor<17xf32>, %i: tensor<4000000x1xi32>, %u: tensor<4000000xf32>) -> tensor<17xf32> {
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %1 = stablehlo.add %old, %new : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<17xf32>, tensor<4000000x1xi32>, tensor<4000000xf32>) -> tensor<17xf32>
  return %0 : tensor<17xf32>
}

// CHECK: slices of 1 to 900000 slots
// GPU-NEXT: sorted by slot
// CPU-NEXT: in order
func.func @in_order(%x: tensor<900000xf32>, %i: tensor<4000000x1xi32>, %u: tensor<4000000xf32>) -> tensor<900000xf32> {
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %1 = stablehlo.subtract %old, %new : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<900000xf32>, tensor<4000000x1xi32>, tensor<4000000xf32>) -> tensor<900000xf32>
  return %0 : tensor<900000xf32>
}
