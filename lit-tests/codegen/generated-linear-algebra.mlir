// RUN: split-file %s %t
// RUN: hlo-opt %t/small.mlir --target=cpu --emit=plan | FileCheck %s --check-prefix=SMALL
// RUN: hlo-opt %t/small.mlir --target=sm_80 --emit=plan | FileCheck %s --check-prefix=SMALL
// RUN: hlo-opt %t/small.mlir --passes=fuse --fp=strict | FileCheck %s --check-prefix=STRICT --implicit-check-not=stablehlo.fma
// RUN: hlo-opt %t/large.mlir --target=cpu --passes=fuse | FileCheck %s --check-prefix=LIBRARY
// RUN: hlo-opt %t/large.mlir --target=sm_80 --passes=fuse --fp=fast | FileCheck %s --check-prefix=BLOCKED --implicit-check-not=DEFAULT
// RUN: hlo-opt %t/large.mlir --target=sm_80 --emit=ptx -o %t.ptx && ptxas -arch=sm_80 %t.ptx -o %t.cubin

//--- small.mlir
// A batch of small matrices is one kernel.
// SMALL: "interpreted": [],
// SMALL: "name"
// SMALL-NOT: "name"
// SMALL: "library_calls": 0,
// STRICT: stablehlo.sqrt
func.func @main(%a: tensor<100000x4x4xf32>) -> tensor<100000x4x4xf32> {
  %0 = stablehlo.cholesky %a, lower = true : tensor<100000x4x4xf32>
  return %0 : tensor<100000x4x4xf32>
}

//--- large.mlir
// The CPU's library gets `f32`.
// LIBRARY: stablehlo.cholesky {{.*}} : tensor<256x256xf32>
// BLOCKED-NOT: stablehlo.cholesky
// BLOCKED: stablehlo.while
// BLOCKED: stablehlo.dot_general {{.*}} precision = [HIGHEST, HIGHEST]
func.func @main(%a: tensor<256x256xbf16>) -> tensor<256x256xbf16> {
  %0 = stablehlo.cholesky %a, lower = true : tensor<256x256xbf16>
  return %0 : tensor<256x256xbf16>
}
