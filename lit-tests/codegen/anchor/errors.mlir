// DEFINE: %{fails} = %exits 1 hlo-opt %s
// RUN: %{fails} --passes='fuse{anchor=@pari}' 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: %{fails} --passes='fuse{anchor=@main}' 2>&1 | FileCheck %s --check-prefix=UNCALLED
// RUN: %{fails} -O --passes=fuse 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: %{fails} --passes='fuse{anchor=@pair,groups=0}' 2>&1 | FileCheck %s --check-prefix=PARTIAL
// RUN: %{fails} --passes='fuse{anchor=@pair,groups=a}' 2>&1 | FileCheck %s --check-prefix=MISSPELT
// RUN: hlo-opt %s --passes='fuse{anchor=@pair,groups=0+1}' | FileCheck %s --check-prefix=TOGETHER
// RUN: hlo-opt %s -O --passes='fuse{anchor=@idle},fuse{anchor=@pair,groups=0+1}' | FileCheck %s --check-prefix=TOGETHER

// MISSING: there is no function `@pari` to be the anchor; did you mean `@pair`?
// UNCALLED: nothing calls the anchor `@main`
// PARTIAL: the groups of `@pair` must be lists that name each of its 2 results once
// MISSPELT: `groups` expects numbers of results
// TOGETHER: call @pair_output_0(%[[R:.*]]#0, %[[R]]#1)
!t = tensor<8xf32>
func.func @main(%x: !t) -> !t {
  %unused = call @idle(%x) : (!t) -> !t
  %r:2 = call @pair(%x) : (!t) -> (!t, !t)
  // SHARED: results 0 and 1 of `@pair` must have separate output fusions
  // SHARED: errors.mlir:[[#@LINE+7]]:
  // SHARED: result 0 of `@pair` reaches that output from here
  // SHARED: errors.mlir:[[#@LINE+3]]:
  // SHARED: result 1 of `@pair` reaches that output from here
  // SHARED: errors.mlir:[[#@LINE+2]]:
  %0 = stablehlo.sine %r#0 : !t
  %1 = stablehlo.cosine %r#1 : !t
  %2 = stablehlo.add %0, %1 : !t
  return %2 : !t
}

func.func private @pair(%x: !t) -> (!t, !t) attributes {hlo.fusible = [[0], [1]]} {
  %0 = stablehlo.abs %x : !t
  return %0, %x : !t, !t
}

func.func private @idle(%x: !t) -> !t {
  return %x : !t
}
