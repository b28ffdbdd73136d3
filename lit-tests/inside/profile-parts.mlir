// RUN: hlo-run %s --device=cpu --random-inputs --profile -o /dev/null 2>&1 | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: %sim hlo-run %s --device=cuda --random-inputs --profile -o /dev/null 2>&1 | FileCheck %s

// Every part of a run has a row, with its line.
!matrix = tensor<40x40xf32>
func.func @main(%x: !matrix, %y: tensor<96x96xf32>, %z: tensor<8xf32>) -> (tensor<40xf32>, tensor<96x96xf32>, tensor<8xf32>, tensor<8xf32>) {
  // CHECK-DAG: {{^}}eigh 1 {{.*}} library {{.*}}parts.mlir:[[@LINE+1]]:
  %0:3 = stablehlo.custom_call @lapack_ssyevd_ffi(%x) {mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8},
    operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>]}
    : (!matrix) -> (!matrix, tensor<40xf32>, tensor<i32>)
  // CPU-DAG: {{^}}fusion_{{.*}}% FLOP/s kernel {{.*}}parts.mlir:[[@LINE+1]]:
  %1 = stablehlo.dot_general %y, %y, contracting_dims = [1] x [0] : (tensor<96x96xf32>, tensor<96x96xf32>) -> tensor<96x96xf32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  // CHECK-DAG: {{^}}loop_{{[0-9]+}} 1 {{.*}} loop {{.*}}parts.mlir:[[@LINE+1]]:
  %2:2 = stablehlo.while(%i = %zero, %state = %z) : tensor<i32>, tensor<8xf32> cond {
    %end = stablehlo.constant dense<50> : tensor<i32>
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %new = stablehlo.cosine %state : tensor<8xf32>
    stablehlo.return %next, %new : tensor<i32>, tensor<8xf32>
  }
  %low = stablehlo.constant dense<0.0> : tensor<f32>
  %high = stablehlo.constant dense<1.0> : tensor<f32>
  %shape = stablehlo.constant dense<8> : tensor<1xi64>
  // CHECK-DAG: {{^}}stablehlo.rng 1 {{.*}} interpreted {{.*}}parts.mlir:[[@LINE+1]]:
  %3 = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<8xf32>
  return %0#1, %1, %2#1, %3 : tensor<40xf32>, tensor<96x96xf32>, tensor<8xf32>, tensor<8xf32>
}
// CHECK-DAG: {{^}}copies 2 {{.*}} copy -
// CPU-DAG: {{^}}dispatch 0 {{.*}} dispatch -
// CHECK: {{^}}total
