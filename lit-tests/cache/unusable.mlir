// A cache that cannot be written gives one warning, and the right result.
// RUN: rm -rf %t.*
// DEFINE: %{run} = hlo-run %s --device=cpu --random-inputs --compare=interp -o /dev/null
// DEFINE: %{check} = FileCheck %s --implicit-check-not=warning

// RUN: mkdir %t.read-only && chmod 500 %t.read-only
// RUN: %{run} --cache-dir=%t.read-only 2>&1 | %{check} -DWHY='it is read-only'
// RUN: touch %t.file
// RUN: %{run} --cache-dir=%t.file/cache 2>&1 | %{check} -DWHY='Not a directory'
// RUN: env HLO_CACHE_MIB=lots %{run} 2>&1 | %{check} -DWHY='HLO_CACHE_MIB is'

// A limit on the size of files fails a write half way, as a full disk does.
// RUN: sh -c 'trap "" XFSZ; ulimit -f 1; exec "$@"' - %{run} --cache-dir=%t.full 2>&1 | cat | %{check} -DWHY='File too large'
// RUN: ls %t.full | count 0

// CHECK: cpu agrees with interp
// CHECK-NEXT: warning: kernels are not cached{{.*}}: [[WHY]]
func.func @main(%x: tensor<8x64xf32>) -> tensor<64x8xf32> {
  %0 = stablehlo.tanh %x : tensor<8x64xf32>
  %1 = stablehlo.optimization_barrier %0 : tensor<8x64xf32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<8x64xf32>) -> tensor<64x8xf32>
  return %2 : tensor<64x8xf32>
}
