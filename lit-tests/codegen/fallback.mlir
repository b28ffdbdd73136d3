// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %exits 1 hlo-run %s --device=cpu --random-inputs --no-fallback 2>&1 | FileCheck %s --check-prefix=ERROR

// WARNING: fallback.mlir:[[#@LINE+4]]:{{.*}}`stablehlo.convert` has no compiled form for {{.*}}, so it is interpreted
// ERROR: `stablehlo.convert` has no compiled
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.abs %x : tensor<4xf32>
  %1 = stablehlo.convert %0 : (tensor<4xf32>) -> tensor<4xf8E8M0FNU>
  %2 = stablehlo.convert %1 : (tensor<4xf8E8M0FNU>) -> tensor<4xf32>
  %3 = stablehlo.negate %2 : tensor<4xf32>
  return %3 : tensor<4xf32>
}
