// Two products of one left operand share a kernel, whose epilogue reads both.
// RUN: hlo-opt -O %s --emit=plan | FileCheck %s --check-prefix=ONE
// RUN: hlo-opt -O %s --target=sm_80 --emit=plan | FileCheck %s --check-prefix=ONE
// ONE: {{^}}  "launches": 1,

// RUN: hlo-opt -O %s --emit=tile | FileCheck %s --check-prefix=TILE
// TILE: persistent, multicast]
// TILE: twin tensor copy
// RUN: hlo-opt -O %s --emit=ptx -o %t.ptx
// RUN: ptxas -arch=sm_90a -v --warn-on-spills --warning-as-error %t.ptx -o %t.cubin 2>&1 | not grep wgmma

// With another left operand they do not.
// RUN: sed 's/dot_general %x, %up/dot_general %y, %up/' %s | hlo-opt -O --emit=plan | FileCheck %s --check-prefix=TWO
// TWO: {{^}}  "launches": 2,
func.func @main(%x: tensor<4096x2048xbf16>, %y: tensor<4096x2048xbf16>, %gate: tensor<2048x8192xbf16>, %up: tensor<2048x8192xbf16>) -> tensor<4096x8192xbf16> {
  %0 = stablehlo.dot_general %x, %gate, contracting_dims = [1] x [0] : (tensor<4096x2048xbf16>, tensor<2048x8192xbf16>) -> tensor<4096x8192xbf16>
  %1 = stablehlo.dot_general %x, %up, contracting_dims = [1] x [0] : (tensor<4096x2048xbf16>, tensor<2048x8192xbf16>) -> tensor<4096x8192xbf16>
  %2 = stablehlo.logistic %0 : tensor<4096x8192xbf16>
  %3 = stablehlo.multiply %0, %2 : tensor<4096x8192xbf16>
  %4 = stablehlo.multiply %3, %1 : tensor<4096x8192xbf16>
  return %4 : tensor<4096x8192xbf16>
}
