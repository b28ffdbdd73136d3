// RUN: rm -rf %t.cache
// RUN: hlo-run %s --device=cpu --random-inputs -o /dev/null --cache-dir=%t.cache --trace=%t.json
// RUN: python3 -m json.tool %t.json | FileCheck %s --check-prefixes=CHECK,LAUNCH
// RUN: hlo-opt %s -O --emit=ptx -o /dev/null --cache-dir=%t.cache --trace=%t.json
// RUN: python3 -m json.tool %t.json | FileCheck %s
// CHECK-DAG: "name": "parse"
// CHECK-DAG: "name": "pass simplify"
// CHECK-DAG: "name": "pass fuse"
// CHECK-DAG: "name": "kernel fusion_1"
// CHECK-DAG: "name": "cache look-up"
// CHECK-DAG: "hit": "false"
// CHECK-DAG: "name": "llvm"
// LAUNCH-DAG: "name": "launch fusion_1"

// A run that fails has a trace too.
// RUN: echo nonsense | %exits 1 hlo-opt --trace=%t.json
// RUN: python3 -m json.tool %t.json | grep '"name": "parse"'

// RUN: %exits 1 hlo-opt %s --trace=%t.missing/trace.json 2>&1 | FileCheck %s --check-prefix=BAD --implicit-check-not=module
// BAD: cannot write {{.*}}trace.json
func.func @main(%x: tensor<8x64xf32>) -> tensor<64x8xf32> {
  %0 = stablehlo.tanh %x : tensor<8x64xf32>
  %1 = stablehlo.optimization_barrier %0 : tensor<8x64xf32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<8x64xf32>) -> tensor<64x8xf32>
  return %2 : tensor<64x8xf32>
}
