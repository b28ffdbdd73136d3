// A stored kernel carries its tensor maps: here of a slice, with a batch axis on each side of the rows.
// RUN: hlo-opt -O --passes=fuse,codegen %s -o %t
// RUN: FileCheck %s --check-prefix=TEXT < %t
// TEXT: block = 384
// TEXT-SAME: tensor_maps = [{argument = {{[01]}} : i64, box = array<i64: 64, 1, 64, 1>, sizes = array<i64: 2064, 2, 504, 2>
// TEXT-SAME: start_bytes = 32 : i64

// DEFINE: %{run} = hlo-run - --device=cuda --random-inputs -o %t.npz
// RUN: %sim PTX_SIM_SEED=3 PTX_SIM_CALLS=1 %{run} --compare=cpu --tolerance=1e-4 < %t 2>&1 | FileCheck %s --check-prefix=RUNS
// RUNS-COUNT-2: call cuTensorMapEncodeTiled
// RUNS: agrees with cpu

// A map that has been damaged is an error of the launch.
// RUN: sed 's/argument = 0 /argument = 9 /' %t | %exits 1 %sim %{run} 2>&1 | FileCheck %s --check-prefix=DAMAGED
// RUN: sed 's/start_bytes = 32 /start_bytes = 2 /' %t | %exits 1 %sim %{run} 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: kernel `hlo_fusion_0` failed

// Without TMA it is compiled again.
// RUN: hlo-opt %t --no-tma --emit=ptx | FileCheck %s --check-prefix=COPIES --implicit-check-not=cp.async.bulk
// COPIES: wgmma.mma_async
func.func @main(%q: tensor<2x504x2x2064xbf16>, %k: tensor<2x2064x2x528xbf16>, %bias: tensor<512xf32>) -> tensor<2x2x504x512xf32> {
  %s = stablehlo.slice %k [0:2, 0:2064, 0:2, 16:528] : (tensor<2x2064x2x528xbf16>) -> tensor<2x2064x2x512xbf16>
  %0 = stablehlo.dot_general %q, %s, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [1] : (tensor<2x504x2x2064xbf16>, tensor<2x2064x2x512xbf16>) -> tensor<2x2x504x512xf32>
  %1 = stablehlo.broadcast_in_dim %bias, dims = [3] : (tensor<512xf32>) -> tensor<2x2x504x512xf32>
  %2 = stablehlo.add %0, %1 : tensor<2x2x504x512xf32>
  return %2 : tensor<2x2x504x512xf32>
}
