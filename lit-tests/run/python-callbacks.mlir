// DEFINE: %{run} = hlo-run %s --no-fallback --input='dense<2.0> : tensor<f32>'
// RUN: %{run} --device=interp 2>&1 | FileCheck %s
// RUN: %{run} --device=cpu 2>&1 | FileCheck %s
// RUN: %sim %{run} --device=cuda 2>&1 | FileCheck %s
// RUN: %{run} --device=cpu --compare=interp --outputs=%t.npy
// RUN: %{run} --device=cpu 2>/dev/null | FileCheck %s --check-prefix=RESULT --implicit-check-not=print

// `jax.debug.print` shows its values each time that it is reached. The token of an ordered one is no input or result.
!f = tensor<f32>
!token = !stablehlo.token
func.func @main(%t: !token {jax.token = true}, %x: !f) -> (!token {jax.token = true}, !f) {
  %limit = stablehlo.constant dense<10.0> : !f
  %0:2 = stablehlo.while(%before = %t, %value = %x) : !token, !f cond {
    %more = stablehlo.compare LT, %value, %limit : (!f, !f) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %square = stablehlo.multiply %value, %value : !f
    // CHECK: callbacks.mlir:[[#@LINE+2]]:{{[0-9]+}}: debug print: dense<2.000000e+00> : tensor<f32>, dense<4.000000e+00>
    // CHECK-NEXT: debug print: dense<4.000000e+00> : tensor<f32>, dense<1.600000e+01>
    %after = stablehlo.custom_call @xla_ffi_python_cpu_callback(%before, %value, %square) {has_side_effect = true} : (!token, !f, !f) -> !token
    stablehlo.return %after, %square : !token, !f
  }
  // CHECK-NEXT: debug print{{$}}
  stablehlo.custom_call @xla_ffi_python_cpu_callback() {has_side_effect = true} : () -> ()
  // CHECK-NEXT: {{^}}dense<1.600000e+01>
  // RESULT: dense<1.600000e+01>
  return %0#0, %0#1 : !token, !f
}

// A callback with results is an error only if it is reached.
// RUN: %{run} --entry=guarded --device=interp | FileCheck %s --check-prefix=PASSED
// RUN: %{run} --entry=guarded --device=cpu | FileCheck %s --check-prefix=PASSED
// RUN: %sim %{run} --entry=guarded --device=cuda | FileCheck %s --check-prefix=PASSED
// PASSED: dense<2.000000e+00>
// DEFINE: %{fail} = %exits 1 hlo-run %s --entry=guarded --input='dense<-2.0> : tensor<f32>'
// RUN: %{fail} --device=interp 2>&1 | FileCheck %s --check-prefix=REACHED
// RUN: %{fail} --device=cpu 2>&1 | FileCheck %s --check-prefix=REACHED
func.func @guarded(%x: !f) -> !f {
  %zero = stablehlo.constant dense<0.0> : !f
  %is_bad = stablehlo.compare LT, %x, %zero : (!f, !f) -> tensor<i1>
  %0 = "stablehlo.if"(%is_bad) ({
    // REACHED: callbacks.mlir:[[#@LINE+1]]:{{.*}} reaches a Python callback
    %raised = stablehlo.custom_call @xla_ffi_python_cpu_callback(%x) : (!f) -> !f
    stablehlo.return %raised : !f
  }, {
    stablehlo.return %x : !f
  }) : (tensor<i1>) -> !f
  // Loop-invariant, in a loop that does not run.
  %1 = stablehlo.while(%value = %0) : !f cond {
    %more = stablehlo.compare LT, %value, %zero : (!f, !f) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.custom_call @xla_ffi_python_cpu_callback(%x) : (!f) -> !f
    stablehlo.return %next : !f
  }
  return %1 : !f
}
