// RUN: hlo-opt %s --passes=fuse | FileCheck %s --implicit-check-not=hlo.range
// RUN: hlo-opt %s --passes=codegen | FileCheck %s --implicit-check-not=hlo.range
// RUN: hlo-opt %s --emit=kernel | FileCheck %s --check-prefix=KERNEL

// Nothing is fused while a shape is open, but a range on a decomposition is still only a promise.
// CHECK: func.func private @row(
// KERNEL: = max
// KERNEL: = min
func.func @main(%open: tensor<?xf32>, %table: tensor<14x100xf32>, %i: tensor<i32>) -> tensor<1x100xf32> {
  %0 = stablehlo.composite "hlo.fusion" %table, %i {decomposition = @row} : (tensor<14x100xf32>, tensor<i32>) -> tensor<1x100xf32>
  return %0 : tensor<1x100xf32>
}

func.func private @row(%table: tensor<14x100xf32>, %i: tensor<i32> {hlo.range = [0, 13]}) -> tensor<1x100xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.dynamic_slice %table, %i, %zero, sizes = [1, 100] : (tensor<14x100xf32>, tensor<i32>, tensor<i32>) -> tensor<1x100xf32>
  return %0 : tensor<1x100xf32>
}
