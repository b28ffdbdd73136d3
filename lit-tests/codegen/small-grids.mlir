// A kernel that is too small to fill the GPU still gives each warp all its threads.
// RUN: hlo-opt -O --passes=fuse,codegen %s | FileCheck %s
// RUN: sed 's/1000xf32/30xf32/g' %s | hlo-opt -O --passes=fuse,codegen | FileCheck %s
// CHECK: launches = [{block = {{32|64|128|256}} : i64
func.func @main(%x: tensor<1000xf32>, %y: tensor<1000xf32>) -> tensor<1000xf32> {
  %0 = stablehlo.add %x, %y : tensor<1000xf32>
  return %0 : tensor<1000xf32>
}
