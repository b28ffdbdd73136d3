// RUN: rm -rf %t.cache %t.other
// DEFINE: %{run} = hlo-run %s --random-inputs --compare=interp -o /dev/null --cache-stats

// RUN: %{run} --device=cpu --cache-dir=%t.cache 2>&1 | FileCheck %s --check-prefix=COLD
// RUN: env HLO_CACHE_DIR=%t.cache %{run} --device=cpu 2>&1 | FileCheck %s --check-prefix=WARM
// RUN: %sim %{run} --device=cuda --cache-dir=%t.cache 2>&1 | FileCheck %s --check-prefix=COLD
// RUN: %sim %{run} --device=cuda --cache-dir=%t.cache 2>&1 | FileCheck %s --check-prefix=WARM
// RUN: %{run} --device=cpu --cache-dir=%t.cache --no-cache 2>&1 | FileCheck %s --check-prefix=COLD
// RUN: hlo-run %s --random-inputs --device=cpu --cache-dir=%t.cache --bench | FileCheck %s --check-prefix=WARM
// COLD: "cache_hits":0,"cache_misses":2
// WARM: "cache_hits":2,"cache_misses":0

// hlo-opt is another build than hlo-run, so it has entries of its own.
// RUN: hlo-opt %s --emit=ptx --cache-dir=%t.cache > %t.cold.ptx
// RUN: hlo-opt %s --emit=ptx --cache-dir=%t.cache | diff - %t.cold.ptx
// RUN: hlo-opt %s --passes=fuse,codegen --cache-dir=%t.cache -o /dev/null
// RUN: hlo-run --cache-stats --cache-dir=%t.cache | grep '"entries":6'

// RUN: %{run} --device=cpu --cache-dir=%t.cache --cache-reset 2>&1 | FileCheck %s --check-prefix=COLD
// RUN: hlo-run --cache-reset --cache-dir=%t.cache | count 0
// RUN: ls %t.cache | count 0

// RUN: env -u HLO_CACHE_DIR XDG_CACHE_HOME=%t.other %{run} --device=cpu
// RUN: env -u HLO_CACHE_DIR -u XDG_CACHE_HOME HOME=%t.other %{run} --device=cpu
// RUN: ls %t.other/hlo/*.hlo-kernel %t.other/.cache/hlo/*.hlo-kernel | count 4
// RUN: env HLO_CACHE_MIB=3 hlo-run --cache-stats | grep '"limit_bytes":3145728'
func.func @main(%x: tensor<8x64xf32>) -> tensor<64x8xf32> {
  %0 = stablehlo.tanh %x : tensor<8x64xf32>
  %1 = stablehlo.optimization_barrier %0 : tensor<8x64xf32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<8x64xf32>) -> tensor<64x8xf32>
  return %2 : tensor<64x8xf32>
}
