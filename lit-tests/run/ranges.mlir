// RUN: hlo-run %s --device=cpu --random-inputs --compare=interp
// RUN: hlo-run %s --device=cpu --input='dense<[0.0, 0.25, 0.5, 1.0]> : tensor<4xf32>'
// RUN: %exits 1 hlo-run %s --device=cpu --input='dense<[0.0, -0.5, 0.5, 1.0]> : tensor<4xf32>' 2>&1 | FileCheck %s
// RUN: hlo-opt %s -O --passes=fuse,codegen \
// RUN:   | %exits 1 hlo-run --device=interp --input='dense<[0.0, -0.5, 0.5, 1.0]> : tensor<4xf32>' 2>&1 | FileCheck %s
// CHECK: argument 0 of `@main`: element [1] is -0.5, which is outside its `hlo.range` of [0.0, 1.0]
func.func @main(%x: tensor<4xf32> {hlo.range = [0.0, 1.0]}) -> tensor<4xf32> {
  %0 = stablehlo.abs %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
