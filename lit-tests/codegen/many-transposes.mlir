// RUN: hlo-opt -O %s --emit=ptx -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: %sim hlo-run %s --device=cuda --random-inputs --compare=interp -o /dev/null

// A transpose takes no shared memory, so any number of them fit in a kernel.
// CHECK: .entry
// CHECK-NOT: .shared .align
!m = tensor<64x64xcomplex<f64>>
func.func @main(%a: !m, %b: !m, %c: !m, %d: !m) -> !m {
  %x = stablehlo.transpose %a, dims = [1, 0] : (!m) -> !m
  %y = stablehlo.transpose %b, dims = [1, 0] : (!m) -> !m
  %z = stablehlo.transpose %c, dims = [1, 0] : (!m) -> !m
  %0 = stablehlo.add %x, %d : !m
  %1 = stablehlo.multiply %0, %y : !m
  %2 = stablehlo.add %1, %z : !m
  return %2 : !m
}
