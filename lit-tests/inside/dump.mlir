// RUN: rm -rf %t.*
// RUN: hlo-opt %s --passes=dce,codegen --target=sm_80 --dump-dir=%t.opt -o %t.mlir
// RUN: cd %t.opt && find . -type f | env LC_ALL=C sort | FileCheck %s --match-full-lines
// RUN: diff %t.mlir %t.opt/003-codegen.mlir
// RUN: hlo-opt %s | diff - %t.opt/000-input.mlir
// RUN: grep 'define ptx_kernel' %t.opt/002-kernels-sm_80/*.ll
// RUN: ptxas -arch=sm_80 %t.opt/002-kernels-sm_80/*.ptx -o %t.cubin
// CHECK: ./000-input.mlir
// CHECK-NEXT: ./001-dce.mlir
// CHECK-NEXT: ./002-kernels-sm_80/000-______a_b____.kernel
// CHECK-NEXT: ./002-kernels-sm_80/000-______a_b____.ll
// CHECK-NEXT: ./002-kernels-sm_80/000-______a_b____.ptx
// CHECK-NEXT: ./002-kernels-sm_80/000-______a_b____.tile
// CHECK-NEXT: ./003-codegen.mlir

// A kernel that is in the cache is dumped all the same.
// RUN: hlo-run %s --device=cpu --random-inputs
// RUN: hlo-run %s --device=cpu --random-inputs --dump-dir=%t.run
// RUN: ls %t.run/000-input.mlir %t.run/*-fuse.mlir %t.run/*-kernels-cpu/*.kernel %t.run/*-kernels-cpu/*.ll | count 4

// RUN: hlo-opt %s --emit=llvm --target=cpu --dump-dir=%t.emit > %t.ll
// RUN: diff %t.ll %t.emit/*-kernels-cpu/*.ll

// RUN: %exits 1 hlo-opt %s --dump-dir=%t.mlir/dump 2>&1 | grep 'cannot write .*dump: Not a directory'
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.composite "hlo.fusion" %x {decomposition = @"../../a b\0A\22{}"} : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
func.func private @"../../a b\0A\22{}"(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.tanh %x : tensor<8xf32>
  return %0 : tensor<8xf32>
}
