// RUN: hlo-run %s --device=cpu --no-fallback --random-inputs --compare=interp --profile -o %t.npz 2>&1 | FileCheck %s

// Each routine is a library call, which the profile names.
// CHECK-DAG: cholesky
// CHECK-DAG: triangular_solve
// CHECK-DAG: {{^lu | lu }}
// CHECK-DAG: {{^qr | qr }}
// CHECK-DAG: householder_product
// CHECK-DAG: eigh
// CHECK-DAG: svd
// CHECK-DAG: tridiagonal_solve
#m = dense<[1, 2, 0]> : tensor<3xindex>
#v = dense<[1, 0]> : tensor<2xindex>
#s = dense<0> : tensor<1xindex>
!m = tensor<3x70x70xf64>
!v = tensor<3x70xf64>
!info = tensor<3xi32>
func.func @main(%a: !m, %band: !v) -> (!m, !info, !m, tensor<3x70xi32>, !m, !m, !v, !v, !m) {
  %square = stablehlo.dot_general %a, %a, batching_dims = [0] x [0], contracting_dims = [2] x [2] : (!m, !m) -> !m
  %l = stablehlo.cholesky %square, lower = true : !m
  %x = "stablehlo.triangular_solve"(%l, %a) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (!m, !m) -> !m
  %indefinite:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%a) {mhlo.backend_config = {uplo = 85 : ui8}, operand_layouts = [#m], result_layouts = [#m, #s]} : (!m) -> (!m, !info)
  %lu:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%a) {operand_layouts = [#m], result_layouts = [#m, #v, #s]} : (!m) -> (!m, tensor<3x70xi32>, !info)
  %qr:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%a) {operand_layouts = [#m], result_layouts = [#m, #v]} : (!m) -> (!m, !v)
  %q = stablehlo.custom_call @lapack_dorgqr_ffi(%qr#0, %qr#1) {operand_layouts = [#m, #v], result_layouts = [#m]} : (!m, !v) -> !m
  %eigh:3 = stablehlo.custom_call @lapack_dsyevd_ffi(%a) {mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8}, operand_layouts = [#m], result_layouts = [#m, #v, #s]} : (!m) -> (!m, !v, !info)
  %svd:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%a) {mhlo.backend_config = {mode = 78 : ui8}, operand_layouts = [#m], result_layouts = [#m, #v, #m, #m, #s]} : (!m) -> (!m, !v, !m, !m, !info)
  %gtsv:5 = stablehlo.custom_call @lapack_dgtsv_ffi(%band, %svd#1, %band, %a) {operand_layouts = [#v, #v, #v, #m], result_layouts = [#v, #v, #v, #m, #s]} : (!v, !v, !v, !m) -> (!v, !v, !v, !m, !info)
  return %x, %indefinite#1, %lu#0, %lu#1, %q, %eigh#0, %eigh#1, %svd#1, %gtsv#3 : !m, !info, !m, tensor<3x70xi32>, !m, !m, !v, !v, !m
}
