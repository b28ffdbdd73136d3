// DEFINE: %{checkpoint} = --inputs=%testdata/tensors/checkpoint.safetensors
// DEFINE: %{rest} = --inputs=%testdata/tensors/named.npz --input='dense<9> : tensor<i32>'
// DEFINE: %{fail} = %exits 1 hlo-run %s --device=interp
// RUN: hlo-run %s --device=interp %{checkpoint} %{rest} | FileCheck %s
// RUN: hlo-opt %s -O --mlir-print-debuginfo | hlo-run --device=interp %{checkpoint} %{rest} | FileCheck %s

// A whole name comes before one without its first part, and `--input` fills the gap.
// CHECK: dense<1>
// CHECK-NEXT: dense<9>
// CHECK-NEXT: dense<2>
// CHECK-NEXT: dense<4>
// CHECK-NEXT: dense<3>
// CHECK-NEXT: dense<{{\[}}[0, 1, 2], [3, 4, 5]]>
!n = tensor<i32>
func.func @main(
    %a: !n loc("weights['h.0.bias']"), %b: !n loc("tokens"), %c: !n loc("state.h[1]['bias']"),
    %d: !n loc("weights['scale']"), %e: !n loc("scale"), %f: tensor<2x3xi64> loc("weights")
) -> (!n, !n, !n, !n, !n, tensor<2x3xi64>) {
  return %a, %b, %c, %d, %e, %f : !n, !n, !n, !n, !n, tensor<2x3xi64>
}

// RUN: %{fail} %{checkpoint} 2> %t
// RUN: %{fail} %{checkpoint} %{checkpoint} 2>> %t
// RUN: %{fail} %{checkpoint} --entry=shared 2>> %t
// RUN: %{fail} --inputs=%testdata/tensors/named.npz --entry=shared 2>> %t
// RUN: %{fail} %{checkpoint} --entry=float 2>> %t
// RUN: %{fail} --inputs=%testdata/tensors/layouts.npz --entry=float 2>> %t
// RUN: hlo-opt %s | %exits 1 hlo-run --device=interp %{checkpoint} 2>> %t
// RUN: FileCheck %s --check-prefix=ERROR < %t

// ERROR: --inputs lacks 2 of the 6 arguments, and --input gives 0
// ERROR-NEXT: argument 1 (`tokens`), a tensor<i32>
// ERROR-NEXT: argument 5 (`weights`), a tensor<2x3xi64>
// ERROR: both {{.*}} have argument 0 (`weights['h.0.bias']`)
// ERROR: `scale` could be for argument 0 (`params['scale']`) or for argument 1 (`velocity['scale']`)
// ERROR: none of its arrays, such as `weights`, has the name of an argument
// ERROR: the first argument with a name is `params['scale']`
func.func @shared(%a: !n loc("params['scale']"), %b: !n loc("velocity['scale']")) {
  return
}

// ERROR: argument 0 (`scale`) of `@float`: expected a tensor<f32>, found a tensor<i32>
// ERROR: it has an array `arr_1`, and there is no such argument
// ERROR: keep_unused=True
// ERROR: --mlir-print-debuginfo
func.func @float(%a: tensor<f32> loc("scale")) {
  return
}

// RUN: hlo-run %s --device=interp --entry=exported %{checkpoint} | FileCheck %s --check-prefix=EXPORTED
// EXPORTED: dense<3>
func.func @exported(%a: !n loc(unknown)) -> !n {
  %size = stablehlo.constant dense<7> : !n
  %0 = call @_wrapped_jax_export_main(%size, %a) : (!n, !n) -> !n
  return %0 : !n
}

func.func private @_wrapped_jax_export_main(%size: !n loc(unknown), %a: !n loc("scale")) -> !n {
  return %a : !n
}
