// DEFINE: %{run} = %exits 1 hlo-run %s --device=interp
// DEFINE: %{grid} = --input=@%testdata/tensors/grid.npy
// RUN: %{run} 2> %t
// RUN: %{run} %{grid} 2>> %t
// RUN: %{run} %{grid} %{grid} %{grid} 2>> %t
// RUN: %{run} %{grid} --input='dense<1> : tensor<4xi64>' 2>> %t
// RUN: %{run} --input='dense<1.0> : tensor<3x2xf32>' %{grid} 2>> %t
// RUN: %{run} %{grid} --input=1,2 2>> %t
// RUN: %{run} --input=x.npy 2>> %t
// RUN: %{run} --input=@%t.absent.npy 2>> %t
// RUN: %{run} --inputs=%testdata/tensors/named.npz 2>> %t
// RUN: FileCheck %s < %t
// RUN: %exits 2 hlo-run %s --random-inputs %{grid}

// CHECK: no inputs were given, and argument 0 is a tensor<2x3xf32>
// CHECK: `@main` takes 2 arguments, not 1: argument 1, a tensor<?xi32>, is missing
// CHECK: `@main` takes 2 arguments, not 3: input 2, a tensor<2x3xf32>, has no argument
// CHECK: argument 1 of `@main`: expected a tensor<?xi32>, found a tensor<4xi64>
// CHECK: argument 0 of `@main`: expected a tensor<2x3xf32>, found a tensor<3x2xf32>
// CHECK: cannot read argument 1
// CHECK: a literal looks like
// CHECK: a file is given as --input=@x.npy
// CHECK: cannot read {{.*}}absent.npy
// CHECK: it has an array `weights` and no `arr_0`
func.func @main(%x: tensor<2x3xf32>, %n: tensor<?xi32>) {
  return
}
