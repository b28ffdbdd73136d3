// DEFINE: %{run} = hlo-run %s --random-inputs --cache-dir=%t.cache -o /dev/null
// RUN: rm -rf %t.cache
// RUN: %{run} --device=cpu --autotune --compare=interp --profile 2>&1 | tee %t.first | FileCheck %s
// CHECK: * fusion_{{[0-9]}} {{.*}} µs, estimated {{.*}}: {{.+}}
// CHECK-NOT: refused
// CHECK: autotuned 2 kernels on cpu, and changed {{[012]}}
// CHECK: agrees with

// The winner and its times come from the cache. A run without the flag does not take them.
// RUN: %{run} --device=cpu --autotune --profile 2>&1 | grep estimated.*: >%t.second
// RUN: grep estimated.*: %t.first | diff - %t.second
// RUN: %{run} --device=cpu --bench | FileCheck %s --check-prefix=UNTUNED
// UNTUNED: "cache_hits":0,"cache_misses":2

// RUN: %sim %{run} --device=cuda --autotune --compare=interp --profile=json 2>&1 | FileCheck %s --check-prefix=GPU \
// RUN:   --implicit-check-not='"measured_s":null'
// GPU: "kind":"trial",{{.*}}"schedule":"dot({{.*}}persistent
// GPU: agrees with

// RUN: %sim PTX_SIM_HANG=1 %exits 1 %{run} --device=cuda --kernel-timeout=0.01 2>&1 | FileCheck %s --check-prefix=HANG
// HANG: kernel `hlo_fusion_0` has not ended in 10ms
// RUN: %sim %{run} --device=cuda --kernel-timeout=60 --bench
// RUN: %exits 2 %{run} --kernel-timeout=-1

func.func @main(%a: tensor<136x128xbf16>, %b: tensor<128x72xbf16>, %c: tensor<300x70xi32>) -> (tensor<136x72xf32>, tensor<70xi32>) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<136x128xbf16>, tensor<128x72xbf16>) -> tensor<136x72xf32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %1 = stablehlo.reduce(%c init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<300x70xi32>, tensor<i32>) -> tensor<70xi32>
  return %0, %1 : tensor<136x72xf32>, tensor<70xi32>
}
