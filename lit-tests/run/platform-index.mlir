// `jax.export` for several platforms adds a first argument. The platform that calls a CPU's routine is chosen.
// DEFINE: %{x} = --input='dense<[1.0, 3.0]> : tensor<2xf32>'
// RUN: hlo-run %s %{x} --device=interp 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: hlo-run %s %{x} --device=cpu --no-fallback 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %sim hlo-run %s %{x} --device=cuda --no-fallback | FileCheck %s
// RUN: hlo-run %s --random-inputs --device=cpu --compare=interp
// CHECK: dense<[0.000000e+00, 0.69314{{[0-9]*}}]>

// The index may also be given.
// RUN: hlo-run %s --input='dense<1> : tensor<i32>' %{x} --device=cpu | FileCheck %s
// RUN: %exits 1 hlo-run %s --input='dense<0> : tensor<i32>' %{x} --device=cpu 2>&1 | FileCheck %s --check-prefix=TPU
// TPU: calls `@tpu_custom_call`
!i = tensor<i32>
!v = tensor<?xf32>
func.func @main(%platform: !i {jax.global_constant = "_platform_index"}, %x: !v) -> !v {
  %c0 = stablehlo.constant dense<0> : !i
  %c1 = stablehlo.constant dense<1> : !i
  %rule = "stablehlo.case"(%platform) ({
    stablehlo.return %c1 : !i
  }, {
    stablehlo.return %c0 : !i
  }) : (!i) -> !i
  %0 = "stablehlo.case"(%rule) ({
    %1 = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (!v) -> !v
    stablehlo.return %1 : !v
  }, {
    %1 = stablehlo.custom_call @tpu_custom_call(%x) : (!v) -> !v
    stablehlo.return %1 : !v
  }) : (!i) -> !v
  return %0 : !v
}

// Where the program asks for its platform, and nothing tells them apart, the user is told.
// RUN: hlo-run %s --entry=dependent --device=cpu 2>&1 | FileCheck %s --check-prefix=DOUBT
// RUN: hlo-run %s --entry=dependent --device=cpu --compare=interp --input='dense<1> : tensor<i32>' 2>&1 | FileCheck %s --check-prefix=CHOSEN --implicit-check-not=warning
// DOUBT: warning: {{.*}} takes the branch of platform 0; to choose another, give its index as the first input
// DOUBT: dense<7>
// CHOSEN: dense<8>
func.func @dependent(%platform: !i {jax.global_constant = "_platform_index"}) -> !i {
  %0 = "stablehlo.case"(%platform) ({
    %1 = stablehlo.constant dense<7> : !i
    stablehlo.return %1 : !i
  }, {
    %1 = stablehlo.constant dense<8> : !i
    stablehlo.return %1 : !i
  }) : (!i) -> !i loc("jit(f)/platform_index")
  return %0 : !i
}
