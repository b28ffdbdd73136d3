// RUN: hlo-opt %s --emit=plan | FileCheck %s
// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp

// Of three temporaries, the first lies where the result will, and the other two, which are live together, in the arena.
// CHECK: "temp_bytes": 3072
func.func @main(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %0 = stablehlo.sine %x : tensor<1024xf32>
  %1 = stablehlo.optimization_barrier %0 : tensor<1024xf32>
  %2 = stablehlo.slice %1 [0:1024:2] : (tensor<1024xf32>) -> tensor<512xf32>
  %3 = stablehlo.optimization_barrier %2 : tensor<512xf32>
  %4 = stablehlo.slice %3 [0:512:2] : (tensor<512xf32>) -> tensor<256xf32>
  %5 = stablehlo.optimization_barrier %4 : tensor<256xf32>
  %6 = stablehlo.concatenate %5, %5, %5, %5, dim = 0 : (tensor<256xf32>, tensor<256xf32>, tensor<256xf32>, tensor<256xf32>) -> tensor<1024xf32>
  return %6 : tensor<1024xf32>
}
