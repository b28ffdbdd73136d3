// A kernel leaves out the remainder of an index that is known to be small, until its caller is edited.
// RUN: hlo-opt %s --passes=fuse,codegen -o %t
// RUN: FileCheck %s < %t
// CHECK: {hlo.range = [0 : i32, 3 : i32]}

// DEFINE: %{run} = hlo-run - --input='dense<13> : tensor<i32>' --input='dense<true> : tensor<i1>'
// RUN: sed 's/dense<3>/dense<15>/' %t > %t.edited
// RUN: %{run} --device=cpu < %t.edited | FileCheck %s --check-prefix=EDITED
// RUN: %sim %{run} --device=cuda < %t.edited | FileCheck %s --check-prefix=EDITED
// RUN: hlo-opt -O %t.edited | %{run} --device=interp | FileCheck %s --check-prefix=EDITED
// EDITED: dense<3> : tensor<i32>
func.func @main(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %mask = stablehlo.constant dense<3> : tensor<i32>
  %0 = stablehlo.and %x, %mask : tensor<i32>
  %1 = "stablehlo.if"(%p) ({
    %five = stablehlo.constant dense<5> : tensor<i32>
    %2 = stablehlo.remainder %0, %five : tensor<i32>
    stablehlo.return %2 : tensor<i32>
  }, {
    stablehlo.return %x : tensor<i32>
  }) : (tensor<i1>) -> tensor<i32>
  return %1 : tensor<i32>
}
