// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s -O --validate | FileCheck %s --check-prefix=OPTIMIZED --implicit-check-not=negate --implicit-check-not=@helper

// What stands at the top is wrapped in one module, and each module has its own symbols.
// CHECK: {{^}}module {
// CHECK-NEXT: {{^}}  module @first {
// CHECK: {{^}}  module @second {
// CHECK-NEXT: {{^}}    module @inner {
// CHECK: {{^}}  func.func @beside
// OPTIMIZED: module @first
// OPTIMIZED: return %arg0
// OPTIMIZED: module @inner
// OPTIMIZED: stablehlo.add
!i = tensor<i32>
module @first {
  func.func @main(%x: !i) -> !i {
    %0 = call @helper(%x) : (!i) -> !i
    %1 = call @helper(%0) : (!i) -> !i
    return %1 : !i
  }
  func.func private @helper(%x: !i) -> !i {
    %0 = stablehlo.negate %x : !i
    return %0 : !i
  }
}
module @second {
  module @inner {
    func.func @main(%x: !i) -> !i {
      %0 = call @helper(%x) : (!i) -> !i
      return %0 : !i
    }
    func.func private @helper(%x: !i) -> !i {
      %0 = stablehlo.add %x, %x : !i
      return %0 : !i
    }
  }
}
func.func @beside(%x: !i) -> !i {
  return %x : !i
}

// DEFINE: %{run} = hlo-run %s --device=cpu --input='dense<3> : tensor<i32>'
// RUN: %{run} 2>&1 | FileCheck %s --check-prefix=FIRST
// FIRST: warning: several modules have a `@main`, and the first is run
// FIRST: dense<3>
// RUN: %{run} --entry=second::inner::main 2>&1 | FileCheck %s --check-prefix=INNER --implicit-check-not=warning
// RUN: %{run} --entry=@inner::@main | FileCheck %s --check-prefix=INNER
// INNER: dense<6>
// RUN: %exits 1 %{run} --entry=second::main 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: has no function `@second::main`

// RUN: echo 'module @a {} module @a {}' | %exits 1 hlo-opt 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: `@a` is defined twice
// RUN: echo 'func.func private @f() module { func.func @g() { call @f() : () -> () return } }' | %exits 1 hlo-opt 2>&1 | FileCheck %s --check-prefix=OUTER
// OUTER: `@f`
// RUN: python3 -c "print('module {' * 100 + '}' * 100)" | %exits 1 hlo-opt 2>&1 | FileCheck %s --check-prefix=DEEP
// DEEP: modules nest more than 64 deep

// Rewriting a file in place keeps the locations of its inner modules, and modules alone are not a blank file.
// RUN: echo 'module @a { func.func @f() { return loc("here") } } module @b {}' > %t.mlir
// RUN: hlo-opt %t.mlir -o %t.mlir
// RUN: grep here %t.mlir
