// RUN: hlo-opt %s --passes=physicalize | hlo-run - --device=interp | FileCheck %s
// RUN: hlo-run %s --device=cpu --no-fallback | FileCheck %s

// The terms are 50, 60 and 55. They are summed in quarters, in storage that is wider than theirs.
// CHECK: dense<660> : tensor<i32>
!narrow = !quant.uniform<i8:f32, 0.5:-10>
!wide = !quant.uniform<i32:f32, 0.25>
func.func @main() -> tensor<!wide> {
  %terms = stablehlo.constant() <{value = dense<[90, 110, 100]> : tensor<3xi8>}> : () -> tensor<3x!narrow>
  %zero = stablehlo.constant() <{value = dense<-10> : tensor<i8>}> : () -> tensor<!narrow>
  %sum = "stablehlo.reduce"(%terms, %zero) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<!wide>, %b: tensor<!wide>):
    %0 = stablehlo.add %a, %b : tensor<!wide>
    stablehlo.return %0 : tensor<!wide>
  }) : (tensor<3x!narrow>, tensor<!narrow>) -> tensor<!wide>
  return %sum : tensor<!wide>
}
