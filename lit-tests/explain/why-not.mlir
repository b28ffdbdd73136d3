// RUN: hlo-opt %s -O --why-not=cancel_term -o /dev/null 2>&1 | FileCheck %s
// RUN: hlo-opt %s -O --why-not=slice_of_pad -o /dev/null 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: %exits 2 hlo-opt %s -O --why-not=cancel_trem 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: hlo-opt %s -O --fp=fast --max-rewrites=1 2>&1 | FileCheck %s --check-prefix=ONE
// RUN: hlo-opt %s -O --fp=fast --max-rewrites=9 2>&1 | FileCheck %s --check-prefix=ALL

// NONE: `slice_of_pad` never fired
// TYPO: did you mean `cancel_term`?
// ALL: 2 rewrites were made, of at most 9
// ALL: return %arg0
func.func @main(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.constant dense<1.0> : tensor<8xf32>
  // ONE: why-not.mlir:[[@LINE+2]]:8: rewrite 1, the last, was `{{[a-z_]+}}`
  // ONE: stablehlo.subtract
  %1 = stablehlo.multiply %x, %0 : tensor<8xf32>
  %2 = stablehlo.add %1, %y : tensor<8xf32>
  // CHECK: why-not.mlir:[[@LINE+2]]:8: `cancel_term` does not fire here: it needs `reassociates(root)`
  // CHECK-NEXT: this would cost nothing under `--fp=fast`
  %3 = stablehlo.subtract %2, %y : tensor<8xf32>
  return %3 : tensor<8xf32>
}
