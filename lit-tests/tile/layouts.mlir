// RUN: hlo-opt %s --target=cpu --emit=tile | FileCheck %s

// A tile of one row would take a line of the transpose for each element.
// CHECK: for v0 < 768 [{{.*}}lanes {{[0-9]+}}], v2 < 768 [{{.*}}lanes {{[0-9]+}}]
func.func @main(%x: tensor<768x768xf32>) -> tensor<768x768xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<768x768xf32>) -> tensor<768x768xf32>
  %1 = stablehlo.add %x, %0 : tensor<768x768xf32>
  return %1 : tensor<768x768xf32>
}
