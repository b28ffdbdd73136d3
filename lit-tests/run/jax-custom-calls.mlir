// RUN: hlo-run %s --device=interp | FileCheck %s
// RUN: hlo-run %s --device=cpu --no-fallback | FileCheck %s

// The second matrix is singular, and the first needs a swap of rows.
// CHECK: {{\[\[}}[4.000000e+00, 2.000000e+00], [5.000000e-01, 2.000000e+00]], {{\[}}[4.000000e+00, 2.000000e+00], [5.000000e-01, 0.000000e+00]]]
// CHECK-NEXT: dense<{{\[}}[2, 2], [1, 2]]>
// CHECK-NEXT: dense<[0, 2]>
// The upper factor of [[4, 2], [2, 10]] leaves the 7 below it alone.
// CHECK-NEXT: dense<{{\[}}[2.000000e+00, 1.000000e+00], [7.000000e+00, 3.000000e+00]]>
// CHECK-NEXT: dense<0>
// The lower triangle is of [[4, 7], [7, 10]], which is not positive definite.
// CHECK-NEXT: dense<2>
// CHECK-NEXT: dense<{{\[}}[2.000000e+00], [3.000000e+00]]>
#scalar = dense<> : tensor<0xindex>
#vector = dense<0> : tensor<1xindex>
#rows = dense<[1, 0]> : tensor<2xindex>
#columns = dense<[0, 1]> : tensor<2xindex>
#columns3 = dense<[1, 2, 0]> : tensor<3xindex>
!m = tensor<2x2xf32>
!v = tensor<2x1xf32>
func.func @main() -> (tensor<2x2x2xf32>, tensor<2x2xi32>, tensor<2xi32>, !m, tensor<i32>, tensor<i32>, !v) {
  %a = stablehlo.constant dense<[[[2.0, 3.0], [4.0, 2.0]], [[4.0, 2.0], [2.0, 1.0]]]> : tensor<2x2x2xf32>
  %lu:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%a) {operand_layouts = [#columns3], result_layouts = [#columns3, #rows, #vector]} : (tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2x2xi32>, tensor<2xi32>)
  %s = stablehlo.constant dense<[[4.0, 2.0], [7.0, 10.0]]> : !m
  %u:2 = stablehlo.custom_call @lapack_spotrf_ffi(%s) {mhlo.backend_config = {uplo = 85 : ui8}, operand_layouts = [#columns], result_layouts = [#columns, #scalar]} : (!m) -> (!m, tensor<i32>)
  %l:2 = stablehlo.custom_call @lapack_spotrf_ffi(%s) {mhlo.backend_config = {uplo = 76 : ui8}, operand_layouts = [#columns], result_layouts = [#columns, #scalar]} : (!m) -> (!m, tensor<i32>)
  %b = stablehlo.constant dense<[[4.0], [11.0]]> : !v
  %x = stablehlo.custom_call @lapack_strsm_ffi(%u#0, %b) {mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 84 : ui8, uplo = 85 : ui8}, operand_layouts = [#columns, #columns], result_layouts = [#columns]} : (!m, !v) -> !v
  return %lu#0, %lu#1, %lu#2, %u#0, %u#1, %l#1, %x : tensor<2x2x2xf32>, tensor<2x2xi32>, tensor<2xi32>, !m, tensor<i32>, tensor<i32>, !v
}

// RUN: hlo-run %s --entry=gamma --device=cpu --no-fallback --compare=interp --input='dense<5.0> : tensor<f32>' | FileCheck %s --check-prefix=GAMMA
// RUN: hlo-run %s --entry=gamma --device=cpu --no-fallback --input='dense<0.0> : tensor<f32>' | FileCheck %s --check-prefix=POLE
// POLE: dense<0x7F800000>
// POLE-NEXT: dense<0xFF800000>
// GAMMA: dense<3.17805
// GAMMA-NEXT: dense<1.50611
func.func @gamma(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = stablehlo.custom_call @cpu_lgamma_ffi(%x) {mhlo.backend_config = {}} : (tensor<f32>) -> tensor<f32>
  %1 = stablehlo.custom_call @cpu_digamma_ffi(%x) {mhlo.backend_config = {}} : (tensor<f32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}

// RUN: %exits 1 hlo-run %s --entry=miscounted --device=interp --random-inputs 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: has 2 results, and its target gives 1
func.func @miscounted(%x: !m) -> !m {
  %0:2 = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (!m) -> (!m, !m)
  return %0#1 : !m
}

// RUN: %exits 1 hlo-run %s --entry=for_gpu --device=cpu --random-inputs 2>&1 | FileCheck %s --check-prefix=GPU
// GPU: calls `@cusolver_potrf_ffi`, {{.*}} lower for the CPU
func.func @for_gpu(%x: !m) -> !m {
  %0:2 = stablehlo.custom_call @cusolver_potrf_ffi(%x) : (!m) -> (!m, tensor<i32>)
  return %0#0 : !m
}

// RUN: %exits 1 hlo-run %s --entry=sparse --device=interp --random-inputs 2>&1 | FileCheck %s --check-prefix=SPARSE
// SPARSE: is given the index 2, which is outside its matrix
func.func @sparse(%values: tensor<2xf32>, %x: !m) -> tensor<1x2xf32> {
  %indices = stablehlo.constant dense<[0, 2]> : tensor<2xi32>
  %0 = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%values, %indices, %indices, %x) : (tensor<2xf32>, tensor<2xi32>, tensor<2xi32>, !m) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}

// With symbolic shapes, the call's last operand is the shape of its result.
// RUN: hlo-run %s --entry=symbolic --device=cpu --no-fallback --compare=interp --input='dense<5.0> : tensor<3xf32>' | FileCheck %s --check-prefix=SYMBOLIC
// SYMBOLIC: dense<3.17805{{.*}}> : tensor<3xf32>
func.func @symbolic(%x: tensor<?xf32>) -> tensor<?xf32> {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %shape = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
  %0 = stablehlo.custom_call @cpu_lgamma_ffi(%x, %shape) {indices_of_shape_operands = dense<1> : tensor<1xi64>} : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
