// An option that is a list grows when it is named again.
// RUN: hlo-opt %s --stablehlo-refine-arguments='types=tensor<2x3xf32> types=tensor<4xf32>' | FileCheck %s
// CHECK: @main(%arg0: tensor<2x3xf32>, %arg1: tensor<4xf32>)

// An unranked argument is refused, never left as it was.
// RUN: sed 's/?x3xf32/*xf32/' %s | %exits 1 hlo-opt --stablehlo-refine-arguments='types=tensor<2x3xf32>,tensor<4xf32>'

// MLIR's switches take a value.
// RUN: hlo-opt %s --mlir-print-op-generic=true | grep '"func.func"'
// RUN: hlo-opt %s --mlir-print-op-generic=false --verify-roundtrip --inline=default-pipeline= --sccp | grep 'func.func @main'
func.func @main(%x: tensor<?x3xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  return %y : tensor<?xf32>
}
