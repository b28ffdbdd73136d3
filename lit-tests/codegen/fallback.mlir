// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %exits 1 hlo-run %s --device=cpu --random-inputs --no-fallback 2>&1 | FileCheck %s --check-prefix=ERROR

// WARNING: fallback.mlir:[[#@LINE+4]]:{{.*}}`stablehlo.cholesky` has no compiled form, so it is interpreted
// ERROR: `stablehlo.cholesky` has no compiled
func.func @main(%x: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %0 = stablehlo.abs %x : tensor<1x1xf32>
  %1 = stablehlo.cholesky %0, lower = true : tensor<1x1xf32>
  %2 = stablehlo.negate %1 : tensor<1x1xf32>
  return %2 : tensor<1x1xf32>
}
