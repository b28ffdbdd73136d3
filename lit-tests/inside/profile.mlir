// RUN: hlo-run %s --device=cpu --random-inputs --profile 2>&1 > %t | FileCheck %s -DDEVICE=cpu
// RUN: hlo-run %s --device=cpu --random-inputs | diff - %t
// RUN: %sim hlo-run %s --device=cuda --random-inputs --profile -o /dev/null 2>&1 \
// RUN:   | FileCheck %s -DDEVICE='ptx-sim (simulator, not a GPU)'
// RUN: hlo-run %s --device=interp --random-inputs --profile 2>&1 | grep 'No kernel ran on interp'
// RUN: hlo-run %s --device=cpu --random-inputs --profile=json -o /dev/null 2>&1 | FileCheck %s --check-prefix=JSON

// JSON-DAG: {"bandwidth_share":{{[0-9.e-]+}},"bytes":8192,"device":"cpu","estimated_s":{{[0-9.e-]+}},"flops":0.0,"flops_share":0.0,"kind":"kernel","launches":2,"measured_s":{{[0-9.e-]+}},"name":"fusion_0","source":"{{.*}}"}
// JSON-DAG: "bytes":4096,{{.*}}"name":"fusion_1"

// CHECK: Kernels on [[DEVICE]]
// CHECK-NEXT: kernel launches microseconds estimated share bytes GB/s of peak kind source
func.func @main(%x: tensor<8x64xf32>) -> tensor<64x8xf32> {
  // The first two share a kernel.
  // CHECK-DAG: fusion_0 2 {{[0-9.]+ +[0-9.]+ +[0-9.]+}}% 8192 {{[0-9.]+ +[0-9]+}}% GB/s kernel {{.*}}profile.mlir:[[@LINE+1]]:
  %0 = stablehlo.tanh %x : tensor<8x64xf32>
  %1 = stablehlo.optimization_barrier %0 : tensor<8x64xf32>
  %2 = stablehlo.tanh %1 : tensor<8x64xf32>
  %3 = stablehlo.optimization_barrier %2 : tensor<8x64xf32>
  // CHECK-DAG: fusion_1 1 {{[0-9.]+ +[0-9.]+ +[0-9.]+}}% 4096 {{[0-9.]+ +[0-9]+}}% GB/s kernel {{.*}}profile.mlir:[[@LINE+1]]:
  %4 = stablehlo.transpose %3, dims = [1, 0] : (tensor<8x64xf32>) -> tensor<64x8xf32>
  return %4 : tensor<64x8xf32>
}
// CHECK: total 3 {{[0-9.]+ +[0-9.]+}} 100.0% 12288
